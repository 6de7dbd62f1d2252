import { ExecutorDaemon } from "#executor";
import { readSettings } from "#settings";
import { tuneHeapForTransfers } from "../daemon-heap.ts";
import { createLogger } from "../logger.ts";
import type { Given } from "../options.ts";
import { FOR_EXECUTOR } from "../tables.ts";

export async function run(given: Given): Promise<void> {
  const settings = readSettings(FOR_EXECUTOR, given);
  const daemon = await ExecutorDaemon.start(settings, await createLogger("executor", settings));
  tuneHeapForTransfers();
  const stop = (): void => daemon.stop();
  // "disconnect" comes when the `hibana cluster` that started this has gone.
  process.on("SIGINT", stop).on("SIGHUP", stop).on("disconnect", stop);
  // Windows has no SIGTERM, and Ctrl-Break stands in for it.
  const drainSignal = process.platform === "win32" ? "SIGBREAK" : "SIGTERM";
  process.once(drainSignal, () => {
    process.on(drainSignal, stop);
    daemon.drain();
  });
  if (process.connected === false) stop();
  await daemon.run();
  process.exit();
}
