// Spark SQL's expressions, by precedence climbing.

import { dataType } from "#schema";
import {
  alias,
  binary,
  call,
  type Expression,
  literal,
  not,
  type Operator,
  type SortKey,
  sortKey,
  unaliased,
} from "../model/expression.ts";
import type { Cursor } from "./cursor.ts";
import { query, seesQuery } from "./grammar.ts";
import { refuse } from "./missing.ts";
import { primary } from "./primaries.ts";

/** Operators on values, from the loosest to the tightest. */
const LEVELS = [
  ["=", "==", "<=>", "<>", "!=", "<", "<=", ">", ">="],
  ["|"],
  ["^"],
  ["&"],
  ["<<", ">>", ">>>"],
  ["+", "-", "||"],
  ["*", "/", "%", "DIV"],
];
const LEVEL_OF = new Map(LEVELS.flatMap((operators, level) => operators.map(operator => [operator, level])));
const AS_FUNCTION: Record<string, string> = {
  "||": "concat",
  "<<": "shiftleft",
  ">>": "shiftright",
  ">>>": "shiftrightunsigned",
};

/** Words that go on with a query, and so are an alias only after AS. */
const CLAUSE_WORDS = new Set(
  `FROM WHERE GROUP HAVING ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET UNION INTERSECT EXCEPT MINUS WINDOW LATERAL JOIN INNER CROSS LEFT RIGHT
  FULL SEMI ANTI NATURAL ON USING PIVOT UNPIVOT TABLESAMPLE FOR SELECT QUALIFY`.split(/\s+/),
);

export const seesAlias = (cursor: Cursor, ahead = 0): boolean =>
  cursor.seesName(ahead) && !CLAUSE_WORDS.has(cursor.peek(ahead).key);

export function expression(cursor: Cursor): Expression {
  const conjunction = (): Expression => chain(cursor, "AND", () => negation(cursor));
  return cursor.nested(() => chain(cursor, "OR", conjunction));
}

function chain(cursor: Cursor, operator: "AND" | "OR", operand: () => Expression): Expression {
  const at = cursor.position;
  return cursor.list(operand, operator).reduce((left, right) => ({ ...binary(operator, left, right), at }));
}

function negation(cursor: Cursor): Expression {
  const at = cursor.position;
  if (cursor.acceptAny("NOT", "!")) return { ...not(cursor.nested(() => negation(cursor))), at };
  const value = operation(cursor);
  const place = cursor.position;
  const test = predicate(cursor, value);
  return test ? { ...test, at: place } : value;
}

function predicate(cursor: Cursor, value: Expression): Expression | undefined {
  if (cursor.accept("IS")) {
    const negated = cursor.accept("NOT");
    if (cursor.acceptAny("NULL", "UNKNOWN"))
      return { kind: "unary", operator: negated ? "IS NOT NULL" : "IS NULL", value };
    const truth = cursor.acceptAny("TRUE", "FALSE");
    if (!truth && !cursor.accept("DISTINCT", "FROM")) cursor.unexpected("NULL, TRUE, FALSE or DISTINCT FROM");
    const same = binary("<=>", value, truth ? literal(truth === "TRUE") : operation(cursor));
    return negated === Boolean(truth) ? not(same) : same;
  }
  const negated = cursor.accept("NOT");
  const word = cursor.acceptAny("BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP");
  if (!word) return negated ? cursor.unexpected("BETWEEN, IN, LIKE or RLIKE") : undefined;
  const signed = (test: Expression): Expression => (negated ? not(test) : test);
  switch (word) {
    case "BETWEEN": {
      const low = operation(cursor);
      cursor.expect("AND");
      return signed(call("between", value, low, operation(cursor)));
    }
    case "IN":
      return signed(cursor.enclosed(() => membership(cursor, value)));
    case "LIKE":
    case "ILIKE": {
      const like = (...rest: Expression[]): Expression => signed(call(word.toLowerCase(), value, ...rest));
      const quantifier = cursor.peek(1).key === "(" ? cursor.acceptAny("ANY", "SOME", "ALL") : undefined;
      if (!quantifier) return like(operation(cursor), ...(cursor.accept("ESCAPE") ? [literal(cursor.string())] : []));
      const tests = cursor.enclosed(() => cursor.list(() => like(expression(cursor))));
      return tests.reduce((a, b) => binary(quantifier === "ALL" ? "AND" : "OR", a, b));
    }
    default:
      return signed(call("rlike", value, operation(cursor)));
  }
}

function membership(cursor: Cursor, value: Expression): Expression {
  if (!seesQuery(cursor)) return { kind: "in", value, list: cursor.list(() => expression(cursor)) };
  const values = value.kind === "call" && value.name === "struct" ? value.args : [value];
  return { kind: "in-subquery", values, query: query(cursor) };
}

/** Shifts are read as two or three tokens, since `>>` also closes two types. */
function operatorAhead(cursor: Cursor): { operator: string; tokens: number } {
  for (const shift of [">>>", ">>", "<<"]) if (cursor.sees(...shift)) return { operator: shift, tokens: shift.length };
  return { operator: cursor.peek().key, tokens: 1 };
}

/** An expression with no AND, OR, NOT or predicate at its top. */
export function operation(cursor: Cursor, minLevel = 0): Expression {
  let left = signedValue(cursor);
  for (;;) {
    const at = cursor.position;
    const { operator, tokens } = operatorAhead(cursor);
    const level = LEVEL_OF.get(operator) ?? -1;
    if (level < minLevel) return left;
    for (let i = 0; i < tokens; i++) cursor.next();
    const right = operation(cursor, level + 1);
    if (operator in AS_FUNCTION)
      left = { ...call(AS_FUNCTION[operator], left, right), operator: operator === "||" ? undefined : operator, at };
    else if (operator === "<>" || operator === "!=") left = { ...not(binary("=", left, right)), at };
    else left = { ...binary((operator === "==" ? "=" : operator.toLowerCase()) as Operator, left, right), at };
  }
}

function signedValue(cursor: Cursor): Expression {
  const at = cursor.position;
  const isNegativeNumber = cursor.sees("-") && cursor.peek(1).kind === "number";
  const operator = isNegativeNumber ? undefined : cursor.acceptAny("-", "+", "~");
  if (operator) return { kind: "unary", operator, value: cursor.nested(() => signedValue(cursor)), at };
  let value: Expression = { ...primary(cursor), at };
  for (;;) {
    if (cursor.accept("[")) {
      value = { kind: "extract", value, key: operation(cursor), at };
      cursor.expect("]");
    } else if (cursor.accept(".")) value = { kind: "extract", value, key: literal(cursor.name()), at };
    else if (cursor.accept("::")) value = { kind: "cast", value, type: dataType(cursor), at };
    else if (cursor.accept(":")) value = { ...variantPart(cursor, value), at };
    else if (cursor.sees("COLLATE") && seesAlias(cursor, 1)) refuse("collation", cursor);
    else return value;
  }
}

/** What follows the colon of `event:items[0].name` or `event:['a key']`. The last key names the column. */
function variantPart(cursor: Cursor, variant: Expression): Expression {
  let key = cursor.sees("[") ? undefined : cursor.name();
  let path = key === undefined ? "$" : `$.${key}`;
  for (let mark = cursor.acceptAny(".", "["); mark; mark = cursor.acceptAny(".", "[")) {
    if (mark === "[" && cursor.peek().kind !== "string") path += `[${cursor.number()}]`;
    else {
      key = mark === "." ? cursor.name() : cursor.string();
      path += mark === "." ? `.${key}` : `['${key}']`;
    }
    if (mark === "[") cursor.expect("]");
  }
  const part = { ...call("variant_get", variant, literal(path)), at: variant.at };
  return key === undefined ? part : alias(part, key);
}

/** An expression and its alias, if it has one. */
export function namedExpression(cursor: Cursor): Expression {
  const value = expression(cursor);
  if (!cursor.accept("AS") && !seesAlias(cursor)) return value;
  const names = cursor.sees("(") ? cursor.enclosedList(() => cursor.name()) : [cursor.name()];
  return { kind: "alias", value: unaliased(value), names, at: value.at };
}

export function sortKeys(cursor: Cursor): SortKey[] {
  return cursor.list(() => {
    const value = expression(cursor);
    const descending = cursor.acceptAny("ASC", "DESC") === "DESC";
    if (!cursor.accept("NULLS")) return sortKey(value, descending);
    return sortKey(
      value,
      descending,
      (cursor.acceptAny("FIRST", "LAST") ?? cursor.unexpected("FIRST or LAST")) === "FIRST",
    );
  });
}
