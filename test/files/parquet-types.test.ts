// Files from pyarrow and Spark, which parquet/make.py writes.
import fs from "node:fs";
import { SparkSession } from "hibana";
import { afterAll, describe, expect, test } from "vitest";
import { fileOf, folderOf } from "./folder.ts";

const spark = await SparkSession.builder()
  .master("local[2]")
  .config({ "spark.sql.session.timeZone": "Asia/Tokyo", "spark.files.maxPartitionBytes": "256k" })
  .create();
afterAll(() => spark.stop());
const sc = spark.sparkContext;

const sample = name => `${import.meta.dirname}/parquet/${name}.parquet`;
const read = name => spark.read.parquet(sample(name));
const values = async frame => (await frame.collect()).map(row => Object.values(row));
const NOON = new Date("2024-01-02T12:00:00Z");

async function expectRows(name, rows) {
  expect(await sc.parquetFile(sample(name)).collect()).toEqual(rows);
  expect(await read(name).collect()).toEqual(rows);
}

async function expectRefusal(name, message) {
  await expect(sc.parquetFile(sample(name)).collect()).rejects.toThrow(message);
  await expect(read(name).collect()).rejects.toThrow(message);
}

describe("times", () => {
  test("INT96 is an instant at every depth, and a timestamp_ntz beside it stays one", async () => {
    const ntz = new Date("2024-01-02T03:00:00Z");
    await expectRows("int96", [{ t: NOON, s: { at: NOON }, l: [NOON], m: new Map([[NOON, NOON]]), ntz }]);
    expect(await values(read("int96").selectExpr("string(s.at)", "string(ntz)", "typeof(ntz)"))).toEqual([
      ["2024-01-02 21:00:00", "2024-01-02 03:00:00", "timestamp_ntz"],
    ]);
  });

  test("INT96 keeps far years", async () => {
    expect(await values(read("int96-far").selectExpr("unix_seconds(t)"))).toEqual([
      [-62135596800],
      [253402214400],
      [9089380393200],
    ]);
  });

  test("INT96 before 4713 BC is refused", () =>
    expectRefusal("int96-early", /^The column t of .*int96-early.parquet has an INT96 time that is before 4713 BC/));

  test("TIMESTAMP_MILLIS with no logical type is an instant", async () => {
    expect(await values(read("old-millis").selectExpr("string(t)"))).toEqual([["2024-01-02 21:00:00"]]);
  });

  test("nanoseconds are cut only on request, with a zone or without", async () => {
    const rows = [1700000000123, -1].map(time => ({ zoned: new Date(time), local: new Date(time) }));
    expect(await sc.parquetFile(sample("nanos")).collect()).toEqual(rows);
    await expect(read("nanos").collect()).rejects.toThrow(
      /column zoned of .*nanos.parquet has a time with nanoseconds/,
    );
    expect(await values(read("whole-micros").selectExpr("unix_micros(t)"))).toEqual([[1700000000123456], [-1]]);
    const as = schema => spark.read.schema(schema).parquet(sample("nanos"));
    expect(await values(as("zoned bigint"))).toEqual([[1700000000123456789n], [-1]]);
    expect(
      await values(as("zoned timestamp, local timestamp_ntz").selectExpr("unix_micros(zoned)", "string(local)")),
    ).toEqual([
      [1700000000123456, "2023-11-14 22:13:20.123456"],
      [-1, "1969-12-31 23:59:59.999999"],
    ]);
  });

  test("days of Spark's legacy calendar keep their names", async () => {
    const days = ["0001-01-01", "1000-02-28", "1000-03-01", "1500-06-15", "1582-10-04", "1582-10-15", "2024-01-02"];
    const rows = days.map(day => new Date(day)).map((d, i) => ({ id: i + 1, d, l: [d], t: d }));
    await expectRows("julian", rows);
    expect(await values(read("julian").where("d = DATE'0001-01-01'").select("id"))).toEqual([[1]]);
  });

  test("an old time that depends on its writer's zone is refused", async () => {
    await expectRefusal("julian-zoned", /^The column old of .*julian-zoned.parquet has a time before 1900.*CORRECTED/);
    expect(await values(read("julian-zoned").select("new"))).toEqual([[NOON]]);
  });

  test("Spark's intervals are intervals", async () => {
    expect(await values(read("intervals").selectExpr("string(ym)", "string(ds)", "string(l[0])"))).toEqual([
      ["INTERVAL '1-2' YEAR TO MONTH", "INTERVAL '1 02:03:04.5' DAY TO SECOND", "INTERVAL '03' HOUR"],
    ]);
    expect((await sc.parquetFile(sample("intervals")).first()).ym).toEqual({ months: 14, days: 0, microseconds: 0 });
  });
});

test.each(["nan", "nan-spark"])("statistics do not hide the NaNs of %s", async name => {
  const conditions = { "isnan(v)": [2, 6], "v > 8": [2, 6], "v < 5": [1, 3], "v <> 7": [1, 2, 3, 6], "f > 8": [2, 6] };
  for (const [condition, ids] of Object.entries({ ...conditions, "s.v = double('NaN')": [2, 6] }))
    expect((await values(read(name).where(condition).select("id"))).flat(), condition).toEqual(ids);
  expect(await values(read(name).selectExpr("min(v)", "max(v)"))).toEqual([[1, NaN]]);
});

test("a filter still skips row groups, as one that is ruined shows", async () => {
  const path = `${folderOf()}/out`;
  await spark.range(0, 300_000, 1, 1).selectExpr("double(id) AS v", "id").write.parquet(path);
  const file = `${path}/${fs.readdirSync(path).find(name => name.endsWith(".parquet"))}`;
  fs.writeFileSync(file, fs.readFileSync(file).fill(0xff, 4, 1000));
  for (const condition of ["v > 299997", "id > 299997"])
    expect(await values(spark.read.parquet(path).where(condition).select("v"))).toEqual([[299998], [299999]]);
  await expect(sc.parquetFile(path).collect()).rejects.toThrow(/cannot be read as Parquet/);
});

test("the lists and maps of old writers have the shapes that the format gives them", async () => {
  await expectRows("old-lists", [
    {
      items: [{ sku: "a" }, { sku: "b" }],
      pairs: [..."ab"].map(text => ({ x: text, y: text })),
      bare: ["a", "b"],
      two: ["a"],
      avro: [{ sku: "a" }],
      thrift: [{ sku: "a" }],
      hive: ["a"],
      wide: [{ x: "a", y: "b" }],
      old: new Map([["a", "b"]]),
    },
  ]);
});

test("types that hibana lacks are read as the nearest that holds them", async () => {
  const uuid = "00010203-0405-0607-0809-0a0b0c0d0e0f";
  await expectRows("unusual-types", [
    { u8: 255, u64: 2n ** 64n - 1n, time: "01:02:03", fixed: Buffer.from("ab"), half: 1.5, uuid, json: '{"a":1}' },
  ]);
  await expectRows("variant", [{ id: 1, v: '{"a":1}' }]);
});

test("a decimal of over 38 digits is rounded only on request", async () => {
  await expectRefusal("wide-decimal", /column d of .*wide-decimal.parquet is a decimal of more than 38 digits/);
  expect(await values(read("wide-decimal").select("id"))).toEqual([[1]]);
  const { d } = await spark.read.schema("d double").parquet(sample("wide-decimal")).first();
  expect(d / 1e44).toBeCloseTo(10 / 9, 12);
});

test("names that differ only in case are never renamed", async () => {
  const path = sample("letter-case");
  expect(await sc.parquetFile(path, { columns: ["A", "a"] }).collect()).toEqual([{ A: 1, a: 2 }]);
  await expectRefusal(
    "letter-case",
    /letter-case.parquet has the (columns A and a|fields B and b), which have one name/,
  );
  expect(await spark.read.schema("a long, s struct<b:long>").parquet(path).collect()).toEqual([{ a: 2, s: { b: 4 } }]);
});

test("columns may have the names of DuckDB's own, in a file that is split", async () => {
  const path = `${folderOf()}/out`;
  await spark.range(0, 300_000, 1, 1).selectExpr("id * 2 AS file_row_number", "7 AS file_index").write.parquet(path);
  const totals = spark.read.parquet(path).selectExpr("count(*)", "max(file_row_number)", "min(file_index)");
  expect(await values(totals)).toEqual([[300_000, 599_998, 7]]);
  expect(await sc.parquetFile(path, 3).count()).toBe(300_000);
});

describe("a file that cannot be read", () => {
  test("is not called damaged if it is valid", async () => {
    await expectRefusal("encrypted", /encrypted.parquet is encrypted/);
    await expectRefusal("encrypted-column", /column secret of .*encrypted-column.parquet is encrypted/);
    await expectRefusal(
      "keys-only",
      /column m of .*keys-only.parquet has a map with keys but no values, which is valid/,
    );
    await expectRefusal(
      "split-decimal",
      /column d of .*split-decimal.parquet .*BYTE_STREAM_SPLIT encoding, which is valid/,
    );
    expect(await values(read("encrypted-column").select("id"))).toEqual([[1]]);
  });

  test.each([4, 100])("is named if its pages are damaged from byte %i", async start => {
    const path = `${folderOf()}/out`;
    await spark.range(0, 9000, 1, 3).selectExpr("id * 7 AS v", "id").write.parquet(path);
    const file = `${path}/part-00001.snappy.parquet`;
    fs.writeFileSync(file, fs.readFileSync(file).fill(0xff, start, 500));
    const message = /part-00001.snappy.parquet cannot be read as Parquet: some of its pages are damaged/;
    const frame = spark.read.parquet(path);
    await expect(sc.parquetFile(path).count()).rejects.toThrow(message);
    await expect(frame.groupBy("v").count().collect()).rejects.toThrow(message);
    await expect(frame.write.json(`${path}-copy`)).rejects.toThrow(message);
    await expect(frame.selectExpr("1 / id").collect()).rejects.toThrow(/Division by zero/);
  });

  test("is called damaged if its footer is", async () => {
    const bytes = fs.readFileSync(sample("nan"));
    const path = fileOf("a.parquet", bytes.fill(0xff, bytes.length - 300, bytes.length - 8));
    await expect(spark.read.parquet(path).count()).rejects.toThrow(/a.parquet .* footer is damaged/);
  });
});
