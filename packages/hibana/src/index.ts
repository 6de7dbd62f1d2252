export * from "#client";
export {
  Accumulator,
  Broadcast,
  JobCancelledError,
  JobFailedError,
  type JobInfo,
  type LogLevel,
  type MapAsyncOptions,
  type Pair,
  RDD,
  type Records,
  Resource,
  type ResourceOptions,
  type Sortable,
  SparkContext,
  type StageInfo,
  type Stats,
  type StatusTracker,
  StorageLevel,
} from "#driver";
export { HibanaError, VERSION } from "#plan";
export { ValueMap } from "#records";
export { SparkFiles, TaskContext } from "#runtime";
export { SparkSession, SparkSessionBuilder } from "./session.ts";
