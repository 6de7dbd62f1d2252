// Deals the rows of a query into part files and `column=value` folders, whatever their format.

import fs from "node:fs";
import { HibanaError } from "#base";
import { type Connection, copyByKeys, type KeyedFile, Scratch } from "#duckdb";
import type { FileSink, StagedPart } from "#plan";
import { folderName } from "#storage";
import type { Copying } from "../format.ts";
import { partName } from "../format-table.ts";
import type { FileTask } from "../task.ts";
import { contentsOf, copyTo, STATS_TYPES, stageFile } from "./copy-out.ts";

/** The pieces of a COPY statement. */
export interface CopyPlan extends Copying {
  from: string;
  /** The columns that become folders, each with the SQL for its value. */
  keys: { name: string; sql: string }[];
}

/** The most that disks allow in one name. */
const MAX_NAME_BYTES = 255;

function checkedFolder(column: string, value: string): string {
  const name = folderName(column, value);
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES) return name;
  throw new HibanaError(
    `The column ${column} has a value, "${value.slice(0, 40)}…", that makes a folder's name longer than ` +
      `${MAX_NAME_BYTES} bytes. Give partitionBy a column of shorter values.`,
  );
}

/** The query whose last columns say which file each row goes to: those of its folders, and then any number of a file. */
function keyedQuery({ select, from, keys }: CopyPlan, rowsPerFile: number): string {
  // Null and the empty string share a folder.
  const values = keys.map(key => `coalesce(${key.sql}::VARCHAR, '')`);
  let rows = from;
  if (rowsPerFile > 0) {
    const within = keys.length > 0 ? `PARTITION BY ${values} ORDER BY hibana_row` : "";
    values.push(`((row_number() OVER (${within}) - 1) // ${rowsPerFile})::VARCHAR`);
    if (keys.length > 0)
      rows = `FROM (SELECT *, row_number() OVER () AS hibana_row ${from}) AS source ORDER BY hibana_row`;
  }
  return `SELECT ${select}, ${values.map((value, index) => `${value} AS hibana_key_${index}`)} ${rows}`;
}

export async function writeParts(
  connection: Connection,
  plan: CopyPlan,
  sink: FileSink,
  task: FileTask,
): Promise<StagedPart[]> {
  const { select, from, keys } = plan;
  const reports = "reportsContents" in sink && sink.reportsContents;
  const options = plan.options + (reports ? ", RETURN_STATS" : "");
  const name = partName(sink, task.partition);
  const send = plan.stage ?? ((file, own, index) => stageFile(file, sink.staging, task, own, index));
  const scratch = new Scratch(task.scratchDir);
  const answers = new Map<string, unknown[]>();
  const write = async (rows: string, file: string): Promise<void> =>
    void answers.set(file, await copyTo(connection, rows, file, options, reports ? STATS_TYPES : []));
  const stage = async (file: string, path: string, index: number, values: string[]): Promise<StagedPart> => {
    const part = await send(file, path, index);
    return reports ? { ...part, contents: contentsOf(answers.get(file)!, values.slice(0, keys.length)) } : part;
  };
  const writeOne = async (limit = ""): Promise<StagedPart[]> => {
    const file = scratch.newPath();
    await write(`SELECT ${select} ${from}${limit}`, file);
    return [await stage(file, name, 0, [])];
  };
  try {
    const rowsPerFile = sink.maxRecordsPerFile ?? 0;
    const keyCount = keys.length + Math.sign(rowsPerFile);
    if (keyCount === 0) return await writeOne();
    const target = scratch.newPath();
    fs.mkdirSync(target);
    const written = await copyByKeys(
      connection,
      keyedQuery(plan, rowsPerFile),
      keyCount,
      target,
      write,
      task.care ?? "none",
    );
    const parts: StagedPart[] = [];
    const filesIn = new Map<string, number>();
    const numberOf = (file: KeyedFile): number => Number(file.keys[keys.length] ?? 0);
    for (const { keys: values, file } of written.sort((a, b) => numberOf(a) - numberOf(b))) {
      const folder = keys.map((key, index) => `${checkedFolder(key.name, values[index])}/`).join("");
      const earlier = filesIn.get(folder) ?? 0;
      filesIn.set(folder, earlier + 1);
      // These names sort after the first, so that rows are read back in order.
      const own = earlier === 0 ? name : name.replace(/^part-\d+/, `$&_${String(earlier).padStart(5, "0")}`);
      parts.push(await stage(file, folder + own, parts.length, values));
    }
    // With no rows, a file still records the columns.
    return parts.length === 0 && keys.length === 0 ? await writeOne(" LIMIT 0") : parts;
  } finally {
    await scratch.removeSoon();
  }
}
