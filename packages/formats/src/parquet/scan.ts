// Puts a range of a Parquet file where DuckDB can read it. A range has the row groups whose middle lies in it.
import fs from "node:fs";
import type { Scratch } from "#duckdb";
import type { FileRange } from "#plan";
import { quoteText } from "#schema";
import { chunksOf, type InputFile } from "#storage";
import { keptRowsSql } from "./deleted-rows.ts";
import { positionalNames } from "./fit.ts";
import { type Footer, MAGIC, readFooter } from "./footer.ts";

export interface ParquetScan {
  footer: Footer;
  /** The file that DuckDB reads. */
  path: string;
  rows: number;
  /** The condition that picks the range's rows, unless it has them all. */
  filter?: string;
}

/** Fills in a part of a sparse copy, so that only the bytes that are needed cross the network. */
async function fillIn(copy: string, start: number, chunks: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<void> {
  const fd = fs.openSync(copy, "r+");
  try {
    let position = start;
    for await (const chunk of chunks) {
      for (let done = 0; done < chunk.length; )
        done += fs.writeSync(fd, chunk, done, chunk.length - done, position + done);
      position += chunk.length;
    }
  } finally {
    fs.closeSync(fd);
  }
}

/** Makes a local file with the footer, and with the row groups from `first` up to `end`. */
async function copyGroups(
  input: InputFile,
  { size }: FileRange,
  { bytes, groups }: Footer,
  [first, end]: number[],
  copy: string,
): Promise<void> {
  const footerStart = size - bytes.length;
  fs.writeFileSync(copy, MAGIC);
  await fillIn(copy, footerStart, [bytes]);
  const chosen = groups.slice(first, end).filter(group => group.rows > 0);
  if (chosen.length === 0) return;
  const fetch = (from: number, to: number): Promise<void> => fillIn(copy, from, chunksOf(input.range(from, to)));
  // Bloom filters lie after a group, or after all of them.
  const stop = groups[end]?.start ?? footerStart;
  await fetch(Math.min(...chosen.map(group => group.start)), Math.max(stop, ...chosen.map(group => group.end)));
  if (stop < footerStart) await fetch(Math.max(...groups.map(group => group.end)), footerStart);
}

/** DuckDB takes every path for a glob, in which a backslash parts folders. A link needs a privilege on Windows. */
function literalPath(path: string, scratch: Scratch): string {
  if (!/[*?[]/.test(path)) return path;
  if (process.platform === "win32" || !path.includes("\\")) return path.replace(/[*?[]/g, "[$&]");
  const link = scratch.newPath();
  fs.symlinkSync(path, link);
  return link;
}

export async function scanParquet(input: InputFile, range: FileRange, scratch: Scratch): Promise<ParquetScan> {
  const footer = await readFooter(input, range);
  const { groups } = footer;
  // Each range takes the groups from one index up to another, so they share them out whatever the offsets say.
  const edge = (position: number): number => {
    const index = position >= range.size ? -1 : groups.findIndex(group => (group.start + group.end) / 2 >= position);
    return index < 0 ? groups.length : index;
  };
  const edges = [edge(range.start), edge(range.end)];
  const [firstRow, endRow] = edges.map(index => groups[index]?.firstRow ?? footer.rows);
  const path = input.localPath ? literalPath(input.localPath, scratch) : scratch.newPath();
  if (!input.localPath) await copyGroups(input, range, footer, edges, path);
  const rows = endRow - firstRow;
  const tests = range.deletedRows && rows > 0 ? [keptRowsSql(range.deletedRows, firstRow, endRow)] : [];
  if (rows < footer.rows)
    tests.unshift(rows === 0 ? "false" : `file_row_number >= ${firstRow} AND file_row_number < ${endRow}`);
  return { footer, path, rows, filter: tests.join(" AND ") || undefined };
}

/**
 * What follows FROM, for one scan, or for whole files with its signature. The columns are renamed by position, so
 * that none hides DuckDB's `file_row_number` or `file_index`.
 */
export function scanSql({ footer, path, filter }: ParquetScan, paths = [path]): string {
  const options = `hive_partitioning = false, can_have_nan = ${footer.hidesNaN}`;
  const table = `read_parquet([${paths.map(quoteText)}], ${options}) AS stored(${positionalNames(footer.columns)})`;
  return filter ? `${table} WHERE ${filter}` : table;
}
