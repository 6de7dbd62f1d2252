import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { StorageLevel } from "hibana";
import { afterAll, describe, expect, test } from "vitest";
import { add, localContext } from "./session.ts";

const sc = await localContext();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-lineage-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

describe("closures", () => {
  test("are taken when the action is called, not when it gets to run", async () => {
    const offsets = [1];
    const rdd = sc
      .range(0, 2, 1, 2)
      .sortBy(x => -x)
      .map(x => x + offsets[0]);
    const running = rdd.collect();
    offsets[0] = 100;
    expect([await running, await rdd.collect()]).toEqual([
      [2, 1],
      [2, 1],
    ]);
  });

  test("of one pipeline share state in a task, which starts afresh", async () => {
    let seen = 0;
    const rdd = sc
      .range(0, 4, 1, 2)
      .filter(() => ++seen)
      .map(() => seen);
    expect([await rdd.collect(), seen]).toEqual([[1, 2, 1, 2], 0]);
  });

  test("can be mended after they could not be shipped", async () => {
    let setting: any = Promise.resolve(1);
    const rdd = sc.range(2).map(x => x + setting);
    await expect(rdd.collect()).rejects.toThrow(/map at lineage.test.ts:\d+.*setting/s);
    setting = 1;
    expect(await rdd.collect()).toEqual([1, 2]);
  });

  test("fix the variables that a record's methods read, too", async () => {
    let rate = 2;
    class Price {
      amount = 5;
      get taxed() {
        return this.amount * rate;
      }
    }
    const prices = sc.parallelize([new Price()]).repartition(2);
    const taxed = prices.map(price => price.taxed);
    expect(await taxed.collect()).toEqual([10]);
    rate = 3;
    expect([await taxed.sum(), await prices.map(price => price.taxed).sum()]).toEqual([10, 15]);
  });
});

test("ten thousand chained transformations run", async () => {
  let rdd = sc.range(0, 2, 1, 1);
  for (let i = 0; i < 10_000; i++) rdd = rdd.map(x => x + 1);
  expect(await rdd.collect()).toEqual([10_000, 10_001]);
  expect((await rdd.toDebugString()).split("\n")).toHaveLength(10_001);
});

test("a loop that uses its last RDD twice is planned and described in linear time", async () => {
  let rdd = sc.range(0, 4, 1, 2).map(i => [i, 1]);
  for (let i = 0; i < 40; i++)
    rdd = rdd
      .union(rdd)
      .map(pair => pair)
      .reduceByKey(add, 2);
  expect(await rdd.values().sum()).toBe(4 * 2 ** 40);
  expect((await rdd.toDebugString()).split("\n").length).toBeLessThan(200);
});

describe.each(["checkpoint", "localCheckpoint"] as const)("%s", method => {
  sc.setCheckpointDir(folder);

  test("computes once, and cuts the lineage of descendants too", async () => {
    const calls = sc.longAccumulator();
    const random = sc
      .range(0, 6, 1, 3)
      .map(() => calls.add(1) ?? Math.random())
      .setName("drawn");
    const planned = random.map(x => x);
    await planned.count();
    const [first, second] = await Promise.all([random[method]().collect(), planned.collect()]);
    expect([second, await random.unpersist().collect(), calls.value]).toEqual([first, first, 12]);
    expect(await planned.toDebugString()).toMatch(/"drawn" map .* \[checkpointed\]$/);
  });

  test("keeps the partitioning, the classes of records and the cache", async () => {
    class Box {
      size = 7;
      twice() {
        return 2 * this.size;
      }
    }
    const boxes = sc
      .range(6)
      .map(i => [i, new Box()])
      .partitionBy(3)
      .cache()
      [method]();
    await boxes.count();
    expect(await boxes.join(boxes).toDebugString()).not.toContain("+-");
    expect(await boxes.mapValues(box => box.twice()).lookup(4)).toEqual([14]);
    expect(await boxes.values().first()).toBeInstanceOf(Box);
  });
});

test("a storage level is changed only by way of unpersist", async () => {
  const rdd = sc.range(3).cache().cache();
  expect(() => rdd.persist(StorageLevel.DISK_ONLY)).toThrow(/unpersist/);
  expect(await rdd.unpersist().persist(StorageLevel.DISK_ONLY).collect()).toEqual([0, 1, 2]);
});

test("an RDD that is cached after its first action serves descendants that already ran", async () => {
  const random = sc.range(4).map(() => Math.random());
  const child = random.map(x => x);
  await child.count();
  random.cache();
  expect(await child.collect()).toEqual(await child.collect());
});

test("the engine's own passes repeat no call to the outside world", async () => {
  const log = path.join(folder, "calls");
  const call = x => fs.appendFileSync(log, ".") ?? x;
  const numbers = sc.range(0, 10, 1, 2);
  for (const rdd of [
    numbers.mapAsync(call).sortBy(x => -x),
    numbers
      .map(async x => call(x))
      .map(x => [x, x])
      .sortByKey(),
    sc.fromPartitions([0, 5], start => [0, 1, 2, 3, 4].map(i => call(start + i))).sortBy(x => x),
    numbers.map(call).zipWithIndex(),
  ]) {
    fs.writeFileSync(log, "");
    expect([await rdd.count(), fs.readFileSync(log).length]).toEqual([10, 10]);
  }
  const called = numbers.mapAsync(call);
  for (const act of [
    () => called.takeSample(false, 3),
    () => called.histogram(2),
    () => called.cartesian(numbers).count(),
  ]) {
    fs.writeFileSync(log, "");
    await act();
    expect(fs.readFileSync(log)).toHaveLength(10);
  }
});
