// Puts a range of a Parquet file where DuckDB can read it. A range has the row groups whose middle lies in it.
import fs from "node:fs";
import type { Scratch } from "#duckdb";
import type { FileRange, Filter, MappedField } from "#plan";
import { quoteText } from "#schema";
import type { InputFile } from "#storage";
import { type Evidence, rulesOut } from "./bounds.ts";
import { keptRowsSql } from "./deleted-rows.ts";
import { candidatesFor, positionalNames } from "./fit.ts";
import { type Footer, type RowGroup, readFooter } from "./footer.ts";
import { copyChunks } from "./sparse-copy.ts";

export interface ParquetScan {
  footer: Footer;
  /** The file that DuckDB reads. */
  path: string;
  rows: number;
  /** The condition that picks the range's rows, unless it has them all. */
  filter?: string;
}

/** What a query reads of a file. It saves fetching the rest of one that is not on this disk. */
export interface Needs {
  /** The table's columns, to which `positions` and the filters refer. Any after them are not in the file. */
  columns: MappedField[];
  positions: number[];
  /** The query drops the rows that fail them, so a scan may leave such rows out. */
  filters?: Filter[];
}

/** Leaves out the groups whose statistics show that no row passes the filters. */
function matchingGroups(groups: RowGroup[], footer: Footer, { columns, filters = [] }: Needs): RowGroup[] {
  const storedAs = columns.map(column => candidatesFor(column, footer.columns));
  return groups.filter(({ chunks }) => {
    const evidenceOf = (index: number): Evidence | undefined => {
      const [stored, twin] = storedAs[index] ?? [];
      const chunk = stored && chunks.find(({ path_in_schema: path }) => path.length === 1 && path[0] === stored.name);
      if (!chunk || twin) return undefined;
      return { chunk, stored: stored.type, wanted: columns[index].type, hidesNaN: footer.hidesNaN };
    };
    return !rulesOut({ kind: "and", filters }, evidenceOf);
  });
}

function neededChunks(groups: RowGroup[], footer: Footer, needs: Needs | undefined): RowGroup["chunks"] {
  const chunks = groups.flatMap(group => group.chunks);
  if (!needs) return chunks;
  const columns = needs.positions.flatMap(position => needs.columns[position] ?? []);
  const names = new Set(columns.flatMap(column => candidatesFor(column, footer.columns).map(({ name }) => name)));
  return chunks.filter(chunk => names.has(chunk.path_in_schema[0]));
}

/** The condition for the rows of some groups. DuckDB skips the other groups by it, and so never meets a hole. */
function rowsOf(groups: RowGroup[]): string {
  const runs: [first: number, end: number][] = [];
  for (const { firstRow, rows } of groups) {
    if (runs.at(-1)?.[1] === firstRow) runs.at(-1)![1] += rows;
    else runs.push([firstRow, firstRow + rows]);
  }
  const tests = runs.map(([first, end]) => `file_row_number >= ${first} AND file_row_number < ${end}`);
  return `(${tests.join(" OR ") || "false"})`;
}

/** As `rowsOf`, for neighbouring groups. Their numbers cost nothing to make, unlike those of their rows. */
function runOf(groups: RowGroup[], all: RowGroup[]): string {
  if (groups.length === 0) return "false";
  return `file_row_group_number BETWEEN ${all.indexOf(groups[0])} AND ${all.indexOf(groups.at(-1)!)}`;
}

/** DuckDB takes every path for a glob, in which a backslash parts folders. A link needs a privilege on Windows. */
function literalPath(path: string, scratch: Scratch): string {
  if (!/[*?[]/.test(path)) return path;
  if (process.platform === "win32" || !path.includes("\\")) return path.replace(/[*?[]/g, "[$&]");
  const link = scratch.newPath();
  fs.symlinkSync(path, link);
  return link;
}

export async function scanParquet(
  input: InputFile,
  range: FileRange,
  scratch: Scratch,
  needs?: Needs,
): Promise<ParquetScan> {
  const footer = await readFooter(input, range);
  const { groups } = footer;
  // Each range takes the groups from one index up to another, so they share them out whatever the offsets say.
  const edge = (position: number): number => {
    const index = position >= range.size ? -1 : groups.findIndex(group => (group.start + group.end) / 2 >= position);
    return index < 0 ? groups.length : index;
  };
  const own = groups.slice(edge(range.start), edge(range.end)).filter(group => group.rows > 0);
  const chosen = needs && !input.localPath ? matchingGroups(own, footer, needs) : own;
  const path = input.localPath ? literalPath(input.localPath, scratch) : scratch.newPath();
  if (!input.localPath) await copyChunks(input, range.size, footer, neededChunks(chosen, footer, needs), path);
  const rows = chosen.reduce((sum, group) => sum + group.rows, 0);
  const tests = rows < footer.rows ? [input.localPath ? runOf(chosen, groups) : rowsOf(chosen)] : [];
  const last = chosen.at(-1);
  if (range.deletedRows && last)
    tests.push(keptRowsSql(range.deletedRows, chosen[0].firstRow, last.firstRow + last.rows));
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
