// What tutorials and other libraries lead people to write.
import Decimal from "decimal.js";
import { SparkSession } from "hibana";
import { afterAll, expect, test, vi } from "vitest";
import { folderOf } from "../files/folder.ts";

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
afterAll(() => spark.stop());

test("show(false) cuts no cell", async () => {
  const printed = [];
  const write = vi.spyOn(process.stdout, "write").mockImplementation(text => printed.push(text) > 0);
  const log = vi.spyOn(console, "log").mockImplementation(text => printed.push(text));
  await spark
    .sql("SELECT repeat('x', 30) AS long")
    .show(false)
    .finally(() => {
      write.mockRestore();
      log.mockRestore();
    });
  expect(printed.join("")).toContain(`|${"x".repeat(30)}|`);
});

test("REFRESH TABLE shows an append, through caches and other views too", async () => {
  const path = `${folderOf()}/out`;
  const append = () => spark.range(2).write.mode("append").parquet(path);
  await append();
  const earlier = spark.read.parquet(path);
  earlier.createOrReplaceTempView("Files");
  for (const name of ["plain", "kept"]) spark.sql(`CREATE TEMP VIEW ${name} AS SELECT * FROM files WHERE id > 0`);
  spark.sql("CACHE TABLE kept");
  const counts = () => Promise.all(["files", "plain", "kept"].map(name => spark.table(name).count()));
  expect(await counts()).toEqual([2, 1, 1]);

  await append();
  spark.sql("REFRESH TABLE files");
  spark.catalog.cacheTable("files");
  expect(await counts()).toEqual([4, 2, 2]);

  await append();
  spark.catalog.refreshTable("FILES");
  expect([await counts(), await earlier.count()]).toEqual([[6, 3, 3], 2]);
  expect(["files", "kept"].map(name => spark.catalog.isCached(name))).toEqual([true, true]);
  expect(() => spark.sql("REFRESH TABLE plain")).toThrow(/no plain read of files.*Refresh the views that it names/);
});

test.each([
  ["bigint", () => "12.5", /Text must be a plain integer/],
  ["double", () => new Decimal("1.5"), /It is of the class Decimal/],
])("a value that only looks like a %s is named for what it is", async (type, make, message) => {
  const rows = spark.sparkContext.range(1).map(() => [make()]);
  await expect(spark.createDataFrame(rows, `n ${type}`).collect()).rejects.toThrow(message);
});

test("a query of many scalar subqueries warns of nothing", async () => {
  const warnings = [];
  const listen = warning => warnings.push(warning.name);
  process.on("warning", listen);
  spark.range(0, 100, 1, 2).createOrReplaceTempView("numbers");
  const items = Array.from({ length: 15 }, (_, n) => `(SELECT count(*) FROM numbers WHERE id < ${n}) AS c${n}`);
  const [row] = await spark.sql(`SELECT ${items}`).collect();
  process.off("warning", listen);
  expect([row.c14, warnings]).toEqual([14, []]);
});
