import { SparkSession } from "hibana";
import { afterAll } from "vitest";
import { folderOf } from "../files/folder.ts";
import { describeSource } from "../support/table-source.ts";

const spark = await SparkSession.builder()
  .master("local[2]")
  .config("spark.sql.session.timeZone", "Europe/Paris")
  .getOrCreate();
afterAll(() => spark.stop());

const newTable = () => ({ path: `${folderOf()}/table` });
const describeFiles = (format, more = {}) =>
  describeSource(format, () => spark, { format, newTable, hasPartitionBy: true, ...more });

describeFiles("parquet");
describeFiles("avro");
describeFiles("json", { needsSchema: true });
describeFiles("csv", { needsSchema: true, lacks: ["empty", "binary", "array", "map", "struct"] });
