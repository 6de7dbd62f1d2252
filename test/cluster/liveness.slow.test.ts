import { describe, expect, test } from "vitest";
import { eventually, isRunning } from "../support/cluster.mjs";
import { reservePort } from "../support/network.mjs";
import { clusterFor, proxiedExecutor, proxyFor, RELAYED, startGated } from "./helpers.ts";

const IMPATIENT = { env: { HIBANA_NETWORK_TIMEOUT: "3s" } };

const statesOf = async (cluster: any) => (await cluster.status()).executors.map(({ state }: any) => state).sort();

const blocksOf = (executor: any) => executor.files().filter((file: string) => /\bapp\d+\b/.test(file));

// Most of each test is spent waiting for a timeout to pass.
describe.concurrent("a cluster", () => {
  test("detects a stopped executor, which returns under a new identity with nothing stored", async context => {
    const cluster = await clusterFor(context, IMPATIENT);
    const job = startGated(cluster);
    await job.reducing(2);
    const [sleeper] = cluster.executors;
    const oldSlots = job.tasks("reducing").filter(({ executor }) => executor === sleeper.id);
    const oldBlocks = blocksOf(sleeper);
    expect(oldBlocks).not.toEqual([]);
    sleeper.pause();
    await cluster.master.logged("executor lost");
    sleeper.resume();
    const { executor: newId } = await sleeper.logged("registered", 2);

    expect(newId).not.toBe(sleeper.id);
    expect(oldSlots.filter(({ pid }) => isRunning(pid))).toEqual([]);
    expect(sleeper.files().filter((file: string) => oldBlocks.includes(file))).toEqual([]);
    await job.finish();
    expect(await statesOf(cluster)).toEqual(["alive", "alive", "lost"]);
  });

  test("takes neither a busy task nor a busy driver for dead", async context => {
    const cluster = await clusterFor(context, { ...IMPATIENT, executors: 1 });
    // Atomics.wait holds a thread as a loop would, without using up a core that other tests need.
    const program = `
      import { SparkSession, TaskContext } from "hibana";
      const hold = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4000);
      const spark = await SparkSession.builder().getOrCreate();
      const busy = spark.sparkContext.parallelize([1], 1).map(() => {
        console.log("started");
        hold();
        return TaskContext.get().executorId;
      });
      const result = busy.collect();
      process.stdin.once("data", hold);
      console.log(await result);`;
    const driver = cluster.run(["submit", cluster.write("busy.mjs", program)]);
    await driver.printed(/started/);
    driver.child.stdin.end("now");
    expect((await driver.done).stdout).toBe(`started\n[ '${cluster.executors[0].id}' ]\n`);
    expect(await cluster.status()).toMatchObject({
      executors: [{ state: "alive" }],
      applications: [{ state: "finished", exitCode: 0 }],
    });
  });

  test("frees the slots and files of a killed driver, direct or relayed", async context => {
    const cluster = await clusterFor(context, { executors: 1, cores: 2 });
    const first = startGated(cluster);
    await first.reducing(2);
    await first.driver.kill();
    const second = startGated(cluster, RELAYED);
    await second.reducing(2);
    await second.driver.kill();
    const slots = [first, second].flatMap(job => job.tasks("reducing"));
    await eventually(() => !slots.some(({ pid }) => isRunning(pid)) && !blocksOf(cluster.executors[0]).length);
    await cluster.until(({ applications }: any) => applications.every(({ state }: any) => state === "failed"));
  });

  test("loses no task of a direct or a relayed job when its master restarts", async context => {
    const cluster = await clusterFor(context);
    for (const flags of [[], RELAYED]) {
      const job = startGated(cluster, flags);
      await job.reducing(2);
      await cluster.master.kill();
      job.open();
      // A direct job needs no master at all.
      if (flags !== RELAYED) await job.driver.done;
      await cluster.startMaster();
      await job.finish();
      expect([job.tasks("mapping").length, job.tasks("reducing").length]).toEqual([4, 6]);
      await cluster.until(({ executors }: any) => executors.length === 2);
    }
    const { executors, applications } = await cluster.status();
    expect(executors.map(({ id }: any) => id).sort()).toEqual(cluster.executors.map(({ id }: any) => id).sort());
    expect(applications.at(-1).state).toBe("finished");
  });

  test("gives a waiting job to executors as they join, one started before its master too", async context => {
    const proxy = await proxyFor(context);
    const proxyUrl = `http://127.0.0.1:${proxy.port}`;
    const env = { http_proxy: proxyUrl, https_proxy: proxyUrl, grpc_proxy: proxyUrl, no_proxy: "", no_grpc_proxy: "" };
    const cluster = await clusterFor(context, { executors: 0, env });
    proxy.target = cluster.port;
    const job = startGated(cluster);
    await cluster.until(({ applications }: any) => applications[0]?.reason === "The cluster has no executors.");
    await cluster.master.kill();
    const early = cluster.spawnExecutor();
    await early.printed(/Cannot reach the master/);
    await cluster.startMaster();
    await job.reducing(1);
    const late = await cluster.addExecutor();
    await job.driver.printed(new RegExp(`reducing on ${late.id}`));
    await job.finish();
    expect(proxy.connections, "proxy variables must not divert cluster traffic").toBe(0);
  });

  test("tells a driver why it cannot use an executor, which joins once it can be reached", async context => {
    const cluster = await clusterFor(context, { executors: 0 });
    const { proxy, executor } = await proxiedExecutor(context, cluster);
    const { target } = proxy;
    proxy.target = await reservePort();
    const job = startGated(cluster);
    await job.driver.printed(new RegExp(`Cannot use ${executor.id} .*--advertise-host`));
    proxy.target = target;
    await job.finish();
  });

  test("drains an executor on SIGTERM: its job ends with nothing computed twice", async context => {
    const cluster = await clusterFor(context);
    const job = startGated(cluster);
    await job.reducing(2);
    const [leaver] = cluster.executors;
    leaver.signal("SIGTERM");
    await cluster.master.logged("executor draining");
    await job.finish();
    expect((await leaver.done).code).toBe(0);
    expect(job.tasks("mapping")).toHaveLength(4);
    expect(job.tasks("reducing").filter(({ executor }) => executor === leaver.id)).toHaveLength(1);
  });

  test("resumes a link that is cut, and repeats no task", async context => {
    const cluster = await clusterFor(context, { executors: 0 });
    const { proxy } = await proxiedExecutor(context, cluster);
    const job = startGated(cluster, ["--conf", "hibana.driver.route=direct"]);
    await job.reducing(1);
    // The master learns of it by a later heartbeat, and until then still shows the 0 that is awaited below.
    await cluster.until(({ executors }: any) => executors[0].coresInUse === 1);
    // What the executor sends now is lost on the way.
    proxy.frozen = true;
    job.open();
    await cluster.until(({ executors }: any) => executors[0].coresInUse === 0);
    proxy.cut();
    await job.finish();
    expect([job.tasks("mapping").length, job.tasks("reducing").length]).toEqual([4, 6]);
  });

  test("takes back a driver that was cut off for longer than it waits", async context => {
    const cluster = await clusterFor(context, { ...IMPATIENT, executors: 1 });
    const proxy = await proxyFor(context, { target: cluster.port });
    const job = startGated(cluster, [...RELAYED, "--master", `hibana://127.0.0.1:${proxy.port}`]);
    await job.reducing(1);
    proxy.frozen = true;
    await cluster.executors[0].logged("application left");
    proxy.cut();
    await job.finish();
    expect(job.tasks("reducing").at(-1)?.executor).toBe(`${cluster.executors[0].id}.2`);
    expect((await cluster.status()).applications).toMatchObject([{ state: "finished" }]);
  });
});
