// SELECT and its clauses, and those that order and cut the result of any query.
import { BOOLEAN, fail, isIntegral } from "#schema";
import { type Expression, ordinal, STAR, sortKey, type WindowDefinition } from "../model/expression.ts";
import { cube, filter, type Relation, rollup, type Select, select } from "../model/relation.ts";
import type { Cursor } from "./cursor.ts";
import { expression, namedExpression, sortKeys } from "./expressions.ts";
import { refuse } from "./missing.ts";
import { isDistinct, windowOrName } from "./primaries.ts";
import { fromClause } from "./tables.ts";

/** The word SELECT and its items. */
export function selectList(cursor: Cursor): Pick<Select, "kind" | "distinct" | "items"> & Pick<Relation, "at"> {
  const at = cursor.position;
  cursor.expect("SELECT");
  const distinct = isDistinct(cursor);
  const items = cursor.list(() => namedExpression(cursor));
  if (cursor.sees("USING") || cursor.sees("FORMAT")) refuse("transform", cursor);
  return { kind: "select", distinct, items, at };
}

/** `from` is given where FROM was written first. */
export function selectQuery(cursor: Cursor, from?: Relation): Relation {
  const list = selectList(cursor);
  let input: Relation = from ?? (cursor.accept("FROM") ? fromClause(cursor) : { kind: "one-row" });
  if (cursor.accept("WHERE")) input = filter(input, expression(cursor));
  const groups = cursor.accept("GROUP", "BY") ? grouping(cursor) : undefined;
  const having = cursor.accept("HAVING") ? asBoolean(expression(cursor)) : undefined;
  const windows = namedWindows(cursor);
  if (cursor.sees("QUALIFY")) refuse("qualify", cursor);
  return { ...list, ...groups, input, having, windows, fromText: true };
}

/** HAVING casts its condition, though WHERE does not. */
const asBoolean = (value: Expression): Expression => ({ kind: "cast", value, type: BOOLEAN, at: value.at });

/** The WINDOW clause, if one comes next. A window may be another name for an earlier one. */
export function namedWindows(
  cursor: Cursor,
  windows: Map<string, WindowDefinition> = new Map(),
): Map<string, WindowDefinition> {
  if (!cursor.accept("WINDOW")) return windows;
  cursor.list(() => {
    const at = cursor.position;
    const name = cursor.name().toLowerCase();
    if (windows.has(name)) fail(`WINDOW defines \`${name}\` twice. Rename one of them.`, at);
    cursor.expect("AS");
    const given = windowOrName(cursor);
    const definition = typeof given === "string" ? windows.get(given.toLowerCase()) : given;
    windows.set(
      name,
      definition ?? fail("MISSING_WINDOW_SPECIFICATION", `There is no window \`${given}\` before this one.`, at),
    );
  });
  return windows;
}

function grouping(cursor: Cursor): Pick<Select, "groupBy" | "listedKeys"> {
  const goesOn = /^[^\w);|]/.test(cursor.peek(1).key);
  if (!goesOn && cursor.accept("ALL")) return { groupBy: "all" };
  let hasSets = false;
  const parts = cursor.list(() => {
    const sets = groupingSets(cursor);
    hasSets ||= sets !== undefined;
    return sets ?? [[expression(cursor)]];
  });
  const sets = parts.reduce((all, part) => all.flatMap(set => part.map(other => [...set, ...other])));
  if (cursor.accept("WITH", "ROLLUP")) return { groupBy: rollup(sets[0].map(key => [key])) };
  if (cursor.accept("WITH", "CUBE")) return { groupBy: cube(sets[0].map(key => [key])) };
  if (cursor.sees("GROUPING", "SETS")) return { groupBy: groupingSets(cursor), listedKeys: sets[0] };
  return { groupBy: sets, listedKeys: hasSets ? [] : undefined };
}

/** GROUPING SETS, ROLLUP or CUBE, if one comes next. */
export function groupingSets(cursor: Cursor): Expression[][] | undefined {
  const keys = (): Expression[] => {
    if (cursor.accept("(", ")")) return [];
    const key = expression(cursor);
    return key.kind === "call" && key.name === "struct" ? key.args : [key];
  };
  if (cursor.accept("GROUPING", "SETS"))
    return cursor.enclosed(() => cursor.list(() => cursor.nested(() => groupingSets(cursor)) ?? [keys()])).flat();
  const word = cursor.peek(1).key === "(" ? cursor.acceptAny("ROLLUP", "CUBE") : undefined;
  return word && (word === "ROLLUP" ? rollup : cube)(cursor.enclosedList(keys));
}

/** Where a whole number is the place of a column of the input, from 1. */
export const numberAsPlace = (item: Expression): Expression =>
  item.kind === "number" && isIntegral(item.type) ? { ...ordinal(Number(item.digits) - 1), at: item.at } : item;

/** ORDER BY, LIMIT and their like. It gives `body` itself if none comes next. */
export function organized(cursor: Cursor, body: Relation): Relation {
  let input = body;
  const expressions = (): Expression[] => cursor.list(() => expression(cursor));
  if (cursor.accept("ORDER", "BY")) {
    const sorted = body.kind === "select" && !body.orderBy && !body.pipe ? body : select(body, [STAR]);
    input = { ...sorted, orderBy: sortKeys(cursor), fromText: true };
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
  if (cursor.accept("SORT", "BY")) {
    const keys = sortKeys(cursor).map(key => ({ ...key, value: numberAsPlace(key.value) }));
    input = { kind: "sort", input, keys, withinPartitions: true };
  }
  namedWindows(cursor, body.kind === "select" ? body.windows : undefined);
  if (cursor.accept("LIMIT", "ALL")) input = { kind: "unlimited", body: input };
  const count = cursor.accept("LIMIT") ? expression(cursor) : undefined;
  const offset = cursor.accept("OFFSET") ? expression(cursor) : undefined;
  return count || offset ? { kind: "limit", input, count, offset } : input;
}
