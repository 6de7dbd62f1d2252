import { startMaster } from "#master";
import { readSettings } from "#settings";
import { tuneHeapForTransfers } from "../daemon-heap.ts";
import { createLogger } from "../logger.ts";
import type { Given } from "../options.ts";
import { askedToStop } from "../process-ends.ts";
import { FOR_MASTER } from "../tables.ts";

export async function run(given: Given): Promise<void> {
  const settings = readSettings(FOR_MASTER, given);
  const master = await startMaster(settings, await createLogger("master", settings));
  tuneHeapForTransfers();
  await askedToStop();
  master.close();
  process.exit();
}
