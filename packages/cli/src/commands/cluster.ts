import { type ChildProcess, fork } from "node:child_process";
import { once, setMaxListeners } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Logger } from "pino";
import { availableCores, entryFile, HibanaError } from "#base";
import { defaultMemoryBytes } from "#executor";
import { startMaster } from "#master";
import { MIN_MEMORY_BYTES, readSettings, settingsAsEnvironment } from "#settings";
import { tuneHeapForTransfers } from "../daemon-heap.ts";
import { createLogger } from "../logger.ts";
import type { Given } from "../options.ts";
import { FOR_CLUSTER, FOR_EXECUTOR } from "../tables.ts";

/** Keeps an executor running until `signal` aborts. Rejects if it gives up by itself, which a restart would not mend. */
async function supervise(env: NodeJS.ProcessEnv, signal: AbortSignal, log: Logger): Promise<void> {
  while (!signal.aborted) {
    const executor: ChildProcess = fork(entryFile("cli"), ["executor"], { env, execArgv: [] });
    const stop = (): unknown => executor.connected && executor.disconnect();
    signal.addEventListener("abort", stop);
    const [code, killedBy] = await once(executor, "exit");
    signal.removeEventListener("abort", stop);
    if (code === 0 || signal.aborted || killedBy === "SIGINT") return;
    if (code) throw new HibanaError("An executor could not run, so the cluster has stopped.");
    log.warn({ signal: killedBy }, "an executor was killed; starting another");
  }
}

export async function run(given: Given): Promise<void> {
  const settings = readSettings(FOR_CLUSTER, given);
  const count = settings["hibana.cluster.executors"];
  const log = await createLogger("master", settings);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopping.abort());
  if (!settings["hibana.workDir"]) {
    const scratch = (settings["hibana.workDir"] = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-cluster-")));
    process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
  }

  const master = await startMaster(settings, log);
  tuneHeapForTransfers();
  const { state, url } = master;
  state.on("executor", function announce() {
    if (state.registry.executorSummaries().filter(executor => executor.state === "alive").length < count) return;
    state.off("executor", announce);
    log.info({ url }, `cluster ready: hibana submit --master ${url} job.ts`);
  });
  stopping.signal.addEventListener("abort", () => state.close());

  settings["hibana.executor.cores"] ??= Math.max(1, Math.floor(availableCores() / count));
  settings["hibana.executor.memory"] ??= Math.max(MIN_MEMORY_BYTES, Math.floor(defaultMemoryBytes() / count));
  const forExecutors = { ...settings, "hibana.executor.master": url, "hibana.executor.port": 0 };
  const env = { ...process.env, ...settingsAsEnvironment(FOR_EXECUTOR, forExecutors) };
  const executors = Array.from({ length: count }, () => supervise(env, stopping.signal, log));
  try {
    await Promise.all(executors);
  } finally {
    stopping.abort();
    await Promise.allSettled(executors);
    master.close();
  }
  process.exit();
}
