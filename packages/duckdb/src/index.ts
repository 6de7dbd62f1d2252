// Importing this loads DuckDB, which takes a fifth of a second. Only modules that are themselves loaded on first use do.
export * from "./engine.ts";
export * from "./errors.ts";
export * from "./fed-query.ts";
export * from "./flat-chunk.ts";
export * from "./from-engine.ts";
export * from "./plans/expression.ts";
export * from "./plans/join-order.ts";
export * from "./plans/nodes.ts";
export * from "./plans/optimiser.ts";
export { identityOf } from "./plans/print-expression.ts";
export * from "./plans/print-statement.ts";
export { SOURCE_FUNCTION } from "./plans/read-plan.ts";
export * from "./plans/statement.ts";
export * from "./read-ahead.ts";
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
export * from "./vector-copies.ts";
export { type Packed, setNull } from "./vector-writer.ts";

export const loadArrow = (): Promise<typeof import("./arrow/index.ts")> => import("./arrow/index.ts");
