// The queries and their tables, for the engines that run in Node. Keep in step with Workloads.scala.
import fs from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";

const statementsOf = file => fs.readFileSync(path.join(import.meta.dirname, file), "utf8").split(";");

/** A file's queries by name, from `q1` on. */
export const queriesOf = file =>
  Object.fromEntries(
    statementsOf(file)
      .slice(0, -1)
      .map((text, index) => [`q${index + 1}`, text]),
  );

/** TPC-H. */
export const QUERIES = queriesOf("queries.sql");

const filesIn = (dir, ending) =>
  fs
    .readdirSync(dir)
    .flatMap(file => (file.endsWith(ending) ? [[path.basename(file, ending), path.join(dir, file)]] : []));

const folder = process.env.BENCH_QUERIES;
const [even, skewed] = statementsOf("joins.sql");

/** Those of the folder that `--queries` names, or else the suite's own. */
export const WORKLOADS = folder
  ? Object.fromEntries(filesIn(folder, ".sql").map(([name, file]) => [name, fs.readFileSync(file, "utf8")]))
  : { ...QUERIES, even, skewed };

/** Each as its name and its file. */
export const tablesIn = dir => filesIn(dir, ".parquet");

export function defineTables(spark, dir) {
  for (const [table, file] of tablesIn(dir)) spark.read.parquet(file).createOrReplaceTempView(table);
}

/** The number of rows, and a CRC of every digit of them, in their order. A folder's queries may leave ties open. */
export async function answerOf(spark, name) {
  const rows = await spark.sql(WORKLOADS[name]).collect();
  if (folder) return [rows.length];
  const shown = value => (value instanceof Date ? value.toISOString().slice(0, 10) : String(value));
  return [rows.length, crc32(rows.map(row => Object.values(row).map(shown).join("|")).join("\n"))];
}
