import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { functions as F, SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "./folder.ts";

const spark = await SparkSession.builder().master("local[2]").getOrCreate();
afterAll(() => spark.stop());

const newPath = () => `${folderOf()}/out`;

async function twoFiles(format) {
  const folder = newPath();
  const rows = spark.createDataFrame(
    [
      ["a", "x y"],
      ["b", "x y"],
      ["c", "z"],
    ],
    "value string, day string",
  );
  await rows.coalesce(1).write.format(format).partitionBy("day").save(folder);
  const files = ["day=x y", "day=z"].map(day => path.join(folder, day, fs.readdirSync(path.join(folder, day))[0]));
  for (const [index, file] of files.entries()) fs.utimesSync(file, 0, new Date(`202${index + 1}-01-01T00:00:00.5Z`));
  const read = (options = {}) => spark.read.format(format).schema("value string").load(folder, options);
  return { files, urls: files.map(file => pathToFileURL(file).href), read };
}

const valuesOf = async frame => (await frame.collect()).map(row => Object.values(row)[0]);

test.each(["parquet", "csv", "json", "text"])("%s rows know their file", async format => {
  const { files, urls, read } = await twoFiles(format);
  const rows = await read().select("*", "_metadata", F.input_file_name()).collect();
  expect(rows[1]).toEqual({
    value: "b",
    day: "x y",
    _metadata: {
      file_path: urls[0].replace("///", "/"),
      file_name: path.basename(files[0]),
      file_size: fs.statSync(files[0]).size,
      file_modification_time: new Date("2021-01-01T00:00:00.5Z"),
      ...(format === "parquet" && { row_index: 1 }),
    },
    "input_file_name()": urls[0],
  });
  expect(await read().inputFiles()).toEqual(urls);
});

test("the file is known through later steps, and refused where it is lost", async () => {
  const { urls, read } = await twoFiles("parquet");
  const names = frame => valuesOf(frame.select(F.input_file_name().alias("url")).orderBy("url"));
  const each = [urls[0], urls[0], urls[1]];
  const drawn = read().withColumn("r", F.rand());
  const draws = await valuesOf(drawn.select("r"));
  expect(await valuesOf(drawn.select("r", "_metadata"))).toEqual(draws);
  expect(await names(read().select("day").alias("t").repartition(2))).toEqual(each);
  expect(await names(read().cache())).toEqual(each);
  expect(await names(read().where("value = 'a'").union(read().where("value > 'a'")))).toEqual(each);
  const [left, right] = [read(), read()];
  expect(
    await valuesOf(left.join(right, "value").where("value = 'b'").select(right.col("_metadata.row_index"))),
  ).toEqual([1]);
  left.createOrReplaceTempView("days");
  expect(await valuesOf(spark.sql("SELECT d._metadata.row_index FROM days d"))).toEqual([0, 1, 0]);
  await expect(names(left.join(right, "value"))).rejects.toThrow(/before the join/);
  await expect(names(left.groupBy("day").count())).rejects.toThrow(/just after reading/);
  await expect(spark.range(1).select("_metadata").count()).rejects.toThrow(/straight from files/);
});

test("files are chosen by when they were written, and the others are not opened", async () => {
  const { files, read } = await twoFiles("json");
  expect(await valuesOf(read({ modifiedAfter: new Date("2021-01-01T00:00:00.5Z") }))).toEqual(["c"]);
  expect(await valuesOf(read({ modifiedBefore: "2021-06-01T00:00:00" }))).toEqual(["a", "b"]);
  expect(await read({ modifiedAfter: "2030-01-01" }).select("day", "_metadata").collect()).toEqual([]);
  await expect(read({ modifiedAfter: "yesterday" }).count()).rejects.toThrow(/modifiedAfter.*a time such as/);
  const all = read();
  await all.columns();
  fs.rmSync(files[0]);
  expect(await valuesOf(all.where("_metadata.file_modification_time > '2021-06-01'"))).toEqual(["c"]);
});

test.each(["checkpoint", "localCheckpoint"])("%s keeps exact rows without their source", async method => {
  spark.sparkContext.setCheckpointDir(newPath());
  const { files, read } = await twoFiles("csv");
  const frame = read().selectExpr("timestamp'2027-01-01 00:00:00.000001' AS t", "value");
  const [eager, lazy] = [await frame[method](), frame[method](false)];
  expect(await lazy.count()).toBe(3);
  for (const file of files) fs.rmSync(file);
  for (const saved of [eager, lazy]) {
    expect(await valuesOf(saved.selectExpr("value || unix_micros(t) % 10"))).toEqual(["a1", "b1", "c1"]);
    expect(await saved.inputFiles()).toEqual([]);
  }
});
