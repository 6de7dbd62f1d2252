// Rows as Apache Arrow. DuckDB's Node API has none, so vectors are copied here, and flechette reads and writes the frames
// around them. Importing this loads flechette.
export { readBatches } from "./read-batches.ts";
export * from "./tables.ts";
export { EXACT } from "./to-vectors.ts";
