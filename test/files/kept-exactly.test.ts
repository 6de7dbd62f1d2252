import fs from "node:fs";
import zlib from "node:zlib";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { fileOf, folderOf } from "./folder.ts";

const spark = await SparkSession.builder().master("local[2]").getOrCreate();
afterAll(() => spark.stop());
const sc = spark.sparkContext;
sc.setLogLevel("ERROR");

const rowsOf = async table => (await table.collect()).map(Object.values);

test.each([
  ["1,2\n", "3;4\n"],
  ["1\t2\t3\n", "4,5,6\n"],
  ["1\n", "2|3\n"],
  ["1,2,3\n", "1,5;a;b\n"],
])("CSV files with no header are refused if their separators differ: %j and %j", async (first, second) => {
  const folder = folderOf({ "a.csv": first, "b.csv": second });
  await expect(sc.csvFile(folder).collect()).rejects.toThrow(/b\.csv seem to be separated by .*separately/);
  await expect(sc.csvFile(folder, { header: true, enforceSchema: true }).count()).rejects.toThrow(/separated by/);
});

test("a later CSV file may hold other separators in its fields", async () => {
  const folder = folderOf({ "a.csv": "1,x\n", "b.csv": '2,a;b\n3,"c|d"\n' });
  expect(await rowsOf(sc.csvFile(folder))).toEqual([
    ["1", "x"],
    ["2", "a;b"],
    ["3", "c|d"],
  ]);
  expect(await sc.csvFile(folderOf({ a: "1,x\n", b: "a;b\n" }), { sep: "," }).count()).toBe(2);
});

test("inference leaves as text a column in which a double would round a whole number", async () => {
  const csv = folderOf({
    a: "9007199254740993;9007199254740992;9.007.199.254.740.993;123456789012345670000\n",
    b: "0.5;0.5;0,5;1e3\n",
  });
  const types = async frame => (await frame.dtypes()).map(([, type]) => type);
  const frame = spark.read.csv(csv, { inferSchema: true, sep: ";" });
  expect(await types(frame)).toEqual(["string", "double", "string", "double"]);
  const json = folderOf({
    a: '{"a":-9007199254740993,"b":[{"c":9007199254740993}],"d":9007199254740993}',
    b: '{"a":0.5,"b":[{"c":1e0}],"d":1}',
  });
  expect(await spark.read.json(json).first()).toEqual({
    a: "-9007199254740993",
    b: [{ c: "9007199254740993" }],
    d: 9007199254740993n,
  });
});

test.each(["n,m\r\n1,2\r\n\x1a", "n,m\n1,2\x1a\x1a"])("a Ctrl-Z that ends %j is no data", async text => {
  for (const file of [fileOf("a.csv", text), fileOf("a.csv.gz", zlib.gzipSync(text))]) {
    expect(await rowsOf(sc.csvFile(file, { header: true, inferSchema: true, minPartitions: 20 }))).toEqual([[1, 2]]);
  }
});

test("a Ctrl-Z is no footer and no line of JSON, but within a file it is data", async () => {
  expect(await rowsOf(sc.csvFile(fileOf("a.csv", "a\x1a\nTotal\n\x1a"), { skipFooter: 1 }))).toEqual([["a\x1a"]]);
  expect(await sc.jsonFile(fileOf("a.json", '{"n":1}\r\n\x1a')).collect()).toEqual([{ n: 1 }]);
});

test.each([
  ["saveAsTextFile", n => n, "-0\n0\n"],
  ["saveAsTextFile", n => [n], "[-0]\n[0]\n"],
  ["saveAsCsvFile", n => ({ n }), "-0\n0\n"],
  ["saveAsJsonFile", n => ({ n }), '{"n":-0}\n{"n":0}\n'],
])("%s keeps the sign of zero, in compiled loops too", async (save, make, lines) => {
  const path = `${folderOf()}/out`;
  await sc
    .range(0, 20_000, 1, 1)
    .map(i => ((i % 2) - 1) * 0)
    .map(make)
    [save](path);
  expect(fs.readFileSync(`${path}/${fs.readdirSync(path).sort().at(-1)}`, "utf8") === lines.repeat(10_000)).toBe(true);
});
