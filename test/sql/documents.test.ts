// What Spark cannot be asked: how variants reach JavaScript and files, and how functions in JavaScript are planned.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { functions as F, SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[2]").config("spark.sql.shuffle.partitions", "3").getOrCreate();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-documents-"));
afterAll(async () => {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
});

const values = async (frame: any) => (await frame.collect()).map((row: object) => Object.values(row));
const variants = () =>
  spark.sql("SELECT to_variant_object(named_struct('x', id * 1e10D, 'd', DATE '2024-01-31')) AS v FROM range(1, 2)");
const AS_JSON = '{"d":"2024-01-31","x":1.0E10}';

test("a variant keeps its types through a shuffle and a cache, and reaches JavaScript as JSON", async () => {
  const frame = variants().repartition(2).cache();
  expect(await values(frame.select("v", F.array("v"), F.udf(v => `${v}!`)("v"), F.schema_of_variant("v")))).toEqual([
    [AS_JSON, [AS_JSON], `${AS_JSON}!`, "OBJECT<d: DATE, x: DOUBLE>"],
  ]);
});

test("only JSON files take variants", async () => {
  await variants().write.json(`${folder}/json`);
  expect(await values(spark.read.text(`${folder}/json`))).toEqual([[`{"v":${AS_JSON}}`]]);
  for (const format of ["parquet", "csv"])
    await expect(variants().write.format(format).save(`${folder}/${format}`)).rejects.toThrow("Store them as strings");
  await expect(async () => spark.read.schema("v variant").json(`${folder}/json`).collect()).rejects.toThrow(
    "parse_json",
  );
});

test("options are objects in `functions`, and a schema may be a type or its JSON", async () => {
  const frame = spark.createDataFrame([{ s: "{n:1}" }]);
  const schema = await spark.sql("SELECT 1 AS n").schema();
  const read = (type: any) => F.from_json("s", type, { allowUnquotedFieldNames: true });
  expect(await values(frame.select(read(schema).alias("a"), F.to_xml(read(schema.json()), { indent: "" })))).toEqual([
    [{ n: 1 }, "<ROW><n>1</n></ROW>"],
  ]);
  await expect(frame.select(F.from_json("s", "n int", { allowComment: true })).collect()).rejects.toThrow(
    "`allowComments`",
  );
});

test("XML's own entities are not expanded", async () => {
  const xml = '<!DOCTYPE a [<!ENTITY e "text">]><a>&e;</a>';
  await expect(spark.sql("SELECT xpath_string(?, 'a')", [xml]).collect()).rejects.toThrow("is not XML");
});

test("a function in JavaScript can be a join's key", async () => {
  const join =
    "SELECT a.id FROM range(9) a JOIN range(9) b ON hash(a.id) = from_json('[' || hash(b.id) || ']', 'array<int>')[0]";
  expect((await values(spark.sql(`EXPLAIN ${join}`)))[0][0]).toContain("inner join on");
  expect(await spark.sql(join).count()).toBe(9);
});

test("sessions are joined across partitions", async () => {
  const clicks = spark.range(0, 40, 1, 4).selectExpr("id % 2 AS who", "timestamp_seconds(id + id div 20 * 100) AS t");
  const sessions = clicks.groupBy("who", F.session_window("t", "2 seconds")).count();
  expect(
    await values(sessions.selectExpr("who", "bigint(session_window.start) AS start", "count").orderBy("start")),
  ).toEqual([
    [0, 0, 10],
    [1, 1, 10],
    [0, 120, 10],
    [1, 121, 10],
  ]);
});

test("shuffle gives each row an order of its own, and the same one in every action", async () => {
  const frame = spark.range(50).selectExpr("shuffle(sequence(1, 12)) AS items");
  const first = await values(frame);
  expect(new Set(first.map(String)).size).toBeGreaterThan(45);
  expect(await values(frame)).toEqual(first);
});
