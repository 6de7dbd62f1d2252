// The rows of a query as staged part files, in the forms that Spark writes.

import { HibanaError } from "#base";
import type { Connection } from "#duckdb";
import type { FileSink, PartReport } from "#plan";
import type { Field } from "#schema";
import { writableOf } from "../format-table.ts";
import type { FileTask } from "../task.ts";
import { checkNames } from "./check-names.ts";
import { writeParts } from "./write-parts.ts";

/**
 * `columns` are those of `query`, by position. Those named in `partitionBy` become `column=value` folders.
 * For JSON the query gives whole lines, and for CSV and folders it gives times and doubles as text.
 */
export async function writeQuery(
  connection: Connection,
  query: string,
  columns: Field[],
  partitionBy: string[],
  sink: FileSink,
  task: FileTask,
): Promise<PartReport> {
  checkNames(columns);
  const fields = columns.map((column, index) => ({ ...column, sql: `source.c${index}` }));
  const keys = partitionBy.map(name => fields.find(field => field.name === name)!);
  const stored = fields.filter(field => !keys.includes(field));
  if (stored.length === 0) throw new HibanaError("partitionBy names every column, which leaves none for the files.");
  const copying = await writableOf(sink).copying!(sink, stored, task, connection);
  const from = `FROM (${query}) AS source(${columns.map((_, index) => `c${index}`)})`;
  return { parts: await writeParts(connection, { ...copying, from, keys }, sink, task) };
}
