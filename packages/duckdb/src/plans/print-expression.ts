import { quoteName, quoteText } from "#schema";
import type {
  Call,
  FrameBound,
  Literal,
  Ordering,
  Over,
  PlanColumn,
  PlanExpression,
  PlanOperator,
} from "./expression.ts";

function printLiteral({ form, text }: Literal): string {
  if (form === "string") return quoteText(text);
  return form === "null" ? "NULL" : form === "hex" ? `X'${text}'` : text;
}

/** Everything compound stands in parentheses of its own, so precedence never matters. */
function printOperator(operator: PlanOperator, operands: string[]): string {
  const [first, ...rest] = operands;
  switch (operator) {
    case "NOT":
      return `(NOT ${first})`;
    case "IS NULL":
    case "IS NOT NULL":
      return `(${first} ${operator})`;
    case "IN":
      return `(${first} IN (${rest.join(", ")}))`;
    case "BETWEEN":
      return `(${first} BETWEEN ${rest.join(" AND ")})`;
    case "SLICE":
      return `((${first})[${rest.join(" : ")}])`;
    case "COALESCE":
    case "TRY":
    case "GROUPING":
      return `${operator}(${operands.join(", ")})`;
    case "CASE": {
      const words = operands.map((text, at) => `${at % 2 ? "THEN" : at === rest.length ? "ELSE" : "WHEN"} ${text}`);
      return `CASE ${words.join(" ")} END`;
    }
    default:
      return `(${operands.join(` ${operator} `)})`;
  }
}

export class ExpressionPrinter {
  /** The volatile functions that have been printed, which a task must define. */
  readonly functions: Set<string> = new Set();
  readonly #nameOf: (column: PlanColumn) => string;

  constructor(nameOf: (column: PlanColumn) => string) {
    this.#nameOf = nameOf;
  }

  print(expression: PlanExpression): string {
    switch (expression.kind) {
      case "column":
        return this.#nameOf(expression);
      case "literal":
        return printLiteral(expression);
      case "position":
        return `#${expression.index + 1}`;
      case "parameter":
        return quoteName(expression.name);
      case "call":
        return this.#call(expression);
      case "operator":
        return printOperator(
          expression.operator,
          expression.operands.map(operand => this.print(operand)),
        );
      case "cast":
        return `${expression.isTry ? "TRY_CAST" : "CAST"}(${this.print(expression.operand)} AS ${expression.type})`;
      case "collate":
        return `(${this.print(expression.operand)} COLLATE ${quoteName(expression.collation)})`;
      case "lambda":
        return `lambda ${expression.parameters.map(quoteName).join(", ")}: ${this.print(expression.operand)}`;
    }
  }

  list(expressions: PlanExpression[]): string {
    return expressions.map(expression => this.print(expression)).join(", ");
  }

  orderBy(order: Ordering[] = []): string {
    const keys = order.map(({ key, direction }) => `${this.print(key)} ${direction}`);
    return keys.length > 0 ? ` ORDER BY ${keys.join(", ")}` : "";
  }

  #call(call: Call): string {
    const { name, names, filter, over } = call;
    if (call.isVolatile) this.functions.add(name);
    const operands = call.operands.map(
      (operand, index) => (names?.[index] ? `${quoteName(names[index])} := ` : "") + this.print(operand),
    );
    return [
      `${quoteName(name)}(${call.isDistinct ? "DISTINCT " : ""}${operands.join(", ")}`,
      `${this.orderBy(call.order)}${call.ignoresNulls ? " IGNORE NULLS" : ""})`,
      filter ? ` FILTER (WHERE ${this.print(filter)})` : "",
      call.exportsState ? " EXPORT_STATE" : "",
      over ? ` OVER (${this.#window(over)})` : "",
    ].join("");
  }

  #window({ keys, order, frame }: Over): string {
    const head = (keys.length > 0 ? `PARTITION BY ${this.list(keys)}` : "") + this.orderBy(order);
    if (!frame) return head;
    const bound = ({ side, offset }: FrameBound): string =>
      side === "CURRENT ROW" ? side : `${offset ? this.print(offset) : "UNBOUNDED"} ${side}`;
    const excluded = frame.excludes ? ` EXCLUDE ${frame.excludes}` : "";
    return `${head} ${frame.unit} BETWEEN ${bound(frame.start)} AND ${bound(frame.end)}${excluded}`;
  }
}

/** Equal for expressions that compute the same from the same columns, to use as the key of a map. */
export const identityOf = (...expressions: PlanExpression[]): string =>
  new ExpressionPrinter(({ id }) => `$${id}`).list(expressions);
