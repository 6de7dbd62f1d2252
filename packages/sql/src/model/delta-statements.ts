// What is asked of a Delta table, in SQL or through `DeltaTable`.

import type { Field } from "#schema";
import type { Expression } from "./expression.ts";
import type { Relation, TimeTravel } from "./relation.ts";

export interface Assignment {
  /** A column, and perhaps fields within it. */
  path: string[];
  value: Expression;
}

export interface Clause {
  action: "update" | "delete" | "insert";
  condition?: Expression;
  /** "all" gives each column the source's of the same name. */
  assignments: Assignment[] | "all";
}

export interface Merge {
  source: Relation;
  condition: Expression;
  matched: Clause[];
  notMatched: Clause[];
  notMatchedBySource: Clause[];
  evolvesSchema: boolean;
}

export type DeltaOperation =
  | { kind: "merge"; merge: Merge }
  | { kind: "update"; condition?: Expression; assignments: Assignment[] }
  | { kind: "delete"; condition?: Expression }
  | { kind: "history"; limit?: number }
  | { kind: "detail" }
  | { kind: "restore"; asOf: TimeTravel }
  | { kind: "optimize"; condition?: Expression; zOrderBy: string[] }
  | { kind: "vacuum"; hours?: number; isDryRun: boolean }
  | { kind: "convert"; partitionFields?: Field[] }
  | { kind: "add-constraint"; name: string; text: string }
  | { kind: "drop-constraint"; name: string; ifExists: boolean };

export interface DeltaStatement {
  /** A name, or the format and a path. */
  table: string[];
  alias?: string;
  operation: DeltaOperation;
}

/** The `table` of a statement about the Delta table in a folder. */
export const deltaAt = (path: string): string[] => ["delta", path];

/** The folder that CONVERT TO DELTA is given, if the name is written as parquet.`path`. */
export const folderToConvert = ([format, path, ...more]: string[]): string | undefined =>
  format.toLowerCase() === "parquet" && more.length === 0 ? path : undefined;
