import { SparkSession } from "hibana";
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
