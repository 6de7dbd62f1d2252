// A function for each group. The rows are sent to their keys' partitions and sorted there, which can spill, so a task
// holds only one group at a time.

import { HibanaError } from "#base";
import { library, userFunction } from "#driver";
import type { ArrowTable } from "#duckdb";
import type { Query, Source } from "../execution/contract.ts";
import { alias, call, type Expression, literal, ordinal, STAR, sortKey } from "../model/expression.ts";
import { type Relation, select } from "../model/relation.ts";
import type { DataFrame } from "./frame/data-frame.ts";
import { refuseVariants } from "./from-arrow.ts";
import { StructType, type TypeOrDdl } from "./schema.ts";

// biome-ignore lint/suspicious/noExplicitAny: the columns' types are not known to the compiler
type Any = any;
export type Key = Any[];
export type Rows = Record<string, Any>[];
/** An Arrow table, its IPC bytes, or an object with an array for each column; or several of those, or a promise. */
export type ArrowResult = object;
export type RowsResult = Iterable<unknown> | AsyncIterable<unknown> | Promise<Iterable<unknown>>;

export interface Side {
  frame: DataFrame;
  keys: Expression[];
}

export function requirePairedKeys(left: Side, right: Side): void {
  if (left.keys.length !== right.keys.length)
    throw new HibanaError(`The sides of cogroup need as many keys, not ${left.keys.length} and ${right.keys.length}.`);
}

/** A struct for each side, of which one is not null; the keys; and the number of that side. */
export function sortedSides(sides: Side[]): Relation {
  const [first, ...others] = sides.map(({ frame, keys }, side): Relation => {
    const structs = sides.map((_, index) => (index === side ? call("struct", STAR) : literal(null)));
    return select(
      frame.relation,
      [...structs, ...keys, literal(side)].map((item, index) => alias(item, `c${index}`)),
    );
  });
  const all = others.reduce((left, right) => ({ kind: "set", operator: "UNION", all: true, left, right }), first);
  const keys = sides[0].keys.map((_, index) => ordinal(sides.length + index));
  return {
    kind: "sort",
    input: { kind: "repartition", input: all, keys, partitions: keys.length > 0 ? undefined : 1 },
    keys: [...keys, ordinal(sides.length + keys.length)].map(key => sortKey(key)),
    withinPartitions: true,
  };
}

export function applyToGroups(
  method: "applyInArrow" | "flatMapGroups",
  sides: Side[],
  f: unknown,
  schema: TypeOrDdl,
): DataFrame {
  const [{ frame, keys }] = sides;
  const fields = StructType.fieldsOf(method, schema);
  userFunction(method, f);
  function through(query: Query): Source {
    const grouping = { sides: query.fields.slice(0, sides.length), keys: keys.length };
    const keyColumns = keys.length + 1;
    const isArrow = method === "applyInArrow";
    if (isArrow) refuseVariants(method, [...grouping.sides, ...fields]);
    return frame.workspace.execution.mapBatches(method, query, {
      layout: { keyColumns, valueColumns: isArrow ? keyColumns : query.fields.length },
      fn: isArrow ? library(method, f, grouping, fields) : library(method, f, grouping),
      gives: isArrow ? "batches" : "rows",
      fields,
    });
  }
  return frame.step(method, { kind: "through", input: sortedSides(sides), through });
}

/**
 * The groups of two DataFrames, paired by their keys. A key that one side lacks has no rows there.
 * @example orders.groupBy("id").cogroup(payments.groupBy("order"))
 */
export class CoGroupedData {
  readonly #sides: Side[];

  /** @internal */
  constructor(left: Side, right: Side) {
    requirePairedKeys(left, right);
    this.#sides = [left, right];
  }

  /**
   * Calls a function with each key and its rows on each side. It gives rows of `schema`.
   * @example paired.flatMapGroups(([id], orders, payments) => [[id, orders.length - payments.length]], "id int, unpaid int")
   */
  flatMapGroups(f: (key: Key, left: Rows, right: Rows) => RowsResult, schema: TypeOrDdl): DataFrame {
    return applyToGroups("flatMapGroups", this.#sides, f, schema);
  }

  /**
   * Calls a function with an Arrow table for each side, after the key if it takes three arguments.
   * @example paired.applyInArrow((left, right) => ({ rows: [left.numRows + right.numRows] }), "rows int")
   */
  applyInArrow(f: (left: ArrowTable, right: ArrowTable) => ArrowResult, schema: TypeOrDdl): DataFrame;
  applyInArrow(f: (key: Key, left: ArrowTable, right: ArrowTable) => ArrowResult, schema: TypeOrDdl): DataFrame;
  applyInArrow(f: unknown, schema: TypeOrDdl): DataFrame {
    return applyToGroups("applyInArrow", this.#sides, f, schema);
  }
}
