// The TPC-H queries on hibana. Keep in step with Workloads.scala.
import fs from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";

const TABLES = ["region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"];

const texts = fs.readFileSync(path.join(import.meta.dirname, "queries.sql"), "utf8").split(";");

/** By name, from `q1` to `q22`. */
export const QUERIES = Object.fromEntries(texts.slice(0, -1).map((text, index) => [`q${index + 1}`, text]));

export function defineTables(spark, dir) {
  for (const table of TABLES) spark.read.parquet(path.join(dir, `${table}.parquet`)).createOrReplaceTempView(table);
}

/** The number of rows, and a CRC of every digit of them, in their order. */
export async function answerOf(spark, name) {
  const rows = await spark.sql(QUERIES[name]).collect();
  const shown = value => (value instanceof Date ? value.toISOString().slice(0, 10) : String(value));
  return [rows.length, crc32(rows.map(row => Object.values(row).map(shown).join("|")).join("\n"))];
}
