// Deals the rows of a query into part files and `column=value` folders, whatever their format.

import fs from "node:fs";
import path from "node:path";
import { type Connection, rowGroupLimit, Scratch } from "#duckdb";
import type { FileSink, StagedPart } from "#plan";
import { folderName } from "#storage";
import { encodingOf, outputWrapper, partName } from "../staged-part.ts";
import type { FileTask } from "../task.ts";
import { copyTo, stageFile } from "./copy-out.ts";

/** The pieces of a COPY statement. */
export interface CopyPlan {
  /** What the files hold. */
  select: string;
  from: string;
  options: string;
  /** The columns that become folders, each with the SQL for its value. */
  keys: { name: string; sql: string }[];
}

/**
 * Each value gets its hash and a letter before it. So DuckDB's own naming of null folders does not matter, and a disk
 * that takes `US` and `us` for one name keeps their folders apart.
 */
const markedValue = (sql: string): string => `concat(hash(${sql}::VARCHAR) >> 32, 'v', ${sql}::VARCHAR)`;

const unmarkedValue = (folder: string): string => decodeURIComponent(folder.slice(folder.indexOf("v") + 1));

/** The query whose last columns, `marks`, say which of DuckDB's folders each row goes to. */
function markedQuery({ select, from, keys }: CopyPlan, rowsPerFile: number): { query: string; marks: string[] } {
  const values = keys.map(key => markedValue(key.sql));
  let rows = from;
  if (rowsPerFile > 0) {
    const within = keys.length > 0 ? `PARTITION BY ${values} ORDER BY hibana_row` : "";
    values.push(`(row_number() OVER (${within}) - 1) // ${rowsPerFile}`);
    if (keys.length > 0)
      rows = `FROM (SELECT *, row_number() OVER () AS hibana_row ${from}) AS source ORDER BY hibana_row`;
  }
  const marks = values.map((_, index) => `hibana_folder_${index}`);
  return { query: `SELECT ${select}, ${values.map((value, i) => `${value} AS ${marks[i]}`)} ${rows}`, marks };
}

export async function writeParts(
  connection: Connection,
  plan: CopyPlan,
  sink: FileSink,
  task: FileTask,
): Promise<StagedPart[]> {
  const { select, from, keys } = plan;
  const options = plan.options + (sink.format === "parquet" ? rowGroupLimit(task.care) : "");
  const name = partName(sink, task.partition);
  const wrap = encodingOf(sink) ? await outputWrapper(sink) : undefined;
  const scratch = new Scratch(task.scratchDir);
  const writeOne = async (limit = ""): Promise<StagedPart[]> => {
    const file = scratch.newPath();
    await copyTo(connection, `SELECT ${select} ${from}${limit}`, file, options);
    return [await stageFile(file, sink.staging, task, name, 0, wrap)];
  };
  try {
    const { query, marks } = markedQuery(plan, sink.maxRecordsPerFile ?? 0);
    if (marks.length === 0) return await writeOne();
    const target = scratch.newPath();
    await copyTo(connection, query, target, options, { keys: marks, care: task.care });
    const written = fs.existsSync(target) ? (fs.readdirSync(target, { recursive: true }) as string[]) : [];
    written.sort(new Intl.Collator("en", { numeric: true }).compare);
    const parts: StagedPart[] = [];
    const filesIn = new Map<string, number>();
    for (const steps of written.map(file => file.split(path.sep)).filter(steps => steps.length > marks.length)) {
      const folder = keys.map((key, index) => `${folderName(key.name, unmarkedValue(steps[index]))}/`).join("");
      // DuckDB also starts another file in a folder when it has too many open.
      const earlier = filesIn.get(folder) ?? 0;
      filesIn.set(folder, earlier + 1);
      // These names sort after the first, so that rows are read back in order.
      const own = earlier === 0 ? name : name.replace(/^part-\d+/, `$&_${String(earlier).padStart(5, "0")}`);
      parts.push(await stageFile(path.join(target, ...steps), sink.staging, task, folder + own, parts.length, wrap));
    }
    // With no rows, a file still records the columns.
    return parts.length === 0 && keys.length === 0 ? await writeOne(" LIMIT 0") : parts;
  } finally {
    scratch.remove();
  }
}
