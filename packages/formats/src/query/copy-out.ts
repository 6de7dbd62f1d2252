import fs from "node:fs";
import { asQueryError, type Connection, rowGroupLimit, withoutIoThreads, workingBytes } from "#duckdb";
import type { ParquetOutput, StagedPart } from "#plan";
import { quoteText } from "#schema";
import type { OutputFile } from "#storage";
import { stagePart } from "../staged-part.ts";
import type { FileTask } from "../task.ts";

const COPY_BYTES = 2 ** 18;

export const parquetOptions = ({ compression }: ParquetOutput): string =>
  `FORMAT parquet, COMPRESSION ${compression === "none" ? "uncompressed" : compression}, ROW_GROUP_SIZE_BYTES ${workingBytes()}`;

/** The options of a query's Parquet files. Wide rows need smaller groups. */
export const rowGroupsOf = (output: ParquetOutput, { care }: FileTask): string =>
  parquetOptions(output) + rowGroupLimit(care);

export async function copyTo(connection: Connection, query: string, path: string, options: string): Promise<void> {
  try {
    await withoutIoThreads(connection, () => connection.run(`COPY (${query}) TO ${quoteText(path)} (${options})`));
  } catch (error) {
    throw asQueryError(error);
  }
}

export async function sendFile(path: string, output: OutputFile): Promise<void> {
  let fd: number | undefined;
  try {
    fd = fs.openSync(path, "r");
    const buffer = Buffer.allocUnsafeSlow(COPY_BYTES);
    for (let count = fs.readSync(fd, buffer); count > 0; count = fs.readSync(fd, buffer)) {
      const bytes = buffer.subarray(0, count);
      await output.write(output.writesAtOnce ? bytes : Buffer.from(bytes));
    }
    await output.close();
  } catch (error) {
    await output.abort();
    throw error;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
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
