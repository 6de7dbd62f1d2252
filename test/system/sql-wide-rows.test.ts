// Each table is larger than the executor's memory, or nearly, and has rows that DuckDB cannot spill.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type DataFrame, functions as F, SparkSession } from "hibana";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { startCluster } from "../support/cluster.mjs";

const cluster = await startCluster({ executors: 1, memory: "512m" });
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-wide-"));
afterAll(async () => {
  await cluster.stop();
  fs.rmSync(folder, { recursive: true, force: true });
});
const spark = await cluster.session({ "spark.task.maxFailures": 1 });

let paths = 0;
const newPath = () => path.join(folder, String(paths++));

async function saved(frame: DataFrame, format = "parquet", options = {}) {
  const target = newPath();
  await frame.write.format(format).options(options).save(target);
  return spark.read
    .format(format)
    .schema(await frame.schema())
    .load(target);
}

const LONG_ROWS = 30_000;
const long = (text: string) => spark.range(0, LONG_ROWS, 1, 1).selectExpr("id", "id % 100 AS k", `${text} AS s`);
const unique = long("concat(repeat('x', 10000), id)");

const many = (columns: number, rows: number, session = spark) =>
  session
    .range(0, rows, 1, 1)
    .selectExpr("id", "id % 100 AS k", ...Array.from({ length: columns }, (_, n) => `concat('s', id + ${n}) AS c${n}`))
    .withColumnRenamed("c0", "s");

const fromRdd = spark.sparkContext
  .range(0, LONG_ROWS, 1, 8)
  .map(id => [id, id % 100, "x".repeat(10_000) + id])
  .toDF("id BIGINT, k BIGINT, s STRING");

const TABLES: [string, number, () => DataFrame | Promise<DataFrame>][] = [
  ["long strings that the query makes", LONG_ROWS, () => unique],
  ["long strings in a small Parquet file", LONG_ROWS, () => saved(long("concat(repeat('x', 10000), id % 3)"))],
  ["long strings in a small gzip file", LONG_ROWS, () => saved(unique, "csv", { compression: "gzip" })],
  ["long strings from an RDD", LONG_ROWS, () => fromRdd],
  ["200 columns", 60_000, () => saved(many(200, 60_000))],
];

/** It uses every column, so that none is pruned. */
async function summary(frame: DataFrame) {
  const counts = (await frame.columns()).map(name => `count(${name})`).join(", ");
  const [row] = await frame
    .selectExpr(`least(${counts}) AS rows`, "sum(id) AS ids", "min(s) <= max(s) AS ok")
    .collect();
  return row;
}

describe.each(TABLES)("a table of %s", (_, rows, make) => {
  let made: Promise<DataFrame> | undefined;
  const table = () => (made ??= Promise.resolve(make()));
  const whole = { rows, ids: (rows * (rows - 1)) / 2, ok: true };

  test("is sorted and saved", async () => {
    const sorted = await saved((await table()).orderBy(F.col("k").desc(), "s"));
    const keys = (await sorted.select("k").collect()).map(({ k }) => k as number);
    expect(keys).toEqual(Array.from({ length: rows }, (_, index) => 99 - Math.floor(index / (rows / 100))));
  });

  test("is made distinct", async () => {
    expect(await (await table()).distinct().count()).toBe(rows);
  });

  test("goes through a window", async () => {
    const ranked = (await table()).selectExpr("*", "row_number() OVER (PARTITION BY k ORDER BY s) AS place");
    expect(await summary(ranked.where("place <= 1000"))).toEqual(whole);
  });

  test("is joined with itself", async () => {
    const frame = await table();
    const joined = frame.join(frame.selectExpr("id", "s AS other"), "id").where("s >= other");
    expect(await summary(joined)).toEqual(whole);
  });

  test("is repartitioned", async () => {
    expect(await summary((await table()).repartition(16))).toEqual(whole);
  });
});

// Making JSON takes several times the room of the rows.
test.each([
  ["parquet", 10_000],
  ["csv", 10_000],
  ["json", 5_000],
])("long strings are saved as %s, one file to a folder", async (format, length) => {
  const target = newPath();
  await long(`concat(repeat('x', ${length}), id)`).write.partitionBy("k").format(format).save(target);
  expect(fs.readdirSync(`${target}/k=7`)).toHaveLength(1);
  const read = spark.read.format(format).schema("id BIGINT, s STRING").load(`${target}/k=7`);
  expect(await read.selectExpr("id", "length(s) - length(string(id)) AS n").collect()).toEqual(
    Array.from({ length: LONG_ROWS / 100 }, (_, index) => ({ id: index * 100 + 7, n: length })),
  );
});

test("2,000 columns are repartitioned and saved", async () => {
  // They take most of a slot's memory, so this has a slot that holds nothing from the other tests.
  const fresh = await SparkSession.builder()
    .master(cluster.url)
    .config("hibana.home", cluster.home)
    .config("spark.task.maxFailures", 1)
    .create();
  onTestFinished(() => fresh.stop());
  expect(await (await saved(many(2000, 1000, fresh).repartition(4))).count()).toBe(1000);
});

test("values of 100 MB fail with their cure, and the next query runs", async () => {
  const huge = spark.range(0, 2, 1, 1).selectExpr("repeat(string(id), 100000000) AS s");
  await expect(saved(huge)).rejects.toThrow(/memory.*spark\.executor\.memory/s);
  expect(await spark.range(5).count()).toBe(5);
});
