// The expressions of an optimised plan. Names are resolved and casts are explicit, so that an expression means the same
// wherever it is put. Each is immutable, and what the planner asks about one is worked out once, by `factsOf`.

import { BUILTIN_PREFIX } from "#plan";

let columnsMade = 0;

/** A value that flows through a plan. It is known by its identity, and gets a name only when it is printed. */
export class PlanColumn {
  readonly kind = "column" as const;
  readonly id: number = columnsMade++;
  /** What `explain` calls it. One that is computed gets its label from `applyNames`. */
  label: string;
  /** Only for a column that something outside the SQL asks for by name. */
  readonly name: string | undefined;

  constructor(label: string, name?: string) {
    this.label = label;
    this.name = name;
  }
}

export type Comparison = "=" | "<>" | "<" | "<=" | ">" | ">=" | "IS DISTINCT FROM" | "IS NOT DISTINCT FROM";

/** What has syntax of its own. `CASE` has each condition and its result, and then the default. */
export type PlanOperator =
  | Comparison
  | "AND"
  | "OR"
  | "NOT"
  | "IN"
  | "BETWEEN"
  | "IS NULL"
  | "IS NOT NULL"
  | "CASE"
  | "COALESCE"
  | "TRY"
  | "GROUPING"
  | "SLICE";

export interface Ordering<Key extends PlanExpression = PlanExpression> {
  key: Key;
  /** Such as `DESC NULLS LAST`. */
  direction: string;
}

export interface FrameBound {
  side: "PRECEDING" | "FOLLOWING" | "CURRENT ROW";
  /** Without one, the frame is unbounded on that side. */
  offset?: PlanExpression;
}

export interface Over {
  keys: PlanExpression[];
  order: Ordering[];
  frame?: { unit: string; start: FrameBound; end: FrameBound; excludes?: string };
}

export interface Call {
  kind: "call";
  name: string;
  operands: PlanExpression[];
  /** Of the operands that are passed by name. */
  names?: (string | undefined)[];
  /** Whether it runs the user's code, or gives what depends on the task that calls it. */
  isVolatile?: boolean;
  // The rest is for aggregates and window functions.
  isDistinct?: boolean;
  order?: Ordering[];
  filter?: PlanExpression;
  ignoresNulls?: boolean;
  exportsState?: boolean;
  over?: Over;
}

/** A value stays the text that DuckDB gave for it, and so never passes through a JavaScript number or date. */
export interface Literal {
  kind: "literal";
  form: "null" | "boolean" | "number" | "string" | "hex";
  text: string;
}

/** A `type` is DuckDB's name for it. */
export type PlanExpression =
  | PlanColumn
  | Literal
  | Call
  | { kind: "operator"; operator: PlanOperator; operands: PlanExpression[] }
  | { kind: "cast"; operand: PlanExpression; type: string; isTry?: boolean }
  | { kind: "collate"; operand: PlanExpression; collation: string }
  | { kind: "lambda"; parameters: string[]; operand: PlanExpression }
  | { kind: "parameter"; name: string }
  /** The column at a place, from 0, of a table whose names are not known. */
  | { kind: "position"; index: number };

/** The number of a task's partition. */
export const PARTITION_FUNCTION = "hibana_partition";
/** The same, counted from the start of its own branch of a union. */
export const BRANCH_PARTITION_FUNCTION = "hibana_branch_partition";

/** Stands for `error` while a query is optimised. */
export const FAILURE_FUNCTION = "hibana_failure";

/** Makes expressions. */
export const build = {
  null: { kind: "literal", form: "null", text: "" } satisfies Literal as Literal,
  boolean: (value: boolean): Literal => ({ kind: "literal", form: "boolean", text: String(value) }),
  integer: (value: number | bigint): Literal => ({ kind: "literal", form: "number", text: String(value) }),
  double: (value: number): Literal => ({ kind: "literal", form: "number", text: value.toExponential() }),
  string: (text: string): Literal => ({ kind: "literal", form: "string", text }),
  bytes: (value: Buffer): Literal => ({ kind: "literal", form: "hex", text: value.toString("hex") }),
  position: (index: number): PlanExpression => ({ kind: "position", index }),
  call: (name: string, ...operands: PlanExpression[]): Call => ({ kind: "call", name, operands }),
  cast: (operand: PlanExpression, type: string): PlanExpression => ({ kind: "cast", operand, type }),
  operator: (operator: PlanOperator, ...operands: PlanExpression[]): PlanExpression => ({
    kind: "operator",
    operator,
    operands,
  }),
  partition: (): Call => ({ kind: "call", name: PARTITION_FUNCTION, operands: [], isVolatile: true }),
  branchPartition: (): Call => ({ kind: "call", name: BRANCH_PARTITION_FUNCTION, operands: [], isVolatile: true }),
  /** With no window, it numbers a partition's rows as they stream past. */
  rowNumber: (over: Over = { keys: [], order: [] }): Call => ({ kind: "call", name: "row_number", operands: [], over }),
};

type Change = (part: PlanExpression) => PlanExpression;

function withCallParts(call: Call, change: Change): Call {
  const ordered = (order: Ordering[]): Ordering[] => order.map(each => ({ ...each, key: change(each.key) }));
  const bound = ({ side, offset }: FrameBound): FrameBound => ({ side, offset: offset && change(offset) });
  const { operands, order, filter, over } = call;
  return {
    ...call,
    operands: operands.map(change),
    order: order && ordered(order),
    filter: filter && change(filter),
    over: over && {
      keys: over.keys.map(change),
      order: ordered(over.order),
      frame: over.frame && { ...over.frame, start: bound(over.frame.start), end: bound(over.frame.end) },
    },
  };
}

/** The expression with each of its direct parts changed. */
export function withParts(expression: PlanExpression, change: Change): PlanExpression {
  if (expression.kind === "call") return withCallParts(expression, change);
  if (expression.kind === "operator") return { ...expression, operands: expression.operands.map(change) };
  return "operand" in expression ? { ...expression, operand: change(expression.operand) } : expression;
}

/** Replaces the outermost parts for which `replacement` gives something. */
export function replaced(
  expression: PlanExpression,
  replacement: (part: PlanExpression) => PlanExpression | undefined,
): PlanExpression {
  return replacement(expression) ?? withParts(expression, part => replaced(part, replacement));
}

export interface ExpressionFacts {
  columns: ReadonlySet<PlanColumn>;
  isVolatile: boolean;
  /** Whether it gives a row for each item of a list. */
  explodes: boolean;
  /** False only if it is sure not to. */
  canFail: boolean;
}

const known = new WeakMap<PlanExpression, ExpressionFacts>();

export function factsOf(expression: PlanExpression): ExpressionFacts {
  const found = known.get(expression);
  if (found) return found;
  const facts = { columns: new Set<PlanColumn>(), isVolatile: false, explodes: false, canFail: false };
  const visit: Change = part => {
    if (part.kind === "column") facts.columns.add(part);
    if (part.kind === "cast") facts.canFail ||= !part.isTry && part.operand.kind !== "literal";
    if (part.kind === "call") {
      // A built-in function is JavaScript too, but it always answers alike.
      facts.isVolatile ||= part.isVolatile === true && !part.name.startsWith(BUILTIN_PREFIX);
      facts.explodes ||= part.name === "unnest";
      facts.canFail = true;
    }
    return withParts(part, visit);
  };
  visit(expression);
  known.set(expression, facts);
  return facts;
}

export const isVolatile = (expression: PlanExpression): boolean => factsOf(expression).isVolatile;

export function columnsIn(...lists: PlanExpression[][]): PlanColumn[] {
  const columns = new Set<PlanColumn>();
  for (const expression of lists.flat()) for (const column of factsOf(expression).columns) columns.add(column);
  return [...columns];
}

/** The column that an expression consists of, if it is no more than that. */
export const bareColumn = (expression: PlanExpression): PlanColumn | undefined =>
  expression.kind === "column" ? expression : undefined;

/** The operands of an expression, if its operator is one of these. */
export const operandsOf = (expression: PlanExpression, ...operators: PlanOperator[]): PlanExpression[] | undefined =>
  expression.kind === "operator" && operators.includes(expression.operator) ? expression.operands : undefined;

/** The two sides of an equality that can be a join's key: one of the columns `left`, and one of the columns `right`. */
export function equatedIn(
  condition: PlanExpression,
  left: PlanColumn[],
  right: PlanColumn[],
): PlanExpression[] | undefined {
  const operands = operandsOf(condition, "=", "IS NOT DISTINCT FROM");
  if (!operands || isVolatile(condition)) return undefined;
  const isOf = (operand: PlanExpression, columns: PlanColumn[]): boolean => {
    const read = columnsIn([operand]);
    return read.length > 0 && read.every(column => columns.includes(column));
  };
  return [operands, operands.toReversed()].find(([first, second]) => isOf(first, left) && isOf(second, right));
}

/** The conditions that must all hold. */
export const conjunctsOf = (condition: PlanExpression): PlanExpression[] =>
  operandsOf(condition, "AND")?.flatMap(conjunctsOf) ?? [condition];

export const isNeverNull = (condition: PlanExpression): boolean =>
  operandsOf(condition, "IS DISTINCT FROM", "IS NOT DISTINCT FROM", "IS NULL", "IS NOT NULL") !== undefined;
