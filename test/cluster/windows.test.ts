// A stream moves one flow-control window in each round trip. These tests make a round trip endless, and count the bytes.
import { randomBytes } from "node:crypto";
import { TaskContext } from "hibana";
import { afterAll, expect, test } from "vitest";
import { eventually, startCluster } from "../support/cluster.mjs";
import { reservePort, startProxy } from "../support/network.mjs";

const MB = 2 ** 20;
/** 100 MB/s at 20 ms, where HTTP/2's default window of 64 KiB gives 3. */
const BYTES_IN_ONE_ROUND_TRIP = 2 * MB;

const cluster = await startCluster({ executors: 0 });
const toMaster = await startProxy({ target: cluster.port });
const toExecutor = await startProxy({ target: await reservePort() });
const far = await cluster.addExecutor({
  executorArgs: ["--port", toExecutor.target, "--advertise-port", toExecutor.port],
});
const { sparkContext: sc } = await cluster.session({
  "spark.shuffle.readHostLocalDisk": false,
  "hibana.driver.route": "direct",
});
afterAll(async () => {
  await cluster.stop();
  for (const proxy of [toMaster, toExecutor]) proxy.close();
});

/** Once bulk bytes have begun to flow one way, lets nothing come back until many more have followed. */
async function withNoAnswers<T>(proxy: any, bulk: "up" | "down", transfer: () => Promise<T>): Promise<T> {
  let heldAt = Infinity;
  const before = proxy.bytes[bulk];
  proxy.onData = () => {
    if (proxy.bytes[bulk] - before < MB / 8) return;
    proxy.hold(bulk === "up" ? "down" : "up");
    proxy.onData = undefined;
    heldAt = proxy.bytes[bulk];
  };
  const result = transfer();
  const sent = () => proxy.bytes[bulk] - heldAt;
  await eventually(
    () => sent() >= BYTES_IN_ONE_ROUND_TRIP,
    () => `more than ${sent()} bytes`,
  ).finally(proxy.release);
  return result;
}

test("a driver sends an executor megabytes in one round trip", async () => {
  const count = () => sc.parallelize([randomBytes(6 * MB)], 1).count();
  expect(await withNoAnswers(toExecutor, "up", count)).toBe(1);
});

test("a client uploads megabytes in one round trip", async () => {
  const upload = ["--files", cluster.write("data", randomBytes(6 * MB)), cluster.write("empty.mjs", "")];
  const args = ["submit", "--master", `hibana://127.0.0.1:${toMaster.port}`, "--deploy-mode=cluster", ...upload];
  expect(await withNoAnswers(toMaster, "up", () => cluster.run(args).done)).toMatchObject({ code: 0 });
});

test("a shuffle fetch moves megabytes in one round trip", async () => {
  const shuffled = sc
    .range(0, 6, 1, 1)
    .map(() => Buffer.alloc(MB))
    .repartition(1);
  await shuffled.count();
  await cluster.addExecutor();
  await eventually(() => sc.statusTracker().getExecutorInfos().length === 2);
  const holder = far.id;
  const elsewhere = shuffled.mapPartitions(records => {
    if (TaskContext.get().executorId === holder) throw new Error("This attempt would fetch nothing.");
    return records;
  });
  expect(await withNoAnswers(toExecutor, "down", () => elsewhere.count())).toBe(6);
});
