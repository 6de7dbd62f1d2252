import { SparkSession } from "hibana";
import { beforeAll, expect, test } from "vitest";

const ROWS = 30_000;

/** Each runs in one partition, so that it is one task that runs out of room. */
const PROGRAMS: Record<string, (rdds: { left: any; right: any; hot: any }) => any> = {
  "reduceByKey, whose sums of fractions depend on their order": ({ left }) =>
    left.mapValues(v => v / 7).reduceByKey((a, b) => a + b, 1),
  "foldByKey, which adds its zero once": ({ left }) => left.foldByKey(1000, (a, b) => a + b, 1),
  "aggregateByKey into lists, with tuple keys": ({ left }) =>
    left
      .map(([k, v]) => [[k, "x"], v])
      .aggregateByKey(
        [],
        (list, v) => [...list, v],
        (a, b) => [...a, ...b],
        1,
      ),
  distinct: ({ left }) => left.keys().distinct(1),
  groupByKey: ({ left }) => left.groupByKey(1),
  cogroup: ({ left, right }) => left.cogroup(right, 1),
  join: ({ left, right }) => left.join(right, 1),
  leftOuterJoin: ({ left, right }) => right.leftOuterJoin(left, 1),
  fullOuterJoin: ({ left, right }) => left.fullOuterJoin(right, 1),
  subtractByKey: ({ left, right }) => left.subtractByKey(right, 1),
  "a full join whose smaller side has a hot key": ({ left, hot }) => left.fullOuterJoin(hot, 1),
  "subtractByKey of a hot key": ({ left, hot }) => left.subtractByKey(hot, 1),
  "sortByKey, with ties": ({ left }) => left.sortByKey(false, 1),
  "sortByKey by a function": ({ left }) => left.sortByKey(true, 1, key => key.length),
  cartesian: ({ left, right }) => right.filter(([, v]) => v < 2).cartesian(left),
};

async function runAll(spillThreshold: string) {
  const spark = await SparkSession.builder()
    .master("local[2]")
    .config("hibana.task.spillThreshold", spillThreshold)
    .getOrCreate();
  const sc = spark.sparkContext;
  const rdds = {
    left: sc.range(0, ROWS, 1, 1).map(i => [`key ${(i * 7919) % 11_000}`, i]),
    right: sc.range(0, ROWS / 2, 1, 1).map(i => [`key ${5000 + ((i * 31) % 9000)}`, i]),
    hot: sc.range(0, ROWS / 2, 1, 1).map(i => [i % 50 ? "key 7" : `key ${i}`, i]),
  };
  const results = await Promise.all(
    Object.entries(PROGRAMS).map(async ([name, program]) => [name, await program(rdds).collect()]),
  );
  await spark.stop();
  return Object.fromEntries(results);
}

let inMemory: Record<string, unknown[]>;
let spilled: Record<string, unknown[]>;

beforeAll(async () => {
  inMemory = await runAll("1g");
  spilled = await runAll("48k");
});

test.each(Object.keys(PROGRAMS))("spilling changes neither the records nor their order: %s", name => {
  expect(inMemory[name].length).toBeGreaterThan(5000);
  expect(JSON.stringify(spilled[name]) === JSON.stringify(inMemory[name])).toBe(true);
});
