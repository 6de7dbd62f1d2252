// `functions`: a way to call each function of the table, and the few that are not calls in SQL.

import { requireFunction, requireInteger, requireOptions, requireText } from "#driver";
import type { FunctionName } from "../functions/table.ts";
import { call, type Expression, reference, type UserFunction } from "../model/expression.ts";
import { parseExpression } from "../parser/statements.ts";
import { Column, type ColumnOrName, columnOf, columnsOf, type Several } from "./column.ts";
import { type Operand, operandOf } from "./column-operators.ts";
import type { DataFrame } from "./frame/data-frame.ts";
import { DataType, StructType, type TypeOrDdl, typeGiven } from "./schema.ts";

type Lambda = (...variables: Column[]) => Operand;
/** As in PySpark, a string names a column, except where a function takes a pattern, a format or a separator. */
type Argument = Lambda | Operand | undefined;

// biome-ignore lint/suspicious/noExplicitAny: the columns' types are not known to the compiler
export type UdfBody = (...values: any[]) => unknown;
export type UserDefinedFunction = (...columns: ColumnOrName[]) => Column;

export interface UdfOptions {
  /** How many calls of an async function each task has under way. */
  concurrency?: number;
}

const DEFAULT_CONCURRENCY = 8;

let variablesMade = 0;

function argumentOf(given: Argument): Expression {
  if (given instanceof DataType) return operandOf(given instanceof StructType ? given.toDDL() : given.simpleString());
  if (typeof given === "string") return { kind: "argument", text: given };
  if (typeof given !== "function") return operandOf(given);
  const parameters = Array.from({ length: given.length }, () => `x_${++variablesMade}`);
  return { kind: "lambda", parameters, body: operandOf(given(...parameters.map(name => new Column(reference(name))))) };
}

function callOf(name: string, given: Argument[]): Column {
  const args = given.length === 1 && Array.isArray(given[0]) ? given[0] : given;
  return new Column(call(name, ...args.slice(0, args.findLastIndex(arg => arg !== undefined) + 1).map(argumentOf)));
}

export function userFunction(
  name: string,
  run: UdfBody,
  returnType: TypeOrDdl = "string",
  options: UdfOptions = {},
): UserFunction {
  const { concurrency = DEFAULT_CONCURRENCY } = requireOptions("udf", options, ["concurrency"]);
  return {
    name,
    run: requireFunction("udf's function", run),
    returns: typeGiven("udf's type", returnType),
    concurrency: requireInteger("udf's concurrency", concurrency, 1),
  };
}

export function callerOf(own: UserFunction): UserDefinedFunction {
  return (...columns) => new Column({ kind: "udf", function: own, args: columnsOf(own.name, columns) });
}

const col = (name: ColumnOrName): Column => new Column(columnOf("col", name));

const overDistinct =
  (name: string) =>
  (...columns: Several<ColumnOrName>): Column =>
    new Column({ ...call(name, ...columnsOf(name, columns)), distinct: true });

/** SQL puts the characters first. */
const trimming =
  (name: string) =>
  (column: ColumnOrName, characters?: ColumnOrName): Column =>
    callOf(name, characters === undefined ? [column] : [characters, column]);

type Options = Record<string, string | boolean>;

/** PySpark's dictionary of options is SQL's map. */
const optionsMap = (options?: Options): Column | undefined =>
  options &&
  new Column(
    call(
      "map",
      ...Object.entries(options)
        .flat()
        .map(each => operandOf(String(each))),
    ),
  );

const parsing =
  (name: string) =>
  (text: ColumnOrName, schema: ColumnOrName | DataType, options?: Options): Column =>
    callOf(name, [text, schema, optionsMap(options)]);

const withOptions =
  (name: string) =>
  (value: ColumnOrName, options?: Options): Column =>
    callOf(name, [value, optionsMap(options)]);

const callNamed = (name: string, ...columns: ColumnOrName[]): Column =>
  new Column(call(requireText("The name of a function", name), ...columnsOf(name, columns)));

const SPECIAL = {
  /**
   * The column of this name. `a.b` is a table's column or a struct's field, and `*` is every column.
   * @example F.col("home.city")
   */
  col,
  column: col,
  /**
   * A value as a column.
   * @example F.lit("EUR")
   */
  lit: (value: Operand): Column => new Column(operandOf(value)),
  /**
   * An expression in SQL.
   * @example F.expr("pay * 12 AS yearly")
   */
  expr: (text: string): Column => new Column(parseExpression(requireText("expr's text", text))),
  /**
   * A value that depends on conditions. It is null where none holds, unless `otherwise` follows.
   * @example F.when(F.col("pay").gt(6000), "high").otherwise("low")
   */
  when: (condition: Column, value: Operand): Column =>
    new Column({ kind: "case", branches: [] }).when(condition, value),
  /**
   * Lets queries call a JavaScript function, which travels as an RDD's closure does. It is given nulls too.
   * @example const initial = F.udf(name => name?.[0], "string"); df.select(initial("name"))
   */
  udf: (run: UdfBody, returnType?: TypeOrDdl, options?: UdfOptions): UserDefinedFunction =>
    callerOf(userFunction(run?.name || "udf", run, returnType, options)),
  /**
   * Calls a function by its name in SQL, such as one that `spark.udf.register` named.
   * @example F.call_function("initial", "name")
   */
  call_function: callNamed,
  call_udf: callNamed,
  /**
   * Gives the DataFrame back. Whether a join broadcasts a side is chosen from its measured size.
   * @example orders.join(F.broadcast(countries), "country")
   */
  broadcast: (frame: DataFrame): DataFrame => frame,
  asc: (column: ColumnOrName): Column => col(column).asc(),
  asc_nulls_first: (column: ColumnOrName): Column => col(column).asc_nulls_first(),
  asc_nulls_last: (column: ColumnOrName): Column => col(column).asc_nulls_last(),
  desc: (column: ColumnOrName): Column => col(column).desc(),
  desc_nulls_first: (column: ColumnOrName): Column => col(column).desc_nulls_first(),
  desc_nulls_last: (column: ColumnOrName): Column => col(column).desc_nulls_last(),
  bitwise_not: (column: ColumnOrName): Column =>
    new Column({ kind: "unary", operator: "~", value: col(column).expression }),
  log: (baseOrColumn: number | ColumnOrName, column?: ColumnOrName): Column =>
    callOf(column === undefined ? "ln" : "log", [baseOrColumn, column]),
  pow: (base: Operand, exponent: Operand): Column => callOf("power", [base, exponent]),
  mean: (column: ColumnOrName): Column => callOf("avg", [column]),
  negate: (column: ColumnOrName): Column => callOf("negative", [column]),
  timestamp_add: (unit: string, amount: Operand, time: Operand): Column => callOf("timestampadd", [unit, amount, time]),
  timestamp_diff: (unit: string, start: Operand, end: Operand): Column => callOf("timestampdiff", [unit, start, end]),
  convert_timezone: (from: ColumnOrName | null | undefined, to: ColumnOrName, time?: ColumnOrName): Column =>
    callOf("convert_timezone", from ? [from, to, time] : [to, time]),
  from_csv: parsing("from_csv"),
  to_csv: withOptions("to_csv"),
  schema_of_csv: withOptions("schema_of_csv"),
  from_json: parsing("from_json"),
  to_json: withOptions("to_json"),
  schema_of_json: withOptions("schema_of_json"),
  from_xml: parsing("from_xml"),
  to_xml: withOptions("to_xml"),
  schema_of_xml: withOptions("schema_of_xml"),
  count_distinct: overDistinct("count"),
  countDistinct: overDistinct("count"),
  sum_distinct: overDistinct("sum"),
  sumDistinct: overDistinct("sum"),
  trim: trimming("trim"),
  ltrim: trimming("ltrim"),
  rtrim: trimming("rtrim"),
};

export type Functions = typeof SPECIAL &
  Record<Exclude<FunctionName, keyof typeof SPECIAL>, (...args: Argument[]) => Column>;

/**
 * Spark's functions, under PySpark's names. docs/sql-functions.md lists them.
 * @example import { functions as F } from "hibana"; df.select(F.upper("name"), F.round("pay", -2))
 */
// A name is looked up when its query runs, so that the table is not loaded by a program that has no query.
export const functions = new Proxy(SPECIAL, {
  get(special, name) {
    if (name in special || typeof name === "symbol" || name === "then") return Reflect.get(special, name);
    return (...args: Argument[]) => callOf(name, args);
  },
}) as Functions;
