// A split as a table that a query can read.

import { HibanaError } from "#base";
import { type Connection, TableWriter } from "#duckdb";
import type { FileSource, FileSplit } from "#plan";
import { column, type Field, STRING } from "#schema";
import { openParquet } from "../parquet/open-parquet.ts";
import { readSplit } from "../read-split.ts";
import type { FileTask } from "../task.ts";
import type { OpenTable } from "./opened-table.ts";

function columnsOf(source: FileSource): Field[] {
  if (source.format === "text" || source.format === "wholeText") return [column("value", STRING)];
  if (source.format === "csv") return [...source.columns, ...source.folderColumns];
  if (source.format === "json" && source.table) return [...source.table.columns, ...source.folderColumns];
  throw new HibanaError(`A ${source.format} source has no columns, so it cannot be a table.`);
}

let tables = 0;

/**
 * Parquet is scanned in place. The text formats go through the readers that RDDs use, and so mean just the same.
 * `positions` choose among the source's own columns and then those of its folders.
 */
export async function openTable(
  source: FileSource,
  split: FileSplit,
  positions: number[],
  task: FileTask,
  connection: Connection,
): Promise<OpenTable> {
  if (source.format === "parquet") return openParquet(source, split, positions, task, connection);
  const table = `file_rows_${tables++}`;
  const columns = columnsOf(source);
  const writer = await TableWriter.create(
    connection,
    table,
    positions.map(position => columns[position]),
  );
  const close = async (): Promise<void> => void (await connection.run(`DROP TABLE IF EXISTS ${table}`));
  try {
    for await (const batch of await readSplit(source, split, task)) {
      task.signal.throwIfAborted();
      for (const row of batch) {
        writer.add(source.format === "wholeText" ? (row as string[])[1] : row);
      }
    }
    writer.finish();
  } catch (error) {
    writer.discard();
    await close();
    throw error;
  }
  return { sql: table, close };
}
