// Puts a range of a Parquet file where DuckDB can read it. A range has the row groups whose middle lies in it.
import fs from "node:fs";
import type { DuckDBConnection } from "@duckdb/node-api";
import { HibanaError } from "#base";
import type { Scratch } from "#duckdb";
import { asQueryError, columnTypeOf, faultOfFile } from "#duckdb";
import type { FileRange } from "#plan";
import { type Field, quoteText } from "#schema";
import { chunksOf, type InputFile } from "#storage";
import { awaiting, readBytes } from "../reading.ts";

const MAGIC = "PAR1";
const TAIL_BYTES = 8;

interface RowGroup {
  firstRow: number;
  rows: number;
  start: number;
  end: number;
}

export interface ParquetScan {
  /** To put after FROM. */
  sql: string;
  rows: number;
  /** The file that DuckDB reads. */
  path: string;
}

export function unreadableError(file: FileRange, error: unknown, readPath = file.path): unknown {
  if (error instanceof HibanaError) return error;
  const reason = faultOfFile(error)?.replaceAll(readPath, file.path);
  if (reason === undefined) return asQueryError(error);
  return new HibanaError(
    `${file.path} cannot be read as Parquet: ${reason}. Restore it from a copy, or save it again.`,
  );
}

async function footerStart(input: InputFile, file: FileRange): Promise<number> {
  const tail = await awaiting(readBytes(input, Math.max(0, file.size - TAIL_BYTES), file.size));
  const start = tail.toString("latin1", 4) === MAGIC ? file.size - TAIL_BYTES - tail.readUInt32LE(0) : 0;
  if (start >= MAGIC.length) return start;
  throw new HibanaError(
    `${file.path} is not a Parquet file, or is cut short. Check the path, or fetch the file again.`,
  );
}

/** Fills in a part of a sparse copy, so that only the bytes that are needed cross the network. */
async function copyRange(input: InputFile, copy: string, start: number, end: number): Promise<void> {
  const fd = fs.openSync(copy, "r+");
  try {
    let position = start;
    for await (const chunk of chunksOf(input.range(start, end))) {
      for (let done = 0; done < chunk.length; )
        done += fs.writeSync(fd, chunk, done, chunk.length - done, position + done);
      position += chunk.length;
    }
  } finally {
    fs.closeSync(fd);
  }
}

/** A local file that has at least the footer. */
async function withFooter(
  input: InputFile,
  file: FileRange,
  scratch: Scratch,
): Promise<{ path: string; footer: number }> {
  const footer = await footerStart(input, file);
  // DuckDB takes every path for a glob.
  if (input.localPath && !/[*?[]/.test(input.localPath)) return { path: input.localPath, footer };
  const path = scratch.newPath();
  if (input.localPath) {
    fs.symlinkSync(input.localPath, path);
  } else {
    fs.writeFileSync(path, MAGIC);
    await copyRange(input, path, footer, file.size);
  }
  return { path, footer };
}

async function rowGroupsOf(connection: DuckDBConnection, path: string): Promise<RowGroup[]> {
  const start = "coalesce(nullif(dictionary_page_offset, 0), data_page_offset)";
  const result = await connection.runAndReadAll(
    `SELECT any_value(row_group_num_rows), min(${start}), max(${start} + total_compressed_size)
     FROM parquet_metadata(${quoteText(path)}) GROUP BY row_group_id ORDER BY row_group_id`,
  );
  let firstRow = 0;
  return result.getRows().map(values => {
    const [rows, start, end] = values.map(Number);
    return { firstRow: (firstRow += rows) - rows, rows, start, end };
  });
}

export const readParquetSql = (...paths: string[]): string =>
  `read_parquet([${paths.map(quoteText)}], hive_partitioning = false)`;

export async function scanParquet(
  connection: DuckDBConnection,
  input: InputFile,
  range: FileRange,
  scratch: Scratch,
): Promise<ParquetScan> {
  const { path, footer } = await withFooter(input, range, scratch);
  const groups = await rowGroupsOf(connection, path).catch(error =>
    Promise.reject(unreadableError(range, error, path)),
  );
  // Each range takes the groups from one index up to another, so they share them out whatever the offsets say.
  const edge = (position: number): number => {
    const index = position >= range.size ? -1 : groups.findIndex(group => (group.start + group.end) / 2 >= position);
    return index < 0 ? groups.length : index;
  };
  const [first, end] = [edge(range.start), edge(range.end)];
  const chosen = groups.slice(first, end);
  const rows = chosen.reduce((sum, group) => sum + group.rows, 0);
  if (!input.localPath && rows > 0) {
    // Bloom filters lie after a group, or after all of them.
    const [dataEnd, stop] = [Math.max(...groups.map(group => group.end)), groups[end]?.start ?? footer];
    await copyRange(
      input,
      path,
      Math.min(...chosen.map(group => group.start)),
      Math.max(stop, ...chosen.map(group => group.end)),
    );
    if (stop < footer) await copyRange(input, path, dataEnd, footer);
  }
  if (chosen.length === groups.length) return { path, rows, sql: readParquetSql(path) };
  const firstRow = chosen[0]?.firstRow ?? 0;
  const inRange = rows === 0 ? "false" : `file_row_number >= ${firstRow} AND file_row_number < ${firstRow + rows}`;
  return { path, rows, sql: `(SELECT * FROM ${readParquetSql(path)} WHERE ${inRange})` };
}

/** Spark's timestamps are INT96, which DuckDB takes for local times. */
function withInstants(columns: Field[]): Field[] {
  return JSON.parse(JSON.stringify(columns), (key, value) =>
    key === "kind" && value === "timestamp_ntz" ? "timestamp" : value,
  );
}

/** Files with one `signature` have just the same columns, and can be read by one scan. */
export async function schemaAt(
  connection: DuckDBConnection,
  path: string,
): Promise<{ columns: Field[]; signature: string }> {
  const result = await connection.run(`SELECT * FROM ${readParquetSql(path)} LIMIT 0`);
  const [names, types] = [result.columnNames(), result.columnTypes()];
  const columns = names.map((name, index) => ({ name, nullable: true, type: columnTypeOf(types[index]) }));
  return { columns, signature: JSON.stringify([names, types.map(String)]) };
}

export const columnsAt = async (connection: DuckDBConnection, path: string): Promise<Field[]> =>
  (await schemaAt(connection, path)).columns;

/** The columns of a file and the number of its rows. Only its footer is fetched. */
export async function describeParquet(
  connection: DuckDBConnection,
  input: InputFile,
  file: FileRange,
  scratch: Scratch,
): Promise<{ columns: Field[]; rows: number }> {
  const { path } = await withFooter(input, file, scratch);
  try {
    const columns = await columnsAt(connection, path);
    const facts = await connection.runAndReadAll(
      `SELECT num_rows, EXISTS (FROM parquet_schema(${quoteText(path)}) WHERE type = 'INT96') FROM parquet_file_metadata(${quoteText(path)})`,
    );
    const [rows, hasInt96] = facts.getRows()[0];
    return { columns: hasInt96 ? withInstants(columns) : columns, rows: Number(rows) };
  } catch (error) {
    throw unreadableError(file, error, path);
  }
}
