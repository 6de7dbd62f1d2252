import { findOrCreateToken } from "#protocol";
import { CONNECTION_SETTINGS, readSettings } from "#settings";
import type { Given } from "../options.ts";

export async function run(given: Given): Promise<void> {
  console.log(findOrCreateToken(readSettings(CONNECTION_SETTINGS, given)));
}
