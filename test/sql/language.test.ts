import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";

const warehouse = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-language-"));
const spark = await SparkSession.builder()
  .master("local[1]")
  .config({ "spark.sql.warehouse.dir": warehouse, "spark.sql.adaptive.coalescePartitions.minPartitionSize": "1k" })
  .getOrCreate();
afterAll(async () => {
  await spark.stop();
  fs.rmSync(warehouse, { recursive: true });
});

const run = async (text, session = spark) => (await session.sql(text).collect()).map(Object.values);

test("a lasting function serves other sessions, from its own database, and goes with it", async () => {
  await run("CREATE DATABASE tax");
  await run("USE tax");
  await run("CREATE FUNCTION rate() RETURN 2");
  await run("CREATE FUNCTION due(n INT) RETURNS INT RETURN n * rate()");
  await run("USE default");
  const other = spark.newSession();
  await run("CREATE TEMPORARY FUNCTION rate() RETURN 100", other);
  expect(await run("SELECT tax.due(4), rate()", other)).toEqual([[8, 100]]);
  expect(await run("SHOW USER FUNCTIONS IN tax LIKE 'r*'", other)).toEqual([["rate"], ["spark_catalog.tax.rate"]]);
  expect(await spark.catalog.functionExists("tax.due")).toBe(true);

  await expect(run("CREATE FUNCTION f() RETURN rate()", other)).rejects.toThrow(/no function `rate`/);
  await expect(run("CREATE OR REPLACE FUNCTION tax.rate() RETURN tax.due(1)")).rejects.toThrow(/calls itself/);
  expect(await run("SELECT tax.due(1)")).toEqual([[2]]);
  await expect(run("DROP DATABASE tax")).rejects.toThrow(/CASCADE/);
  await run("DROP DATABASE tax CASCADE");
  await expect(run("SELECT tax.due(1)")).rejects.toThrow(/no function/);
});

test("a DataFrame keeps a variable's value, a view follows it, and a statement that fails leaves it", async () => {
  await run("DECLARE n = 1");
  await run("CREATE TEMPORARY VIEW following AS SELECT n");
  const kept = spark.sql("SELECT n");
  await run("SET VAR n = 2");
  await expect(run("SET VAR n = 'three'")).rejects.toThrow(/cannot be cast/);
  expect([await kept.first(), await run("FROM following")]).toEqual([{ n: 1 }, [[2]]]);
});

test("a cast of a variable does not hide it from the next item", async () => {
  await run("DECLARE half = 0.5");
  expect(await run("SELECT string(half), CAST(half AS INT), half + 1")).toEqual([["0.5", 0, 1.5]]);
});

test("a table function may be limited by a constant argument", async () => {
  await run("CREATE TEMPORARY FUNCTION top(n INT) RETURNS TABLE RETURN FROM range(9) LIMIT n");
  expect(await run("FROM top(2)")).toEqual([[0], [1]]);
});

test("a text that is still being computed cannot give a name, or change the session", async () => {
  const declared = spark.sql("DECLARE t = lower('RANGE')");
  expect(() => spark.sql("FROM IDENTIFIER(t)(1)")).toThrow(/await that statement/);
  await declared;
  expect(await run("FROM IDENTIFIER(t)(1)")).toEqual([[0]]);
  await expect(run("EXECUTE IMMEDIATE lower('SET VAR t = NULL')")).rejects.toThrow(/Await a SET VAR/);
});

test("a function's draw differs for each row of a generator beside it", async () => {
  await run("CREATE TEMPORARY FUNCTION noise() RETURN rand()");
  expect(await run("SELECT explode(array(1, 2, 3)), noise() AS x |> AGGREGATE count(DISTINCT x)")).toEqual([[3]]);
});

test("a recursion spreads over partitions, and LIMIT ALL lifts its limit on rows", async () => {
  const session = spark.newSession();
  session.conf.set("spark.sql.cteRecursionRowLimit", 5000);
  const halving = `WITH RECURSIVE t(n) AS (
    SELECT id FROM range(0, 4096, 1, 3) UNION ALL SELECT n div 8 FROM t JOIN range(1, 4096, 1, 2) ON n = id)`;
  await expect(run(`${halving} SELECT count(*) FROM t`, session)).rejects.toThrow(/more than 5000 rows/);
  const steps = n => (n === 0 ? 1 : 1 + steps(n >> 3));
  const rows = Array.from({ length: 4096 }, (_, n) => steps(n)).reduce((a, b) => a + b);
  expect(await run(`${halving} SELECT count(*) FROM t LIMIT ALL`, session)).toEqual([[rows]]);
  expect((await run(`EXPLAIN ${halving} FROM t`))[0][0]).toContain("read every level of t");
});

test.each([
  ["SELECT 'a' COLLATE UTF8_LCASE", "collations"],
  ["SELECT CAST(1 AS STRING COLLATE UNICODE)", "collations"],
  ["CREATE TABLE t (a STRING COLLATE UNICODE)", "collations"],
  ["CREATE VIEW v DEFAULT COLLATION UNICODE AS SELECT 1", "collations"],
  ["BEGIN SELECT 1; END", "SQL scripting"],
  ["FROM t INSERT INTO a SELECT * INSERT INTO b SELECT *", "FROM … INSERT"],
  ["CALL tidy()", "procedures"],
  ["SELECT TRANSFORM(id) USING 'cat' FROM range(1)", "TRANSFORM"],
  ["FROM f(TABLE(t))", "TABLE(…) arguments"],
  ["FROM t TABLESAMPLE (10M)", "TABLESAMPLE by a number of bytes"],
  ["CREATE FUNCTION f AS 'org.example.F'", "functions of Java classes"],
])("%s is refused by name", (text, feature) => {
  expect(() => spark.sql(text)).toThrow(`hibana has no ${feature}`);
});
