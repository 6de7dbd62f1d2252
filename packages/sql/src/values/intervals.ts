// Spark's interval is one number, of months or of microseconds. DuckDB's has months, days and microseconds.
import { countsMonths, countsTime, type DataType, type IntervalType, LONG } from "#schema";
import { byZone } from "./clocks.ts";
import { columnsRead, type Sql, sql } from "./sql.ts";
import { as, once, sharing, typed, type Value, when } from "./value.ts";

/** Each unit's size in months or microseconds, how many make the next one up, and the mark before it. */
export const INTERVAL_PARTS = {
  year: { size: 12, limit: 0, mark: "" },
  month: { size: 1, limit: 12, mark: "-" },
  day: { size: 86_400e6, limit: 0, mark: "" },
  hour: { size: 3600e6, limit: 24, mark: " " },
  minute: { size: 60e6, limit: 60, mark: ":" },
  second: { size: 1e6, limit: 60, mark: ":" },
};

const isOfMonths = (type: DataType): boolean => countsMonths(type as IntervalType);

/** Whether it counts both, and so has no total. */
export const isMixed = (type: DataType): boolean => type.kind === "interval" && countsMonths(type) && countsTime(type);

/** An interval's months, or its microseconds. */
export const totalOf = (span: Value): Value =>
  typed(
    isOfMonths(span.type) ? sql`(datepart('year', ${span}) * 12 + datepart('month', ${span}))` : sql`epoch_us(${span})`,
    LONG,
    span.nullable,
  );

/** Fails if the total overflows. Whole days move the calendar, and so keep the time of day when the clocks change. */
export function intervalOf(total: Sql, type: DataType): Value {
  const { size } = INTERVAL_PARTS.day;
  const span = isOfMonths(type)
    ? sql`to_months(CAST(${total} AS INTEGER))`
    : once(as(total, LONG), micros => sql`(to_days(${micros} // ${size}) + to_microseconds(${micros} % ${size}))`);
  return typed(span, type);
}

// To DuckDB a month equals 30 days, and a day 24 hours. So its optimiser takes `d + INTERVAL 1 MONTH` and
// `d + INTERVAL 30 DAYS` for one expression, and computes only the first. What follows gives each unit a form of its own.

export const plusMonths = (time: Sql, span: Sql): Sql => sql`(${time} - (- ${span}))`;

export function plusMicros(time: Value, micros: Sql): Sql {
  const make = time.type.kind === "timestamp" ? "make_timestamptz" : "make_timestamp";
  return sql`${make}(epoch_us(${time}) + ${micros})`;
}

/** For a span that is not added. One of months stops being a constant, by seeming to depend on a value beside it. */
export const keptApart = (span: Value, beside: Value): Value =>
  span.type.kind === "interval" && countsMonths(span.type)
    ? span.with({ sql: sql`${when(sql`${beside} IS NULL`, span, span)}` })
    : span;

/** A date or a timestamp moved by months, then days, then time. In a zone, DuckDB would go back in the reverse order. */
export function moved(time: Value, operator: "+" | "-", given: Value): Sql {
  const span = operator === "+" ? given : given.with({ sql: sql`(- ${given})` });
  const type = span.type as IntervalType;
  if (!isMixed(type) && isOfMonths(type)) return plusMonths(time, span);
  if (!isMixed(type) && (time.type.kind !== "timestamp" || type.end === "day")) return sql`(${time} + ${span})`;
  // A constant span must be taken apart where it stands, and not handed whole to a lambda.
  const isConstant = !span.sql.isVolatile && !span.sql.hasSubquery && columnsRead(span).length === 0;
  return sharing(isConstant ? [time] : [time, span], (from, whole = span) => {
    const months = sql`to_months(CAST(datepart('year', ${whole}) * 12 + datepart('month', ${whole}) AS INTEGER))`;
    const days = sql`to_days(CAST(datepart('day', ${whole}) AS INTEGER))`;
    const start = isMixed(type) ? plusMonths(from, months) : from;
    const inTurn = plusMicros(
      from.with({ sql: sql`(${start} + ${days})` }),
      sql`epoch_us(${whole} - ${months} - ${days})`,
    );
    return typed(isMixed(type) ? inTurn : byZone(sql`(${from} + ${whole})`, inTurn), time.type);
  });
}
