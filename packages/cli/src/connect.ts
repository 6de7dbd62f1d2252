import { HibanaClient } from "#client";
import { CONNECTION_SETTINGS } from "#settings";
import type { Given } from "./options.ts";

export function connect(given: Given): Promise<HibanaClient> {
  // Whoever reads the output may have seen enough, as `head` does.
  process.stdout.on("error", () => process.exit());
  const conf = Object.entries(given).filter(([key]) => Object.hasOwn(CONNECTION_SETTINGS, key));
  return HibanaClient.connect(given["spark.master"], { conf: Object.fromEntries(conf) });
}
