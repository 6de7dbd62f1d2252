import { fail, isDatetime, isIntegral, isNumeric, suggest } from "#schema";
import type { Expression, FrameBound, WindowDefinition } from "../model/expression.ts";
import { cast } from "./casts.ts";
import { lowerExpression } from "./expressions.ts";
import { direction, sortSql } from "./ordering.ts";
import type { Scope } from "./scope.ts";
import { described, isVolatile, type Value } from "./value.ts";

type Frame = NonNullable<WindowDefinition["frame"]>;

function bound(
  edge: FrameBound,
  outward: string,
  { unit }: Frame,
  keys: Value[],
  scope: Scope,
): { sql: string; shown: string } {
  if (typeof edge === "string") {
    const sql = edge === "current" ? "CURRENT ROW" : `UNBOUNDED ${outward}`;
    return { sql, shown: sql };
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
  }
  const isNegated = !edge.offset.at && edge.direction === "PRECEDING";
  return {
    sql: `${offset} ${edge.direction}`,
    shown: isNegated ? `-${offset.shown} FOLLOWING` : `${offset.shown} ${edge.direction}`,
  };
}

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
): { sql: string; shown: string } {
  const windows = scope.windows ?? fail(`A window function cannot stand in ${scope.place}. Make a column of it first.`);
  const { partitionBy, orderBy, frame } =
    typeof over === "string"
      ? (windows.get(over.toLowerCase()) ?? fail(`There is no window \`${over}\`.${suggest(over, windows.keys())}`))
      : over;
  if (ranking && orderBy.length === 0)
    fail(`${ranking.name} needs a window with an order: add ORDER BY, or orderBy().`);
  const inside: Scope = insideWindow(scope, "a window's definition");
  // DuckDB allows nothing random or in JavaScript here.
  const lowerKey = (key: Expression): Value => {
    const value = lowerExpression(key, inside);
    return isVolatile(value) && scope.computeFirst ? value.with({ sql: scope.computeFirst(value.sql) }) : value;
  };
  const partitions = partitionBy.map(lowerKey);
  const keys = orderBy.map(key => lowerKey(key.value));
  const isOrdered = keys.length > 0;
  const framed = (part: "sql" | "shown", given: Frame): string => {
    const [start, end] = [
      bound(given.start, "PRECEDING", given, keys, inside),
      bound(given.end, "FOLLOWING", given, keys, inside),
    ];
    return `${given.unit} BETWEEN ${start[part]} AND ${end[part]}`;
  };
  const write = (part: "sql" | "shown"): string[] => [
    partitions.length > 0 ? `PARTITION BY ${partitions.map(key => key[part]).join(", ")}` : "",
    isOrdered
      ? `ORDER BY ${keys.map((key, i) => (part === "sql" ? sortSql(key, orderBy[i]) : `${key.shown} ${direction(orderBy[i])}`)).join(", ")}`
      : "",
    // DuckDB's default frame is Spark's.
    frame ? framed(part, frame) : part === "shown" ? impliedFrame(isOrdered, ranking) : "",
  ];
  return { sql: write("sql").join(" "), shown: write("shown").filter(Boolean).join(" ") };
}
