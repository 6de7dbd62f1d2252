// The sources whose records are rows, for RDDs and DataFrames alike.

import { HibanaError } from "#base";
import type { FileRange, FileSource } from "#plan";
import { column, type Field, STRING, sameName } from "#schema";
import type { Application } from "../application/application.ts";
import type { Optional } from "../arguments.ts";
import { decodingOf, OptionReader, TEXT_OPTIONS } from "./check-options.ts";
import { csvInput } from "./csv-input.ts";
import { FileInput, withoutFolders } from "./file-input.ts";
import { jsonTable } from "./json-input.ts";
import type { InputPath, TextOptions } from "./options.ts";
import { parquetTable } from "./parquet-input.ts";

export interface DescribedTable {
  source: FileSource;
  columns: Field[];
  folderColumns: Field[];
  /** Each spans its whole file. */
  files: FileRange[];
  /** An estimate, where the files say. */
  rows?: number;
  /** About what a value of each column takes in memory, where the files say. */
  valueBytes?: Map<string, number>;
}

async function findTable(
  application: Application,
  format: TableFormat,
  path: InputPath,
  given: Optional<object>,
  schema?: Field[],
): Promise<Omit<DescribedTable, "folderColumns">> {
  const method = `read.${format}`;
  switch (format) {
    case "text": {
      const options = new OptionReader<TextOptions & { wholetext?: boolean }>(method, given, [
        ...TEXT_OPTIONS,
        "wholetext",
      ]);
      const source = {
        format: options.flag("wholetext") ? "wholeText" : "text",
        decoding: decodingOf(options),
      } as const;
      const { files, folderColumns } = await new FileInput(application, path, options).find(
        source.format,
        schema ?? [],
      );
      if (folderColumns.some(({ name }) => sameName(name, "value"))) {
        throw new HibanaError(
          `${method} names its column value, and so do the folders above ${files[0].path}. Rename the folders, or ` +
            "ignore their names with { recursiveFileLookup: true }.",
        );
      }
      const name = withoutFolders(schema ?? [], folderColumns)[0]?.name ?? "value";
      return { source: { ...source, folderColumns }, files, columns: [column(name, STRING)] };
    }
    case "csv": {
      const { source, files } = await csvInput(application, method, path, given, schema)();
      return {
        source: { ...source, syntax: { ...source.syntax, isExact: true } },
        files,
        columns: withoutFolders(source.columns, source.folderColumns),
      };
    }
    case "json":
      return jsonTable(application, method, path, given, schema);
    case "parquet":
      return parquetTable(application, method, path, given, schema);
  }
}

export type TableFormat = "text" | "csv" | "json" | "parquet";

/** Lists a DataFrame's files and finds its columns, unless `schema` gives them. It may run a job to infer them. */
export async function describeTable(
  application: Application,
  format: TableFormat,
  path: InputPath,
  options?: Optional<object>,
  schema?: Field[],
): Promise<DescribedTable> {
  const table = await findTable(application, format, path, options, schema);
  if (table.columns.length === 0) {
    throw new HibanaError(
      `${[path].flat().join(", ")} holds no ${format} rows from which to infer columns. Give a schema.`,
    );
  }
  return { ...table, folderColumns: ("folderColumns" in table.source && table.source.folderColumns) || [] };
}
