// JavaScript values as the columns of a DataFrame.
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "../files/folder.ts";

// Slots take the zone from the environment.
process.env.TZ = "Europe/Berlin";
const spark = await SparkSession.builder().master("local[1]").create();
afterAll(() => spark.stop());

test("a DataFrame and a Parquet save infer the same types", async () => {
  const rows = [
    { huge: 1, mixed: 1, nest: { list: [] } },
    { huge: 2n ** 70n, mixed: 0.5, nest: { list: [1], more: new Set(["a"]) } },
  ];
  const path = `${folderOf()}/out`;
  await spark.sparkContext.parallelize(rows, 2).saveAsParquetFile(path);
  const types = [
    ["huge", "decimal(38,0)"],
    ["mixed", "double"],
    ["nest", "struct<list:array<bigint>,more:array<string>>"],
  ];
  expect(await spark.createDataFrame(rows).dtypes()).toEqual(types);
  expect(await spark.read.parquet(path).dtypes()).toEqual(types);
  expect((await spark.createDataFrame(rows).collect())[1].huge).toBe(2n ** 70n);
});

test.each([
  ["Europe/Berlin", "2027-01-02"],
  ["America/Los_Angeles", "2027-01-01"],
])("in %s, midnight here or in UTC keeps its day, and another time has the session's", async (zone, day) => {
  spark.conf.set("spark.sql.session.timeZone", zone);
  const dates = ["2027-01-01T00:00+01:00", "2027-01-01T00:00Z", "2027-01-01T23:30Z"].map(text => [[new Date(text)]]);
  const days = await spark.createDataFrame(dates, "days array<date>").selectExpr("string(days[0]) AS day").collect();
  expect(days.map(row => row.day)).toEqual(["2027-01-01", "2027-01-01", day]);
});
