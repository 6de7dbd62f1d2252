// Importing this loads neither DuckDB nor the function table: the first query does.

export type { ArrowColumn, ArrowOptions, ArrowTable } from "#duckdb";
export { splitStatements } from "#schema";
export type { Catalog, CatalogColumn, CatalogDatabase, CatalogFunction, CatalogTable } from "./api/catalog.ts";
export { Column, type ColumnOrName } from "./api/column.ts";
export type { DeltaMergeBuilder } from "./api/delta-merge-builder.ts";
export { type DeltaOptimizeBuilder, DeltaTable } from "./api/delta-table.ts";
export type { Row } from "./api/frame/base.ts";
export { DataFrame } from "./api/frame/data-frame.ts";
export { functions, type UserDefinedFunction } from "./api/functions.ts";
export type { CoGroupedData } from "./api/group-functions.ts";
export type { GroupedData } from "./api/grouped-data.ts";
export { Observation } from "./api/observation.ts";
export type { DataFramePlots, PlotOptions } from "./api/plot/accessor.ts";
export { Plot, type VegaLiteSpec } from "./api/plot/plot.ts";
export type { DataFrameReader } from "./api/reader.ts";
export { SqlContext } from "./api/sql-context.ts";
export type { DataFrameWriterV2 } from "./api/table-writer.ts";
export * from "./api/types.ts";
export * as types from "./api/types.ts";
export { Window, type WindowSpec } from "./api/window.ts";
export type { DataFrameWriter } from "./api/writer.ts";
export * from "./internals.ts";
export type { DataSource, DataSourceFilter, DataSourceSave, DataSourceScan } from "./sources/user-contract.ts";
