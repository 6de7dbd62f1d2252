import { fail, suggest } from "../errors.ts";
import type { FrameBound, WindowDefinition } from "../model/expression.ts";
import { isDatetime, isIntegral, isNumeric } from "../types/data-type.ts";
import { cast } from "./casts.ts";
import { lowerExpression, sortSql } from "./expressions.ts";
import type { Scope } from "./scope.ts";
import { described, type Value } from "./value.ts";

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

/** What goes inside OVER (…). `ranking` is the function's name, if it is not an aggregate. */
export function lowerWindow(
  over: WindowDefinition | string,
  ranking: string | undefined,
  scope: Scope,
): { sql: string; shown: string } {
  const windows = scope.windows ?? fail(`A window function cannot stand in ${scope.place}. Make a column of it first.`);
  const {
    partitionBy,
    orderBy,
    frame: given,
  } = typeof over === "string"
    ? (windows.get(over.toLowerCase()) ?? fail(`There is no window \`${over}\`.${suggest(over, windows.keys())}`))
    : over;
  if (ranking && orderBy.length === 0) fail(`${ranking} needs a window with an order: add ORDER BY, or orderBy().`);
  const inside: Scope = { ...scope, windows: undefined, place: "a window's definition" };
  const partitions = partitionBy.map(key => lowerExpression(key, inside));
  const keys = orderBy.map(key => lowerExpression(key.value, inside));
  const isOrdered = keys.length > 0;
  const frame: Frame = given ?? {
    unit: isOrdered && (!ranking || ranking === "nth_value") ? "RANGE" : "ROWS",
    start: "unbounded",
    end: isOrdered ? "current" : "unbounded",
  };
  const [start, end] = [
    bound(frame.start, "PRECEDING", frame, keys, inside),
    bound(frame.end, "FOLLOWING", frame, keys, inside),
  ];
  const write = (part: "sql" | "shown"): string[] => [
    partitions.length > 0 ? `PARTITION BY ${partitions.map(key => key[part]).join(", ")}` : "",
    isOrdered ? `ORDER BY ${keys.map((key, i) => sortSql(key.with({ sql: key[part] }), orderBy[i])).join(", ")}` : "",
    // DuckDB's default frame is Spark's.
    given || part === "shown" ? `${frame.unit} BETWEEN ${start[part]} AND ${end[part]}` : "",
  ];
  return { sql: write("sql").join(" "), shown: write("shown").filter(Boolean).join(" ") };
}
