export { agreeOnColumns } from "./agree-on-columns.ts";
export { canSplit } from "./can-split.ts";
export { type DuckDB, loadDuckDB } from "./duckdb/load.ts";
export { openPart } from "./open-part.ts";
export { readSplit } from "./read-split.ts";
export { folderColumnsOf } from "./table/folder-columns.ts";
export type { FileTask, PartWriter } from "./task.ts";
export { toLine } from "./text/write-text.ts";
