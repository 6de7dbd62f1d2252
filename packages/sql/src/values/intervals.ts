// Spark's interval is one number, of months or of microseconds. DuckDB's has months, days and microseconds.
import { countsMonths, countsTime, type DataType, type IntervalType, LONG } from "#schema";
import { type Sql, sql } from "./sql.ts";
import { as, once, typed, type Value } from "./value.ts";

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
