// What users write to add a source of their own, after PySpark's `DataSource`.

import type { Records } from "#driver";

// biome-ignore lint/suspicious/noExplicitAny: only the source knows the types of its columns and options
type Values = Record<string, any>;

type Awaitable<T> = T | Promise<T>;

/** A condition that every wanted row meets. Its values are as rows have them, and never null. */
export type DataSourceFilter =
  | { kind: "compare"; column: string; operator: "=" | "<>" | "<" | "<=" | ">" | ">="; value: Values[string] }
  | { kind: "in"; column: string; values: Values[string][] }
  | { kind: "null"; column: string; isNull: boolean }
  | { kind: "and" | "or"; filters: DataSourceFilter[] };

export interface DataSourceTable {
  /** As they were given. The argument of `load` or `save` is `path`, or `paths` if there are several. */
  options: Values;
  /** All the columns, each with its type as DDL. */
  fields: { name: string; dataType: string }[];
}

export interface DataSourceScan extends DataSourceTable {
  /** The names of those that the query needs. */
  columns: string[];
  /** A source may leave out rows that fail these, and need not: the query checks each row again. */
  filters: DataSourceFilter[];
}

export interface DataSourceSave extends DataSourceTable {
  /** Differs for each save. */
  id: string;
  /** Whether the rows replace those of the table, or are added to them. */
  overwrite: boolean;
}

/** A plain object or an instance. Tasks get a copy of it, as they do of what a function captures. */
export interface DataSource<Partition = unknown, Message = unknown> {
  /** For `format(name)` and `USING name`. */
  name: string;
  /** On the driver: the columns as DDL, unless the reader was given a schema. */
  schema?(options: Values): Awaitable<string>;
  /** On the driver: a value for each task that reads. Without it there is one task, which gets null. */
  partitions?(scan: DataSourceScan): Awaitable<Iterable<Partition>>;
  /** In a task: objects with at least the scan's `columns`, or arrays with every column. */
  read?(partition: Partition, scan: DataSourceScan): Records<unknown>;
  /** In a task, which may be run again: stages the rows under a name of its own, and gives a message for `commit`. */
  write?(rows: Iterable<Values>, save: DataSourceSave): Awaitable<Message>;
  /** On the driver, once every task has succeeded. It gets one message for each partition, in order. */
  commit?(messages: Message[], save: DataSourceSave): unknown;
  /** On the driver, if a task or `commit` has failed. */
  abort?(save: DataSourceSave): unknown;
}
