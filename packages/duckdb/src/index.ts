// Importing this loads DuckDB, which takes a fifth of a second. Only modules that are themselves loaded on first use do.
export * from "./carried-strings.ts";
export * from "./engine.ts";
export * from "./errors.ts";
export * from "./from-engine.ts";
export * from "./plans/expression.ts";
export * from "./plans/nodes.ts";
export * from "./plans/read-plan.ts";
export * from "./record-chunk.ts";
export * from "./scalar-function.ts";
export * from "./scratch.ts";
export * from "./slices.ts";
export * from "./storable.ts";
export * from "./stray-keys.ts";
export * from "./streamed-table.ts";
export * from "./table-writer.ts";
export * from "./to-engine.ts";
export * from "./types.ts";
