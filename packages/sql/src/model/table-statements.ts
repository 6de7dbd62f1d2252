// What is asked of a table, in SQL or with a DataFrame's writer. Names are paths, as they were written.

import type { DataType } from "#schema";
import type { Properties, TableColumn } from "#tables";
import type { Expression } from "./expression.ts";
import type { Relation } from "./relation.ts";

/** `PARTITION (year = 2027, month)`. A column with no value takes it from the rows. */
export type PartitionSpec = { column: string; value?: Expression }[];

export interface TableCreation {
  path: string[];
  ifExists: "error" | "ignore" | "replace";
  /** Set for REPLACE TABLE. */
  mustExist?: boolean;
  format?: string;
  columns?: TableColumn[];
  like?: string[];
  rows?: Relation;
  partitionBy: string[];
  location?: string;
  comment?: string;
  options: Properties;
  properties: Properties;
  /** For writing `rows`, and not kept with the table. */
  writeOptions?: Record<string, unknown>;
  /** What becomes of data at the location that is not the old table's. By default it is an error. */
  ifDataExists?: "append" | "overwrite";
}

export interface ViewCreation {
  path: string[];
  ifExists: "error" | "ignore" | "replace";
  columns?: { name: string; comment?: string }[];
  text: string;
  comment?: string;
  properties: Properties;
}

export interface Insertion {
  rows: Relation;
  /** "partitions" replaces only those that get rows, whatever the session's settings say. */
  overwrites: boolean | "partitions";
  /** The columns that the rows are for. By default all, in order. */
  columns?: string[] | "by-name";
  partition?: PartitionSpec;
  /** Does nothing if the partition is there. */
  ifNotExists?: boolean;
  /** Whether a column that the rows lack is an error, and does not get its default. */
  needsEveryColumn?: boolean;
  /** The rows that an overwrite replaces. */
  replaceWhere?: { expression: Expression; text?: string };
  options?: Record<string, unknown>;
}

/** A null removes a comment or a default. */
export interface ColumnChange {
  comment?: string;
  default?: string | null;
  nullable?: boolean;
  type?: DataType;
}

export type TableChange =
  | { kind: "add-columns"; columns: TableColumn[] }
  | { kind: "drop-columns"; names: string[]; ifExists: boolean }
  | { kind: "rename-column"; name: string; to: string }
  | { kind: "change-column"; name: string; change: ColumnChange }
  | { kind: "set-properties"; properties: Properties }
  | { kind: "unset-properties"; keys: string[] }
  | { kind: "set-comment"; comment?: string };
