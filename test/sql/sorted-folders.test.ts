import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "../files/folder.ts";

const spark = await SparkSession.builder().master("local[1]").create();
afterAll(() => spark.stop());

test.each([
  ["sorted", rows => rows.sortWithinPartitions("id").write],
  ["unsorted", rows => rows.write],
  ["cut into files", rows => rows.write.option("maxRecordsPerFile", 30)],
])("rows keep their order in each of many folders, when %s", async (_, writerOf) => {
  const target = `${folderOf()}/out`;
  const rows = spark.range(0, 3000, 1, 1).selectExpr("id", "id % 60 AS k");
  await writerOf(rows).partitionBy("k").option("header", false).csv(target);
  for (const k of [1, 7, 59]) {
    const read = await spark.read.schema("id INT").option("header", false).csv(`${target}/k=${k}`).collect();
    expect(read).toEqual(Array.from({ length: 50 }, (_, index) => ({ id: index * 60 + k })));
  }
});
