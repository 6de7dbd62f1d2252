// What `_metadata` tells of the file that a row is from. All but the row's index are the same for a whole file, so they
// travel as further folder columns: every format has them at no cost to its reader, and a filter on them skips files.

import path from "node:path";
import { pathToFileURL } from "node:url";
import type { DescribedTable } from "#driver";
import type { FileRange } from "#plan";
import { column, type DataType, type Field, LONG, STRING, TIMESTAMP } from "#schema";

/** A path as Spark shows it: a URL, with escapes. */
export function fileUrl(file: string): string {
  return path.isAbsolute(file) ? pathToFileURL(file).href : encodeURI(file).replace(/[?#]/g, encodeURIComponent);
}

const FILE_FACTS: [name: string, type: DataType, text: (file: FileRange) => string | null][] = [
  ["file_path", STRING, file => hadoopUrl(file.path)],
  ["file_name", STRING, file => path.posix.basename(fileUrl(file.path))],
  ["file_size", LONG, file => String(file.size)],
  [
    "file_modification_time",
    TIMESTAMP,
    ({ modifiedMs }) => (modifiedMs === undefined ? null : new Date(modifiedMs).toISOString()),
  ],
];

/** As `_metadata.file_path` spells it. */
export const hadoopUrl = (file: string): string => fileUrl(file).replace("file:///", "file:/");

/** The fields of `_metadata`. */
export function metadataFields(hasRowIndex: boolean): Field[] {
  const fields = FILE_FACTS.map(([name, type]) => column(name, type));
  return hasRowIndex ? [...fields, column("row_index", LONG)] : fields;
}

/** One of Unicode's noncharacters, which keeps these names apart from those of a file's columns. */
const MARK = "\ufdd2";

export const shownName = (name: string): string => name.replace(MARK, "_metadata.");

export const flattened = (fields: Field[]): Field[] => fields.map(({ name, type }) => column(MARK + name, type));

export function withFileFacts(table: DescribedTable): DescribedTable {
  const folderColumns = [...table.folderColumns, ...flattened(metadataFields(false))];
  const files = table.files.map(file => ({
    ...file,
    folderValues: [...(file.folderValues ?? []), ...FILE_FACTS.map(([, , text]) => text(file))],
  }));
  return { ...table, source: Object.assign({ ...table.source }, { folderColumns }), folderColumns, files };
}
