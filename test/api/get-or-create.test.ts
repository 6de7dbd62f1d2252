import { SparkFiles, SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
afterAll(() => spark.stop());

test.each([
  ["spark.sql.session.timeZone", "Asia/Tokyo"],
  ["spark.databricks.delta.schema.autoMerge.enabled", "true"],
])("a later builder gives %s to the running session", async (key, value) => {
  expect(await SparkSession.builder().config(key, value).getOrCreate()).toBe(spark);
  expect(spark.conf.get(key)).toBe(value);
});

test("a later builder cannot name another store", async () => {
  const builder = SparkSession.builder().config("spark.hadoop.fs.s3a.endpoint", "http://127.0.0.1:1");
  await expect(builder.getOrCreate()).rejects.toThrow("cannot change");
});

test("a session that stops takes only its own added files from the driver", async () => {
  await spark.sparkContext.addFile(import.meta.filename);
  const other = await SparkSession.builder()
    .master("local[1]")
    .config("spark.files", import.meta.filename)
    .create();
  await other.stop();
  expect(SparkFiles.get("get-or-create.test.ts")).toBe(import.meta.filename);
});
