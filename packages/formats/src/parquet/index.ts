// What the driver needs of Parquet. It loads the footer's parser, so only `loadParquetFiles` imports it.

export { appendedColumns } from "./append.ts";
export { ParquetFiles } from "./table-columns.ts";
