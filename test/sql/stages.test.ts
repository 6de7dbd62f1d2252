// How queries are cut into stages, seen as a user sees it: in the names of stages, accumulators and explain.
import fs from "node:fs";
import path from "node:path";
import { type DataFrame, functions as F, SparkSession } from "hibana";
import { afterAll, describe, expect, test, vi } from "vitest";
import { temporaryFolder } from "../../packages/executor/test/harness.ts";
import { counting, upTo } from "../faults/probe.mjs";
import { watched } from "../support/stages.ts";

const spark = await SparkSession.builder()
  .master("local[2]")
  .config("spark.sql.autoBroadcastJoinThreshold", "20k")
  .config("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1k")
  .config("spark.files.maxPartitionBytes", "20k")
  .create();
const sc = spark.sparkContext;
afterAll(() => spark.stop());

async function explained(frame: DataFrame): Promise<string> {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    await frame.explain();
    return write.mock.calls.map(([text]) => text).join("");
  } finally {
    write.mockRestore();
  }
}

const numbers = (count: number, partitions = 4) => sc.range(0, count, 1, partitions);
const frameOf = (rdd: any) => rdd.toDF("id BIGINT") as DataFrame;

test("an aggregate is computed in part before the shuffle", async () => {
  const sums = frameOf(numbers(9000)).groupBy(F.expr("id % 3").alias("k")).sum("id");
  const { result, stages } = await watched(sc, () => sums.orderBy("k").collect());
  expect(result.map(row => row["sum(id)"])).toEqual([13_495_500, 13_498_500, 13_501_500]);
  expect(stages).toMatch(/^4: .*partial aggregate.*shuffle/m);
  expect(stages).toMatch(/final aggregate/);
});

test("statistics that are merged from partitions equal those of one", async () => {
  const calls = ["corr(x, y)", "covar_pop(x, y)", "stddev(x)", "skewness(x)", "kurtosis(y)", "max_by(x, id)"];
  const of = (partitions: number) =>
    spark
      .range(0, 5000, 1, partitions)
      .selectExpr("id", "if(id < 2000, null, sqrt(id)) AS x", "id * id % 101 AS y")
      .selectExpr(...calls);
  const [[merged], [single]] = [await of(5).collect(), await of(1).collect()];
  expect(await explained(of(5))).toContain("partial aggregate");
  for (const name of Object.keys(single)) expect(merged[name], name).toBeCloseTo(single[name] as number, 6);
});

test("the real size of a join's side decides whether it is broadcast", async () => {
  const joinedWith = (below: number) =>
    watched(sc, () =>
      frameOf(numbers(20_000))
        .join(frameOf(numbers(20_000).filter(id => id < below)), "id")
        .count(),
    );
  const [small, large] = [await joinedWith(10), await joinedWith(20_000)];
  expect([small.result, large.result]).toEqual([10, 20_000]);
  expect(small.stages).toMatch(/^4: .*broadcast inner join/m);
  expect(large.stages).toMatch(/^2: .*shuffled inner join/m);
});

test("a sort makes ranges of about equal size", async () => {
  const sorted = frameOf(numbers(10_000).map(n => (n * 7919) % 10_000)).orderBy(F.desc("id"));
  const parts = await sorted.rdd
    .map(row => row.id)
    .glom()
    .collect();
  expect(parts.flat()).toEqual(upTo(10_000).reverse());
  expect(parts.length).toBeGreaterThan(1);
  for (const part of parts) expect(part.length).toBeGreaterThan(7000 / parts.length);
});

const VALUES = [
  "id % 2 = 0",
  "CAST(id % 100 AS TINYINT)",
  "CAST(id / 7 AS FLOAT)",
  "element_at(array(double('NaN'), -0D, 1D / 3, double('-Infinity')), int(id % 4 + 1))",
  "CAST(id * 1000000007 AS DECIMAL(38, 0)) * 100000000000000",
  "concat('é', char(0), id)",
  "unhex(concat('ff00', hex(id + 4096)))",
  "date_add(DATE '0001-01-01', int(id) * 5000)",
  "timestamp_micros(id * 99999999999 - 7)",
  "make_dt_interval(int(id), 0, 0, 0.000001)",
  "array(array(id, null), null)",
  "named_struct('a b', id % 5, 'c', array(string(id)))",
  "null",
];

test.each(VALUES)("%s is the same after a sort, a join and a cache", async value => {
  const of = (partitions: number) =>
    spark.range(0, 400, 1, partitions).selectExpr("id", `if(id % 9 = 0, null, ${value}) AS v`);
  const shown = (frame: DataFrame) => frame.orderBy("v", "id").selectExpr("id", "string(v)", "n").collect();
  const counts = (frame: DataFrame) => frame.groupBy("v").agg(F.count("id").alias("n")).withColumnRenamed("v", "w");
  const joined = (frame: DataFrame) => frame.join(counts(frame), F.expr("v <=> w"), "full");
  const spread = of(3).repartition(4).cache();
  expect(await shown(joined(spread))).toEqual(await shown(joined(of(1))));
  spread.unpersist();
});

test("a limit computes only the first partitions", async () => {
  const seen = sc.longAccumulator();
  expect(await frameOf(numbers(2000, 20).map(counting(seen))).take(2)).toEqual([{ id: 0 }, { id: 1 }]);
  expect(seen.value).toBe(100);
});

test("a limit stops an RDD's partition early", async () => {
  const endless = numbers(1, 1).flatMap(function* () {
    for (let id = 0; ; id++) yield id;
  });
  expect(await frameOf(endless).where("id % 2 = 1").take(2)).toEqual([{ id: 1 }, { id: 3 }]);
  expect(await frameOf(endless).rdd.take(1)).toEqual([{ id: 0 }]);
});

test.each([
  "SELECT id % 2, id % 3, count(*) FROM single GROUP BY CUBE (id % 2, id % 3)",
  "SELECT count(DISTINCT id % 2), count(DISTINCT id % 3) FROM single",
  "SELECT * FROM (SELECT id, count(*) OVER (PARTITION BY id % 5) AS n FROM single) WHERE n = 1000",
  "SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY id % 5 ORDER BY id) AS n FROM single) WHERE n < 3",
  "SELECT * FROM single a JOIN single b ON a.id = b.id + 4990",
  "SELECT * FROM single WHERE id > (SELECT avg(id) FROM single) ORDER BY id LIMIT 3",
])("an RDD of one partition streams through %s", async query => {
  const rowsFrom = async (frame: DataFrame) => {
    frame.createOrReplaceTempView("single");
    return (await spark.sql(query).collect()).map(row => JSON.stringify(row)).sort();
  };
  expect(await rowsFrom(frameOf(numbers(5000, 1)))).toEqual(await rowsFrom(spark.range(5000)));
});

test("a record that the RDD's code goes on changing is taken as it was", async () => {
  const growing = numbers(1, 1).flatMap(function* () {
    const row = { items: [] as number[] };
    while (row.items.push(1) < 4) yield row;
  });
  const sizes = await growing.toDF("items ARRAY<INT>").selectExpr("size(items) AS n").collect();
  expect(sizes).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
});

test("an RDD is computed once for several distinct aggregates, and once for all the actions on a cache", async () => {
  const seen = sc.longAccumulator();
  const frame = frameOf(numbers(1000).map(counting(seen)));
  const counts = frame.selectExpr("count(DISTINCT id % 7) AS a", "count(DISTINCT id % 9) AS b", "max(id) AS c");
  expect(await counts.collect()).toEqual([{ a: 7, b: 9, c: 999 }]);
  expect(seen.value).toBe(1000);
  frame.cache();
  expect([await frame.count(), await frame.join(frame, "id").count(), seen.value]).toEqual([1000, 1000, 2000]);
  frame.unpersist();
  expect([await frame.count(), seen.value]).toEqual([1000, 3000]);
});

test("caches that each read the last one twice are planned once each", async () => {
  let frame = spark.range(2);
  for (let level = 0; level < 25; level++) frame = frame.join(frame, "id").cache();
  expect(await frame.count()).toBe(2);
});

test("explain runs no job, and says what runs on one partition", async () => {
  const ranked = frameOf(numbers(100)).selectExpr("rank() OVER (ORDER BY id)");
  const { result, stages } = await watched(sc, () => explained(ranked));
  expect(stages).toBe("");
  expect(result).toMatch(/Stage 1, on 4 partitions\n.*Stage 2, on one partition\n.*window over all rows/s);
  expect((await watched(sc, () => ranked.collect())).stages).toMatch(/window over all rows.*\(on one partition\)/);
});

test.each(["parquet", "csv", "json"] as const)("a filter on folders keeps the other %s files unread", async format => {
  const folder = path.join(temporaryFolder(), "table");
  const rows = spark.range(0, 30, 1, 1).selectExpr("id", "id % 3 AS part", "'x' AS other");
  await rows.write.partitionBy("part")[format](folder);
  const table = spark.read.schema("id BIGINT, other STRING")[format](folder);
  const chosen = table.where("part = 1 AND id < 9").select("id");
  expect(await explained(chosen)).toContain("(1 of 3 files; columns id, part)");
  fs.rmSync(path.join(folder, "part=2"), { recursive: true });
  expect(await chosen.collect()).toEqual([{ id: 1 }, { id: 4 }, { id: 7 }]);
  expect(await table.where("part = 9").count()).toBe(0);
});

test("the many files of one partition each keep their folder's value", async () => {
  const folder = path.join(temporaryFolder(), "table");
  const rows = spark.range(0, 40, 1, 1).selectExpr("id", "nullif(id, 7) AS part");
  await rows.write.partitionBy("part").parquet(folder);
  const differing = spark.read.parquet(folder).coalesce(1).where("NOT id <=> part");
  expect(await differing.collect()).toEqual([{ id: 7, part: null }]);
});

test("an error far into a partition fails the query, and leaves no output", async () => {
  const broken = spark.range(0, 400_000, 1, 1).selectExpr("1 / (id - 399999) AS x");
  await expect(broken.rdd.count()).rejects.toThrow(/Division by zero/);
  const folder = temporaryFolder();
  // Many times, since the failure races with the writer.
  for (let round = 0; round < 30; round++) {
    await expect(broken.write.parquet(path.join(folder, "out"))).rejects.toThrow(/Division by zero/);
  }
  expect(fs.readdirSync(folder)).toEqual([]);
});

test("a cancelled query stops, and its slots take the next one", async () => {
  const endless = sc.withJobGroup("endless", () => spark.range(0, 1e15, 1, 2).selectExpr("max(id % 7)").collect());
  const tracker = sc.statusTracker();
  await vi.waitUntil(
    () => tracker.getActiveStageIds().some(id => tracker.getStageInfo(id)!.numActiveTasks === 2),
    20_000,
  );
  sc.cancelJobGroup("endless");
  await expect(endless).rejects.toThrow(/cancel/i);
  expect(await frameOf(numbers(10)).count()).toBe(10);
});

describe("strings that a query gives back unchanged", () => {
  const COUNT = 90_000;
  const noteOf = (id: number) => (id % 11 === 0 ? null : `${id % 3 ? "n" : "é😀"}${id}`.padEnd(id % 20, "."));
  const notes = numbers(COUNT, 2)
    .map(id => ({ id, note: noteOf(id) ?? undefined, tag: `t${id}` }))
    .toDF("id BIGINT, note STRING, tag STRING");

  test.each([
    ["every row", "id >= 0", (id: number) => id >= 0],
    ["a few rows, far apart", "id % 40000 = 7", (id: number) => id % 40_000 === 7],
    ["dense and sparse runs", "id % 9000 < 3000 OR id % 700 = 0", (id: number) => id % 9000 < 3000 || id % 700 === 0],
  ])("stay with their rows when it keeps %s", async (_, condition, keeps) => {
    const rows = notes.where(condition).selectExpr("note AS a", "id", "concat(note, '!') AS b", "tag", "note");
    const expected = Array.from({ length: COUNT }, (_, id) => id)
      .filter(keeps)
      .map(id => ({ a: noteOf(id), id, b: noteOf(id) && `${noteOf(id)}!`, tag: `t${id}`, note: noteOf(id) }));
    expect(JSON.stringify(await rows.collect()) === JSON.stringify(expected)).toBe(true);
  });

  test("are repeated by explode", async () => {
    const rows = notes.where("id IN (1, 44000)").selectExpr("tag", "explode(array(1, 2)) AS n");
    expect((await rows.collect()).map(({ tag, n }) => `${tag} ${n}`)).toEqual(["t1 1", "t1 2", "t44000 1", "t44000 2"]);
  });

  test("do not restart the numbering of rows", async () => {
    const rows = notes.selectExpr("tag", "monotonically_increasing_id() AS n").where("n % 22000 = 0 AND n < 45000");
    expect(await rows.collect()).toEqual([0, 22_000, 44_000].map(n => ({ tag: `t${n}`, n })));
  });

  test("do not hide an error in a late row", () =>
    expect(notes.selectExpr("tag", "1 / (id - 44000)").rdd.count()).rejects.toThrow(/by zero/i));

  test.each([
    [7, /The column s cannot hold 7, which is no string/],
    ["\ud83d", /half of a surrogate pair/],
  ])("are checked like any others (%#)", (value, message) =>
    expect(
      sc
        .parallelize([[value]])
        .toDF("s STRING")
        .collect(),
    ).rejects.toThrow(message),
  );
});
