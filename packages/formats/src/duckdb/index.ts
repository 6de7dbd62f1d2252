// Loading this loads DuckDB, so it is only ever imported by `loadDuckDB`.

export { describeParquet } from "../parquet/scan.ts";
export { CarriedStrings } from "./carried-strings.ts";
export { asQueryError, type Connection, connectForFiles, createInstance, sharedInstance } from "./engine.ts";
export { readColumn, readRows } from "./from-engine.ts";
export { type OpenTable, openTable } from "./open-table.ts";
export { RecordChunk, writeChunk } from "./record-chunk.ts";
export { Scratch } from "./scratch.ts";
export { strayKeyCheck } from "./stray-keys.ts";
export { writeColumn } from "./to-engine.ts";
export { engineTypeOf } from "./types.ts";
export { writeQuery } from "./write-query.ts";
