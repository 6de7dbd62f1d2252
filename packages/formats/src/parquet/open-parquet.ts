import { type Connection, Scratch } from "#duckdb";
import type { FileRange, FileSplit, ParquetSource } from "#plan";
import { type Field, quoteName, quoteText } from "#schema";
import { LOCAL_ACCESS, openInput } from "#storage";
import type { OpenTable } from "../query/opened-table.ts";
import { sqlType } from "../query/sql-text.ts";
import type { FileTask } from "../task.ts";
import { readParquetSql, scanParquet, schemaAt, unreadableError } from "./scan.ts";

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

export async function openParquet(
  source: ParquetSource,
  { ranges }: FileSplit,
  positions: number[],
  task: FileTask,
  connection: Connection,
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
