import { describe, expect, test } from "vitest";
import { add, localContext, tasksRunBy } from "./session.ts";

const sc = await localContext();
const pairs = (slices = 2) => sc.range(0, 60, 1, slices).map(i => [i % 12, i]);
const stagesOf = async rdd => (await tasksRunBy(sc, () => rdd.count())).length;

describe("records that are already in place", () => {
  test("are not shuffled again by any operation on keys", async () => {
    const placed = pairs()
      .partitionBy(3)
      .mapValues(v => v)
      .filter(() => true);
    await placed.count();
    for (const rdd of [
      placed.reduceByKey(add),
      placed.groupByKey(3),
      placed.partitionBy(3),
      placed.join(placed),
      placed.cogroup(placed.reduceByKey(add)),
      placed.union(placed).reduceByKey(add),
      placed.repartitionAndSortWithinPartitions(3),
    ]) {
      expect(await tasksRunBy(sc, () => rdd.count())).toEqual([3]);
      expect((await rdd.toDebugString()).split("+-")).toHaveLength(2);
    }
  });

  test("stay where they are while the other side of a join moves", async () => {
    const placed = pairs().partitionBy(3, key => -key);
    await placed.count();
    const joined = pairs(5).join(placed);
    expect((await tasksRunBy(sc, () => joined.count())).sort()).toEqual([3, 5]);
    expect(await joined.count()).toBe(12 * 25);
  });

  test("by one partition function meet with no further shuffle", async () => {
    const byKey = key => key;
    expect(await stagesOf(pairs().partitionBy(3, byKey).join(pairs().partitionBy(3, byKey)))).toBe(3);
  });

  test("are moved if their partition function has seen other variables", async () => {
    let offset = 0;
    const shifted = key => key + offset;
    const first = pairs().partitionBy(3, shifted);
    await first.count();
    offset = 1;
    expect(await first.join(pairs().partitionBy(3, shifted)).count()).toBe(12 * 25);
    expect(await first.lookup(1)).toEqual([1, 13, 25, 37, 49]);
  });

  test("by two different sorts are brought together for a join", async () => {
    expect(await pairs().sortByKey(true, 3).join(pairs().sortByKey(false, 3)).count()).toBe(12 * 25);
  });
});

test("a later action reuses the shuffle", async () => {
  const sums = pairs().reduceByKey(add, 3);
  expect([await stagesOf(sums), await stagesOf(sums)]).toEqual([2, 1]);
});

test("lookup finds every key in one partition, however the RDD was partitioned", async () => {
  const ways = [pairs().partitionBy(4), pairs().sortByKey(true, 4), pairs().sortByKey(false, 5, key => key % 5)];
  for (const rdd of ways) {
    await rdd.count();
    expect(new Set(await tasksRunBy(sc, () => rdd.lookup(7)))).toEqual(new Set([1]));
    for (let key = 0; key < 12; key++) expect(await rdd.lookup(key)).toHaveLength(5);
    expect(await rdd.lookup(99)).toEqual([]);
    expect(await rdd.lookup("another type" as never)).toEqual([]);
  }
});

test("take computes as few partitions as it needs", async () => {
  const numbers = sc.range(0, 1000, 1, 100);
  expect(await tasksRunBy(sc, () => numbers.take(10))).toEqual([1]);
  expect(await tasksRunBy(sc, () => numbers.take(20))).toEqual([1, 2]);
});

test.each([true, false])(
  "a sort large enough to be cut into slices is stable, and keys are found in it (%s)",
  async up => {
    const [records, keys] = [400_000, 1009];
    const sorted = sc
      .range(0, records, 1, 2)
      .map(i => [`key ${(i * 7919) % keys}`, i])
      .sortByKey(up, 3);
    const all = await sorted.collect();
    const follows = ([a, i], [b, j]) => (a === b ? i < j : a < b === up);
    expect([all.length, await sorted.getNumPartitions()]).toEqual([records, 3]);
    expect(all.findIndex((pair, at) => at > 0 && !follows(all[at - 1], pair))).toBe(-1);
    const edges = await sorted
      .mapPartitions(pairs => [[...pairs].map(([key]) => key)])
      .flatMap(keys => [keys[0], keys.at(-1)])
      .collect();
    for (const key of edges) expect(await sorted.lookup(key)).toEqual(all.filter(([k]) => k === key).map(([, i]) => i));
  },
);

test("a sort's partitions are about even", async () => {
  const sizes = sc
    .range(0, 100_000, 1, 3)
    .sortBy(i => (i * 7919) % 100_003, false, 5)
    .mapPartitions(items => [[...items].length]);
  for (const size of await sizes.collect()) expect(Math.abs(size - 20_000)).toBeLessThan(6000);
});

test("the number of partitions is known with no job, and fixes no closure", async () => {
  let factor = 1;
  const rdd = sc
    .range(0, 3, 1, 2)
    .map(x => x * factor)
    .sortBy(x => x)
    .zipWithIndex()
    .keys();
  expect(await tasksRunBy(sc, () => Promise.all([rdd.getNumPartitions(), rdd.toDebugString()]))).toEqual([]);
  factor = 10;
  expect(await rdd.collect()).toEqual([0, 10, 20]);
});

test("an RDD with no partitions goes through every shuffle", async () => {
  const none = sc.emptyRDD<[number, number]>();
  const shuffled = [
    none.reduceByKey(add),
    none.groupByKey(2),
    none.sortByKey(),
    none.sortByKey(true, 3),
    none.join(none),
    none.zipWithIndex(),
    none.repartition(2),
    none.cartesian(pairs()),
    none.coalesce(1),
    none.localCheckpoint(),
  ];
  for (const rdd of shuffled) expect(await rdd.collect()).toEqual([]);
});
