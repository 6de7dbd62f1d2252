// `COPY … PARTITION_BY` holds rows by their number, whatever their size, and cannot spill long ones. Here the rows first
// stream into one file, whose footer tells their size, and are then dealt out a slice at a time. It also
// sorts rows by their folder in a way that mixes up those of one folder, which `copyInSlices` does not.
import fs from "node:fs";
import path from "node:path";
import { quoteName, quoteText } from "#schema";
import { type Connection, VALUE_BYTES } from "./engine.ts";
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

/** Deals rows into `key=value` folders, below one for each slice. `folder` is empty, and has no use but this.
 * To be `inOrder`, the rows gain a last column. */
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

/** Leaves in `target` what a COPY with `options` and `PARTITION_BY (keys)` would, with one file to a folder. */
export async function copyInSlices(
  connection: Connection,
  query: string,
  keys: string[],
  target: string,
  options: string,
  care: Care,
): Promise<void> {
  const statement = await connection.prepare(query);
  const columns = Array.from({ length: statement.columnCount }, (_, index) => {
    const name = statement.columnName(index);
    return { name, type: statement.columnType(index), alias: keys.includes(name) ? name : `c${index}` };
  });
  statement.destroySync();
  const stored = columns.map(({ type, alias }, index) => `CAST(#${index + 1} AS ${storableType(type)}) AS ${alias}`);
  const restored = columns
    .filter(({ name }) => !keys.includes(name))
    .map(({ name, type, alias }) => `CAST(${alias} AS ${type}) AS ${quoteName(name)}`);
  const slices = fs.mkdtempSync(`${target}-`);
  try {
    const byFolder = new Map<string, string[]>();
    for (const file of (await dealInSlices(connection, `SELECT ${stored} FROM (${query})`, keys, slices, care, true))
      .files) {
      const folder = path.join(target, ...file.split(path.sep).slice(-1 - keys.length, -1));
      byFolder.set(folder, [...(byFolder.get(folder) ?? []), file]);
    }
    for (const [folder, files] of byFolder) {
      fs.mkdirSync(folder, { recursive: true });
      await copyToFiles(connection, `SELECT ${restored} FROM ${readPassingFiles(files)}`, `${folder}/data_0`, options);
    }
  } finally {
    fs.rmSync(slices, { recursive: true, force: true });
  }
}
