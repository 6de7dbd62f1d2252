import { HibanaError } from "#base";
import { badArgument } from "#driver";
import type { ArrowTable } from "#duckdb";
import { fail, isNumeric, STRING } from "#schema";
import { Deferred } from "../model/deferred.ts";
import {
  alias,
  call,
  castTo,
  type Expression,
  literal,
  ordinal,
  reference,
  STAR,
  sortKey,
} from "../model/expression.ts";
import { type Described, derive, hasSets, type Relation, select } from "../model/relation.ts";
import { pivot } from "../model/reshaping.ts";
import { collect } from "../sources/contract.ts";
import { type Column, type ColumnOrName, columnOf, columnsOf, type Several } from "./column.ts";
import { type Literal, operandOf } from "./column-operators.ts";
import type { DataFrame } from "./frame/data-frame.ts";
import {
  type ArrowResult,
  applyToGroups,
  CoGroupedData,
  type Key,
  type Rows,
  type RowsResult,
  type Side,
} from "./group-functions.ts";
import { refuseMembers } from "./refusals.ts";
import type { TypeOrDdl } from "./schema.ts";

/** Aggregate columns, or one object that gives a function's name for each column's. */
export type Aggregates = Several<Column> | [Record<string, string>];

/** The sets of keys to group by. */
type Sets = { groupBy: Expression[][]; listedKeys?: Expression[] };

interface Pivoting {
  column: Expression;
  values: Deferred<Expression[]>;
}

const OTHER_NAMES = new Map(Object.entries({ mean: "avg", average: "avg", std: "stddev", size: "count" }));
const MAX_PIVOT_VALUES = 10_000;

const asText = (value: Expression): Expression => castTo(value, STRING);

/** The different values of a column, in order, as text. It runs a job. */
async function pivotValues({ workspace, relation }: DataFrame, column: Expression): Promise<Expression[]> {
  const distinct: Relation = { kind: "distinct", input: select(relation, [column]) };
  const sorted: Relation = { kind: "sort", input: distinct, keys: [sortKey(ordinal(0))] };
  const first: Relation = { kind: "limit", input: sorted, count: literal(MAX_PIVOT_VALUES + 1) };
  const rows = await collect(workspace, "pivot", select(first, [asText(ordinal(0))]));
  if (rows.length > MAX_PIVOT_VALUES) {
    throw new HibanaError(
      `The column to pivot has over ${MAX_PIVOT_VALUES} different values. Give pivot a list of those you want.`,
    );
  }
  return rows.map(([value]) => literal(value));
}

/**
 * Rows in groups. Each aggregate gives a DataFrame with a row for each group.
 * @example df.groupBy("dept").sum("pay")
 */
export class GroupedData {
  readonly #frame: DataFrame;
  readonly #keys: Expression[];
  readonly #sets: Sets;
  readonly #pivoting?: Pivoting;

  /** @internal */
  constructor(frame: DataFrame, keys: Expression[], sets: Sets, pivoting?: Pivoting) {
    this.#frame = frame;
    this.#keys = keys;
    this.#sets = sets;
    this.#pivoting = pivoting;
  }

  /**
   * The keys, and then these aggregates.
   * @example groups.agg(F.avg("pay").alias("mean")); groups.agg({ pay: "max", "*": "count" })
   */
  agg(...aggregates: Aggregates): DataFrame {
    const [first] = aggregates;
    const items =
      first?.constructor === Object
        ? Object.entries(first).map(([column, name]) => call(OTHER_NAMES.get(name) ?? name, reference(column)))
        : columnsOf("agg", aggregates as Several<Column>);
    if (items.length === 0) throw badArgument("agg's argument", 'an aggregate such as F.sum("pay")', first);
    // Not derived, so that a filter or a sort by an aggregate can be made part of it.
    return this.#pivoting
      ? this.#aggregate("agg", () => items)
      : this.#frame.step("agg", this.#grouped(this.#frame.relation, items));
  }

  /**
   * The number of rows, in a column named `count`.
   * @example df.groupBy("dept").count()
   */
  count(): DataFrame {
    return this.#aggregate("count", () => [alias(call("count", STAR), "count")]);
  }

  /**
   * The sum of each of these columns, or of every numeric one.
   * @example df.groupBy("dept").sum("pay")
   */
  sum(...names: Several<string>): DataFrame {
    return this.#ofNumbers("sum", names);
  }

  /**
   * The mean of each of these columns, or of every numeric one.
   * @example df.groupBy("dept").avg("pay")
   */
  avg(...names: Several<string>): DataFrame {
    return this.#ofNumbers("avg", names);
  }

  /**
   * The mean of each of these columns, or of every numeric one.
   * @example df.groupBy("dept").mean("pay")
   */
  mean(...names: Several<string>): DataFrame {
    return this.#ofNumbers("avg", names);
  }

  /**
   * The least of each of these columns, or of every numeric one.
   * @example df.groupBy("dept").min("pay")
   */
  min(...names: Several<string>): DataFrame {
    return this.#ofNumbers("min", names);
  }

  /**
   * The greatest of each of these columns, or of every numeric one.
   * @example df.groupBy("dept").max("pay")
   */
  max(...names: Several<string>): DataFrame {
    return this.#ofNumbers("max", names);
  }

  /**
   * Makes a column of each value of a column. Unless the values are given, a job finds them.
   * @example df.groupBy("item").pivot("quarter", ["q1", "q2"]).sum("sold")
   */
  pivot(column: ColumnOrName, values?: readonly Literal[]): GroupedData {
    if (this.#pivoting || hasSets(this.#sets)) throw new HibanaError("pivot can only follow groupBy, and only once.");
    const [pivoted, given] = [columnOf("pivot", column), values?.map(operandOf)];
    return new GroupedData(this.#frame, this.#keys, this.#sets, {
      column: given ? pivoted : asText(pivoted),
      values: new Deferred(async () => given ?? pivotValues(this.#frame, pivoted)),
    });
  }

  /**
   * Calls a function with each group's key, as an array, and its rows. It gives rows of `schema`.
   * @example df.groupBy("dept").flatMapGroups(([dept], rows) => [[dept, median(rows)]], "dept string, pay double")
   */
  flatMapGroups(f: (key: Key, rows: Rows) => RowsResult, schema: TypeOrDdl): DataFrame {
    return applyToGroups("flatMapGroups", [this.#side("flatMapGroups")], f, schema);
  }

  /**
   * Calls a function with each group as an Arrow table, after its key if it takes two arguments.
   * @example df.groupBy("dept").applyInArrow(([dept], table) => ({ dept: [dept], n: [table.numRows] }), "dept string, n int")
   */
  applyInArrow(f: (table: ArrowTable) => ArrowResult, schema: TypeOrDdl): DataFrame;
  applyInArrow(f: (key: Key, table: ArrowTable) => ArrowResult, schema: TypeOrDdl): DataFrame;
  applyInArrow(f: unknown, schema: TypeOrDdl): DataFrame {
    return applyToGroups("applyInArrow", [this.#side("applyInArrow")], f, schema);
  }

  /**
   * Pairs these groups with another DataFrame's, for a function to follow.
   * @example orders.groupBy("id").cogroup(payments.groupBy("order"))
   */
  cogroup(other: GroupedData): CoGroupedData {
    if (!(other instanceof GroupedData) || other.#frame.workspace !== this.#frame.workspace)
      throw badArgument("cogroup's argument", "a groupBy() of the same session", other);
    return new CoGroupedData(this.#side("cogroup"), other.#side("cogroup"));
  }

  #side(method: string): Side {
    if (this.#pivoting || hasSets(this.#sets)) throw new HibanaError(`${method} can only follow groupBy.`);
    return { frame: this.#frame, keys: this.#keys };
  }

  #ofNumbers(name: string, given: Several<string>): DataFrame {
    const columns = columnsOf(name, given);
    return this.#aggregate(name, ({ fields, find }) => {
      const wrong = columns.flatMap(find).find(place => !isNumeric(fields[place].type));
      if (wrong !== undefined)
        fail(`\`${fields[wrong].name}\` is not a numeric column. For another kind, use agg(F.${name}(…)).`);
      const numeric = fields.flatMap(({ type }, i) => (isNumeric(type) ? [ordinal(i)] : []));
      return (columns.length > 0 ? columns : numeric).map(column => call(name, column));
    });
  }

  #aggregate(method: string, aggregatesOf: (input: Described) => Expression[]): DataFrame {
    const [keys, pivoting] = [this.#keys, this.#pivoting];
    return this.#frame.step(
      method,
      derive(this.#frame.relation, input => {
        const aggregates = aggregatesOf(input);
        if (pivoting)
          return pivot(input.relation, { keys, column: pivoting.column, values: pivoting.values.now(), aggregates });
        return this.#grouped(input.relation, aggregates);
      }),
    );
  }

  #grouped(input: Relation, aggregates: Expression[]): Relation {
    return { ...select(input, [...this.#keys, ...aggregates]), ...this.#sets };
  }
}

for (const owner of [GroupedData, CoGroupedData])
  refuseMembers(owner, {
    "apply applyInPandas applyInPandasWithState transformWithState transformWithStateInPandas":
      "Use applyInArrow or flatMapGroups.",
  });
