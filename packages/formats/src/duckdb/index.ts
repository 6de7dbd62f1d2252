// Loading this loads DuckDB, so it is only ever imported by `loadDuckDB`.
export { asQueryError, type Connection, createInstance, sharedInstance } from "./engine.ts";
export { readColumn, readRows } from "./from-engine.ts";
export { TableWriter, writeColumn } from "./to-engine.ts";
export { engineTypeOf } from "./types.ts";
