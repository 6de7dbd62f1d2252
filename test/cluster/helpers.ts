import fs from "node:fs";
import path from "node:path";
import { expect, type TestContext } from "vitest";
import { startCluster } from "../support/cluster.mjs";
import { reservePort, startProxy } from "../support/network.mjs";

export const GATED = path.join(import.meta.dirname, "programs/gated.mjs");
export const GATED_ANSWER = "100 keys sum to 49995000";

export const OVER_GRPC = ["--conf", "spark.shuffle.readHostLocalDisk=false"];
export const RELAYED = ["--conf", "hibana.driver.route=relay"];

/** A cluster that is stopped, and checked for leftovers, when the test ends. */
export async function clusterFor({ onTestFinished }: TestContext, options = {}) {
  const cluster: any = await startCluster(options);
  onTestFinished(() => cluster.stop());
  return cluster;
}

export async function proxyFor({ onTestFinished }: TestContext, options = {}) {
  const proxy: any = await startProxy(options);
  onTestFinished(() => proxy.close());
  return proxy;
}

/** Adds an executor that others reach only through the proxy that is returned with it. */
export async function proxiedExecutor(context: TestContext, cluster: any, options = {}) {
  const proxy = await proxyFor(context, { target: await reservePort(), ...options });
  const executor = await cluster.addExecutor({
    executorArgs: ["--port", proxy.target, "--advertise-port", proxy.port],
  });
  return { executor, proxy };
}

let gates = 0;

/** Submits programs/gated.mjs. */
export function startGated(cluster: any, flags: string[] = [], options = {}) {
  const gate = path.join(cluster.folder, `gate-${gates++}`);
  const driver = cluster.run(["submit", ...OVER_GRPC, ...flags, GATED, gate], options);
  const tasks = (stage: "mapping" | "reducing") =>
    [...driver.stdout.matchAll(new RegExp(`^${stage} on (\\S+) in (\\d+)\\n`, "gm"))].map(([, executor, pid]) => ({
      executor,
      pid: Number(pid),
    }));
  return {
    driver,
    tasks,
    /** Resolves when this many reducers have started. */
    reducing: (count: number) => driver.until(() => tasks("reducing").length >= count),
    open: () => fs.writeFileSync(gate, ""),
    /** Lets the job end, and checks its answer. */
    async finish() {
      this.open();
      expect(await driver.done).toMatchObject({ code: 0, stdout: expect.stringContaining(GATED_ANSWER) });
    },
  };
}
