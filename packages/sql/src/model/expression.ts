// Expressions as the user wrote them, in SQL or with `Column`s. Nothing here is resolved or typed yet.
import type { PythonFunction } from "#plan";
import type { Condition, DataType, Field, IntervalType, Position } from "#schema";
import type { Catalog, Relation } from "./relation.ts";

export type Comparison = "=" | "<=>" | "<" | "<=" | ">" | ">=";
export type Arithmetic = "+" | "-" | "*" | "/" | "%" | "div" | "&" | "|" | "^";
export type Operator = Comparison | Arithmetic | "AND" | "OR";

export interface SortKey {
  kind: "sort";
  value: Expression;
  descending: boolean;
  nullsFirst: boolean;
}

export type FrameBound = "unbounded" | "current" | { offset: Expression; direction: "PRECEDING" | "FOLLOWING" };

export interface WindowDefinition {
  partitionBy: Expression[];
  orderBy: SortKey[];
  frame?: { unit: "ROWS" | "RANGE"; start: FrameBound; end: FrameBound };
}

export interface Call {
  kind: "call";
  name: string;
  args: Expression[];
  /** The operator that it was written as, such as `<<`. */
  operator?: string;
  distinct?: boolean;
  ignoreNulls?: boolean;
  filter?: Expression;
  withinGroup?: SortKey[];
  /** A string is the name of a window in the query's WINDOW clause. */
  over?: WindowDefinition | string;
}

/** A JavaScript function that queries can call. */
export interface ScriptFunction {
  name: string;
  run: (...args: never[]) => unknown;
  returns: DataType;
  /** How many calls of an async one a task has under way. */
  concurrency?: number;
}

/** A function of a PySpark client's. */
export interface PythonUdf {
  name: string;
  returns: DataType;
  isDeterministic: boolean;
  /** With the settings of the moment. */
  python(): PythonFunction;
}

export type UserFunction = ScriptFunction | PythonUdf;

export type Expression = { at?: Position } & (
  | { kind: "value"; value: unknown }
  /** A number from SQL text, which may have more digits than a JavaScript number. */
  | { kind: "number"; digits: string; type: DataType }
  | { kind: "interval"; months: number; micros: bigint; type: IntervalType }
  /** A string given to one of `functions`: the function's signature says whether it is a column's name or a value. */
  | { kind: "argument"; text: string }
  /** `origin` is set by `df.col(name)`, to tell apart the columns of a join. */
  | { kind: "column"; path: string[]; origin?: Relation }
  | { kind: "star"; path: string[]; except?: string[][]; pattern?: string; origin?: Relation }
  | { kind: "alias"; value: Expression; names: string[]; metadata?: Field["metadata"] }
  /** An argument that is written as `name => value`. */
  | { kind: "named"; name: string; value: Expression }
  /** A value for a marker. It sees no columns, and other names mean what they did in `catalog`. */
  | { kind: "closed"; value: Expression; catalog: Catalog }
  /** Fails the query for any row that reaches it. */
  | { kind: "refusal"; condition: Condition; message: string }
  /** A column of the input, by its place. */
  | { kind: "ordinal"; index: number }
  /** `isLiteral` marks such as `DATE '2027-01-01'`. */
  | { kind: "cast"; value: Expression; type: DataType; orNull?: boolean; isLiteral?: boolean }
  | { kind: "binary"; operator: Operator; left: Expression; right: Expression }
  | { kind: "unary"; operator: "-" | "+" | "~" | "NOT" | "IS NULL" | "IS NOT NULL"; value: Expression }
  | { kind: "case"; branches: [when: Expression, then: Expression][]; otherwise?: Expression }
  | { kind: "in"; value: Expression; list: Expression[] }
  | { kind: "extract"; value: Expression; key: Expression }
  /** Sets a field of a struct, or with no `field` drops it. */
  | { kind: "update"; value: Expression; path: string[]; field?: Expression }
  /** Aggregates over only the rows that pass a test, and null if none does: one cell of a pivot. */
  | { kind: "restricted"; value: Expression; where: Expression }
  | { kind: "lambda"; parameters: string[]; body: Expression }
  | { kind: "subquery"; use: "scalar" | "exists"; query: Relation }
  | { kind: "in-subquery"; values: Expression[]; query: Relation }
  | { kind: "udf"; function: UserFunction; args: Expression[] }
  | Call
  | SortKey
);

export type ExpressionOf<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;

export const literal = (value: unknown): Expression => ({ kind: "value", value });
export const call = (name: string, ...args: Expression[]): Call => ({ kind: "call", name, args });
export const binary = (operator: Operator, left: Expression, right: Expression): Expression => ({
  kind: "binary",
  operator,
  left,
  right,
});
export const not = (value: Expression): Expression => ({ kind: "unary", operator: "NOT", value });
export const alias = (value: Expression, name: string, metadata?: Field["metadata"]): Expression => ({
  kind: "alias",
  value,
  names: [name],
  metadata,
});
export const unaliased = (item: Expression): Expression => (item.kind === "alias" ? item.value : item);
export const ordinal = (index: number): Expression => ({ kind: "ordinal", index });
export const STAR: Expression = { kind: "star", path: [] };
/** The column of this whole name, even if it has a dot. */
export const plainColumn = (name: string): Expression => ({ kind: "column", path: [name] });
export const castTo = (value: Expression, type: DataType): Expression => ({ kind: "cast", value, type });
export const isNull = (value: Expression): Expression => ({ kind: "unary", operator: "IS NULL", value });
export const isNotNull = (value: Expression): Expression => ({ kind: "unary", operator: "IS NOT NULL", value });
export const itemOf = (value: Expression, key: Expression): Expression => ({ kind: "extract", value, key });
export const fieldOf = (value: Expression, name: string): Expression => itemOf(value, literal(name));

/** CASE, or just `otherwise` if there is no branch. */
export const choice = (branches: [when: Expression, then: Expression][], otherwise: Expression): Expression =>
  branches.length > 0 ? { kind: "case", branches, otherwise } : otherwise;

export function lambda(parameters: string[], body: (...values: Expression[]) => Expression): Expression {
  return { kind: "lambda", parameters, body: body(...parameters.map(plainColumn)) };
}

/** The parser takes the keyword DEFAULT for a column, since a column may have that name. */
export const isDefaultWord = (item: Expression): boolean =>
  item.kind === "column" && item.path.length === 1 && item.path[0].toLowerCase() === "default";

export function sortKey(value: Expression, descending = false, nullsFirst = !descending): SortKey {
  return { kind: "sort", value, descending, nullsFirst };
}

export const asSortKey = (value: Expression): SortKey => (value.kind === "sort" ? value : sortKey(value));

/** What a name such as `a`, `t.a`, `t.*` or `` `a.b` `` refers to. */
export function reference(name: string, origin?: Relation): Expression {
  const parts = name.match(/`(?:[^`]|``)*`|[^.]+/g) ?? [name];
  const path = parts.map(part => (/^`.*`$/s.test(part) ? part.slice(1, -1).replaceAll("``", "`") : part));
  return parts.at(-1) === "*" ? { kind: "star", path: path.slice(0, -1), origin } : { kind: "column", path, origin };
}

/** The expressions directly inside one, leaving out those of its subqueries. */
export function childrenOf(expression: Expression): Expression[] {
  switch (expression.kind) {
    case "alias":
    case "named":
    case "cast":
    case "unary":
    case "sort":
    case "restricted":
      return [expression.value];
    case "binary":
      return [expression.left, expression.right];
    case "case":
      return [...expression.branches.flat(), ...(expression.otherwise ? [expression.otherwise] : [])];
    case "in":
      return [expression.value, ...expression.list];
    case "extract":
      return [expression.value, expression.key];
    case "update":
      return expression.field ? [expression.value, expression.field] : [expression.value];
    case "lambda":
      return [expression.body];
    case "in-subquery":
      return expression.values;
    case "udf":
      return expression.args;
    case "call": {
      const { args, over } = expression;
      return typeof over === "object" ? [...args, ...over.partitionBy, ...over.orderBy] : args;
    }
    default:
      return [];
  }
}

/** Whether two pieces of SQL text are the same, wherever they stand. */
export function isWrittenAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (a instanceof Map && b instanceof Map) return isWrittenAlike([...a], [...b]);
  const isData = (part: unknown): part is Record<string, unknown> =>
    Array.isArray(part) || (part instanceof Object && part.constructor === Object);
  if (!isData(a) || !isData(b)) return false;
  return Object.keys({ ...a, ...b }).every(key => key === "at" || isWrittenAlike(a[key], b[key]));
}
