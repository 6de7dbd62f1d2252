import { HibanaError } from "#base";
import { DRIVER_ONLY } from "#closures";
import { badArgument, requireOptions, requireText } from "#driver";
import {
  call,
  type Expression,
  type ExpressionOf,
  reference,
  sortKey,
  type WindowDefinition,
} from "../model/expression.ts";
import { ColumnOperators, type Operand, operandOf } from "./column-operators.ts";
import type { DataFrame } from "./frame/data-frame.ts";
import { type Metadata, metadataGiven, type TypeOrDdl, typeGiven } from "./schema.ts";
import type { WindowSpec } from "./window.ts";

export type ColumnOrName = Column | string;
/** Arguments that may be given one by one, or in an array. */
export type Several<T> = (T | readonly T[])[];

export function columnOf(method: string, given: ColumnOrName): Expression {
  if (given instanceof Column) return given.expression;
  if (typeof given === "string") return reference(given);
  throw badArgument(`${method}'s column`, "a name or a Column", given, "Use functions.lit for a value.");
}

export const columnsOf = (method: string, given: Several<ColumnOrName>): Expression[] =>
  (given.flat() as ColumnOrName[]).map(each => columnOf(method, each));

const pathOf = (name: string): string[] =>
  (reference(requireText("A field's name", name)) as ExpressionOf<"column">).path;

function windowed(expression: Expression, over: WindowDefinition): Expression {
  if (expression.kind === "alias") return { ...expression, value: windowed(expression.value, over) };
  if (expression.kind === "call") return { ...expression, over };
  throw new HibanaError("over must follow an aggregate or a window function directly, as in sum(x).over(w).plus(1).");
}

/**
 * An expression over the columns of a DataFrame. Methods take the place of Python's operators.
 * @example F.col("pay").times(12).gt(50_000)
 */
export class Column extends ColumnOperators {
  /**
   * Is NaN.
   * @example F.col("ratio").isNaN()
   */
  isNaN(): Column {
    return this.#call("isnan");
  }

  /**
   * Equals one of the values, given one by one or as an array or a set.
   * @example F.col("dept").isin("ops", "lab")
   */
  isin(...values: Operand[]): Column {
    const query = values.length === 1 ? (values[0] as DataFrame | null)?.relation : undefined;
    if (query) {
      const { expression } = this;
      const isTuple = expression.kind === "call" && expression.name === "struct";
      return new Column({ kind: "in-subquery", values: isTuple ? expression.args : [expression], query });
    }
    const list = values.flatMap(each => (Array.isArray(each) || each instanceof Set ? [...each] : [each]));
    return new Column({ kind: "in", value: this.expression, list: list.map(operandOf) });
  }

  /**
   * Fits a pattern in which `%` is any text and `_` any character.
   * @example F.col("name").like("K%")
   */
  like(text: string | Column): Column {
    return this.#call("like", text);
  }

  /**
   * As `like`, whatever the case.
   * @example F.col("name").ilike("k%")
   */
  ilike(text: string | Column): Column {
    return this.#call("ilike", text);
  }

  /**
   * Holds a match of a Java regular expression.
   * @example F.col("name").rlike("^[KM]")
   */
  rlike(text: string | Column): Column {
    return this.#call("rlike", text);
  }

  /**
   * Holds some text.
   * @example F.col("name").contains("an")
   */
  contains(text: string | Column): Column {
    return this.#call("contains", text);
  }

  /**
   * Begins with some text.
   * @example F.col("name").startswith("K")
   */
  startswith(text: string | Column): Column {
    return this.#call("startswith", text);
  }

  /**
   * Ends with some text.
   * @example F.col("name").endswith("i")
   */
  endswith(text: string | Column): Column {
    return this.#call("endswith", text);
  }

  /**
   * A part of a string, counting from 1.
   * @example F.col("name").substr(1, 3)
   */
  substr(position: number | Column, length: number | Column): Column {
    return this.#call("substr", position, length);
  }

  /**
   * An array's item, counting from 0, or a map's value.
   * @example F.col("tags").getItem(0)
   */
  getItem(key: Operand): Column {
    return new Column({ kind: "extract", value: this.expression, key: operandOf(key) });
  }

  /**
   * A struct's field.
   * @example F.col("home").getField("city")
   */
  getField(name: string): Column {
    return this.getItem(requireText("getField's name", name));
  }

  /**
   * A struct with one field added or replaced.
   * @example F.col("home").withField("zip", F.lit(1000))
   */
  withField(name: string, value: Operand): Column {
    return new Column({ kind: "update", value: this.expression, path: pathOf(name), field: operandOf(value) });
  }

  /**
   * A struct without some fields.
   * @example F.col("home").dropFields("zip")
   */
  dropFields(...names: string[]): Column {
    return new Column(
      names.reduce((value, name): Expression => ({ kind: "update", value, path: pathOf(name) }), this.expression),
    );
  }

  /**
   * Marks a column of the query around a subquery. As in Spark, a name means the subquery's own column if it has one.
   * @example staff.where(F.col("dept").eq(F.col("d.id").outer())).exists()
   */
  outer(): Column {
    return this;
  }

  /**
   * Applies a function to this column, so that your own steps chain like the others.
   * @example F.col("name").transform(F.trim).transform(F.upper)
   */
  transform(f: (column: Column) => Column): Column {
    return f(this);
  }

  /**
   * Names the column, or each column of a generator.
   * @example F.sum("pay").alias("total")
   */
  alias(...given: string[] | [name: string, options: { metadata: Metadata }]): Column {
    const options = typeof given[1] === "object" ? requireOptions("alias", given[1], ["metadata"]) : undefined;
    const names = (given as string[]).slice(0, options && 1).map(name => requireText("alias's name", name));
    return new Column({
      kind: "alias",
      value: this.expression,
      names,
      metadata: options && metadataGiven(options.metadata),
    });
  }

  /**
   * Another name for `alias`.
   * @example F.sum("pay").as("total")
   */
  as(...names: string[]): Column {
    return this.alias(...names);
  }

  /**
   * Another name for `alias`.
   * @example F.sum("pay").name("total")
   */
  name(...names: string[]): Column {
    return this.alias(...names);
  }

  /**
   * Converts to a type, written as in DDL. A value that does not convert is an error.
   * @example F.col("price").cast("decimal(9,2)")
   */
  cast(type: TypeOrDdl): Column {
    return new Column({ kind: "cast", value: this.expression, type: typeGiven("cast's type", type) });
  }

  /**
   * As `cast`, but a value that does not convert gives null.
   * @example F.col("age").try_cast("int")
   */
  try_cast(type: TypeOrDdl): Column {
    return new Column({
      kind: "cast",
      value: this.expression,
      type: typeGiven("try_cast's type", type),
      orNull: true,
    });
  }

  /**
   * Another name for `cast`.
   * @example F.col("age").astype("int")
   */
  astype(type: TypeOrDdl): Column {
    return this.cast(type);
  }

  /**
   * Sorts upward, nulls first.
   * @example df.orderBy(F.col("pay").asc())
   */
  asc(): Column {
    return new Column(sortKey(this.expression, false, true));
  }

  /**
   * Sorts upward, nulls first.
   * @example df.orderBy(F.col("pay").asc_nulls_first())
   */
  asc_nulls_first(): Column {
    return new Column(sortKey(this.expression, false, true));
  }

  /**
   * Sorts upward, nulls last.
   * @example df.orderBy(F.col("pay").asc_nulls_last())
   */
  asc_nulls_last(): Column {
    return new Column(sortKey(this.expression, false, false));
  }

  /**
   * Sorts downward, nulls last.
   * @example df.orderBy(F.col("pay").desc())
   */
  desc(): Column {
    return new Column(sortKey(this.expression, true, false));
  }

  /**
   * Sorts downward, nulls first.
   * @example df.orderBy(F.col("pay").desc_nulls_first())
   */
  desc_nulls_first(): Column {
    return new Column(sortKey(this.expression, true, true));
  }

  /**
   * Sorts downward, nulls last.
   * @example df.orderBy(F.col("pay").desc_nulls_last())
   */
  desc_nulls_last(): Column {
    return new Column(sortKey(this.expression, true, false));
  }

  /**
   * Adds a branch to `functions.when`.
   * @example F.when(high, "A").when(middle, "B")
   */
  when(condition: Column, value: Operand): Column {
    const open = this.#openCase("when");
    return new Column({ ...open, branches: [...open.branches, [columnOf("when", condition), operandOf(value)]] });
  }

  /**
   * The value where no branch of `when` holds.
   * @example F.when(high, "A").otherwise("B")
   */
  otherwise(value: Operand): Column {
    return new Column({ ...this.#openCase("otherwise"), otherwise: operandOf(value) });
  }

  /**
   * Computes an aggregate or a window function over each row's window.
   * @example F.rank().over(Window.partitionBy("dept").orderBy("pay"))
   */
  over(window: WindowSpec): Column {
    if (!window?.definition) throw badArgument("over's window", 'such as Window.partitionBy("dept")', window);
    return new Column(windowed(this.expression, window.definition));
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "A Column describes a query on the driver. A function in a task works on plain values.";
  }

  #call(name: string, ...args: Operand[]): Column {
    return new Column(call(name, this.expression, ...args.map(operandOf)));
  }

  #openCase(method: string): ExpressionOf<"case"> {
    if (this.expression.kind === "case" && !this.expression.otherwise) return this.expression;
    throw new HibanaError(`${method} can only follow functions.when or another when.`);
  }
}
