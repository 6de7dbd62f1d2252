import type { DataType, Field } from "#schema";
import type { Shipped } from "./blocks.ts";
import type { DatabaseLoad, DatabaseRead } from "./databases.ts";
import type { FileSink, FileSource } from "./files.ts";
import type { ProfileRequest } from "./profiles.ts";

/** How a task makes a table of the partitions that one dependency names. */
export type SqlInput =
  /** Arrays, objects or, for one column, bare values. Only the columns at `positions` are read.
   * If the columns are inferred, a key that they lack is an error. */
  | {
      kind: "records";
      columns: Field[];
      positions: number[];
      isReadOnce: boolean;
      isInferred?: boolean /** Whether each record is a `RowBatch`. */;
      isBatches?: boolean;
    }
  | { kind: "range" }
  /** A split is a range of the queries. */
  | { kind: "database"; read: DatabaseRead; positions: number[] }
  | { kind: "files"; source: FileSource; positions: number[]; empty: string }
  /** What `pieces` outputs gave. `empty` is a table of the same types with no rows. */
  | { kind: "pieces"; empty: string };

/** Some rows, by columns. */
export interface RowBatch {
  rows: number;
  /** The first columns, as a whole Arrow IPC stream. One that a query gives has a single record batch. */
  ipc?: Uint8Array;
  /** The other columns, as JavaScript's values. */
  values: unknown[][];
  /** If the batch begins a run of equal keys, the place of the first key that differs from the run before. */
  changedKey?: number;
}

export interface BatchLayout {
  /** How many of the last columns are `values`. */
  valueColumns?: number;
  /** How many of the last columns are keys. No batch spans a change in them. */
  keyColumns?: number;
  /** In place of the usual number of rows at which a batch ends. */
  batchRows?: number;
}

export type SqlOutput =
  /** `RowBatch`es. */
  | { kind: "batches"; columns: Field[]; layout: BatchLayout }
  | { kind: "rows"; columns: Field[]; shape: "object" | "array" }
  /**
   * Pairs of a bucket and some bytes of a Parquet file, with empty bytes at the end of each file. Among several
   * buckets, the query's column `bucket` chooses, or else the partition. With `measured`, the bucket after the last
   * gets a `PiecesSize`.
   */
  | { kind: "pieces"; buckets: number; by: "column" | "partition"; measured: boolean; overflow?: Overflow }
  /** One `LoadReport`. `width` is the number of the query's columns. */
  | { kind: "database"; load: DatabaseLoad; width: number }
  /** One `PartReport`. */
  | { kind: "files"; sink: FileSink; columns: Field[]; partitionBy: string[] };

/** A task sends a bucket that is far larger than its others to its own lane. The lanes come after the sizes' bucket. */
export interface Overflow {
  lanes: number;
  /** No smaller bucket overflows. */
  leastBytes: number;
}

export interface PiecesSize {
  rows: number;
  bytes: number;
  /** What went to a lane. `bytes` above includes it. */
  overflowed?: { lane: number; buckets: number[]; bytes: number };
}

/** A function of the package `builtins`, and what it is set up with. */
export interface BuiltinCall {
  name: string;
  settings?: unknown;
}

/** Begins the SQL name of a built-in function that gives equal answers for equal arguments, so may be a join's key. */
export const BUILTIN_PREFIX = "hibana_builtin_";

export interface SqlFunction {
  fn: Shipped | { builtin: BuiltinCall };
  parameters: DataType[];
  returns: DataType;
}

/** One DuckDB query, run on each partition. */
export interface SqlStep {
  /** Its text. A number stands for the table of the input at that index. */
  parts: (string | number)[];
  /** One for each of the node's dependencies. */
  inputs: SqlInput[];
  output: SqlOutput;
  functions: Record<string, SqlFunction>;
  /** Whether it calls `hibana_partition()`. */
  usesPartition: boolean;
  /** The number that the first partition has among all those of a union. */
  firstPartition: number;
  timeZone: string;
  /** Whether its rows may be wide, or have an order that the folders of a save must keep. */
  needsCare: boolean;
  profile?: ProfileRequest;
}

export const QUERY_TOO_DEEP =
  "This query has too many steps or operators, one inside the other. Cut it in two with cache(), or save a part and read it back.";
