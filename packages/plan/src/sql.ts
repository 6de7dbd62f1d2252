import type { Column, ColumnType, FileSink, FileSource } from "./files.ts";
import type { Shipped } from "./operators.ts";

/** The type of a value in a query: that of a file's column, or an interval, which no file holds. */
export type SqlType =
  | Exclude<ColumnType, { kind: "array" | "map" | "struct" }>
  | { kind: "interval" }
  | { kind: "array"; element: SqlType }
  | { kind: "map"; key: SqlType; value: SqlType }
  | { kind: "struct"; fields: SqlColumn[] };

export interface SqlColumn {
  name: string;
  type: SqlType;
  /** Whether a null that comes from JavaScript is an error. */
  required?: boolean;
}

/** How a task makes a table of the partitions that one dependency names. */
export type SqlInput =
  /** Arrays, objects or, for one column, bare values. Only the columns at `positions` are read.
   * If the columns are inferred, a key that they lack is an error. */
  | { kind: "records"; columns: SqlColumn[]; positions: number[]; isReadOnce: boolean; isInferred?: boolean }
  | { kind: "range" }
  | { kind: "files"; source: FileSource; positions: number[]; empty: string }
  /** What `pieces` outputs gave. `empty` is a table of the same types with no rows. */
  | { kind: "pieces"; empty: string };

/** A string column of the output that is one of the only input's, unchanged. The query gives `ROW_NUMBER` in its place. */
export interface CarriedColumn {
  output: number;
  position: number;
}

/** In a query that carries columns, its records have this one after their last. */
export const ROW_NUMBER = { name: "row", type: { kind: "double" } } satisfies SqlColumn;

export type SqlOutput =
  | { kind: "rows"; columns: SqlColumn[]; shape: "object" | "array"; carried: CarriedColumn[] }
  /**
   * Pairs of a bucket and some bytes of a Parquet file, with empty bytes at the end of each file. Among several
   * buckets, the query's column `bucket` chooses, or else the partition. With `measured`, the bucket after the last
   * gets a `PiecesSize`.
   */
  | { kind: "pieces"; buckets: number; by: "column" | "partition"; measured: boolean }
  /** One `PartReport`. */
  | { kind: "files"; sink: FileSink; columns: Column[]; partitionBy: string[] };

export interface PiecesSize {
  rows: number;
  bytes: number;
}

export interface SqlFunction {
  fn: Shipped;
  parameters: SqlType[];
  returns: SqlType;
}

/** One DuckDB query, run on each partition. */
export interface SqlStep {
  /** Its text. A number stands for the table of the input at that index. */
  parts: (string | number)[];
  /** One for each of the node's dependencies. */
  inputs: SqlInput[];
  output: SqlOutput;
  functions: Record<string, SqlFunction>;
  /** The number that the first partition has among all those of a union. */
  firstPartition: number;
  timeZone: string;
}

export const QUERY_TOO_DEEP =
  "This query has too many steps or operators, one inside the other. Cut it in two with cache(), or save a part and read it back.";
