// A split as a table that a query can read.
import type { DuckDBConnection } from "@duckdb/node-api";
import { type Column, type FileRange, type FileSource, type FileSplit, HibanaError, type ParquetSource } from "#plan";
import { LOCAL_ACCESS, openInput } from "#storage";
import { columnsAt, scanParquet, unreadableError } from "../parquet/scan.ts";
import { readSplit } from "../read-split.ts";
import type { FileTask } from "../task.ts";
import { sqlName, sqlText } from "./quoting.ts";
import { Scratch } from "./scratch.ts";
import { sqlType } from "./sql-text.ts";
import { TableWriter } from "./table-writer.ts";

export interface OpenTable {
  /** To put after FROM. Its columns are those that were asked for. */
  sql: string;
  /** Call it once the query is over. It throws if a file changed meanwhile. */
  close(): Promise<void>;
}

/** A column that a file lacks is null. DuckDB drops a cast to the type that a column has already. */
function selectColumns(columns: Column[], stored: Column[], source: ParquetSource, range: FileRange): string[] {
  const own = columns.map(({ name, type }) => {
    const found = stored.find(column => column.name.toLowerCase() === name.toLowerCase());
    // An INT96 timestamp is in UTC, whatever the zone of the session.
    const isInstant = found?.type.kind === "timestamp_ntz" && type.kind === "timestamp";
    return `${isInstant ? `make_timestamptz(epoch_us(${sqlName(name)}))` : found ? sqlName(name) : "NULL"}::${sqlType(type)}`;
  });
  const folders = source.folderColumns.map(({ type }, index) => {
    const value = range.folderValues![index];
    return `${value === null ? "NULL" : sqlText(value)}::${sqlType(type)}`;
  });
  return [...own, ...folders];
}

async function openParquet(
  source: ParquetSource,
  { ranges }: FileSplit,
  positions: number[],
  task: FileTask,
  connection: DuckDBConnection,
): Promise<OpenTable> {
  const scratch = new Scratch(task.scratchDir);
  const selects: string[] = [];
  const local: FileRange[] = [];
  try {
    for (const range of ranges) {
      const input = await openInput(range, task.callDriver);
      try {
        const { sql, path } = await scanParquet(connection, input, range, scratch);
        const stored = await columnsAt(connection, path).catch(error =>
          Promise.reject(unreadableError(range, error, path)),
        );
        const values = selectColumns(source.columns ?? stored, stored, source, range);
        selects.push(`SELECT ${positions.map(position => `${values[position]} AS c${position}`)} FROM ${sql}`);
        if (input.localPath) local.push(range);
        task.countBytes(range.end - range.start);
      } finally {
        input.close();
      }
    }
  } catch (error) {
    scratch.remove();
    throw error;
  }
  return {
    sql: `(${selects.join(" UNION ALL ")})`,
    async close() {
      scratch.remove();
      for (const range of local) {
        const input = LOCAL_ACCESS.open(range);
        try {
          input.verify();
        } finally {
          input.close();
        }
      }
    },
  };
}

function columnsOf(source: FileSource): Column[] {
  if (source.format === "text" || source.format === "wholeText") return [{ name: "value", type: { kind: "string" } }];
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
  connection: DuckDBConnection,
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
