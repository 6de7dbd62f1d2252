// `COPY … PARTITION_BY` holds rows by their number, whatever their size, and cannot spill long ones. Here the rows first
// stream into one file, whose footer tells their size, and are then dealt out a slice at a time. It also
// sorts rows by their folder in a way that mixes up those of one folder, which `copyByKeys` does not.

import fs from "node:fs";
import path from "node:path";
import { quoteName, quoteText } from "#schema";
import { type Connection, VALUE_BYTES } from "./engine.ts";
import { keepProfile } from "./profile.ts";
import { storableType } from "./storable.ts";

/** How a query's rows are written. Each way is slower than the one before, and holds less. */
export type Care = "none" | "slices" | "short groups";

/** To add to the options of a Parquet file. DuckDB counts a value that is repeated once, and then writes every copy. */
export const rowGroupLimit = (care?: Care): string => (care === "short groups" ? ", ROW_GROUP_SIZE 2048" : "");

/** For files that live for one stage, so that time counts for more than size. Their size is about that of their rows. */
export const PASSING_FORMAT =
  "FORMAT parquet, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 0, ROW_GROUP_SIZE_BYTES '16MB'";

/** The same on every executor, since the order of the rows in a bucket depends on it. */
const SLICE_BYTES = 24 * 2 ** 20;

export const readPassingFiles = (files: string[]): string =>
  `read_parquet([${files.map(quoteText)}], hive_partitioning = false)`;

/** The files of a folder are numbered in the order of their rows. */
export async function copyToFiles(
  connection: Connection,
  query: string,
  target: string,
  options: string,
): Promise<{ rows: number; files: string[] }> {
  const result = await connection.runAndReadAll(`COPY (${query}) TO ${quoteText(target)} (${options}, RETURN_FILES)`);
  const [[rows, files]] = result.getRowsJS() as [[bigint, string[]]];
  keepProfile(connection);
  return { rows: Number(rows), files: files.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)) };
}

/** The row at which each slice of the file ends. */
async function sliceEnds(connection: Connection, file: string): Promise<number[]> {
  const groups = await connection.runAndReadAll(
    `SELECT any_value(row_group_num_rows), sum(greatest(total_uncompressed_size, num_values * ${VALUE_BYTES}))
     FROM parquet_metadata(${quoteText(file)}) GROUP BY row_group_id ORDER BY row_group_id`,
  );
  const ends: number[] = [];
  let [end, held] = [0, Number.POSITIVE_INFINITY];
  for (const [rows, bytes] of groups.getRows().map(values => values.map(Number))) {
    const cuts = Math.min(rows, Math.ceil(bytes / SLICE_BYTES));
    for (let cut = 1; cut <= cuts; cut++) {
      held += bytes / cuts;
      if (held <= SLICE_BYTES) ends.pop();
      else held = bytes / cuts;
      ends.push(end + Math.floor((rows * cut) / cuts));
    }
    end += rows;
  }
  return ends;
}

/**
 * Deals rows into `key=value` folders, below one for each slice. `folder` is empty, and has no use but this.
 * To be `inOrder`, the rows gain a last column.
 */
export async function dealInSlices(
  connection: Connection,
  query: string,
  keys: string[],
  folder: string,
  care: Care,
  inOrder = false,
): Promise<{ rows: number; files: string[] }> {
  const whole = path.join(folder, "whole");
  const { rows } = await copyToFiles(connection, query, whole, PASSING_FORMAT + rowGroupLimit(care));
  const files: string[] = [];
  let start = 0;
  for (const end of await sliceEnds(connection, whole)) {
    const slice = `SELECT *${inOrder ? ", file_row_number AS place" : ""} FROM ${readPassingFiles([whole])} WHERE file_row_number >= ${start} AND file_row_number < ${end}`;
    const options = `${PASSING_FORMAT}, PARTITION_BY (${keys})${inOrder ? ", ORDER BY (place)" : ""}`;
    for (const file of (await copyToFiles(connection, slice, path.join(folder, `${start}`), options)).files)
      files.push(file);
    start = end;
  }
  fs.rmSync(whole);
  return { rows, files };
}

/** The rows that have one set of keys. */
export interface KeyedFile {
  keys: string[];
  file: string;
}

/**
 * Has `write` make a file for each set of keys, in the order of the query's rows. The keys are its last `keyCount`
 * columns, which are strings and never null, and the files leave them out. `folder` is empty, and has no use but this.
 */
export async function copyByKeys(
  connection: Connection,
  query: string,
  keyCount: number,
  folder: string,
  write: (rows: string, file: string) => Promise<void>,
  care: Care,
): Promise<KeyedFile[]> {
  const statement = await connection.prepare(query);
  const columns = Array.from({ length: statement.columnCount }, (_, index) => ({
    name: statement.columnName(index),
    type: statement.columnType(index),
    alias: `c${index}`,
  }));
  statement.destroySync();
  const stored = columns.map(({ type, alias }, index) => `CAST(#${index + 1} AS ${storableType(type)}) AS ${alias}`);
  const keyColumns = columns.splice(-keyCount).map(({ alias }) => alias);
  const restored = columns.map(({ name, type, alias }) => `CAST(${alias} AS ${type}) AS ${quoteName(name)}`);
  // Folders are named for a hash, since a key may be too long for a name, or differ from another only in case.
  const hashed = `SELECT *, hash(${keyColumns}) AS bucket FROM (SELECT ${stored} FROM (${query}))`;
  const { files } = await dealInSlices(connection, hashed, ["bucket"], folder, care, true);
  if (files.length === 0) return [];
  const buckets = new Map<string, string[]>();
  for (const file of files) {
    const bucket = path.basename(path.dirname(file));
    buckets.set(bucket, [...(buckets.get(bucket) ?? []), file]);
  }
  // The client library would drop a byte order mark from the start of a string.
  const found = await connection.runAndReadAll(
    `SELECT 'bucket=' || hash(${keyColumns}), ${keyColumns.map(key => `hex(${key})`)}
     FROM (SELECT DISTINCT ${keyColumns} FROM ${readPassingFiles(files)})`,
  );
  const written: KeyedFile[] = [];
  for (const [bucket, ...hexes] of found.getRows() as string[][]) {
    const file = path.join(folder, `keyed-${written.length}`);
    const hasKeys = hexes.map((hex, index) => `${keyColumns[index]} = decode(unhex('${hex}'))`).join(" AND ");
    const rows = `SELECT ${restored} FROM ${readPassingFiles(buckets.get(bucket)!)} WHERE ${hasKeys}`;
    await write(rows, file);
    written.push({ keys: hexes.map(hex => Buffer.from(hex, "hex").toString()), file });
  }
  return written;
}
