// DuckDB prints an optimised plan as very regular SQL. Its expressions only have to be moved about, never understood,
// so they stay as the tokens that it printed, with the columns among them resolved.

/** A query that cannot be cut into stages. It is run on one partition instead. */
export class Indivisible extends Error {}

let columnsMade = 0;

/** A value that flows through a plan. It keeps one name in all the SQL that is made for it. */
export class PlanColumn {
  readonly sql: string = `hibana_${columnsMade++}`;
  /** What `explain` calls it. */
  readonly label: string;

  constructor(label: string) {
    this.label = label;
  }

  toString(): string {
    return this.sql;
  }
}

/** A nested array is a pair of parentheses and what stands between them. */
export type Token = string | PlanColumn | Token[];
export type PlanExpression = Token[];

const QUOTED_NAME = `"(?:[^"]|"")*"`;
const NAME = String.raw`(?:[\p{L}_][\p{L}\d_$]*|${QUOTED_NAME})`;
const TOKEN = new RegExp(
  [
    "[XEB]?'[^']*(?:''[^']*)*'",
    String.raw`${NAME}(?:\.${NAME})*`,
    String.raw`\d+(?:\.\d*)?(?:[eE][+-]?\d+)?`,
    "[-+*/<>=~!@#%^&|:]+",
    String.raw`\S`,
  ].join("|"),
  "gu",
);

export function tokenise(sql: string): Token[] {
  const open: Token[][] = [[]];
  for (const [token] of sql.matchAll(TOKEN)) {
    if (token === "(") open.push([]);
    else if (token === ")") open.at(-2)!.push(open.pop()!);
    // DuckDB prints a NUL as it is, but stops reading at one.
    else if (token.includes("\0") && token[0] === "'") open.at(-1)!.push([token.replaceAll("\0", "' || chr(0) || '")]);
    else open.at(-1)!.push(token);
  }
  return open[0];
}

export function print(expression: PlanExpression): string {
  return expression.map(token => (Array.isArray(token) ? `(${print(token)})` : token)).join(" ");
}

/** Cuts at each `separator` outside parentheses. */
export function split(tokens: Token[], separator: string): Token[][] {
  const parts: Token[][] = tokens.length > 0 ? [[]] : [];
  for (const token of tokens) {
    if (token === separator) parts.push([]);
    else parts.at(-1)!.push(token);
  }
  return parts;
}

export function unwrapped(expression: PlanExpression): PlanExpression {
  let inner = expression;
  while (inner.length === 1 && Array.isArray(inner[0])) inner = inner[0];
  return inner;
}

/** The column that an expression consists of, if it is no more than that. */
export function bareColumn(expression: PlanExpression): PlanColumn | undefined {
  const [only, ...rest] = unwrapped(expression);
  return only instanceof PlanColumn && rest.length === 0 ? only : undefined;
}

function* leavesOf(expression: PlanExpression): Generator<string | PlanColumn, void> {
  for (const token of expression) {
    if (Array.isArray(token)) yield* leavesOf(token);
    else yield token;
  }
}

export function columnsIn(...expressions: PlanExpression[]): PlanColumn[] {
  return [...new Set(leavesOf(expressions))].filter(token => token instanceof PlanColumn);
}

/** The conditions that must all hold. Every compound condition is printed in its own parentheses. */
export function conjunctsOf(expression: PlanExpression): PlanExpression[] {
  const inner = unwrapped(expression);
  const isConjunction = inner.includes("AND") && !["OR", "BETWEEN", "CASE"].some(word => inner.includes(word));
  return isConjunction ? split(inner, "AND").flatMap(conjunctsOf) : [inner];
}

export const allOf = (conditions: PlanExpression[]): string =>
  conditions.map(condition => print([condition])).join(" AND ") || "true";

/** The function that a token names, without the catalogue that DuckDB puts before it. */
export function functionName(token: Token): string | undefined {
  return typeof token === "string" ? /^"?(?:system|temp|memory)"?\.main\."?([^"]+)"?$/.exec(token)?.[1] : undefined;
}

const MAX_LABEL_LENGTH = 40;

/** A short name for an expression, for `explain`: its outermost function, or `f`, and the columns that it reads. */
export function labelOf(expression: PlanExpression): string {
  const [head, operands, ...rest] = unwrapped(expression);
  if (head instanceof PlanColumn && !operands) return head.label;
  if (head === "CAST" && rest.length === 0) return labelOf(split(operands as Token[], "AS")[0]);
  const name =
    functionName(head)
      ?.match(/^[a-z]\w+$/)?.[0]
      .replace("count_star", "count") ?? "f";
  const label = `${name}(${columnsIn(expression)
    .map(column => column.label)
    .join(", ")})`;
  return label.length > MAX_LABEL_LENGTH ? `${name}(…)` : label;
}
