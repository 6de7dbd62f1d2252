// A split as a table that a query can read.

import type { DuckDBConnection } from "@duckdb/node-api";
import { HibanaError } from "#base";
import { Scratch, TableWriter } from "#duckdb";
import type { FileRange, FileSource, FileSplit, ParquetSource } from "#plan";
import { column, type Field, quoteName, quoteText, STRING } from "#schema";
import { LOCAL_ACCESS, openInput } from "#storage";
import { readParquetSql, scanParquet, schemaAt, unreadableError } from "../parquet/scan.ts";
import { readSplit } from "../read-split.ts";
import type { FileTask } from "../task.ts";
import { sqlType } from "./sql-text.ts";

export interface OpenTable {
  /** To put after FROM. Its columns are those that were asked for. */
  sql: string;
  /** Call it once the query is over. It throws if a file changed meanwhile. */
  close(): Promise<void>;
}

/** Ranges that one scan reads: a part of a file, or whole files with the same columns. Each scan slows planning. */
interface Scan {
  sql: string;
  ranges: FileRange[];
  paths: string[];
  stored: Field[];
  /** Without it, no other file may join. */
  signature?: string;
}

/** DuckDB's number for each file of a scan, unless a column has that name. */
const FILE_INDEX = "file_index";

/** A column that a file lacks is null. DuckDB drops a cast to the type that a column has already. */
function selectColumns(source: ParquetSource, { stored, ranges }: Scan): string[] {
  const own = (source.columns ?? stored).map(({ name, type }) => {
    const found = stored.find(column => column.name.toLowerCase() === name.toLowerCase());
    // An INT96 timestamp is in UTC, whatever the zone of the session.
    const isInstant = found?.type.kind === "timestamp_ntz" && type.kind === "timestamp";
    return `${isInstant ? `make_timestamptz(epoch_us(${quoteName(name)}))` : found ? quoteName(name) : "NULL"}::${sqlType(type)}`;
  });
  const folders = source.folderColumns.map(({ type }, index) => {
    const values = ranges
      .map(({ folderValues }) => folderValues![index])
      .map(value => (value === null ? "NULL" : quoteText(value)));
    return `(${new Set(values).size === 1 ? values[0] : `[${values}][${FILE_INDEX}::BIGINT + 1]`})::${sqlType(type)}`;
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
  const scans: Scan[] = [];
  const local: FileRange[] = [];
  try {
    for (const range of ranges) {
      const input = await openInput(range, task.callDriver);
      try {
        const { sql, path } = await scanParquet(connection, input, range, scratch);
        const { columns: stored, signature } = await schemaAt(connection, path).catch(error =>
          Promise.reject(unreadableError(range, error, path)),
        );
        const canShare = sql === readParquetSql(path) && stored.every(({ name }) => name.toLowerCase() !== FILE_INDEX);
        if (!canShare || scans.at(-1)?.signature !== signature) {
          scans.push({ sql, ranges: [], paths: [], stored, signature: canShare ? signature : undefined });
        }
        scans.at(-1)!.ranges.push(range);
        scans.at(-1)!.paths.push(path);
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
  const selects = scans.map(scan => {
    const values = selectColumns(source, scan);
    const from = scan.signature ? readParquetSql(...scan.paths) : scan.sql;
    return `SELECT ${positions.map(position => `${values[position]} AS c${position}`)} FROM ${from}`;
  });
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
