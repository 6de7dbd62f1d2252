import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { display, SparkSession } from "hibana";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";

const spark = await SparkSession.builder()
  .master("local[2]")
  .config({ "spark.sql.pyspark.plotting.max_rows": 5, "spark.sql.session.timeZone": "Asia/Tokyo" })
  .create();
afterAll(() => spark.stop());

const valuesOf = async (plot: any) => (await plot.toVegaLite()).data.values;

test("a bar sums every row of its label, in the DataFrame's order, and says when labels are left out", async () => {
  const frame = spark.range(0, 700, 1, 3).selectExpr("nullif(id % 7, 5) AS `a.b`", "1.5 AS v");
  const spec = await frame.orderBy(frame.col("`a.b`").desc()).plot.bar("a.b", "v").toVegaLite();
  expect(spec.data.values).toEqual(["6", "4", "3", "2", "1"].map(x => ({ x, y: 150, series: "v" })));
  expect(spec.title).toBe("Only the first 5 values of a.b");
});

test("a line samples the whole of a DataFrame, and draws times on the session's clock", async () => {
  const spec = await spark.range(0, 10_000, 1, 4).plot.line("id", "id", { title: "Ids" }).toVegaLite();
  const xs = spec.data.values.map(({ x }: any) => x);
  expect(xs).toHaveLength(5);
  expect(xs).toEqual(xs.toSorted((a: number, b: number) => a - b));
  expect(xs.at(-1)).toBeGreaterThan(2500);
  expect(spec.title).toEqual({ text: "Ids", subtitle: "A random sample of 5 rows" });
  const seeded = await valuesOf(spark.range(10_000).selectExpr("id", "rand(1) AS r").plot.scatter("id", "r"));
  expect(Math.max(...seeded.map(({ y }: any) => y))).toBeGreaterThan(0.1);
  const timed = spark.sql("SELECT timestamp'2026-01-02 03:00:00' AS t, 1 AS a, double('NaN') AS b");
  expect(await valuesOf(timed.plot.scatter("t", ["a", "b"]))).toEqual([
    { x: Date.UTC(2026, 0, 2, 3), y: 1, series: "a" },
    { x: Date.UTC(2026, 0, 2, 3), y: null, series: "b" },
  ]);
});

test("a histogram counts each finite value once, between its bin's edges", async () => {
  const numbers = Array.from({ length: 31 }, (_, n) => n / 10);
  const frame = spark.createDataFrame(
    [...numbers, NaN, Infinity, null].map(n => [n]),
    "n double",
  );
  const bars = await valuesOf(frame.plot.hist("n", 30));
  const within = ({ from, to }: any) => numbers.filter(n => n >= from && (n < to || (to === 3 && n === 3))).length;
  expect(bars.map(({ count }: any) => count)).toEqual(bars.map(within));
  expect(bars.reduce((sum: number, { count }: any) => sum + count, 0)).toBe(31);
  expect(await valuesOf(frame.where("n = 1").plot.hist(null, 1))).toEqual([
    { series: "n", from: 0.5, to: 1.5, count: 1 },
  ]);
  expect(await valuesOf(frame.where("n < 0").plot.hist())).toEqual([]);
});

test("a box has quartiles, whiskers and outliers", async () => {
  const frame = spark.createDataFrame(
    [1, 2, 3, 4, 5, 6, 7, 100].map(n => [n, null, "x"]),
    "n int, none int, text string",
  );
  expect(await valuesOf(frame.plot.box())).toEqual([
    { series: "n", lower: 1, q1: 2, median: 4, q3: 6, upper: 7, outliers: [100], outlierCount: 1 },
  ]);
  await expect(frame.plot.box("text").toVegaLite()).rejects.toThrow('Cannot plot "text", which is string');
  await expect(frame.plot.bar("m", "n").toVegaLite()).rejects.toThrow("There are: n, none, text");
  expect(() => frame.plot.box("n", { colour: "red" } as any)).toThrow('no option "colour"');
});

test("outside a notebook, a plot is a web page whose text stays text, and a table is printed", async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-plots-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const markup = '"></script><img src=x>';
  const frame = spark.createDataFrame([[markup, 1]], "k string, v int");
  await frame.plot.pie("k", "v", { title: markup }).writeHtml(path.join(folder, "plot.html"));
  const page = fs.readFileSync(path.join(folder, "plot.html"), "utf8");
  expect(page).not.toContain("<img");
  expect(page).toContain("&#60;img src=x&#62;");

  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await display(spark.sparkContext.parallelize([{ a: 1 }, { b: [2] }]));
  expect(log.mock.calls).toEqual([["+---+-----+\n|  a|    b|\n+---+-----+\n|  1|     |\n|   |[ 2 ]|\n+---+-----+"]]);
});
