// Rows as Apache Arrow. DuckDB's Node API has none, so vectors are copied here, and flechette reads and writes the frames
// around them. Importing this loads flechette. What is exported here must name none of its types: see table-types.ts.
export { acceptCompression } from "./compression.ts";
export { readBatches } from "./read-batches.ts";
export { EXACT } from "./table-types.ts";
export * from "./tables.ts";
