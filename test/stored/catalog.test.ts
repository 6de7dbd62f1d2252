// files/catalog-1 is a warehouse with version 1 of the catalog, byte for byte. A new format gets a folder of its own.
import fs from "node:fs";
import { SparkSession } from "hibana";
import { expect, onTestFinished, test } from "vitest";
import { folderOf } from "../files/folder.ts";

test("a stored warehouse opens whole, wherever it has been moved", async () => {
  const warehouse = folderOf();
  fs.cpSync(`${import.meta.dirname}/files/catalog-1`, warehouse, { recursive: true });
  const spark = await SparkSession.builder().master("local[1]").config("spark.sql.warehouse.dir", warehouse).create();
  onTestFinished(() => spark.stop());
  expect(await spark.table("shop.priced").collect()).toEqual([{ what: "a ", tags: ["x"] }]);
  expect((await spark.sql("SHOW CREATE TABLE shop.items").first()).createtab_stmt).toBe(
    `CREATE TABLE spark_catalog.shop.items (
  code CHAR(2) NOT NULL COMMENT 'short',
  price DECIMAL(5,2) DEFAULT 1.5,
  more STRUCT<tags: ARRAY<STRING>, sizes: MAP<STRING, BIGINT>>,
  day DATE)
USING json
PARTITIONED BY (day)
TBLPROPERTIES (
  'team' = 'sales')
`,
  );
});
