// The expressions that operators join: literals, names, calls, CASE and subqueries.

import { dataType, fail } from "#schema";
import {
  binary,
  type Call,
  call,
  type Expression,
  type FrameBound,
  literal,
  type WindowDefinition,
} from "../model/expression.ts";
import type { Cursor } from "./cursor.ts";
import { expression, namedExpression, operation, query, seesQuery, sortKeys } from "./grammar.ts";
import { intervalLiteral, numberLiteral } from "./literals.ts";
import { refuse } from "./missing.ts";

const KEYWORD_VALUES = new Map([
  ["NULL", null],
  ["TRUE", true],
  ["FALSE", false],
]);
const TYPED_LITERALS = new Set(["DATE", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ"]);
/** Taking these for a column would put the error far from the mistake. */
const NEVER_A_COLUMN = new Set([
  "SELECT",
  "FROM",
  "WHERE",
  "HAVING",
  "UNION",
  "JOIN",
  "AND",
  "OR",
  "THEN",
  "WHEN",
  "ELSE",
  "AS",
  "ON",
]);
/** Their first argument is a bare unit, as in `timestampadd(HOUR, 1, t)`. */
const TAKE_UNIT: Record<string, string> = {
  TIMESTAMPADD: "timestampadd",
  DATEADD: "timestampadd",
  DATE_ADD: "timestampadd",
  TIMESTAMPDIFF: "timestampdiff",
  DATEDIFF: "timestampdiff",
  DATE_DIFF: "timestampdiff",
  TIMEDIFF: "timestampdiff",
};

export function primary(cursor: Cursor): Expression {
  const token = cursor.peek();
  const parameter = cursor.parameter();
  if (parameter) return parameter;
  if (token.kind === "number" || cursor.accept("-")) return numberLiteral(cursor, token.key === "-" ? "-" : "");
  if (token.kind === "string") {
    let text = "";
    while (cursor.peek().kind === "string") text += cursor.string();
    return literal(text);
  }
  if (KEYWORD_VALUES.has(token.key)) return literal(KEYWORD_VALUES.get(cursor.next().key));
  if (cursor.peek(1).kind === "string") {
    if (TYPED_LITERALS.has(token.key))
      return { kind: "cast", type: dataType(cursor), value: literal(cursor.string()), isLiteral: true };
    if (cursor.accept("X")) return bytesLiteral(cursor);
  }
  const amount = cursor.peek(["-", "+"].includes(cursor.peek(1).key) && cursor.seesName(3) ? 2 : 1).kind;
  if ((amount === "string" || amount === "number") && cursor.accept("INTERVAL")) return intervalLiteral(cursor);
  if (cursor.accept("CASE")) return caseExpression(cursor);
  if (seesLambda(cursor)) return lambda(cursor);
  if (cursor.sees("(")) return cursor.enclosed(() => parenthesized(cursor));
  if (cursor.sees("EXISTS", "(") && seesQuery(cursor, 2)) {
    cursor.next();
    return { kind: "subquery", use: "exists", query: cursor.enclosed(() => query(cursor)) };
  }
  if (!cursor.sees("*") && (!cursor.seesName() || NEVER_A_COLUMN.has(token.key))) cursor.unexpected("an expression");
  return seesCall(cursor) ? functionCall(cursor) : reference(cursor);
}

export const dottedName = (cursor: Cursor): string[] => cursor.list(() => cursor.name(), ".");

/** Whether a name, which may have dots, and a parenthesis come next. */
export function seesCall(cursor: Cursor): boolean {
  let ahead = 0;
  while (cursor.seesName(ahead) && cursor.peek(ahead + 1).key === ".") ahead += 2;
  return cursor.seesName(ahead) && cursor.peek(ahead + 1).key === "(";
}

/** An argument of a function, which may be written as `name => value`. */
export function argument(cursor: Cursor): Expression {
  const at = cursor.position;
  if (cursor.sees("TABLE", "(")) refuse("tableArgument", cursor);
  if (cursor.peek(1).key !== "=>") return expression(cursor);
  const name = cursor.name();
  cursor.next();
  return { kind: "named", name, value: cursor.nested(() => argument(cursor)), at };
}

function bytesLiteral(cursor: Cursor): Expression {
  const at = cursor.position;
  const digits = cursor.string();
  if (!/^[\da-f]*$/i.test(digits)) fail("INVALID_TYPED_LITERAL", `'${digits}' is not hexadecimal.`, at);
  return literal(Buffer.from(digits.length % 2 === 0 ? digits : `0${digits}`, "hex"));
}

function reference(cursor: Cursor): Expression {
  const path: string[] = [];
  do {
    if (cursor.accept("*")) {
      const excepts = cursor.sees("EXCEPT", "(") && !seesQuery(cursor, 2) && cursor.accept("EXCEPT");
      return { kind: "star", path, except: excepts ? cursor.enclosedList(() => dottedName(cursor)) : undefined };
    }
    path.push(cursor.name());
  } while (cursor.accept("."));
  return { kind: "column", path };
}

function parenthesized(cursor: Cursor): Expression {
  if (seesQuery(cursor)) return { kind: "subquery", use: "scalar", query: query(cursor) };
  const items = cursor.list(() => namedExpression(cursor));
  return items.length === 1 ? items[0] : { ...call("struct", ...items), operator: "," };
}

function seesLambda(cursor: Cursor): boolean {
  if (!cursor.sees("(")) return cursor.seesName() && cursor.peek(1).key === "->";
  let ahead = 1;
  while (cursor.seesName(ahead) && cursor.peek(ahead + 1).key === ",") ahead += 2;
  return cursor.peek(ahead + 1).key === ")" && cursor.peek(ahead + 2).key === "->";
}

function lambda(cursor: Cursor): Expression {
  const parameters = cursor.sees("(") ? cursor.enclosedList(() => cursor.name()) : [cursor.name()];
  cursor.expect("->");
  return { kind: "lambda", parameters, body: expression(cursor) };
}

function caseExpression(cursor: Cursor): Expression {
  const subject = cursor.sees("WHEN") ? undefined : expression(cursor);
  cursor.expect("WHEN");
  const branches = cursor.list((): [Expression, Expression] => {
    const test = expression(cursor);
    cursor.expect("THEN");
    return [subject ? binary("=", subject, test) : test, expression(cursor)];
  }, "WHEN");
  const otherwise = cursor.accept("ELSE") ? expression(cursor) : undefined;
  cursor.expect("END");
  return { kind: "case", branches, otherwise };
}

function functionCall(cursor: Cursor): Expression {
  const key = cursor.peek(1).key === "(" ? cursor.peek().key : "";
  const name = dottedName(cursor).join(".");
  if (key === "CAST" || key === "TRY_CAST") {
    return cursor.enclosed(() => {
      const value = expression(cursor);
      cursor.expect("AS");
      return { kind: "cast", value, type: dataType(cursor), orNull: key === "TRY_CAST" };
    });
  }
  const result = cursor.enclosed(() => callInside(cursor, key, name));
  if (cursor.accept("WITHIN", "GROUP")) {
    result.withinGroup = cursor.enclosed(() => {
      cursor.expect("ORDER", "BY");
      return sortKeys(cursor);
    });
  }
  if (cursor.accept("FILTER", "(", "WHERE")) {
    result.filter = expression(cursor);
    cursor.expect(")");
  }
  nullTreatment(cursor, result);
  if (cursor.accept("OVER")) result.over = windowOrName(cursor);
  return result;
}

function nullTreatment(cursor: Cursor, result: Call): void {
  if (cursor.accept("IGNORE", "NULLS")) result.ignoreNulls = true;
  else cursor.accept("RESPECT", "NULLS");
}

/** What is between a call's parentheses. A few functions part their arguments with words. */
function callInside(cursor: Cursor, key: string, name: string): Call {
  if (cursor.sees(")")) return call(name);
  if (key === "STRUCT") return call("struct", ...cursor.list(() => namedExpression(cursor)));
  if (key === "TRIM") return trim(cursor);
  if (key === "EXTRACT" && cursor.peek(1).key === "FROM") {
    const field = literal(cursor.next().value);
    cursor.next();
    return call("extract", field, operation(cursor));
  }
  const distinct = isDistinct(cursor);
  const args = [key === "POSITION" ? operation(cursor) : argument(cursor)];
  const separators =
    { POSITION: ["IN"], SUBSTRING: ["FROM", "FOR"], SUBSTR: ["FROM", "FOR"], OVERLAY: ["PLACING", "FROM", "FOR"] }[
      key
    ] ?? [];
  const isWorded = !cursor.sees(",");
  while (cursor.acceptAny(",", ...separators)) {
    // There is no TIME type, but these functions read a time of day from its text.
    if (key.includes("MAKE_TIMESTAMP") && cursor.peek(1).kind === "string") cursor.accept("TIME");
    args.push(argument(cursor));
  }
  const [unit] = args;
  if (key in TAKE_UNIT && args.length === 3 && unit.kind === "column")
    return call(TAKE_UNIT[key], literal(unit.path[0]), ...args.slice(1));
  const result: Call = { kind: "call", name: isWorded && key === "POSITION" ? "locate" : name, args, distinct };
  nullTreatment(cursor, result);
  return result;
}

/** Passes DISTINCT or ALL, unless it is the name of a column. */
export const isDistinct = (cursor: Cursor): boolean =>
  ![")", ",", "FROM", "AS"].includes(cursor.peek(1).key) && cursor.acceptAny("DISTINCT", "ALL") === "DISTINCT";

function trim(cursor: Cursor): Call {
  const side = cursor.acceptAny("BOTH", "LEADING", "TRAILING");
  const name = { BOTH: "trim", LEADING: "ltrim", TRAILING: "rtrim" }[side ?? "BOTH"];
  if (cursor.accept("FROM")) return call(name, expression(cursor));
  const first = expression(cursor);
  return cursor.acceptAny("FROM", ",") ? call(name, first, expression(cursor)) : call(name, first);
}

export function windowOrName(cursor: Cursor): WindowDefinition | string {
  if (!cursor.sees("(")) return cursor.name();
  return cursor.enclosed(() => {
    if (cursor.seesName() && cursor.peek(1).key === ")") return cursor.name();
    const isPartitioned = ["PARTITION", "DISTRIBUTE", "CLUSTER"].some(word => cursor.accept(word, "BY"));
    const partitionBy = isPartitioned ? cursor.list(() => expression(cursor)) : [];
    const orderBy = cursor.accept("ORDER", "BY") || cursor.accept("SORT", "BY") ? sortKeys(cursor) : [];
    const unit = cursor.acceptAny("ROWS", "RANGE");
    if (!unit) return { partitionBy, orderBy };
    const hasEnd = cursor.accept("BETWEEN");
    const start = frameBound(cursor, "PRECEDING");
    if (hasEnd) cursor.expect("AND");
    return { partitionBy, orderBy, frame: { unit, start, end: hasEnd ? frameBound(cursor, "FOLLOWING") : "current" } };
  });
}

function frameBound(cursor: Cursor, outward: string): FrameBound {
  if (cursor.accept("CURRENT", "ROW")) return "current";
  const at = cursor.position;
  if (cursor.accept("UNBOUNDED"))
    return cursor.accept(outward) ? "unbounded" : fail(`Only UNBOUNDED ${outward} can stand here.`, at);
  const offset = operation(cursor);
  const direction = cursor.acceptAny("PRECEDING", "FOLLOWING") ?? cursor.unexpected("PRECEDING or FOLLOWING");
  return { offset, direction };
}
