// What the SQL package builds its stages from. None of it is public.

export { locate } from "#storage";
export { Action, runAction } from "./application/action.ts";
export * from "./arguments.ts";
export { fitToFolder } from "./files/append.ts";
export { OptionReader, pathText, pathTexts } from "./files/check-options.ts";
export { DriverFiles } from "./files/driver-files.ts";
export type { OptionSettings } from "./files/format.ts";
export { FILE_FORMATS } from "./files/format-table.ts";
export type * from "./files/options.ts";
export { outputFormatOf } from "./files/output-formats.ts";
export { describeParts } from "./files/parquet-parts.ts";
export { refuseTemporaryFolder, saveStaged } from "./files/save.ts";
export { planSplits } from "./files/splits.ts";
export { type DescribedTable, describeTable } from "./files/tables.ts";
export { Closure, library, syncCallback, userFunction } from "./lineage/closure.ts";
export { deferred } from "./lineage/deferred.ts";
export { Lineage } from "./lineage/lineage.ts";
export { mapPartitions, rereadable, union } from "./lineage/narrow.ts";
export { lookUpIn, type Planner } from "./lineage/planner.ts";
export { given } from "./lineage/sources.ts";
export type { QueryRecord } from "./monitoring/query-log.ts";
