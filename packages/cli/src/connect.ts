import { HibanaClient } from "#client";
import type { Given } from "./options.ts";

export function connect(given: Given): Promise<HibanaClient> {
  // Whoever reads the output may have seen enough, as `head` does.
  process.stdout.on("error", () => process.exit());
  return HibanaClient.connect(given["spark.master"], { conf: given });
}
