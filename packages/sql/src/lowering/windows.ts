// The definition of a window, as DuckDB's SQL and as Spark writes it in a column's name.
import { fail, isDatetime, isIntegral, isNumeric, suggest } from "#schema";
import type { Expression, FrameBound, WindowDefinition } from "../model/expression.ts";
import { cast } from "../values/casts.ts";
import { keptApart } from "../values/intervals.ts";
import { direction, sortSql } from "../values/ordering.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { described, type Value } from "../values/value.ts";
import type { Scope } from "./context.ts";
import { lowerExpression } from "./descent.ts";

type Frame = NonNullable<WindowDefinition["frame"]>;

function bound(
  edge: FrameBound,
  outward: string,
  { unit }: Frame,
  keys: Value[],
  scope: Scope,
): { sql: Sql; shown: string } {
  if (typeof edge === "string") {
    const piece = edge === "current" ? "CURRENT ROW" : `UNBOUNDED ${outward}`;
    return { sql: piece, shown: piece };
  }
  let offset = lowerExpression(edge.offset, scope);
  if (unit === "ROWS" && (!isIntegral(offset.type) || offset.constant === undefined))
    fail(`A frame of rows needs a whole number, not ${described(offset)}.`);
  if (unit === "RANGE") {
    if (keys.length !== 1) fail("A range frame with an offset needs exactly one ORDER BY key.");
    const [{ type }] = keys;
    const fits =
      offset.type.kind === "interval"
        ? isDatetime(type)
        : isNumeric(offset.type) && (isNumeric(type) || type.kind === "date");
    if (!fits) fail(`A range over ${described(keys[0])} cannot be measured by ${described(offset)}.`);
    if (isIntegral(type)) offset = cast(offset, type);
    offset = keptApart(offset, keys[0]);
  }
  const isNegated = !edge.offset.at && edge.direction === "PRECEDING";
  // DuckDB takes no negative distance.
  const isNegative = typeof offset.constant === "number" && offset.constant < 0;
  const opposite = edge.direction === "PRECEDING" ? "FOLLOWING" : "PRECEDING";
  return {
    sql: isNegative ? sql`(- ${offset}) ${opposite}` : sql`${offset} ${edge.direction}`,
    shown: isNegated ? `-${offset.shown} FOLLOWING` : `${offset.shown} ${edge.direction}`,
  };
}

/** Before the current row, at it, or after it. An unbounded edge is in order with any other. */
const sideOf = (edge: FrameBound): number =>
  typeof edge === "string" ? (edge === "current" ? 0 : Number.NaN) : edge.direction === "PRECEDING" ? -1 : 1;

/** A window function that is not an aggregate. */
interface Ranking {
  name: string;
  args: Value[];
}

/** The frame that Spark writes in a column's name when none was given. */
function impliedFrame(isOrdered: boolean, ranking: Ranking | undefined): string {
  if (!isOrdered) return "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
  if (ranking?.name === "lag" || ranking?.name === "lead") {
    const offset = Number(ranking.args[1].constant) * (ranking.name === "lag" ? -1 : 1);
    return `ROWS BETWEEN ${offset} FOLLOWING AND ${offset} FOLLOWING`;
  }
  const unit = !ranking || ranking.name === "nth_value" || ranking.name === "cume_dist" ? "RANGE" : "ROWS";
  return `${unit} BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW`;
}

/** DuckDB cannot nest window functions, so one may stand here only if it can be computed first. */
export const insideWindow = (scope: Scope, place: string): Scope => ({
  ...scope,
  windows: scope.computeFirst && scope.windows,
  isInWindow: true,
  place,
});

/** What goes inside OVER (…). */
export function lowerWindow(
  over: WindowDefinition | string,
  ranking: Ranking | undefined,
  scope: Scope,
): { sql: Sql; shown: string } {
  const windows = scope.windows ?? fail(`A window function cannot stand in ${scope.place}. Make a column of it first.`);
  const { partitionBy, orderBy, frame } =
    typeof over === "string"
      ? (windows.get(over.toLowerCase()) ??
        fail("MISSING_WINDOW_SPECIFICATION", `There is no window \`${over}\`.${suggest(over, windows.keys())}`))
      : over;
  if (ranking && orderBy.length === 0)
    fail(`${ranking.name} needs a window with an order: add ORDER BY, or orderBy().`);
  const inside: Scope = insideWindow(scope, "a window's definition");
  // DuckDB allows nothing here that it takes for volatile, as it does whatever raises an error.
  const lowerKey = (key: Expression): Value => {
    const value = lowerExpression(key, inside);
    const { isVolatile, canFail, hasSubquery } = value.sql;
    return (isVolatile || canFail || hasSubquery) && scope.computeFirst
      ? value.with({ sql: scope.computeFirst(value.sql) })
      : value;
  };
  const partitions = partitionBy.map(lowerKey);
  const keys = orderBy.map(key => lowerKey(key.value));
  const isOrdered = keys.length > 0;
  if (frame && sideOf(frame.start) > sideOf(frame.end))
    fail("This window's frame starts after it ends. Swap its bounds.");
  const edges = frame && [
    bound(frame.start, "PRECEDING", frame, keys, inside),
    bound(frame.end, "FOLLOWING", frame, keys, inside),
  ];
  const clauses = [
    partitions.length > 0 ? sql`PARTITION BY ${listed(partitions)}` : "",
    isOrdered ? sql`ORDER BY ${listed(keys.map((key, i) => sortSql(key, orderBy[i])))}` : "",
    // DuckDB's default frame is Spark's.
    edges ? sql`${frame.unit} BETWEEN ${edges[0].sql} AND ${edges[1].sql}` : "",
  ];
  const shown = [
    partitions.length > 0 ? `PARTITION BY ${partitions.map(key => key.shown).join(", ")}` : "",
    isOrdered ? `ORDER BY ${keys.map((key, i) => `${key.shown} ${direction(orderBy[i])}`).join(", ")}` : "",
    edges ? `${frame.unit} BETWEEN ${edges[0].shown} AND ${edges[1].shown}` : impliedFrame(isOrdered, ranking),
  ];
  return { sql: listed(clauses, " "), shown: shown.filter(Boolean).join(" ") };
}
