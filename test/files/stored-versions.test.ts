import path from "node:path";
import { SparkSession } from "hibana";
import { expect, onTestFinished, test } from "vitest";

test("an object file with frames of version 1 opens", async () => {
  const spark = await SparkSession.builder().master("local[1]").getOrCreate();
  onTestFinished(() => spark.stop());
  const records = spark.sparkContext.objectFile(path.join(import.meta.dirname, "objects/frames-version-1"));
  expect(await records.collect()).toEqual([[1, "a"], new Map([[2n, new Date(3)]])]);
});
