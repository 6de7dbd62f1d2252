import { afterAll, beforeAll, expect, test } from "vitest";
import { descendantsOf, eventually, isRunning, startCluster } from "../support/cluster.mjs";
import { unlessGone } from "../support/files.mjs";

let cluster: Awaited<ReturnType<typeof startCluster>>;

beforeAll(async () => {
  cluster = await startCluster({ executors: 1, memory: "300m", env: { HIBANA_NETWORK_TIMEOUT: "2s" } });
});

afterAll(() => cluster.stop());

/** Resolves when a driver has written a shuffle, and has a task in an endless loop. */
async function startLoopingDriver() {
  const driver = cluster.run(["submit", `${import.meta.dirname}/../memory/busy-driver.mjs`, "wait"]);
  await driver.printed(/looping/);
  const [, ...pids] = await driver.printed(/pids (\d+) (\d+)/);
  return { driver, pids: pids.map(Number) };
}

test("a task that is busy for longer than the timeout, or out of memory, costs neither the executor nor its shuffle files", async () => {
  const spark = await cluster.session({ "spark.network.timeout": "2s", "spark.task.maxFailures": 1 });
  const sc = spark.sparkContext;
  const mapped = sc.longAccumulator();
  const shuffled = sc
    .range(0, 10, 1, 1)
    .filter(() => mapped.add(1) || true)
    .repartition(1);
  const busy = shuffled.foreachPartition(() => {
    for (const end = Date.now() + 2500; Date.now() < end; );
  });
  for (const end = Date.now() + 2500; Date.now() < end; );
  await busy;
  const greedy = shuffled.foreach(() => {
    for (const all: object[] = []; ; ) all.push({ n: all.length });
  });
  await expect(greedy).rejects.toThrow(/out of memory/);
  expect([await shuffled.count(), mapped.value]).toEqual([10, 10]);
  await spark.stop();
});

test("a killed driver's slots and files go", async () => {
  const { driver, pids } = await startLoopingDriver();
  const blocks = () => cluster.executors[0].files().filter(file => file.includes("blocks"));
  expect(blocks()).not.toEqual([]);
  await driver.kill("SIGKILL");
  await eventually(() => !pids.some(isRunning) && !blocks().length);
});

test("an executor clears what was left by one that was killed with all its processes", async () => {
  const { driver } = await startLoopingDriver();
  const [executor] = cluster.executors;
  executor.pause();
  for (const pid of descendantsOf(executor.pid)) unlessGone(() => process.kill(pid, "SIGKILL"));
  await Promise.all([executor.kill("SIGKILL"), driver.kill("SIGKILL")]);
  // Listed only now, since a running executor deletes the code of finished stages at any moment.
  const left = executor.files();
  expect(left).toContainEqual(expect.stringMatching(/blocks\/shuffle-/));
  await cluster.addExecutor({ workDir: executor.workDir });
  await eventually(() => !executor.files().some(file => left.includes(file)));
});
