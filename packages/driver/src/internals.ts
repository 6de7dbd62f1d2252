// What the SQL package builds its stages from. None of it is public.
export { Action, runAction } from "./application/action.ts";
export * from "./arguments.ts";
export { OptionReader, pathText, pathTexts } from "./files/check-options.ts";
export { DriverFiles } from "./files/driver-files.ts";
export {
  type DescribedTable,
  describeParts,
  describeTable,
  FILE_FORMATS,
  fitToFolder,
  locate,
  type OptionSettings,
  outputFormatOf,
  planSplits,
  refusePassingFolder,
  saveStaged,
} from "./files/index.ts";
export type * from "./files/options.ts";
export { Closure, library, syncCallback, userFunction } from "./lineage/closure.ts";
export { deferred } from "./lineage/deferred.ts";
export { Lineage } from "./lineage/lineage.ts";
export { mapPartitions, rereadable, union } from "./lineage/narrow.ts";
export { lookUpIn, type Planner } from "./lineage/planner.ts";
export { given } from "./lineage/sources.ts";
export type { QueryRecord } from "./monitoring/query-log.ts";
