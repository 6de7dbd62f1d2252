// Parquet files whose types differ from each other's, from a schema's, or from those of rows that are appended.
import fs from "node:fs";
import { SparkSession } from "hibana";
import { afterAll, describe, expect, test } from "vitest";
import { folderOf, namesIn } from "./folder.ts";

const spark = await SparkSession.builder()
  .master("local[1]")
  .config("spark.sql.session.timeZone", "Asia/Tokyo")
  .create();
afterAll(() => spark.stop());
const sc = spark.sparkContext;

const freshPath = () => `${folderOf()}/out`;
const columnOf = async frame => (await frame.collect()).map(row => Object.values(row)[0]);
const rowOf = value => spark.sql(`SELECT ${value} AS v`);

/** A folder of 0.parquet, 1.parquet and so on, each with one value in the column v. The first is the largest. */
async function filesOf(...values) {
  const folder = folderOf();
  for (const [index, value] of values.entries()) {
    const path = freshPath();
    await spark.sql(`SELECT ${value} AS v${index === 0 ? `, 0 AS ${"padding".repeat(200)}` : ""}`).write.parquet(path);
    fs.renameSync(`${path}/${namesIn(path).find(name => name.endsWith(".parquet"))}`, `${folder}/${index}.parquet`);
  }
  return folder;
}

describe("files whose types differ", () => {
  test.each([
    ["1L", "9.49d", [1, 9.49]],
    ["1", "5000000000L", [1, 5000000000]],
    ["1.5", "2.349", [1.5, 2.349]],
    ["1.5f", "0.1d", [1.5, 0.1]],
    ["array(named_struct('a', 1))", "array(named_struct('A', 1.5d))", [[{ a: 1 }], [{ a: 1.5 }]]],
    ["map('k', 1)", "map('k', 2.5d)", [new Map([["k", 1]]), new Map([["k", 2.5]])]],
  ])("%s and %s are refused, and mergeSchema widens them", async (first, second, widened) => {
    const folder = await filesOf(first, second);
    await expect(spark.read.parquet(folder).collect()).rejects.toThrow(/^The column v.* of .*1\.parquet .*mergeSchema/);
    expect(await columnOf(spark.read.parquet(folder, { mergeSchema: true }))).toEqual(widened);
  });

  test.each([
    ["1", "'007'"],
    ["true", "7"],
    ["DATE'2024-01-02'", "TIMESTAMP'2024-01-02 03:00:00'"],
    ["TIMESTAMP'2024-01-02'", "TIMESTAMP_NTZ'2024-01-02'"],
    ["array(1)", "1"],
  ])("%s and %s are refused either way", async (first, second) => {
    const folder = await filesOf(first, second);
    await expect(spark.read.parquet(folder).collect()).rejects.toThrow(/^The column v of .*1\.parquet/);
    await expect(spark.read.parquet(folder, { mergeSchema: true }).collect()).rejects.toThrow(
      /^The column v is .* in .*0\.parquet but .* in .*1\.parquet/,
    );
    expect(await spark.read.parquet(folder).count()).toBe(2);
  });

  test("are read where every value fits", async () => {
    expect(await columnOf(spark.read.parquet(await filesOf("1.5d", "2", "3L", "0.1", "string(null)")))).toEqual([
      1.5,
      2,
      3,
      0.1,
      null,
    ]);
  });

  test("name the file of the value that a double would round, among files of one scan", async () => {
    const folder = await filesOf("1.5d", "1L", "9007199254740993L", "2L");
    await expect(spark.read.parquet(folder, { mergeSchema: true }).collect()).rejects.toThrow(/v of .*2\.parquet/);
  });

  test("give nulls for the fields that a struct lacks", async () => {
    const folder = await filesOf(
      "named_struct('a', 1)",
      "named_struct('b', 2)",
      "if(false, named_struct('b', 2), null)",
    );
    expect(await columnOf(spark.read.parquet(folder))).toEqual([{ a: 1 }, { a: null }, null]);
    const merged = [{ a: 1, b: null }, { a: null, b: 2 }, null];
    expect(await columnOf(spark.read.parquet(folder, { mergeSchema: true }))).toEqual(merged);
  });

  test("take no type from a column of nulls", async () => {
    const folder = await filesOf("null", "2.6d");
    expect(await columnOf(spark.read.parquet(folder))).toEqual([null, 2.6]);
    fs.copyFileSync(`${import.meta.dirname}/parquet/null-column.parquet`, `${folder}/0.parquet`);
    expect(await columnOf(spark.read.parquet(folder).selectExpr("sum(v)"))).toEqual([2.6]);
    expect(await columnOf(spark.read.parquet(`${folder}/0.parquet`).selectExpr("count(v)"))).toEqual([0]);
  });
});

test("a schema converts what it can without loss, and refuses the rest", async () => {
  const as = async (value, type) => columnOf(spark.read.schema(`V ${type}`).parquet(await filesOf(value)));
  expect(await as("9d", "int")).toEqual([9]);
  expect(await as("9.49d", "decimal(30,20)")).toEqual([9.49]);
  expect(await as("binary('é')", "string")).toEqual(["é"]);
  expect(await as("TIMESTAMP_NTZ'2024-01-02 03:00:00'", "timestamp")).toEqual([new Date("2024-01-02T03:00:00Z")]);
  await expect(as("9.5d", "int")).rejects.toThrow(
    /0\.parquet has a value of type double that does not fit int.*schema/,
  );
});

test("a value that does not fit fails the query, however late it comes", async () => {
  const path = freshPath();
  await spark.range(0, 600_000, 1, 1).selectExpr("if(id = 599999, 0.5d, id) AS v").write.parquet(path);
  await expect(spark.read.schema("v long").parquet(path).rdd.count()).rejects.toThrow(/does not fit bigint/);
});

describe("an append", () => {
  const append = (path, ...rows) => sc.parallelize(rows, rows.length).saveAsParquetFile(path, { mode: "append" });

  test("that would make the folder unreadable leaves it as it was", async () => {
    const path = freshPath();
    await append(path, { v: 1 });
    const before = namesIn(path);
    const message = /column v is bigint in .*out, so appending it as (double|string) would make that folder unreadable/;
    await expect(append(path, { v: 2 }, { v: 9.49 })).rejects.toThrow(message);
    // The query would fail in another way, if it ran.
    await expect(rowOf("string(raise_error('ran'))").write.mode("append").parquet(path)).rejects.toThrow(message);
    await expect(rowOf("99999999999999999999").write.mode("append").parquet(path)).rejects.toThrow(/not fit bigint/);
    const partitioned = spark.sql("SELECT 1 AS v, 2 AS day").write.mode("append").partitionBy("day");
    await expect(partitioned.parquet(path)).rejects.toThrow(/is not partitioned, so adding rows/);
    expect(namesIn(path)).toEqual(before);
  });

  test("stores rows in the folder's types, and may add columns", async () => {
    const path = freshPath();
    await spark.sql("SELECT 1.5d AS v, array(1.25) AS l, null AS later").write.parquet(path);
    await append(path, { V: 2, l: [] }, { V: null, l: [9.49], later: 7 });
    await rowOf("3").write.mode("append").parquet(path);
    const types = new Set<string>();
    for (const name of namesIn(path).filter(name => name.endsWith(".parquet")))
      for (const [column, type] of await spark.read.parquet(`${path}/${name}`).dtypes()) types.add(`${column} ${type}`);
    expect([...types].sort()).toEqual(["l array<decimal(3,2)>", "later bigint", "later string", "v double"]);
    const totals = spark.read.parquet(path, { mergeSchema: true }).selectExpr("sum(v) AS v", "sum(later) AS later");
    expect(await totals.collect()).toEqual([{ v: 6.5, later: 7 }]);
  });

  test("keeps to a column that only a small file has", async () => {
    const path = freshPath();
    await append(path, { v: "long ".repeat(200) });
    await append(path, { later: 1 });
    await expect(append(path, { later: "one" })).rejects.toThrow(/column later is bigint/);
  });

  test("to partition folders needs the same ones", async () => {
    const path = freshPath();
    const write = day =>
      spark.sql(`SELECT 1 AS v, ${day} AS day`).write.mode("append").partitionBy("day").parquet(path);
    await write(1);
    await write(2);
    await expect(append(path, { v: 1, day: 3 })).rejects.toThrow(/is partitioned by day.*partitionBy\("day"\)/);
    expect(await spark.read.parquet(path).count()).toBe(2);
  });
});
