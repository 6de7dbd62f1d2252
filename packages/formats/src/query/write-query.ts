// The rows of a query as staged part files, in the forms that Spark writes.

import { HibanaError } from "#base";
import type { Connection } from "#duckdb";
import type { FileSink, PartReport, TextEncoding } from "#plan";
import type { Field } from "#schema";
import { quoteText } from "#schema";
import { csvSql } from "../csv/csv-sql.ts";
import { storedValues } from "../parquet/stored-query.ts";
import type { FileTask } from "../task.ts";
import { parquetOptions } from "./copy-out.ts";
import { checkNames } from "./sql-text.ts";
import { writeParts } from "./write-parts.ts";

/** A column of the query, and the SQL for its value. */
type Selected = Field & { sql: string };

/** With an encoding, the file is compressed once it has been encoded. */
function bareLines(sink: FileSink & TextEncoding): string {
  const compression = sink.encoding ? "none" : sink.compression;
  const lineSep = sink.lineSep ? `, NEW_LINE ${quoteText(sink.lineSep)}` : "";
  return `FORMAT csv, QUOTE '', ESCAPE '', COMPRESSION ${compression}${lineSep}`;
}

function outputOf(sink: FileSink, fields: Selected[]): { select: string; options: string } {
  switch (sink.format) {
    case "parquet":
      return { select: storedValues(fields, sink), options: parquetOptions(sink) };
    case "csv": {
      const { select, options } = csvSql(sink, fields);
      return { select, options: `${bareLines(sink)}, ${options}` };
    }
    case "json":
    case "text":
      if (fields.length === 1 && fields[0].type.kind === "string") {
        return { select: `${fields[0].sql} AS line`, options: `${bareLines(sink)}, HEADER false` };
      }
      throw new HibanaError("A text file holds one column of strings. Select one, or join several with concat_ws.");
    case "object":
    case "sequence":
      throw new HibanaError(`A table cannot be saved in the ${sink.format} format. Save its rdd.`);
  }
}

/**
 * `columns` are those of `query`, by position. Those named in `partitionBy` become `column=value` folders.
 * For JSON the query gives whole lines, and for CSV and folders it gives times and doubles as text.
 */
export async function writeQuery(
  connection: Connection,
  query: string,
  columns: Field[],
  partitionBy: string[],
  sink: FileSink,
  task: FileTask,
): Promise<PartReport> {
  checkNames(columns);
  const fields = columns.map((column, index) => ({ ...column, sql: `source.c${index}` }));
  const keys = partitionBy.map(name => fields.find(field => field.name === name)!);
  const stored = fields.filter(field => !keys.includes(field));
  if (stored.length === 0) throw new HibanaError("partitionBy names every column, which leaves none for the files.");
  const { select, options } = outputOf(sink, stored);
  const from = `FROM (${query}) AS source(${columns.map((_, index) => `c${index}`)})`;
  return { parts: await writeParts(connection, { select, from, options, keys }, sink, task) };
}
