// Loading this loads DuckDB, so it is only ever imported by `loadQueryFiles`.

export { openTable } from "./open-table.ts";
export type { OpenTable } from "./opened-table.ts";
export { writeQuery } from "./write-query.ts";
