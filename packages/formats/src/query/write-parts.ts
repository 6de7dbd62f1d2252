// Deals the rows of a query into part files and `column=value` folders, whatever their format.

import fs from "node:fs";
import path from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { Scratch } from "#duckdb";
import type { FileSink, StagedPart } from "#plan";
import { encodingOf, outputWrapper, partName } from "../staged-part.ts";
import { folderName } from "../table/folder-columns.ts";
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

/** Each value gets a letter before it, so that DuckDB's own naming of null folders does not matter. */
const markedValue = (sql: string): string => `concat('v', ${sql}::VARCHAR)`;

const unmarkedValue = (folder: string): string => decodeURIComponent(folder.slice(folder.indexOf("=") + 2));

export async function writeParts(
  connection: DuckDBConnection,
  { select, from, options, keys }: CopyPlan,
  sink: FileSink,
  task: FileTask,
): Promise<StagedPart[]> {
  const name = partName(sink, task.partition);
  const wrap = encodingOf(sink) ? await outputWrapper(sink) : undefined;
  const scratch = new Scratch(task.scratchDir);
  try {
    const target = scratch.newPath();
    if (keys.length === 0) {
      await copyTo(connection, `SELECT ${select} ${from}`, target, options);
      return [await stageFile(target, sink.staging, task, name, 0, wrap)];
    }
    const marks = keys.map((key, index) => `${markedValue(key.sql)} AS hibana_folder_${index}`);
    const folders = { keys: keys.map((_, index) => `hibana_folder_${index}`), inSlices: task.inSlices };
    await copyTo(connection, `SELECT ${select}, ${marks} ${from}`, target, options, folders);
    const written = fs.existsSync(target) ? (fs.readdirSync(target, { recursive: true }) as string[]).sort() : [];
    const parts: StagedPart[] = [];
    const filesIn = new Map<string, number>();
    for (const steps of written.map(file => file.split(path.sep)).filter(steps => steps.length > keys.length)) {
      const folder = keys.map((key, index) => folderName(key.name, unmarkedValue(steps[index]))).join("/");
      // DuckDB starts another file in a folder when it has too many open.
      const earlier = filesIn.get(folder) ?? 0;
      filesIn.set(folder, earlier + 1);
      const own = earlier === 0 ? name : name.replace(/^part-\d+/, `$&-${earlier}`);
      parts.push(
        await stageFile(path.join(target, ...steps), sink.staging, task, `${folder}/${own}`, parts.length, wrap),
      );
    }
    return parts;
  } finally {
    scratch.remove();
  }
}
