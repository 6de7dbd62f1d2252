export { HibanaError, VERSION } from "#base";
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
export { ValueMap } from "#records";
export { SparkFiles, TaskContext } from "#runtime";
export {
  AnalysisException,
  ArithmeticException,
  ArrayIndexOutOfBoundsException,
  DateTimeException,
  IllegalArgumentException,
  NumberFormatException,
  ParseException,
  SparkRuntimeException,
  SparkThrowable,
  UnsupportedOperationException,
} from "#schema";
export {
  type Catalog,
  Column,
  type ColumnOrName,
  DataFrame,
  type DataFrameReader,
  type DataFrameWriter,
  functions,
  type GroupedData,
  type Row,
  type StructField,
  type StructType,
  type UserDefinedFunction,
  Window,
  type WindowSpec,
} from "#sql";
export { SparkSession, SparkSessionBuilder } from "./session.ts";
