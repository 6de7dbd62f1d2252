import { HibanaClient } from "#client";
import { CONNECTION_SETTINGS } from "#settings";
import type { Given } from "./options.ts";
import { exitWhenOutputCloses } from "./process-ends.ts";

export function connect(given: Given): Promise<HibanaClient> {
  exitWhenOutputCloses();
  const conf = Object.entries(given).filter(([key]) => Object.hasOwn(CONNECTION_SETTINGS, key));
  return HibanaClient.connect(given["spark.master"], { conf: Object.fromEntries(conf) });
}
