export { agreeOnColumns } from "./agree-on-columns.ts";
export { canSplit } from "./can-split.ts";
export { codecOf } from "./compression.ts";
export { columnNames, type GivenCsv, type SniffedCsv, sniffCsv } from "./csv/sniff.ts";
export type { Connection } from "./duckdb/engine.ts";
export { type DuckDB, loadDuckDB } from "./duckdb/load.ts";
export { sqlName, sqlText } from "./duckdb/quoting.ts";
export { mergeJsonColumns } from "./json/json-table.ts";
export { openPart } from "./open-part.ts";
export { readSplit } from "./read-split.ts";
export {
  type OnClash,
  parseSchema,
  parseType,
  settledColumns,
  settledType,
  typeName,
  typeOfValue,
  widerColumns,
  widerType,
} from "./table/column-types.ts";
export { fieldParser, widerTextType } from "./table/field-text.ts";
export { folderColumnsOf } from "./table/folder-columns.ts";
export type { FileTask, PartWriter } from "./task.ts";
export { toLine } from "./text/write-text.ts";
