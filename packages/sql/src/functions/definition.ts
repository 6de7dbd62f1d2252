// What the function table is made of.

import type { BuiltinName } from "#builtins";
import type { DataType } from "#schema";
import type { SortKey } from "../model/expression.ts";
import { builtin } from "../values/builtins.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { anyNullable, type Constant, typed, type Value } from "../values/value.ts";

export interface FoldOptions {
  where?: Sql;
  orderBy?: Sql;
  distinct?: boolean;
  /** For DuckDB's own window functions. */
  ignoreNulls?: boolean;
}

/** Calls one of DuckDB's aggregates over the group or the window, with the call's DISTINCT and FILTER. */
export interface Fold {
  (name: string, args: Sql[], options?: FoldOptions): Sql;
  distinct: boolean;
  ignoreNulls: boolean;
  isWindow: boolean;
  /** WITHIN GROUP. */
  order: { value: Value; descending: boolean; sql: Sql }[];
}

/** A row for each item of an array. */
export interface Generated {
  items: Value;
  /** Whether each field of an item is a column. Otherwise the item is the column `col`. */
  spread: boolean;
  /** That column's name, if it is not `col`. */
  name?: string;
  numbered?: boolean;
  /** Whether an empty or null array gives one row of nulls. */
  outer?: boolean;
  /** As a key of a grouping, the spans of time that touch become one. */
  isSession?: boolean;
}

/** Which row a draw is for. */
export interface RowIdentity {
  /** As `monotonically_increasing_id` gives it. */
  id(): Sql;
  /** Together these differ from row to row, and from one call of a lambda to the next. */
  key: Sql[];
  /** The part of the key that tells the calls of lambdas apart. */
  turns?: Sql[];
}

export interface Traits {
  /** How Spark prints a call: under another name, or in another form. */
  shown?: string | ((...args: string[]) => string);
  /** Whether it takes WITHIN GROUP. */
  takesOrder?: boolean;
  /** What Spark prints after a key of WITHIN GROUP, where that is not just DESC for one that descends. */
  shownOrder?(key: SortKey): string;
  /** Whether the result can be null, where that is not just when an argument can. */
  nullable?: boolean;
  /** Whether some arguments are not always evaluated, so that none may be computed beforehand. */
  lazy?: boolean;
  /** Whether the result is a literal, which may stand where only a constant can. */
  isConstant?: boolean;
  /** The result for constant arguments, so that it may stand where only a constant can. */
  folded?(...constants: never[]): Constant | undefined;
  /** For a function that makes a map: its result where `spark.sql.mapKeyDedupPolicy` is LAST_WIN. */
  lastKeyWins?(...args: Value[]): Value;
  /** Another function and its arguments, where Spark takes the call for that one. */
  standsFor?(...args: Value[]): [name: string, args: Value[]] | undefined;
}

/**
 * A signature lists parameters as `name type`. `name?` may be left out, `name type = SQL` has a default, and
 * `...name` takes any number of arguments. Arguments are cast to their types (see parameters.ts).
 */
export type Definition = Traits & { signature: string } & (
    | { kind: "scalar"; lower(...args: Value[]): Value }
    | { kind: "aggregate" | "window"; lower(fold: Fold, ...args: Value[]): Value }
    | { kind: "generator"; lower(...args: Value[]): Generated }
    /** The seed comes last. A call that leaves it out is given one, which stays the same for every action. */
    | { kind: "draw"; lower(row: RowIdentity, ...args: Value[]): Value }
    /** Asks about the file that a row is from, by its `_metadata`. */
    | { kind: "file"; lower(metadata: Value): Value }
    /** Asks about the session's current database. */
    | { kind: "session"; lower(database: string): Value }
    /** `grouping` and `grouping_id`, which ask about the keys themselves. */
    | { kind: "grouping"; returns: DataType }
  );

/** Stands for the type of the first argument. */
export const SAME = "same";

/** A function whose result has a known type, and is null only if an argument is. */
export function scalar(
  signature: string,
  returns: DataType | typeof SAME,
  build: (...args: Value[]) => Sql,
  traits?: Traits,
): Definition {
  return dynamic(
    signature,
    (...args) => typed(build(...args), returns === SAME ? args[0].type : returns, anyNullable(args)),
    traits,
  );
}

/** A function that works out the type of its result. */
export function dynamic(signature: string, lower: (...args: Value[]) => Value, traits?: Traits): Definition {
  return { kind: "scalar", signature, lower, ...traits };
}

/** A function that DuckDB has, under `name`, with the same meaning. */
export function native(signature: string, returns: DataType | typeof SAME, name: string, traits?: Traits): Definition {
  return scalar(signature, returns, (...args) => sql`${name}(${listed(args)})`, traits);
}

/** A function that JavaScript computes, whatever its arguments. */
export function scripted(signature: string, returns: DataType, name: BuiltinName, traits?: Traits): Definition {
  return dynamic(signature, (...args) => builtin(name, args, returns), traits);
}

export function aggregate(
  signature: string,
  lower: (fold: Fold, ...args: Value[]) => Value,
  traits?: Traits,
): Definition {
  return { kind: "aggregate", signature, lower, ...traits };
}

export function windowed(
  signature: string,
  lower: (fold: Fold, ...args: Value[]) => Value,
  traits?: Traits,
): Definition {
  return { kind: "window", signature, lower, ...traits };
}

export const NULLABLE: Traits = { nullable: true };
export const NEVER_NULL: Traits = { nullable: false };
