// An RDD and a DataFrame write the same bytes, and what they write is read back.
import fs from "node:fs";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "./folder.ts";

const freshPath = () => `${folderOf()}/out`;

const spark = await SparkSession.builder().master("local[2]").create();
const sc = spark.sparkContext;
afterAll(() => spark.stop());

const bytesIn = (folder: string) =>
  fs.readFileSync(`${folder}/${fs.readdirSync(folder).find(name => name.startsWith("part"))}`);

async function written(rows: unknown[][], options = {}, names = ["a", "b"].slice(0, rows[0].length)) {
  const [ofRdd, ofFrame] = [freshPath(), freshPath()];
  const frame = spark.createDataFrame(rows, names.map(name => `\`${name}\` string`).join());
  await sc.parallelize(rows, 1).saveAsCsvFile(ofRdd, { ...options, columns: names });
  await frame.coalesce(1).write.csv(ofFrame, options);
  expect(bytesIn(ofFrame).toString("latin1")).toBe(bytesIn(ofRdd).toString("latin1"));
  return ofFrame;
}

const valuesIn = async (folder: string, options = {}) =>
  (await sc.csvFile(folder, options).collect()).map(Object.values);

test.each([[[["red;green"], ["blue;teal"]]], [[["1", "a;b;c"]]], [[["x\ty", "1"]]], [[[null], ["a"], [null]]]])(
  "%j comes back with no options",
  async rows => expect(await valuesIn(await written(rows))).toEqual(rows),
);

test("any strings come back", () => {
  const text = fc.string({ unit: fc.constantFrom(...'x ,;|\t"\\#\n\r火\ufeff'), minLength: 1, maxLength: 4 });
  const rowsOf = (width: number) =>
    fc.array(fc.array(fc.option(text), { minLength: width, maxLength: width }), { minLength: 1, maxLength: 3 });
  return fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 2 }).chain(rowsOf), fc.boolean(), async (rows, header) => {
      expect(await valuesIn(await written(rows, { header }), { header })).toEqual(rows);
    }),
    { seed: 3, numRuns: 25 },
  );
});

test.each([
  [{}, '" a\\""",""\n,"#"\n'],
  [{ nullValue: "NA", emptyValue: "-", escape: "\\" }, '" a\\\\\\"",-\nNA,"#"\n'],
  [{ ignoreLeadingWhiteSpace: true, quote: "'", lineSep: "\r\n", header: true }, "a,b\r\na\\\",''\r\n,'#'\r\n"],
  [{ quoteAll: true, sep: " <=> ", header: true }, '"a" <=> "b"\n" a\\""" <=> ""\n <=> "#"\n'],
])("with %j", async (options, text) => {
  const rows = [
    [' a\\"', ""],
    [null, "#"],
  ];
  expect(bytesIn(await written(rows, options)).toString()).toBe(text);
});

test("an encoding is written, and refuses what it lacks", async () => {
  const rows = [["€é"]];
  expect(bytesIn(await written(rows, { encoding: "windows-1252" })).toString("hex")).toBe("80e90a");
  const folder = await written(rows, { encoding: "utf-16", compression: "gzip" });
  expect([gunzipSync(bytesIn(folder)).length, await valuesIn(folder)]).toEqual([8, rows]);
  await expect(written(rows, { encoding: "iso-8859-1" })).rejects.toThrow('iso-8859-1 has no "€"');
});

test("text takes a lineSep from both", async () => {
  const [ofRdd, ofFrame] = [freshPath(), freshPath()];
  await sc.parallelize(["a", "b"], 1).saveAsTextFile(ofRdd, { lineSep: "\r\n" });
  await spark.read.text(ofRdd).coalesce(1).write.text(ofFrame, { lineSep: "|" });
  expect([ofRdd, ofFrame].map(folder => bytesIn(folder).toString())).toEqual(["a\r\nb\r\n", "a|b|"]);
});

test("an RDD's Dates take a pattern", async () => {
  const folder = freshPath();
  await sc.parallelize([[new Date("2027-05-03")]], 1).saveAsCsvFile(folder, { dateFormat: "d MMM, yy" });
  expect(bytesIn(folder).toString()).toBe('"3 May, 27"\n');
});

test("a DataFrame's microseconds and decimals come back", async () => {
  const folder = freshPath();
  const values = ["2400-01-01 00:00:00.123456", "12345678901234567.89"];
  await spark.sql(`SELECT TIMESTAMP '${values[0]}' AS t, ${values[1]} AS d`).write.csv(folder);
  const back = spark.read.schema("t timestamp, d decimal(20,2)").csv(folder);
  expect(Object.values(await back.selectExpr("string(t) AS t", "string(d) AS d").first())).toEqual(values);
});
