import { fail } from "#schema";
import { type Expression, sortKey, type WindowDefinition } from "../model/expression.ts";
import {
  type CommonTable,
  cube,
  filter,
  type Relation,
  rollup,
  type Select,
  type SetOperator,
} from "../model/relation.ts";
import type { Cursor } from "./cursor.ts";
import { expression, namedExpression, sortKeys } from "./expressions.ts";
import { seesQuery } from "./grammar.ts";
import { windowDefinition } from "./primaries.ts";
import { fromClause, inlineTable, tableName } from "./tables.ts";

export function query(cursor: Cursor): Relation {
  return cursor.nested(() => {
    if (!cursor.accept("WITH")) return organized(cursor, unions(cursor));
    if (cursor.sees("RECURSIVE") && cursor.peek(1).key !== "AS") {
      fail("hibana has no recursive queries. Loop over DataFrames instead.", cursor.position);
    }
    const names = new Set<string>();
    const tables = cursor.list(() => commonTable(cursor, names));
    return { kind: "with", tables, body: organized(cursor, unions(cursor)) };
  });
}

/** `names` gathers those of its WITH clause. */
function commonTable(cursor: Cursor, names: Set<string>): CommonTable {
  const at = cursor.position;
  const name = cursor.name();
  if (names.has(name)) fail("DUPLICATED_CTE_NAMES", `WITH defines \`${name}\` twice. Rename one of them.`, at);
  names.add(name);
  const columns = cursor.sees("(") && !seesQuery(cursor, 1) ? cursor.enclosedList(() => cursor.name()) : undefined;
  cursor.accept("AS");
  return { name, columns, query: cursor.enclosed(() => query(cursor)) };
}

/** ORDER BY, LIMIT and their like. */
function organized(cursor: Cursor, body: Relation): Relation {
  let input = body;
  const expressions = (): Expression[] => cursor.list(() => expression(cursor));
  if (cursor.accept("ORDER", "BY")) {
    const keys = sortKeys(cursor);
    const isOpen = input.kind === "select" && !input.orderBy;
    input = {
      ...(isOpen ? (input as Select) : { kind: "select", input, items: [{ kind: "star", path: [] }] }),
      orderBy: keys,
      fromText: true,
    };
  }
  if (cursor.accept("CLUSTER", "BY")) {
    const keys = expressions();
    input = {
      kind: "sort",
      input: { kind: "repartition", input, keys },
      keys: keys.map(key => sortKey(key)),
      withinPartitions: true,
    };
  }
  if (cursor.accept("DISTRIBUTE", "BY")) input = { kind: "repartition", input, keys: expressions() };
  if (cursor.accept("SORT", "BY")) input = { kind: "sort", input, keys: sortKeys(cursor), withinPartitions: true };
  if (cursor.accept("WINDOW")) namedWindows(cursor, body.kind === "select" ? body.windows : undefined);
  const count = cursor.accept("LIMIT") && !cursor.accept("ALL") ? expression(cursor) : undefined;
  const offset = cursor.accept("OFFSET") ? expression(cursor) : undefined;
  return count || offset ? { kind: "limit", input, count, offset } : input;
}

function setOperations(cursor: Cursor, words: (SetOperator | "MINUS")[], operand: () => Relation): Relation {
  let left = operand();
  for (;;) {
    const at = cursor.position;
    const word = cursor.acceptAny(...words);
    if (!word) return left;
    const all = cursor.acceptAny("ALL", "DISTINCT") === "ALL";
    left = { kind: "set", operator: word === "MINUS" ? "EXCEPT" : word, all, left, right: operand(), at };
  }
}

/** INTERSECT binds more tightly than the others. */
function unions(cursor: Cursor): Relation {
  return setOperations(cursor, ["UNION", "EXCEPT", "MINUS"], () =>
    setOperations(cursor, ["INTERSECT"], () => term(cursor)),
  );
}

function term(cursor: Cursor): Relation {
  if (cursor.sees("(")) return cursor.enclosed(() => query(cursor));
  if (cursor.accept("TABLE")) return tableName(cursor);
  if (cursor.sees("VALUES")) return inlineTable(cursor);
  const at = cursor.position;
  cursor.expect("SELECT");
  const distinct = cursor.acceptAny("DISTINCT", "ALL") === "DISTINCT";
  const items = cursor.list(() => namedExpression(cursor));
  let input: Relation = cursor.accept("FROM") ? fromClause(cursor) : { kind: "one-row" };
  if (cursor.accept("WHERE")) input = filter(input, expression(cursor));
  const groupBy = cursor.accept("GROUP", "BY") ? grouping(cursor) : undefined;
  const having = cursor.accept("HAVING") ? expression(cursor) : undefined;
  const windows = new Map<string, WindowDefinition>();
  if (cursor.accept("WINDOW")) namedWindows(cursor, windows);
  return { kind: "select", input, items, groupBy, having, distinct, windows, fromText: true, at };
}

function namedWindows(cursor: Cursor, windows?: Map<string, WindowDefinition>): void {
  cursor.list(() => {
    const name = cursor.name().toLowerCase();
    cursor.expect("AS");
    const definition = windowDefinition(cursor);
    windows?.set(name, definition);
  });
}

function grouping(cursor: Cursor): Expression[][] | "all" {
  if (cursor.accept("ALL")) return "all";
  const parts = cursor.list(() => groupingSets(cursor, () => [expression(cursor)]));
  const sets = parts.reduce((all, part) => all.flatMap(set => part.map(other => [...set, ...other])));
  if (cursor.accept("WITH", "ROLLUP")) return rollup(sets[0].map(key => [key]));
  if (cursor.accept("WITH", "CUBE")) return cube(sets[0].map(key => [key]));
  return cursor.sees("GROUPING", "SETS") ? groupingSets(cursor, () => []) : sets;
}

function groupingSets(cursor: Cursor, plain: () => Expression[]): Expression[][] {
  const keys = (): Expression[] => {
    if (cursor.accept("(", ")")) return [];
    const key = expression(cursor);
    return key.kind === "call" && key.name === "struct" ? key.args : [key];
  };
  if (cursor.accept("GROUPING", "SETS")) return cursor.enclosedList(() => groupingSets(cursor, keys)).flat();
  const word = cursor.peek(1).key === "(" ? cursor.acceptAny("ROLLUP", "CUBE") : undefined;
  return word ? (word === "ROLLUP" ? rollup : cube)(cursor.enclosedList(keys)) : [plain()];
}
