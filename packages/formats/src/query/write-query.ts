// The rows of a query as staged part files, in the forms that Spark writes.

import fs from "node:fs";
import path from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { HibanaError } from "#base";
import { Scratch } from "#duckdb";
import type { FileSink, PartReport, StagedPart } from "#plan";
import type { Field } from "#schema";
import { quoteName, quoteText, typeName } from "#schema";
import { partName } from "../staged-part.ts";
import { folderName } from "../table/folder-columns.ts";
import type { FileTask } from "../task.ts";
import { copyTo, parquetOptions, stageFile } from "./copy-out.ts";
import { sqlColumns, sqlType } from "./sql-text.ts";

/** A column of the query, and the SQL for its value. */
type Selected = Field & { sql: string };

const BARE_LINES = "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''";

function csvValue({ name, type, sql }: Selected): string {
  if (["array", "map", "struct", "binary"].includes(type.kind)) {
    throw new HibanaError(
      `CSV cannot hold the column ${name}, which is ${typeName(type)}. Convert it, or write JSON or Parquet.`,
    );
  }
  return sql;
}

function outputOf(sink: FileSink, fields: Selected[]): { select: string; options: string } {
  const named = (write: (field: Selected) => string): string =>
    fields.map(f => `${write(f)} AS ${quoteName(f.name)}`).join(", ");
  const compression = `COMPRESSION ${sink.compression}`;
  switch (sink.format) {
    case "parquet":
      return { select: named(({ sql, type }) => `${sql}::${sqlType(type)}`), options: parquetOptions(sink) };
    case "csv": {
      const { separator, quote, escape: mark } = sink.dialect;
      const options = [`FORMAT csv, HEADER ${sink.header}`, compression];
      const texts = { DELIMITER: separator, QUOTE: quote, ESCAPE: mark, NULLSTR: sink.nullValue };
      for (const [option, text] of Object.entries(texts)) options.push(`${option} ${quoteText(text)}`);
      if (sink.quoteAll) options.push("FORCE_QUOTE *");
      return { select: named(csvValue), options: options.join(", ") };
    }
    case "json":
    case "text":
      if (fields.length === 1 && fields[0].type.kind === "string") {
        return { select: `${fields[0].sql} AS line`, options: `${BARE_LINES}, ${compression}` };
      }
      throw new HibanaError("A text file holds one column of strings. Select one, or join several with concat_ws.");
    case "object":
    case "sequence":
      throw new HibanaError(`A table cannot be saved in the ${sink.format} format. Save its rdd.`);
  }
}

/** Each value gets a letter before it, so that DuckDB's own naming of null folders does not matter. */
const markedValue = ({ sql }: Selected): string => `concat('v', ${sql}::VARCHAR)`;

const unmarkedValue = (folder: string): string => decodeURIComponent(folder.slice(folder.indexOf("=") + 2));

/**
 * `columns` are those of `query`, by position. Those named in `partitionBy` become `column=value` folders.
 * For JSON the query gives whole lines, and for CSV and folders it gives times and doubles as text.
 */
export async function writeQuery(
  connection: DuckDBConnection,
  query: string,
  columns: Field[],
  partitionBy: string[],
  sink: FileSink,
  task: FileTask,
): Promise<PartReport> {
  sqlColumns(columns);
  const fields = columns.map((column, index) => ({ ...column, sql: `source.c${index}` }));
  const keys = partitionBy.map(name => fields.find(field => field.name === name)!);
  const stored = fields.filter(field => !keys.includes(field));
  if (stored.length === 0) throw new HibanaError("partitionBy names every column, which leaves none for the files.");
  const { select, options } = outputOf(sink, stored);
  const from = `FROM (${query}) AS source(${columns.map((_, index) => `c${index}`)})`;
  const name = partName(sink, task.partition);
  const scratch = new Scratch(task.scratchDir);
  try {
    const target = scratch.newPath();
    if (keys.length === 0) {
      await copyTo(connection, `SELECT ${select} ${from}`, target, options);
      return { parts: [await stageFile(target, sink.staging, task, name)] };
    }
    const marks = keys.map((key, index) => `${markedValue(key)} AS hibana_folder_${index}`);
    const partitioning = `PARTITION_BY (${keys.map((_, index) => `hibana_folder_${index}`)})`;
    await copyTo(connection, `SELECT ${select}, ${marks} ${from}`, target, `${options}, ${partitioning}`);
    const written = fs.existsSync(target) ? (fs.readdirSync(target, { recursive: true }) as string[]).sort() : [];
    const parts: StagedPart[] = [];
    const filesIn = new Map<string, number>();
    for (const steps of written.map(file => file.split(path.sep)).filter(steps => steps.length > keys.length)) {
      const folder = keys.map((key, index) => folderName(key.name, unmarkedValue(steps[index]))).join("/");
      // DuckDB starts another file in a folder when it has too many open.
      const earlier = filesIn.get(folder) ?? 0;
      filesIn.set(folder, earlier + 1);
      const own = earlier === 0 ? name : name.replace(/^part-\d+/, `$&-${earlier}`);
      parts.push(await stageFile(path.join(target, ...steps), sink.staging, task, `${folder}/${own}`, parts.length));
    }
    return { parts };
  } finally {
    scratch.remove();
  }
}
