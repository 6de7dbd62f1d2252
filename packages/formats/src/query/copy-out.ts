import fs from "node:fs";
import { answerTo, asQueryError, type Connection, keepProfile, rowGroupLimit, workingBytes } from "#duckdb";
import type { ColumnSummary, FieldIds, ParquetOutput, PartContents, StagedPart } from "#plan";
import { type DataType, LONG, mapOf, quoteName, quoteText, STRING } from "#schema";
import { type OutputFile, writeWhole } from "#storage";
import { stagePart } from "../staged-part.ts";
import type { FileTask } from "../task.ts";

const COPY_BYTES = 2 ** 18;

function fieldIdsSql(ids: FieldIds, own?: number): string {
  const inner = ids.map(
    ({ name, id, inside }) => `${quoteName(name)}: ${inside.length > 0 ? fieldIdsSql(inside, id) : id}`,
  );
  return `{${own === undefined ? inner : [`__duckdb_field_id: ${own}`, ...inner]}}`;
}

export const parquetOptions = ({ compression, fieldIds }: ParquetOutput): string =>
  `FORMAT parquet, COMPRESSION ${compression === "none" ? "uncompressed" : compression}, ROW_GROUP_SIZE_BYTES ${workingBytes()}` +
  (fieldIds ? `, FIELD_IDS ${fieldIdsSql(fieldIds)}` : "");

/** The options of a query's Parquet files. Wide rows need smaller groups. */
export const rowGroupsOf = (output: ParquetOutput, { care }: FileTask): string =>
  parquetOptions(output) + rowGroupLimit(care);

/** Gives the first values with which DuckDB answers, as many as there are `types`. */
export async function copyTo(
  connection: Connection,
  query: string,
  path: string,
  options: string,
  types: DataType[] = [],
): Promise<unknown[]> {
  const sql = `COPY (${query}) TO ${quoteText(path)} (${options})`;
  try {
    const answer = await answerTo(connection, sql, types);
    keepProfile(connection);
    return answer;
  } catch (error) {
    throw asQueryError(error);
  }
}

/** Of the answer to a COPY with RETURN_STATS. */
export const STATS_TYPES: DataType[] = [STRING, LONG, LONG, LONG, mapOf(STRING, mapOf(STRING, STRING))];

export function contentsOf([, rows, , , statistics]: unknown[], keys: string[]): PartContents {
  const columns = Array.from(
    statistics as Map<string, Map<string, string>>,
    ([key, figures]): [string, ColumnSummary] => {
      const { min, max, null_count, has_nan } = Object.fromEntries(figures);
      return [key, { min, max, nulls: null_count ? Number(null_count) : undefined, hasNaN: has_nan === "true" }];
    },
  );
  return { rows: Number(rows), keys, columns: Object.fromEntries(columns) };
}

export function sendFile(path: string, output: OutputFile): Promise<void> {
  return writeWhole(output, async () => {
    const fd = fs.openSync(path, "r");
    try {
      const buffer = Buffer.allocUnsafeSlow(COPY_BYTES);
      for (let count = fs.readSync(fd, buffer); count > 0; count = fs.readSync(fd, buffer)) {
        const bytes = buffer.subarray(0, count);
        await output.write(output.writesAtOnce ? bytes : Buffer.from(bytes));
      }
    } finally {
      fs.closeSync(fd);
    }
  });
}

/** Stages a file that DuckDB has written on this machine. */
export async function stageFile(
  path: string,
  staging: string,
  task: FileTask,
  name: string,
  index = 0,
  wrap = (file: OutputFile): OutputFile => file,
): Promise<StagedPart> {
  const { part, output } = await stagePart(staging, task, name, index);
  await sendFile(path, wrap(output));
  return part;
}
