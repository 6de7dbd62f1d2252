// What DataFrames promise beyond giving Spark's answers, which test/conformance checks.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { functions as F, SparkSession } from "hibana";
import { afterAll, describe, expect, test } from "vitest";
import { hibana } from "../support/cluster.mjs";
import { tasksRunBy } from "./session.ts";

const spark = await SparkSession.builder().master("local[2]").config("spark.sql.session.timeZone", "UTC").create();
const sc = spark.sparkContext;
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-frames-")));
afterAll(async () => {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
});

const staff = spark.createDataFrame(
  [
    [1, "Ines", 1.5],
    [2, "Kofi", null],
  ],
  "id int, name string, bonus double",
);
staff.createOrReplaceTempView("staff");

const failureOf = async (action: () => unknown) =>
  (async () => action())().then(
    () => "no error",
    error => error.message,
  );

describe("errors", () => {
  test.each([
    [
      "SELECT id,\n  nmae FROM staff",
      "There is no column `nmae`. The nearest names are `name`, `id`, `bonus`.\nAt line 2, column 3:\n    nmae FROM staff\n    ^",
    ],
    ["SELECT * FROM staf", "There is no table or view `staf`. The nearest names are `staff`.\nAt line 1, column 15"],
    ["SELECT uper(name) FROM staff", "hibana has no function `uper`. The nearest names are `upper`,"],
    [
      "SELECT id + array(1) FROM staff",
      "Cannot use + on `id` (INT) and `array(1)` (ARRAY<INT>). Cast one of them.\nAt line 1, column 11",
    ],
    ["SELECT lpad(name) FROM staff", "It is called as lpad(str, length, [pad])"],
    ["SELECT 'open", "Syntax error: this string is never closed.\nAt line 1, column 8"],
    ["SELECT name RLIKE '(' FROM staff", "'(' is not a regular expression: unterminated group.\nAt line 1"],
    ["SELECT (SELECT max(s.id) FROM range(2)) FROM staff s", "cannot use `id`, a column of the query around it"],
    ["SELECT cast(name AS int) FROM staff WHERE id = 1", "The value 'Ines' cannot be cast to INT. Use try_cast"],
    ["SELECT id + 2147483647 FROM staff", "Overflow in addition of INT ("],
    ["INSERT INTO staff VALUES (1)", "`staff` is a view, and INSERT needs a table."],
    ["SET spark.sql.session.timeZone = Mars/Olympus", "must be a zone such as UTC"],
    [`SELECT ${"(".repeat(300)}1${")".repeat(300)}`, "nested more than 200 deep"],
  ])("%.50s", async (text, message) => {
    expect(await failureOf(() => spark.sql(text).collect())).toContain(message);
  });

  test("a mistake in a chain names the call that had it", async () => {
    const frame = staff.withColumn("twice", F.col("bonsu").times(2)).filter("id > 0");
    expect(await failureOf(() => frame.count())).toMatch(
      /no column `bonsu`.*\nIn withColumn, at dataframes.test.ts:\d+/,
    );
  });

  test("JavaScript's operators and functions are refused where a Column is wanted", () => {
    expect(() => (F.col("id") as any) > 1).toThrow("Use .plus");
    expect(() => staff.filter((row => row.id > 1) as any)).toThrow("df.rdd.filter");
    expect(() => F.col("id").eq(undefined as any)).toThrow("but got undefined");
  });

  test("a number that does not fit the inferred type is never cut", async () => {
    const frame = sc
      .range(0, 3000, 1, 1)
      .map(n => [n === 2500 ? 0.5 : n])
      .toDF("n");
    expect(await failureOf(() => frame.collect())).toMatch(/cannot hold 0.5.*Pass a schema/);
  });

  test.each([
    [{ id: 1 }, { id: 2, note: "x" }, "note"],
    [{ home: { city: "a" } }, { home: { city: "b", zip: 7 } }, "home.zip"],
    [["k", [{ n: 1 }]], ["k", [{ n: 1 }, { m: 2 }]], "_2.m"],
    [new Map([["k", { n: 1 }]]), new Map([["k", { m: 1 }]]), "value.m"],
  ])("a key that the sample of %j lacks is never left out", async (usual, late, key) => {
    const records = sc.range(0, 3000, 1, 1).map(n => (n === 2500 ? late : usual));
    expect(await failureOf(() => records.toDF().collect())).toMatch(new RegExp(`the key \`${key}\`.*Pass a schema`));
  });

  test("a query too deep to plan says how to cut it", async () => {
    const sum = Array.from({ length: 20_000 }).reduce((total: any) => total.plus(1), F.col("id"));
    expect(await failureOf(() => staff.select(sum).collect())).toContain("Cut it in two with cache()");
  });
});

test("a schema that is given chooses among the keys", async () => {
  expect(
    await sc
      .parallelize([{ id: 1, note: "x" }])
      .toDF("id long")
      .collect(),
  ).toEqual([{ id: 1 }]);
});

test("a set or a typed array is one value, and no row", async () => {
  const rows = await spark.createDataFrame([new Set([1]), new Int32Array([2])]).collect();
  expect(rows).toEqual([{ value: [1] }, { value: [2] }]);
});

test("a file's last row has a say in its columns", async () => {
  const [json, csv] = ["late.json", "late.csv"].map(name => path.join(folder, name));
  fs.writeFileSync(json, `${'{"n":1}\n'.repeat(20_000)}{"n":0.5,"note":"x"}\n`);
  expect(await spark.read.json(json).filter("n < 1").collect()).toEqual([{ n: 0.5, note: "x" }]);
  fs.writeFileSync(csv, `n,m\n${"1,2\n".repeat(70_000)}0.5,2\n`);
  const table = () => spark.read.csv(csv, { header: true, inferSchema: true });
  expect(await table().filter("n < 1").collect()).toEqual([{ n: 0.5, m: 2 }]);
  fs.appendFileSync(csv, "1,2,3\n");
  expect(await failureOf(() => table().collect())).toContain("has 3 fields, but the header has 2");
});

test("names and values stay data", async () => {
  const names = ['a"; --', "__proto__", "it's", "a1", "`"];
  const texts = ["'); SELECT 1; --", "\\' \0 ?", "__v1", "__v2", "error( hibana_row()"];
  const marked = names.map((name, i) => F.concat("name", F.lit(texts[i])).alias(name));
  const [row] = await staff.filter("id = 1").groupBy(marked).count().drop("count").collect();
  expect(Object.entries(row)).toEqual(names.map((name, i) => [name, `Ines${texts[i]}`]));
  expect(await spark.sql("SELECT ? AS a, ? AS b", texts.slice(0, 2)).first()).toEqual({ a: texts[0], b: texts[1] });
});

test("values come back as they went in", async () => {
  const row = {
    big: 2n ** 60n,
    at: new Date(5),
    bytes: Buffer.from("a"),
    map: new Map([["k", 1]]),
    inner: { xs: [1, 2.5] },
  };
  expect(await spark.createDataFrame([row]).first()).toEqual(row);
  const literals = Object.entries(row).map(([name, value]) => F.lit(value).alias(name));
  expect(await spark.range(1).select(literals).first()).toEqual(row);
});

test("going to a DataFrame and back runs nothing until an action", async () => {
  const made = async () =>
    sc
      .range(4)
      .map(n => ({ n }))
      .toDF()
      .groupBy("n")
      .count()
      .rdd.map(row => row.n);
  expect(await tasksRunBy(sc, made)).toEqual([]);
  expect(await (await made()).sum()).toBe(6);
});

test("inferring a schema repeats no outside call", async () => {
  const log = path.join(folder, "calls");
  const frame = sc
    .range(10)
    .mapAsync(async n => fs.promises.appendFile(log, "x").then(() => [n]))
    .toDF("n");
  expect(await frame.count()).toBe(10);
  expect(fs.readFileSync(log, "utf8")).toHaveLength(10);
});

test("a cached DataFrame is computed once for all that is made from it, until it is unpersisted", async () => {
  const computed = sc.longAccumulator();
  const frame = sc
    .range(4)
    .map(n => {
      computed.add(1);
      return [n];
    })
    .toDF("n int")
    .cache();
  frame.createOrReplaceTempView("kept");
  expect([await frame.count(), await spark.sql("SELECT * FROM kept WHERE n > 1").count(), computed.value]).toEqual([
    4, 2, 4,
  ]);
  await frame.unpersist().collect();
  expect(computed.value).toBe(8);
});

test("random columns, samples and splits are the same for every action", async () => {
  const numbers = spark.range(0, 2000, 1, 3);
  for (const frame of [numbers.select(F.rand(), F.uuid()), numbers.sample(0.5)])
    expect(await frame.collect()).toEqual(await frame.collect());
  const [most, rest] = await Promise.all(numbers.randomSplit([3, 1], 7).map(part => part.collect()));
  expect([...most, ...rest].map(row => row.id).sort((a, b) => a - b)).toEqual([...Array(2000).keys()]);
  expect(Math.abs(most.length - 1500)).toBeLessThan(100);
});

test("a task that is tried again draws the same numbers and UUIDs", async () => {
  const mark = path.join(folder, "failed-once");
  const failOnce = F.udf(id => {
    if (id !== 2500 || fs.existsSync(mark)) return id;
    fs.writeFileSync(mark, "");
    throw new Error("Not this time.");
  }, "long");
  const frame = spark
    .range(0, 6000, 1, 2)
    .select(failOnce("id"), F.rand(), F.uuid().alias("key"), F.uuid().alias("other"));
  const retried = await frame.collect();
  expect(fs.existsSync(mark)).toBe(true);
  expect(await frame.collect()).toEqual(retried);
  const keys = new Set<any>(retried.flatMap(row => [row.key, row.other]));
  expect(
    [...keys].filter(key => /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(key)),
  ).toHaveLength(12_000);
});

test("long chains of operators and of cases are not too deep", async () => {
  const terms = Array.from({ length: 1050 }, (_, i) => i + 1);
  const sum = terms.reduce((total, n) => total.plus(n), F.col("id"));
  const choice = terms.slice(0, 200).reduce((rest, n) => F.when(F.col("id").eq(n), -n).otherwise(rest), F.lit(0));
  expect(await staff.select(sum.alias("sum"), choice.alias("choice")).first()).toEqual({ sum: 551_776, choice: -1 });
  const tail = " + 1".repeat(70);
  const query = `SELECT id * 2${tail} AS key, sum(id)${tail} + (SELECT 1)${tail} + rank() OVER (ORDER BY sum(id))${tail} AS total
    FROM staff s WHERE EXISTS (SELECT * FROM staff o WHERE o.id${" + s.id".repeat(70)} < 80) GROUP BY id * 2`;
  expect(await spark.sql(query).collect()).toEqual([{ key: 72, total: 213 }]);
});

test("a thousand conditions are no deeper than two", async () => {
  const tests = Array.from({ length: 1200 }, (_, i) => F.col("id").eq(i + 2));
  expect(await staff.filter(tests.reduce((a, b) => a.or(b))).count()).toBe(1);
});

test("a program of RDDs loads neither DuckDB nor the function table", async () => {
  const program = `
    import { Session } from "node:inspector";
    import { SparkSession } from "hibana";
    const spark = await SparkSession.builder().master("local[1]").getOrCreate();
    const addons = () => process.report.getReport().sharedObjects.filter(name => /duckdb/.test(name));
    const inSlot = await spark.sparkContext.range(1).flatMap(addons).collect();
    const session = new Session();
    const scripts = [];
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => scripts.push(params.url));
    session.post("Debugger.enable");
    const loaded = () => [...addons(), ...scripts.filter(url => /duckdb|lowering/.test(url))];
    const before = [...inSlot, ...loaded()];
    await spark.range(1).columns();
    console.log(JSON.stringify({ before, isSeenWhenLoaded: loaded().length > 0 }));`;
  fs.mkdirSync(path.join(folder, "node_modules"));
  fs.symlinkSync(path.resolve(import.meta.dirname, "../.."), path.join(folder, "node_modules/hibana"));
  fs.writeFileSync(path.join(folder, "rdd.mjs"), program);
  const { stdout, stderr } = await hibana(["submit", "rdd.mjs"], { cwd: folder }).done;
  expect(JSON.parse(stdout || "{}"), stderr).toEqual({ before: [], isSeenWhenLoaded: true });
});
