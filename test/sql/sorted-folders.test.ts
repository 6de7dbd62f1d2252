import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "../files/folder.ts";

const spark = await SparkSession.builder().master("local[1]").create();
afterAll(() => spark.stop());

test("rows that were sorted stay so in each of many folders", async () => {
  const target = `${folderOf()}/out`;
  const rows = spark.range(0, 3000, 1, 1).selectExpr("id", "id % 60 AS k");
  await rows.sortWithinPartitions("id").write.partitionBy("k").option("header", false).csv(target);
  for (const k of [1, 7, 59]) {
    const read = await spark.read.schema("id INT").option("header", false).csv(`${target}/k=${k}`).collect();
    expect(read).toEqual(Array.from({ length: 50 }, (_, index) => ({ id: index * 60 + k })));
  }
});
