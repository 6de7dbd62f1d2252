// Dates, timestamps and intervals from their parts.
import { CALENDAR, DATE, type DataType, decimal, interval, LONG, STRING, TIMESTAMP, TIMESTAMP_NTZ } from "#schema";
import { cast } from "../values/casts.ts";
import { instantOf } from "../values/clocks.ts";
import { intervalOf } from "../values/intervals.ts";
import { toText } from "../values/printing.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { instantAt } from "../values/time-text.ts";
import { anyNullable, as, bound, raiseAs, typed, unlessOverflow, type Value, when } from "../values/value.ts";
import { type Definition, dynamic, native, scalar } from "./definition.ts";
import { fitArguments } from "./parameters.ts";

function clockOfFields(parts: Value[], orNull: boolean): Sql {
  const [hour, second] = [parts[3], parts[5]];
  const refusal = raiseAs(
    "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
  )`A time cannot have the hour ${hour} and the second ${second}. Hours go up to 23, and seconds to 60.`;
  const clock = (...fields: Sql[]): Sql => sql`make_timestamp(${listed(fields)})`;
  const made = orNull ? bound(parts, (...fields) => sql`TRY(${clock(...fields)})`) : clock(...parts);
  // DuckDB would carry these over.
  return when(sql`${hour} > 23 OR ${second} > 60`, orNull ? "NULL" : refusal, made);
}

const FIELDS = "year int, month int, day int, hour int, minute int, second double";

/** Of six fields, or of a date and a time of day. A zone may follow either. */
function makeTimestamp(name: string, type: DataType): Definition {
  const orNull = name.startsWith("try_");
  const lower = (...given: Value[]): Value => {
    const count = given.length > 3 ? 6 : 2;
    const signature = `${count === 6 ? FIELDS : "date date, time? string"}${type === TIMESTAMP ? ", zone? string" : ""}`;
    const args = fitArguments(name, signature, given);
    const [date, time] = args;
    const written = (): Sql => cast(typed(sql`(${toText(date)} || ' ' || ${time})`, STRING), TIMESTAMP_NTZ, orNull);
    const clock = count === 6 ? clockOfFields(args.slice(0, 6), orNull) : time ? written() : as(date, TIMESTAMP_NTZ);
    const zone: Value | undefined = args[count];
    const zoned = zone && bound([clock, zone], instantAt);
    return typed(zoned ?? (type === TIMESTAMP ? instantOf(clock) : clock), type, orNull || anyNullable(args));
  };
  return dynamic(`yearOrDate any, ...otherParts? any`, lower);
}

const microsOf = (hours: Sql, minutes: Value, seconds: Value): Sql =>
  sql`(${hours} * 60 + ${minutes}) * 60000000 + ${as(sql`${as(seconds, decimal(30, 6))} * 1000000`, LONG)}`;

function calendarInterval(...parts: Value[]): Value {
  const [years, months, weeks, days, hours, minutes, seconds] = parts;
  const micros = microsOf(as(hours, LONG), minutes, seconds);
  return typed(
    sql`(to_months(${years} * 12 + ${months}) + to_days(${weeks} * 7 + ${days}) + to_microseconds(${micros}))`,
    CALENDAR,
    anyNullable(parts),
  );
}

const CALENDAR_PARTS =
  "years int = 0, months int = 0, weeks int = 0, days int = 0, hours int = 0, mins int = 0, secs number = 0.000000";

export const MAKING_TIMES = {
  make_date: native("year int, month int, day int", DATE, "make_date"),
  make_dt_interval: scalar(
    "days int = 0, hours int = 0, minutes int = 0, seconds number = 0.000000",
    interval("day", "second"),
    (days, hours, minutes, seconds) =>
      intervalOf(microsOf(sql`(${as(days, LONG)} * 24 + ${hours})`, minutes, seconds), interval("day", "second")),
  ),
  make_interval: dynamic(CALENDAR_PARTS, calendarInterval),
  make_timestamp: makeTimestamp("make_timestamp", TIMESTAMP),
  make_timestamp_ltz: makeTimestamp("make_timestamp_ltz", TIMESTAMP),
  make_timestamp_ntz: makeTimestamp("make_timestamp_ntz", TIMESTAMP_NTZ),
  make_ym_interval: scalar(
    "years int = 0, months int = 0",
    interval("year", "month"),
    (years, months) => sql`to_months(${years} * 12 + ${months})`,
  ),
  try_make_interval: dynamic(CALENDAR_PARTS, (...parts) => unlessOverflow(parts, calendarInterval)),
  try_make_timestamp: makeTimestamp("try_make_timestamp", TIMESTAMP),
  try_make_timestamp_ltz: makeTimestamp("try_make_timestamp_ltz", TIMESTAMP),
  try_make_timestamp_ntz: makeTimestamp("try_make_timestamp_ntz", TIMESTAMP_NTZ),
} satisfies Record<string, Definition>;
