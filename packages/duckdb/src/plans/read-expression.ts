import { quoteName } from "#schema";
import {
  build,
  type Call,
  FAILURE_FUNCTION,
  type FrameBound,
  type Literal,
  type Ordering,
  type Over,
  type PlanColumn,
  type PlanExpression,
  type PlanOperator,
} from "./expression.ts";
import { Indivisible } from "./nodes.ts";
import { identityOf } from "./print-expression.ts";
import type {
  ConstantSyntax,
  ExpressionSyntax,
  FunctionSyntax,
  OrderSyntax,
  TypeSyntax,
  WindowSyntax,
} from "./syntax.ts";

/** What stands behind each name that an expression may use. A column's is that of its table, a dot and its own. */
export type Names = ReadonlyMap<string, PlanColumn>;

const OPERATORS: Record<string, PlanOperator> = {
  COMPARE_EQUAL: "=",
  COMPARE_NOTEQUAL: "<>",
  COMPARE_LESSTHAN: "<",
  COMPARE_LESSTHANOREQUALTO: "<=",
  COMPARE_GREATERTHAN: ">",
  COMPARE_GREATERTHANOREQUALTO: ">=",
  COMPARE_DISTINCT_FROM: "IS DISTINCT FROM",
  COMPARE_NOT_DISTINCT_FROM: "IS NOT DISTINCT FROM",
  COMPARE_IN: "IN",
  CONJUNCTION_AND: "AND",
  CONJUNCTION_OR: "OR",
  OPERATOR_NOT: "NOT",
  OPERATOR_IS_NULL: "IS NULL",
  OPERATOR_IS_NOT_NULL: "IS NOT NULL",
  OPERATOR_COALESCE: "COALESCE",
  OPERATOR_TRY: "TRY",
  GROUPING_FUNCTION: "GROUPING",
  ARRAY_SLICE: "SLICE",
};

const LITERALS: Record<string, Literal["form"]> = {
  NULL_LITERAL: "null",
  BOOLEAN: "boolean",
  INTEGER: "number",
  NUMERIC: "number",
  STRING: "string",
  HEX: "hex",
};

const DIRECTIONS: Record<string, string> = { ASCENDING: "ASC", DESCENDING: "DESC" };
const NULL_ORDERS: Record<string, string> = { "NULLS FIRST": "NULLS FIRST", "NULLS LAST": "NULLS LAST" };

const FRAME_BOUNDS: Record<string, [side: FrameBound["side"], unit?: string]> = {
  UNBOUNDED_PRECEDING: ["PRECEDING"],
  UNBOUNDED_FOLLOWING: ["FOLLOWING"],
  ...Object.fromEntries(
    ["ROWS", "RANGE", "GROUPS"].flatMap(unit => [
      [`CURRENT_ROW_${unit}`, ["CURRENT ROW", unit]],
      [`EXPR_PRECEDING_${unit}`, ["PRECEDING", unit]],
      [`EXPR_FOLLOWING_${unit}`, ["FOLLOWING", unit]],
    ]),
  ),
};

const EXCLUSIONS: Record<string, string> = { NO_OTHER: "", CURRENT_ROW: "CURRENT ROW", GROUP: "GROUP", TIES: "TIES" };

/** A number is read as a decimal or a double first, which may round it. Text goes straight to these types. */
export const READ_FROM_TEXT = new Set(["FLOAT", "DOUBLE", "DECIMAL"]);

export const unknown = (what: string): Indivisible => new Indivisible(`its plan has an unknown ${what}`);

/** What a word of DuckDB's means to us. */
export function meaningOf<T>(word: string, meanings: Record<string, T>, what: string): T {
  if (!Object.hasOwn(meanings, word)) throw unknown(`${what}, ${word}`);
  return meanings[word];
}

const readLiteral = ({ literal: { kind, text = "" } }: ConstantSyntax): Literal => ({
  kind: "literal",
  form: meaningOf(kind, LITERALS, "literal"),
  text,
});

function readType({ type_name: name, children = [] }: TypeSyntax): string {
  const parts = children.map(child =>
    child.class === "CONSTANT"
      ? identityOf(readLiteral(child))
      : (child.alias ? `${quoteName(child.alias)} ` : "") + readType(child),
  );
  if (name === "list" || name === "array") return `${parts[0]}[${parts[1] ?? ""}]`;
  if (name === "NULL") return quoteName(name);
  return parts.length > 0 ? `${name}(${parts.join(", ")})` : name;
}

/** Reads the expressions of one SELECT or join. */
export class ExpressionReader {
  readonly #names: Names;
  readonly #volatile: ReadonlySet<string>;
  /** Those of the lambdas that are open. */
  #parameters: string[] = [];

  constructor(names: Names, volatile: ReadonlySet<string>) {
    this.#names = names;
    this.#volatile = volatile;
  }

  read(syntax: ExpressionSyntax): PlanExpression {
    switch (syntax.class) {
      case "COLUMN_REF":
        return this.#name(syntax.column_names.join("."));
      case "CONSTANT":
        return readLiteral(syntax);
      case "CAST": {
        const value = this.read(syntax.child);
        const isNumber = value.kind === "literal" && value.form === "number" && Number.isFinite(Number(value.text));
        const operand = isNumber && READ_FROM_TEXT.has(syntax.type_expr.type_name) ? build.string(value.text) : value;
        return { kind: "cast", operand, type: readType(syntax.type_expr), isTry: syntax.try_cast };
      }
      case "COLLATE":
        return { kind: "collate", operand: this.read(syntax.child), collation: syntax.collation };
      case "COMPARISON":
        return this.#operator(meaningOf(syntax.type, OPERATORS, "operator"), [syntax.left, syntax.right]);
      case "CONJUNCTION":
      case "OPERATOR":
        if (syntax.type === "COMPARE_NOT_IN") return build.operator("NOT", this.#operator("IN", syntax.children));
        return this.#operator(meaningOf(syntax.type, OPERATORS, "operator"), syntax.children);
      case "BETWEEN":
        return this.#operator("BETWEEN", [syntax.input, syntax.lower, syntax.upper]);
      case "CASE": {
        const checks = syntax.case_checks.flatMap(check => [check.when_expr, check.then_expr]);
        return this.#operator("CASE", [...checks, syntax.else_expr]);
      }
      case "LAMBDA":
        return this.#lambda(syntax.lhs, syntax.expr);
      case "FUNCTION":
      case "WINDOW":
        return this.call(syntax);
      default:
        throw unknown(`expression, ${syntax.class}`);
    }
  }

  all(list: ExpressionSyntax[] = []): PlanExpression[] {
    return list.map(syntax => this.read(syntax));
  }

  order(orders: OrderSyntax[] = []): Ordering[] {
    return orders.map(({ type, null_order, expression }) => ({
      // Strings are compared by their bytes in any case.
      key: this.read(expression.class === "COLLATE" && expression.collation === "C" ? expression.child : expression),
      direction: `${meaningOf(type, DIRECTIONS, "order")} ${meaningOf(null_order, NULL_ORDERS, "order")}`,
    }));
  }

  call(syntax: FunctionSyntax | WindowSyntax): Call {
    const { function_name: name, arguments: operands = [] } = syntax;
    const isWindow = syntax.class === "WINDOW";
    const [order, filter] = isWindow
      ? [syntax.arg_orders, syntax.filter_expr]
      : [syntax.order_bys?.orders, syntax.filter];
    return {
      kind: "call",
      name: name === FAILURE_FUNCTION ? "error" : name,
      operands: operands.map(({ expression }) => this.read(expression)),
      names: operands.map(operand => operand.name),
      isVolatile: this.#volatile.has(name),
      isDistinct: syntax.distinct,
      order: order && this.order(order),
      filter: filter && this.read(filter),
      ...(isWindow
        ? { ignoresNulls: syntax.ignore_nulls, over: this.#over(syntax) }
        : { exportsState: syntax.export_state }),
    };
  }

  #name(name: string): PlanExpression {
    if (this.#parameters.includes(name)) return { kind: "parameter", name };
    const column = this.#names.get(name);
    if (!column) throw new Indivisible("it has a subquery that is not a join");
    return column;
  }

  #operator(operator: PlanOperator, operands: ExpressionSyntax[]): PlanExpression {
    return { kind: "operator", operator, operands: this.all(operands) };
  }

  #lambda(head: ExpressionSyntax, body: ExpressionSyntax): PlanExpression {
    const references = head.class === "FUNCTION" ? head.arguments!.map(({ expression }) => expression) : [head];
    const parameters = references.flatMap(reference =>
      reference.class === "COLUMN_REF" ? reference.column_names : [],
    );
    const outer = this.#parameters;
    this.#parameters = [...outer, ...parameters];
    const operand = this.read(body);
    this.#parameters = outer;
    return { kind: "lambda", parameters, operand };
  }

  #over(syntax: WindowSyntax): Over {
    const [start, end] = [syntax.start, syntax.end].map(bound => meaningOf(bound, FRAME_BOUNDS, "window frame"));
    const frame = {
      unit: start[1] ?? end[1] ?? "ROWS",
      start: { side: start[0], offset: syntax.start_expr && this.read(syntax.start_expr) },
      end: { side: end[0], offset: syntax.end_expr && this.read(syntax.end_expr) },
      excludes: meaningOf(syntax.exclude_clause, EXCLUSIONS, "window frame"),
    };
    return { keys: this.all(syntax.partitions), order: this.order(syntax.orders), frame };
  }
}
