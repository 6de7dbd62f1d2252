import { afterAll, beforeAll, expect, test } from "vitest";
import { OVER_GRPC, RELAYED } from "../cluster/helpers.ts";
import { eventually, startCluster } from "../support/cluster.mjs";

let cluster: any;
beforeAll(async () => {
  cluster = await startCluster({ cores: 2, memory: "4g" });
});
afterAll(() => cluster.stop());

test("twenty clients that submit at once all get right answers", async () => {
  const program = cluster.write(
    "sum.mjs",
    `import { SparkSession } from "hibana";
    const factor = Number(process.argv[2]);
    const { sparkContext: sc } = await SparkSession.builder().getOrCreate();
    console.log(await sc.range(0, 1000, 1, 4).map(n => [n % 7, n * factor]).reduceByKey((a, b) => a + b).values().sum());`,
  );
  const ways = [OVER_GRPC, RELAYED, ["--deploy-mode", "cluster", "--wait"]];
  const clients = Array.from({ length: 20 }, (_, i) => cluster.run(["submit", ...ways[i % 3], program, i]).done);
  for (const [i, { code, stdout, stderr }] of (await Promise.all(clients)).entries()) {
    expect([code, stdout], stderr).toEqual([0, `${499_500 * i}\n`]);
  }
  const { applications } = await cluster.status();
  expect(applications.map(({ state }: any) => state)).toEqual(Array(20).fill("finished"));
});

test("two busy applications get half the cores each, and an idle one holds none", async () => {
  const program = cluster.write(
    "busy.mjs",
    `import { setTimeout as sleep } from "node:timers/promises";
    import { SparkSession } from "hibana";
    const { sparkContext: sc } = await SparkSession.builder().getOrCreate();
    sc.range(0, 5000, 1, 5000).foreach(async () => await sleep(100)).catch(() => {});
    process.stdin.on("data", () => sc.cancelAllJobs());`,
  );
  const share = (expected: object) =>
    eventually(async () => {
      const running = (await cluster.status()).applications.filter(({ state }: any) => state === "running");
      const cores = Object.fromEntries(running.map(({ name, coresInUse }: any) => [name, coresInUse]));
      return JSON.stringify(cores) === JSON.stringify(expected);
    }, JSON.stringify(expected));
  const first = cluster.run(["submit", "--name", "first", program]);
  await share({ first: 4 });
  const second = cluster.run(["submit", "--name", "second", program]);
  await share({ first: 2, second: 2 });
  first.child.stdin.write("cancel");
  await share({ first: 0, second: 4 });
  for (const { child } of [first, second]) child.stdin.end("cancel");
  expect([(await first.done).code, (await second.done).code]).toEqual([0, 0]);
});

test("a record, closure, broadcast, result or error of 100 MB does not break a relayed link", async () => {
  const spark = await cluster.session({ "hibana.driver.route": "relay", "spark.shuffle.readHostLocalDisk": false });
  const sc = spark.sparkContext;
  const size = 100 * 2 ** 20;
  const big = Buffer.alloc(size, 1);
  const four = sc.range(0, 4, 1, 4);
  const lengthOf = (bytes: Buffer) => bytes.length;
  expect(await sc.parallelize([big], 1).repartition(2).map(lengthOf).collect()).toEqual([size]);
  expect(await four.map(() => big.length).sum()).toBe(4 * size);
  const shared = sc.broadcast(big);
  expect(await four.map(() => shared.value.length).sum()).toBe(4 * size);
  expect(big.equals(await four.map(() => Buffer.alloc(size, 1)).first())).toBe(true);
  const failing = sc.parallelize([1], 1).foreach(() => {
    throw new Error("long ".repeat(size / 5));
  });
  expect(await failing.catch((error: Error) => error.message.slice(0, 1000))).toContain("long long");
  expect(await four.count()).toBe(4);
  expect(cluster.executors.flatMap(({ log }: any) => log.filter(({ level }: any) => level >= 50))).toEqual([]);
});
