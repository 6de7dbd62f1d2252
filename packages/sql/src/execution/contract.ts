// What the front of the SQL package hands to its back: DuckDB text, and the things that the text names.

import type { Closure, RDD, StorageLevel } from "#driver";
import type { WrittenColumn } from "#duckdb";
import type {
  BatchLayout,
  BuiltinCall,
  DatabaseLoad,
  DatabaseRead,
  FileRange,
  Filter,
  LoadReport,
  MappedField,
  ParquetOutput,
  QueryCall,
  RowBatch,
  StagedPart,
} from "#plan";
import type { DataType, Field } from "#schema";
import type { SaveMode } from "#storage";

/** A table that queries can read. Making one runs no job, and it may stand in a query any number of times. */
export interface Source {
  /** The text to put after FROM. Its columns are `c0` to `cN`, with the engine types of `fields`. */
  readonly sql: string;
  readonly fields: Field[];
  /** If its rows come from files: the same rows with a further column for each of `fields`, those of `_metadata`. */
  withMetadata(): { source: Source; fields: Field[] } | undefined;
}

/** A table that chooses what to read once a query has been optimised. */
export interface Scannable {
  /** What `explain` calls it. */
  name: string;
  fields: Field[];
  /** An estimate, which steers the order of joins. */
  rows?: number;
  /** What is cached of it is computed again once a change has been noted under this key. */
  changeKey?: string;
  /**
   * Gives records or files with at least the fields at `positions`, under the same names. It may leave out rows that
   * fail a filter, and need not: the query checks each row again. `action` is the same for all the scans of one action.
   */
  scan(positions: number[], filters: Filter[], action: object): Promise<Source>;
  /** The paths of all its files. Set it only if `scan` always gives Parquet files: its rows then have `_metadata`. */
  files?(): Promise<string[]>;
}

/** The files that a table format has chosen from its own list. */
export interface ParquetParts {
  /** What `explain` calls them. */
  name: string;
  files: FileRange[];
  columns: MappedField[];
  folderColumns: Field[];
  /** The name of a last column, which has the index of each row in its file. */
  rowIndex?: string;
}

/** Files for a table format to commit. */
export interface PartsOutput {
  format: ParquetOutput;
  /** An existing folder. */
  staging: string;
  maxRecordsPerFile: number;
  /** Names of the query's fields. */
  partitionBy: string[];
}

export interface CachedSource extends Source {
  /** Drops what is stored. The source can still be read, and is then computed each time. */
  unpersist(): void;
}

/** A JavaScript function that SQL can call, for one list of argument types. It gets nulls too. */
export interface Udf {
  /** The name to call it by. */
  readonly sql: string;
}

/** The number of the task's partition. */
export const PARTITION_ID: Udf = { sql: "hibana_partition" };

/** One of hibana's own functions that JavaScript computes. Tasks have its code already. */
export interface BuiltinFunction extends Udf {
  readonly builtin: BuiltinCall;
  readonly parameters: DataType[];
  readonly returns: DataType;
}

/** Where the columns of a query's SQL come from, by which its plan gets the user's names. */
export interface QueryNames {
  read: { id: string; source: Source; place: number }[];
  computed: WrittenColumn[];
  /** The names of fields that the user did not give. A plan does not show them, since they may hold a secret. */
  madeUp: Set<string>;
}

/** One DuckDB SELECT, whose columns have the engine types of `fields`, by position. */
export interface Query {
  sql: string;
  fields: Field[];
  /** Every source and function that the text names. */
  uses: (Source | Udf)[];
  names?(): QueryNames;
  /** Where the user asked for its rows, and the calls that built it. */
  author?: { callSite?: string; calls(): QueryCall[] };
}

export interface Output {
  /** A key of `FILE_FORMATS`. */
  format: string;
  path: string;
  mode: SaveMode | "ignore";
  /** 0 for no limit. */
  maxRecordsPerFile: number;
  /** Names of the query's fields. */
  partitionBy: string[];
  /** Of `partitionBy`, before they became text. */
  folderTypes: DataType[];
  /** See `FileSink`. */
  printed?: string[];
  /** As the user gave them. */
  options: Record<string, unknown>;
  /** Whether an append need not be compared with the files that are there. */
  fitsTable?: boolean;
  /** See `SaveTarget`. */
  emptied?: () => Promise<string[]>;
}

/** A DuckDB expression over a query's columns `c0` to `cN`. A direction is such as `DESC NULLS LAST`. */
export interface OrderKey {
  sql: string;
  label: string;
  direction: string;
}

/** With `keys`, DuckDB expressions over the query's columns `c0` to `cN`, equal keys meet. Otherwise rows are dealt out. */
export interface Repartitioning {
  partitions?: number;
  keys?: string[];
  /** In place of `keys`: each partition gets a range of these. */
  ranges?: OrderKey[];
}

/** How the levels of a recursive query follow from its first. */
export interface Recursion {
  name: string;
  /** The query of a level, which reads the one before it. */
  next(before: Source, level: number): Promise<Query>;
  /** In place of the session's limit on levels. */
  maxLevel?: number;
  /** Whether the session's limit on rows is lifted. */
  isUnlimited: boolean;
}

/** Columns that are computed from each row of a query, by SQL that only tasks need to read. */
export interface Chain {
  /** How many columns the query has. Its `fields` are the first of them, and the chain's begin with the same. */
  inputs: number;
  fields: Field[];
  isVolatile: boolean;
  /** SQL for the fields at some places, to put around a query of the input's columns at the places `reads`. */
  write(wanted: number[]): { reads: number[]; before: string; after: string };
}

/** What the order of a query's rows depends on. */
export type RowOrder =
  /** They are all the rows of one source, as they lie in it. */
  | "source"
  /** They come from those of one source in turn, though some are dropped or repeated. */
  | "streamed"
  /** The query sets it, as a sort or a union does. */
  | "set"
  /** It is whatever a join or a grouping gives. */
  | "arbitrary";

/** How rows reach JavaScript: as plain objects named by the fields, or as arrays. */
export type RowShape = "object" | "array";

/** A step that works on a query's rows outside DuckDB. */
export interface BatchStep {
  layout?: BatchLayout;
  /** Called with each partition's index and its `RowBatch`es. */
  fn: Closure;
  /** `RowBatch`es, or records as `fromRdd` takes them. */
  gives: "batches" | "rows";
  fields: Field[];
}

/** `label` is the method that the user called. Errors that the SQL raises with `error(…)` keep just their message. */
export interface Execution {
  /** A record is an array (by position), an object (by name) or, for one field, a bare value.
   * If `fields` were inferred from a sample, a key that they lack is an error. */
  fromRdd(rdd: RDD<unknown>, fields: Field[], isInferred?: boolean): Source;
  fromRows(rows: unknown[], fields: Field[]): Source;
  /** One column, `id`. */
  range(start: number, end: number, step: number, partitions?: number): Source;
  /** Lists the files, and infers `fields` unless they are given. Partition folders add fields at the end. */
  fromFiles(format: string, paths: string[], options: Record<string, unknown>, fields?: Field[]): Promise<Source>;
  /** The columns that a source of files takes from its partition folders. */
  folderColumnsOf(source: Source): Field[];
  fromScannable(table: Scannable): Source;
  /** IPC bytes, or tables of flechette's or apache-arrow's, with the same columns. */
  fromArrow(tables: unknown[]): Promise<Source>;
  mapBatches(label: string, query: Query, step: BatchStep): Source;
  /** The query's rows as records that a `Scannable` can give. Stored ones last as long as the source does. */
  asBatches(label: string, query: Query, isStored: boolean): Source;
  fromParquetParts(parts: ParquetParts): Promise<Source>;
  /** `step` is what `explain` says of it. */
  fromDatabase(fields: Field[], read: DatabaseRead, step: string): Source;

  /** With `isOnlyCopy`, it is a local checkpoint: rows that are lost are never computed again. */
  cache(query: Query, level: StorageLevel, how: { name?: string; isOnlyCopy?: boolean }): CachedSource;
  /** The first action that reads it saves the rows under `directory`, or else on the executors, and forgets the query. */
  checkpoint(query: Query, directory?: string): Source;
  /** The query's rows, which an action computes once however often it reads them. */
  shared(query: Query): Source;
  /** The rows of `first` and of each level after it, up to one that has none. */
  recursive(first: Query, recursion: Recursion): Source;
  chained(query: Query, chain: Chain): Source;
  repartition(query: Query, how: Repartitioning): Source;
  coalesce(query: Query, partitions: number): Source;
  sortWithinPartitions(query: Query, keys: OrderKey[]): Source;
  /**
   * The query's columns and two more, which are different for each row and the same at every reading: an id, which is
   * the partition times 2^33 plus the place in it, and a position, which ignores partitions where it can.
   */
  numbered(query: Query, order: RowOrder): Source;
  udf(fn: (...values: never[]) => unknown, parameters: DataType[], returns: DataType): Udf;

  collect<R>(label: string, query: Query, shape: RowShape): Promise<R[]>;
  iterate<R>(label: string, query: Query): AsyncGenerator<R, void>;
  /** The rows in order, wholly as Arrow. A few partitions are computed ahead, and wait on their executors. */
  iterateBatches(label: string, query: Query): AsyncGenerator<RowBatch, void>;
  /** `query` is called when the RDD's partitions are first needed. */
  toRdd<R>(query: () => Promise<Query>): RDD<R>;
  write(label: string, query: Query, output: Output): Promise<void>;
  /** Gives the parts of the attempts that won. The folder may hold those of others too. */
  writeParts(label: string, query: Query, output: PartsOutput): Promise<StagedPart[]>;
  /** Adds the rows to a staging table, and gives the report of one attempt for each partition. */
  load(label: string, query: Query, load: DatabaseLoad): Promise<LoadReport[]>;
  /** The URLs of the files behind a query. */
  inputFiles(query: Query): Promise<string[]>;
  /** The stages, as text. It runs no job, so a choice that waits for real sizes is shown as open. */
  explain(query: Query): Promise<string>;
  /** Runs the query, drops its rows, and gives its steps with what each one gave and took. */
  analyze(query: Query): Promise<string>;
}
