// A split of Parquet files as a table that a query scans in place.

import { asQueryError, type Connection, Scratch } from "#duckdb";
import type { FileRange, FileSplit, ParquetSource } from "#plan";
import { engineType, quoteText } from "#schema";
import { LOCAL_ACCESS, mapConcurrently, openInput } from "#storage";
import type { OpenTable } from "../query/opened-table.ts";
import type { FileTask } from "../task.ts";
import { damageError, showsDamage } from "./damage.ts";
import { fittedColumn } from "./fit.ts";
import { type Needs, type ParquetScan, scanParquet, scanSql } from "./scan.ts";

/** Ranges that one scan reads: a part of a file, or whole files with the same columns. Each scan slows planning. */
interface SharedScan {
  first: ParquetScan;
  ranges: FileRange[];
  paths: string[];
}

const FILES_AT_ONCE = 16;

const ADVICE = {
  schema: "its type in the schema. Give the column a type that holds its values, and cast it after reading",
  largest:
    "its type in the largest file. Read with { mergeSchema: true } to widen it, or read the files separately and cast it",
  merged: "the type that mergeSchema found for it. Read the files separately, and cast it",
};

const canShare = (a: ParquetScan, b: ParquetScan): boolean =>
  !a.filter && !b.filter && a.footer.signature === b.footer.signature;

/** The SQL for a value that depends on the file that a row is from. Its text is cast once, and not for each row. */
function byFile(texts: (string | null)[], type = "VARCHAR"): string {
  const values = texts.map(text => (text === null ? "NULL" : quoteText(text)));
  return new Set(values).size === 1 ? `(${values[0]})::${type}` : `([${values}]::${type}[])[file_index::BIGINT + 1]`;
}

function selectList({ first, ranges }: SharedScan, source: ParquetSource, positions: number[]): string {
  const { columns, typesFrom } = source.table!;
  const origin = byFile(ranges.map(range => range.path));
  const fitting = { origin, advice: ADVICE[typesFrom], isGiven: typesFrom === "schema" };
  const valueAt = (position: number): string => {
    if (position < columns.length) return fittedColumn(first.footer.columns, columns[position], fitting);
    const index = position - columns.length;
    if (index === source.folderColumns.length) return "file_row_number";
    return byFile(
      ranges.map(range => range.folderValues![index]),
      engineType(source.folderColumns[index].type),
    );
  };
  return positions.map(position => `${valueAt(position)} AS c${position}`).join(", ");
}

function tableSql(scans: SharedScan[], source: ParquetSource, positions: number[]): string {
  const rests = scans.map(scan => `${selectList(scan, source, positions)} FROM ${scanSql(scan.first, scan.paths)}`);
  if (rests.length === 1) return `(SELECT ${rests[0]})`;
  // To count the rows of a union DuckDB computes its first column, which should cost nothing and never fail.
  return `(SELECT * EXCLUDE (counted) FROM (${rests.map(rest => `SELECT true AS counted, ${rest}`).join(" UNION ALL ")}))`;
}

/** DuckDB's errors seldom say whether a file caused them, or which. One that fails in the same way when read alone did. */
async function damagedFile(
  connection: Connection,
  scans: SharedScan[],
  readAlone: (scan: SharedScan) => string,
  { message }: Error,
): Promise<Error | undefined> {
  for (const { first, ranges, paths } of scans) {
    for (const [index, range] of ranges.entries()) {
      try {
        const table = readAlone({ first, ranges: [range], paths: [paths[index]] });
        await connection.run(`SELECT max(hash(COLUMNS(*))) FROM ${table}`);
      } catch (error) {
        if (!showsDamage(error)) return undefined;
        if ((asQueryError(error) as Error).message === message) return damageError(range.path);
      }
    }
  }
  return undefined;
}

function verify(range: FileRange): void {
  const input = LOCAL_ACCESS.open(range);
  try {
    input.verify();
  } finally {
    input.close();
  }
}

/** In order. Several files are opened at once, since a remote one takes a few round trips. */
async function* scansOf(
  ranges: FileRange[],
  needs: Needs,
  task: FileTask,
  scratch: Scratch,
): AsyncGenerator<{ range: FileRange; scan: ParquetScan; isLocal: boolean }> {
  for (let first = 0; first < ranges.length; first += FILES_AT_ONCE) {
    yield* await mapConcurrently(ranges.slice(first, first + FILES_AT_ONCE), async range => {
      const input = await openInput(range, task.callDriver);
      const scan = await scanParquet(input, range, scratch, needs).finally(() => input.close());
      return { range, scan, isLocal: input.localPath !== undefined };
    });
  }
}

export async function openParquet(
  source: ParquetSource,
  { ranges }: FileSplit,
  positions: number[],
  task: FileTask,
  connection: Connection,
): Promise<OpenTable> {
  const scratch = new Scratch(task.scratchDir);
  const scans: SharedScan[] = [];
  const local: FileRange[] = [];
  try {
    const needs = { columns: source.table!.columns, positions, filters: source.filters };
    for await (const { range, scan, isLocal } of scansOf(ranges, needs, task, scratch)) {
      if (scans.length === 0 || !canShare(scans.at(-1)!.first, scan))
        scans.push({ first: scan, ranges: [], paths: [] });
      scans.at(-1)!.ranges.push(range);
      scans.at(-1)!.paths.push(scan.path);
      if (isLocal) local.push(range);
      task.countBytes(range.end - range.start);
    }
    return {
      sql: tableSql(scans, source, positions),
      causeOf: error => damagedFile(connection, scans, scan => tableSql([scan], source, positions), error),
      async close() {
        scratch.remove();
        for (const range of local) verify(range);
      },
    };
  } catch (error) {
    scratch.remove();
    throw error;
  }
}
