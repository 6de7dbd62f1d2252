import fs from "node:fs";
import { SparkFiles, SparkSession, TaskContext } from "hibana";
import { expect, test } from "vitest";
import { add, localContext } from "./session.ts";

const sc = await localContext();

test("a broadcast holds the value as it was, and may hold another broadcast", async () => {
  const list = [1];
  const inner = sc.broadcast(list);
  const outer = sc.broadcast({ inner });
  list.push(2);
  expect(
    await sc
      .range(1)
      .map(() => outer.value.inner.value)
      .first(),
  ).toEqual([1]);
});

test("destroying a round's broadcast leaves the RDDs before it usable", async () => {
  const base = sc.range(4).map(x => x + 1);
  for (const factor of [1, 2, 3]) {
    const shared = sc.broadcast(factor);
    const scaled = base.map(x => x * shared.value);
    expect(await scaled.sum()).toBe(10 * factor);
    await shared.destroy();
    await expect(scaled.sum()).rejects.toThrow(/destroyed/);
    expect(() => shared.value).toThrow(/destroyed/);
  }
});

test("a broadcast that cannot travel fails the action that uses it", async () => {
  const shared = sc.broadcast({ pending: Promise.resolve() });
  await expect(
    sc
      .range(1)
      .map(() => shared.value)
      .count(),
  ).rejects.toThrow(/broadcast value.*pending/s);
});

test("an accumulator counts a partition once through retries, and not for a sort's sampling", async () => {
  const seen = sc.collectionAccumulator<number>();
  const rdd = sc.range(0, 6, 1, 3).map(x => {
    seen.add(x);
    const { attemptNumber, partitionId } = TaskContext.get();
    if (x === 3 && attemptNumber === 0) throw new Error(`partition ${partitionId} fails once`);
    return x;
  });
  await rdd.sortBy(x => -x).count();
  expect(seen.value).toEqual([0, 1, 2, 3, 4, 5]);
  seen.reset();
  await rdd.takeSample(false, 2);
  expect(seen.value).toEqual([0, 1, 2, 3, 4, 5]);
});

test("a custom accumulator adds its zero once, in partition order, and leaves the caller's alone", async () => {
  const zero = ["start"];
  const path = sc.accumulator(zero, (a, b) => (a.push(...b) ? a : a));
  await sc.parallelize(["a", "b", "c"], 3).foreach(letter => path.add([letter]));
  expect([path.value, zero]).toEqual([["start", "a", "b", "c"], ["start"]]);
});

test("a merge that throws on the driver rejects the action with its message", async () => {
  const good = sc.longAccumulator();
  const bad = sc.accumulator(0, () => {
    throw new Error("cannot merge");
  });
  const running = sc.range(0, 2, 1, 2).foreach(() => [bad.add(1), good.add(1)]);
  await expect(running).rejects.toThrow("cannot merge");
  expect([good.value, await sc.range(3).reduce(add)]).toEqual([2, 3]);
});

test("a resource is made once in each slot, and not on the driver", async () => {
  const token = sc.resource(() => `${process.pid} ${Math.random()}`);
  const tokens = await sc
    .range(0, 20, 1, 20)
    .map(() => token.get())
    .distinct()
    .collect();
  expect(new Set(tokens.map(text => text.split(" ")[0])).size).toBe(tokens.length);
  await expect(token.get()).rejects.toThrow(/only inside tasks/);
});

test("an added file is found by name on both sides, and its name cannot be taken again", async () => {
  await sc.addFile("package.json");
  await sc.addFile("package.json");
  const read = () => fs.readFileSync(SparkFiles.get("package.json"), "utf8");
  expect(await sc.range(1).map(read).first()).toBe(read());
  await expect(sc.addFile("node_modules/lodash/package.json")).rejects.toThrow(/already added/);
  await expect(sc.addFile("absent.txt")).rejects.toThrow(/absent.txt/);
});

test("what belongs to one session is refused by another, and a stopped session refuses actions", async () => {
  const other = await SparkSession.builder().master("local[1]").create();
  const [foreign, total] = [other.sparkContext.range(2), other.sparkContext.longAccumulator()];
  await other.stop();
  expect(() => sc.range(2).union(foreign)).toThrow(/another session/);
  await expect(sc.range(2).foreach(x => total.add(x))).rejects.toThrow(/another session/);
  await expect(foreign.count()).rejects.toThrow(/stopped/);
});
