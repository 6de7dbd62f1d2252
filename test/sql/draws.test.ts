// A row keeps its random values, ids, sample and split, however its DataFrame is used later.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type DataFrame, functions as F, SparkSession, Window } from "hibana";
import { afterAll, describe, expect, test } from "vitest";
import { Dice } from "./random/dice.ts";

const ROWS = 600;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-draws-"));

const open = (cores: number) =>
  SparkSession.builder()
    .master(`local[${cores}]`)
    .config("spark.sql.autoBroadcastJoinThreshold", "4k")
    .config("spark.sql.adaptive.coalescePartitions.minPartitionSize", "4k")
    .create();

let spark = await open(2);
afterAll(async () => {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
});

const wide = (ids: DataFrame) => ids.selectExpr("id", "id % 7 AS k", "md5(string(id)) AS s");
const numbers = (partitions = 3) => wide(spark.range(0, ROWS, 1, partitions));
await numbers(5).write.parquet(`${folder}/parquet`);
await numbers(2).write.json(`${folder}/json`);

const sorted = (rows: any[]) => rows.map(row => JSON.stringify([row.id, String(row.x)])).sort();
const rowsOf = async (frame: DataFrame) => sorted(await frame.collect());
const valuesOf = async (text: string) => (await spark.sql(text).collect()).map(row => Object.values(row));

/** Each has the columns id, k and s, and no id twice. */
const INPUTS: Record<string, (partitions: number) => DataFrame> = {
  range: numbers,
  filtered: n => numbers(n).filter("id % 5 > 0"),
  parquet: () => spark.read.parquet(`${folder}/parquet`),
  json: () => spark.read.json(`${folder}/json`),
  rows: () => wide(spark.createDataFrame(Array.from({ length: ROWS }, (_, id) => ({ id })))),
  rdd: n => wide(spark.sparkContext.range(0, ROWS, 1, n).toDF("id BIGINT")),
  distinct: n => numbers(n).dropDuplicates(["id"]),
  joined: n => numbers(n).join(numbers(2).select("id"), "id"),
  sorted: n => numbers(n).orderBy("s"),
  union: n => numbers(n).filter("k < 3").union(numbers(2).filter("k >= 3")),
  repartitioned: n => numbers().repartition(n),
  limited: n => numbers(n).limit(400),
};

/** Each adds the column x. */
const DRAWS: Record<string, (input: DataFrame, seed?: number) => DataFrame> = {
  rand: (input, seed) => input.withColumn("x", F.rand(seed)),
  randn: (input, seed) => input.withColumn("x", F.randn(seed)),
  uuid: (input, seed) => input.selectExpr("*", `uuid(${seed ?? ""}) AS x`),
  id: input => input.withColumn("x", F.monotonically_increasing_id()),
  lambda: (input, seed) => input.withColumn("x", F.expr(`transform(array(0, 0), z -> rand(${seed ?? ""}))[1]`)),
  sample: (input, seed) => input.sample(0.5, seed).withColumn("x", F.lit(0)),
  replacing: (input, seed) => input.sample(true, 1.5, seed).withColumn("x", F.lit(0)),
  split: (input, seed) => input.randomSplit([1, 2], seed)[1].withColumn("x", F.lit(0)),
  grouped: (input, seed) => input.groupBy("id").agg(F.max("s").alias("s"), F.rand(seed).alias("x")),
};

let views = 0;
function inSql(frame: DataFrame, text: string): DataFrame {
  frame.createTempView(`drawn${++views}`);
  return spark.sql(text.replaceAll("$", `drawn${views}`));
}

type Later = (frame: DataFrame, n: number) => [DataFrame, keeps?: (id: number) => boolean];
const LATER: Record<string, Later> = {
  filter: (frame, n) => [frame.filter(`id >= ${n * 40}`), id => id >= n * 40],
  prune: frame => [frame.select("x", "id")],
  join: (frame, n) => [frame.join(spark.range(n * 30, ROWS, 1, n), "id"), id => id >= n * 30],
  "joined to": (frame, n) => [spark.range(100, 100 + n).join(frame, "id"), id => id >= 100 && id < 100 + n],
  "self join": frame => [frame.join(frame.select("id", "x").distinct(), ["id", "x"])],
  union: (frame, n) => [frame.filter(`id % 7 < ${n}`).union(frame.filter(`id % 7 >= ${n}`))],
  "common table": frame => [
    inSql(
      frame,
      "WITH t AS (SELECT * FROM $) SELECT * FROM t WHERE id < 250 UNION ALL SELECT * FROM t WHERE id >= 250",
    ),
  ],
  subquery: frame => [
    inSql(frame, "SELECT * FROM $ a WHERE EXISTS (SELECT 1 FROM $ b WHERE a.id = b.id AND a.x = b.x)"),
  ],
  repartition: (frame, n) => [frame.repartition(n)],
  coalesce: frame => [frame.coalesce(1)],
  sort: frame => [frame.orderBy(F.desc("id"))],
  window: frame => [frame.withColumn("n", F.count("id").over(Window.partitionBy(F.expr("id % 3")))).filter("n > 0")],
  cache: frame => [frame.alias("kept").cache()],
};

const SEEDS = Number(process.env.HIBANA_DRAW_SEEDS ?? 12);

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "draws last through later operators, seed %i",
  async seed => {
    const dice = new Dice(seed + 1);
    const inTurn = (names: object) => Object.keys(names)[seed % Object.keys(names).length];
    const [input, draw] = [inTurn(INPUTS), dice.pick(Object.keys(DRAWS))];
    let frame = DRAWS[draw](INPUTS[input](1 + dice.below(5)), dice.oneIn(2) ? seed : undefined);
    let wanted: any[] = await frame.collect();
    expect(wanted.length).toBeGreaterThan(100);
    const steps = dice.some(1, 3, () => dice.pick(Object.keys(LATER)));
    for (const step of steps) {
      const [next, keeps = () => true] = LATER[step](frame, 1 + dice.below(6));
      [frame, wanted] = [next, wanted.filter(row => keeps(row.id))];
    }
    expect(await rowsOf(frame), [input, draw, ...steps].join(", ")).toEqual(sorted(wanted));
  },
);

test("the parts of a split stay apart when their input leaves the cache", async () => {
  const input = numbers().select("id", "s").distinct().select("id").cache();
  await input.count();
  const [a, b] = input.randomSplit([1, 1], 7);
  const first = await a.collect();
  input.unpersist();
  const ids = [...first, ...(await b.collect())].map(row => row.id);
  expect([ids.length, new Set(ids).size]).toEqual([ROWS, ROWS]);
});

test("a chain of draws is the same whether or not a link of it is cached", async () => {
  const link = numbers().distinct().withColumn("a", F.rand(1));
  const frame = link.withColumn("x", F.rand(1));
  const before = await rowsOf(frame);
  link.cache();
  expect(await rowsOf(frame)).toEqual(before);
  expect(await frame.filter("a = x").count()).toBe(ROWS);
  expect(await link.columns()).toEqual(["id", "k", "s", "a"]);
});

test("a part can be split again with the same seed", async () => {
  const [part] = numbers().randomSplit([1, 1], 7);
  for (const quarter of part.randomSplit([1, 1], 7)) expect(await quarter.count()).toBeGreaterThan(100);
});

test("ids follow a sort, and a later filter may use a column that was left out", async () => {
  const frame = numbers().orderBy(F.desc("id")).select("id").withColumn("x", F.monotonically_increasing_id());
  const ids = (await frame.filter("k = 0").orderBy("x").collect()).map(row => row.id);
  expect(ids).toEqual(Array.from({ length: 86 }, (_, i) => 595 - 7 * i));
});

test("one F.expr gives each DataFrame UUIDs of its own", async () => {
  const key = F.expr("uuid()");
  const both = numbers().withColumn("x", key).union(numbers().withColumn("x", key));
  expect(await both.select("x").distinct().count()).toBe(2 * ROWS);
});

test("one Column draws for each DataFrame's own rows", async () => {
  const x = F.rand().alias("x");
  const counts = [3, 5].map(async count => (await spark.range(count).select("id", x).collect()).length);
  expect(await Promise.all(counts)).toEqual([3, 5]);
});

test("a view that draws sees a view under it replaced", async () => {
  spark.range(3).createOrReplaceTempView("under");
  await spark.sql("CREATE TEMP VIEW above AS SELECT id, rand() AS x FROM under").collect();
  expect(await valuesOf("SELECT count(x) FROM above")).toEqual([[3]]);
  spark.range(5).createOrReplaceTempView("under");
  expect(await valuesOf("SELECT count(x) FROM above")).toEqual([[5]]);
});

describe("each row has a draw of its own", () => {
  test.each([
    ["SELECT uuid() AS x FROM VALUES (1), (1), (1)", 3],
    ["SELECT x FROM VALUES (uuid()), (uuid()) t(x)", 2],
    ["SELECT uuid() AS x", 1],
    ["SELECT (SELECT rand() + o.id * 0) AS x FROM range(5) o", 5],
    ["SELECT (SELECT max(uuid()) FROM range(9) i WHERE i.id < o.id + 1) AS x FROM range(5) o", 5],
    ["SELECT monotonically_increasing_id() AS x, explode(array(1, 1, 1)) FROM range(4)", 12],
    ["SELECT explode(array(rand(), rand())) AS x, rand() FROM range(4)", 8],
    ["SELECT x FROM range(4) LATERAL VIEW explode(transform(array_repeat(0, 5), z -> rand())) AS x", 20],
    ["SELECT explode(zip_with(array(0, 0), array(0, 0), (a, b) -> uuid())) AS x FROM range(4)", 8],
    [
      "SELECT explode(aggregate(array(0, 0), array(0D), (a, b) -> array(a[size(a) - 1], rand()))) AS x FROM range(4)",
      8,
    ],
    ["SELECT uuid() AS x FROM range(9) GROUP BY ROLLUP (nullif(id % 3, 0))", 4],
    ["SELECT monotonically_increasing_id() AS x FROM range(9) GROUP BY id % 3 HAVING rand() < 2", 3],
    ["SELECT sum(rand()) AS x FROM range(9) GROUP BY id % 3", 3],
    ["SELECT floor(rand(1) * 4) AS x FROM range(200) GROUP BY floor(rand(1) * 4)", 4],
    ["SELECT DISTINCT id % 5 AS x FROM range(20) ORDER BY rand()", 5],
    ["SELECT first(id) OVER (PARTITION BY floor(rand() * 3)) AS x FROM range(200)", 3],
    ["SELECT a.id AS x FROM range(9) a JOIN range(200) b ON rand() < 0.5", 9],
    ["SELECT x FROM range(3) a, LATERAL (SELECT uuid() AS x FROM range(12) b WHERE b.id % 3 = a.id)", 12],
    ["SELECT spark_partition_id() AS x FROM (SELECT id FROM range(0, 9000, 1, 1) DISTRIBUTE BY rand())", 2],
    ["SELECT spark_partition_id() AS x FROM range(0, 9, 1, 3) LIMIT 20", 3],
  ])("%s", async (text, count) => {
    expect(await valuesOf(`SELECT count(DISTINCT x) FROM (${text})`)).toEqual([[count]]);
  });
});

// Last, since it replaces the session.
test("a seed gives the same draws on another number of cores", async () => {
  const drawAll = async () => {
    const inputs = [wide(spark.range(ROWS)), ...["rows", "parquet", "distinct", "joined"].map(name => INPUTS[name](3))];
    return Promise.all(inputs.map(input => rowsOf(DRAWS.rand(input, 42))));
  };
  const before = await drawAll();
  await spark.stop();
  spark = await open(1);
  expect(await drawAll()).toEqual(before);
});
