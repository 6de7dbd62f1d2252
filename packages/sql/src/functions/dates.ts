import {
  BYTE,
  countsMonths,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  fail,
  INT,
  isDatetime,
  isFloating,
  LONG,
  quoteText,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from "#schema";
import { builtin } from "../values/builtins.ts";
import { cast } from "../values/casts.ts";
import { byZone, instantOf, localOf, sinceEpoch, utcClock, utcInstant } from "../values/clocks.ts";
import { INTERVAL_PARTS, isMixed, plusMicros, plusMonths, totalOf } from "../values/intervals.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { instantAt, parseTime } from "../values/time-text.ts";
import {
  anyNullable,
  as,
  bound,
  constantOf,
  described,
  nullOf,
  once,
  raise,
  raiseAs,
  typed,
  unlessNull,
  type Value,
  when,
} from "../values/value.ts";
import { formatBy } from "./date-patterns.ts";
import { type Definition, dynamic, NULLABLE, native, scalar } from "./definition.ts";
import { fitArguments } from "./parameters.ts";

const DEFAULT_PATTERN = "'yyyy-MM-dd HH:mm:ss'";
const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

const datePart = (build: (date: Value) => Sql): Definition => scalar("date date", INT, date => as(build(date), INT));
const timePart = (name: string): Definition =>
  scalar("time timestamp", INT, time => as(sql`${name}(${localOf(time)})`, INT));

/** The names that Spark accepts for each unit. */
const UNIT_NAMES: Record<string, string> = {
  year: "y yy yyyy yr yrs years",
  quarter: "qtr",
  month: "mm mon mons months",
  week: "w weeks",
  day: "d dd days",
  hour: "h hr hrs hours",
  minute: "m min mins minutes",
  second: "s sec secs seconds",
  millisecond: "",
  microsecond: "",
};

function unitOf(value: Value): string {
  const name = constantOf<string>(value, "unit").toLowerCase();
  return Object.keys(UNIT_NAMES).find(unit => UNIT_NAMES[unit].split(" ").includes(name)) ?? name;
}

const knownUnit = (value: Value): string =>
  [unitOf(value)].find(unit => Object.hasOwn(UNIT_NAMES, unit)) ??
  fail(`There is no unit ${value.shown}. The units are ${Object.keys(UNIT_NAMES).join(", ")}.`);

function parsed(value: Value, pattern: Value | undefined, to: DataType, orNull = false): Value {
  if (!pattern || value.type.kind === "null" || isDatetime(value.type)) return cast(value, to, orNull);
  if (pattern.constant === null) return nullOf(to);
  const text = cast(value, STRING);
  const time =
    typeof pattern.constant === "string"
      ? parseTime(text, pattern.constant, to)
      : builtin("parseTime", [text, pattern], to);
  const refusal = raiseAs(
    "CANNOT_PARSE_TIMESTAMP",
  )`The text '${text}' does not fit the date pattern '${pattern}'. Use try_to_timestamp to get NULL instead.`;
  return typed(orNull ? time : unlessNull([text, pattern], sql`coalesce(${time}, ${refusal})`), to);
}

const parsing = (to: DataType, orNull = false): Definition =>
  dynamic("str any, pattern? text", (value, pattern?: Value) => parsed(value, pattern, to, orNull), NULLABLE);

const unixTimestamp = dynamic(`time any = current_timestamp(), pattern text = ${DEFAULT_PATTERN}`, (time, pattern) => {
  // Unlike a cast, it reads a time with no zone as one in UTC.
  const instant = time.type.kind === "timestamp_ntz" ? time : parsed(time, pattern, TIMESTAMP);
  return typed(sql`(epoch_us(${instant}) // 1000000)`, LONG);
});

function extract(field: Value, given: Value): Value {
  if (field.constant === null) return nullOf(DOUBLE);
  const unit = unitOf(field);
  const source = given.type.kind === "string" || given.type.kind === "null" ? cast(given, TIMESTAMP) : given;
  const seconds = (micros: Sql): Value =>
    typed(as(sql`${as(micros, decimal(12, 0))} * 0.000001`, decimal(8, 6)), decimal(8, 6), source.nullable);
  if (isMixed(source.type) && Object.hasOwn(INTERVAL_PARTS, unit)) {
    const type = unit === "year" || unit === "day" ? INT : BYTE;
    const part = (name: string): Sql => sql`datepart('${name}', ${source})`;
    const whole =
      unit === "day"
        ? sql`${part("day")} + ${part("hour")} // 24`
        : sql`${part(unit)}${unit === "hour" ? " % 24" : ""}`;
    return unit === "second" ? seconds(part("microsecond")) : typed(as(whole, type), type, source.nullable);
  }
  if (source.type.kind === "interval" && Object.hasOwn(INTERVAL_PARTS, unit)) {
    const { size, limit } = INTERVAL_PARTS[unit as keyof typeof INTERVAL_PARTS];
    const total = totalOf(source);
    if (countsMonths(source.type) !== (unit === "year" || unit === "month"))
      fail("INVALID_EXTRACT_FIELD", `Cannot extract ${field.shown} from ${described(source)}.`);
    const type: DataType = limit ? BYTE : INT;
    return unit === "second"
      ? seconds(sql`${total} % 60000000`)
      : typed(as(sql`${total} // ${size}${limit ? ` % ${limit}` : ""}`, type), type, source.nullable);
  }
  const time = localOf(source);
  const sunday = sql`dayofweek(${time}) + 1`;
  const others = new Map(
    Object.entries({
      dow: sunday,
      dayofweek: sunday,
      dow_iso: sql`isodow(${time})`,
      dayofweek_iso: sql`isodow(${time})`,
      doy: sql`dayofyear(${time})`,
      yearofweek: sql`isoyear(${time})`,
    }),
  );
  if (!isDatetime(source.type) || !(others.has(unit) || Object.hasOwn(UNIT_NAMES, unit)) || /.second$/.test(unit)) {
    fail("INVALID_EXTRACT_FIELD", `Cannot extract ${field.shown} from ${described(source)}.`);
  }
  return unit === "second"
    ? seconds(sql`microsecond(${time})`)
    : typed(as(others.get(unit) ?? sql`${unit}(${time})`, INT), INT, source.nullable);
}

function monthsBetween(end: Value, start: Value, isRounded: Value): Sql {
  // What has passed since midnight is not the clock's time on a day when the clocks change.
  const secondOfMonth = (clock: Sql, instant: Sql): Sql =>
    sql`(day(${clock}) * 86400 + (epoch_us(${instant}) - epoch_us(${instantOf(as(clock, DATE))})) // 1000000)`;
  const isLast = (time: Sql): Sql => sql`last_day(${time}) = ${as(time, DATE)}`;
  const readings = [end, start].flatMap(time => [localOf(time), cast(time, TIMESTAMP)]);
  const count = bound([...readings, isRounded], (a, instantA, b, instantB, rounds) => {
    const months = sql`((year(${a}) - year(${b})) * 12 + month(${a}) - month(${b}))`;
    const exact = sql`${months} + (${secondOfMonth(a, instantA)} - ${secondOfMonth(b, instantB)}) / ${31 * 86_400}`;
    const isWhole = sql`day(${a}) = day(${b}) OR ${isLast(a)} AND ${isLast(b)}`;
    return when(isWhole, as(months, DOUBLE), when(rounds, sql`round(${exact}, 8)`, exact));
  });
  return unlessNull([isRounded], count);
}

const OFFSET = `^(?:UTC|GMT)?[+-]`;

/** ICU does not know offsets such as `+05:30` as zones, so `byOffset` is given their microseconds. */
function inZone(zone: Value, byName: Sql, byOffset: (micros: Sql) => Sql): Sql {
  const offset = (): Sql => byOffset(sql`-epoch_us(${instantAt("make_timestamp(0)", zone)})`);
  if (typeof zone.constant === "string") return new RegExp(OFFSET).test(zone.constant) ? offset() : byName;
  return when(sql`regexp_matches(${zone}, '${OFFSET}')`, offset(), byName);
}

const clockIn = (zone: Value, instant: Sql): Sql =>
  inZone(zone, sql`timezone(${zone}, ${instant})`, micros => sql`make_timestamp(epoch_us(${instant}) + ${micros})`);

const instantFrom = (zone: Value, clock: Sql): Sql =>
  inZone(zone, instantOf(clock, zone), micros => sql`make_timestamptz(epoch_us(${clock}) - (${micros}))`);

/** With two arguments, the time is on the session's clock. */
function convertZone(...given: Value[]): Sql {
  const signature = `${given.length > 2 ? "from string, " : ""}to string, time timestamp`;
  const [time, to, from] = fitArguments("convert_timezone", signature, given).reverse();
  return once(from ? instantFrom(from, localOf(time)) : instantOf(localOf(time)), instant => clockIn(to, instant));
}

/** `trunc` and `date_trunc` know fewer short names than `extract` does. */
const TRUNCATION_NAMES: Record<string, string[]> = { year: ["yy", "yyyy"], month: ["mm", "mon"], day: ["dd"] };

/** What `build` makes for the unit that is named, or null if that is none of `units`. */
function byUnit(given: Value, units: string[], build: (unit: string) => Sql, type: DataType): Sql {
  if (given.constant === null) return nullOf(type);
  const namesOf = (unit: string): string[] => [unit, ...(TRUNCATION_NAMES[unit] ?? [])];
  if (given.constant !== undefined) {
    const unit = units.find(each => namesOf(each).includes(String(given.constant).toLowerCase()));
    return unit ? build(unit) : nullOf(type);
  }
  return sql`CASE ${listed(
    units.map(unit => sql`WHEN lower(${given}) IN (${namesOf(unit).map(quoteText).join()}) THEN ${build(unit)}`),
    " ",
  )} END`;
}

function truncated(time: Value, unit: string): Sql {
  // Within a day, going through the clock's time would confuse the two halves of a repeated hour.
  const cut = sql`date_trunc('${unit}', ${localOf(time)})`;
  if (!/day|hour|minute|second/.test(unit)) return instantOf(cut);
  const bySameOffset = sql`make_timestamptz(epoch_us(${as(time, TIMESTAMP)}) - epoch_us(${localOf(time)}) + epoch_us(${cut}))`;
  if (unit !== "day") return bySameOffset;
  return byZone(
    utcInstant(cut),
    bound([bySameOffset, cut], (guess, midnight) =>
      when(sql`${as(guess, TIMESTAMP_NTZ)} = ${midnight}`, guess, instantOf(midnight)),
    ),
  );
}

function nextDay(date: Value, weekday: Value): Sql {
  const names = WEEKDAYS.flatMap(day => [day, day.slice(0, 2), day.slice(0, 3)]).map(quoteText);
  const known = sql`(list_position([${names.join()}], lower(${weekday})) - 1) // 3`;
  const index = sql`coalesce(${known}, ${raiseAs("ILLEGAL_DAY_OF_WEEK")`'${weekday}' is not a day of the week.`})`;
  return unlessNull([date, weekday], sql`(${date} + ${as(sql`(${index} + 7 - isodow(${date})) % 7 + 1`, INT)})`);
}

const MICROS: Record<string, number> = { hour: 3600e6, minute: 60e6, second: 1e6, millisecond: 1e3, microsecond: 1 };

/** Hours and less are time that passes, and days and more are of the calendar. */
function addUnits(time: Value, amount: Value, unit: string): Sql {
  if (unit in MICROS) return plusMicros(time, sql`${amount} * ${MICROS[unit]}`);
  const span = sql`(INTERVAL (${amount}) ${unit})`;
  return unit === "day" || unit === "week" ? sql`(${time} + ${span})` : plusMonths(time, span);
}

function fromSeconds(seconds: Value): Value {
  const time = cast(seconds, TIMESTAMP);
  if (isFloating(seconds.type)) return typed(when(sql`isfinite(${seconds})`, time), TIMESTAMP);
  if (seconds.type.kind !== "decimal" || seconds.type.scale <= 6) return time;
  const refusal = raise`A timestamp cannot hold ${seconds} seconds. Round them to 6 places first.`;
  return typed(when(sql`${seconds} <> trunc(${seconds}, 6)`, refusal, time), TIMESTAMP, seconds.nullable);
}

const day = datePart(date => sql`day(${date})`);
const date_add = scalar("date date, days integral", DATE, (date, days) => sql`(${date} + ${cast(days, INT)})`);
const datediff = scalar("end date, start date", INT, (end, start) => as(sql`${end} - ${start}`, INT));
const date_part = dynamic("field string, source any", extract);
const current_date = scalar("", DATE, () => as("now()", DATE));
const now = native("", TIMESTAMP, "now");
const fromEpoch = (micros: number): Definition =>
  scalar("amount long", TIMESTAMP, amount => sql`make_timestamptz(${amount} * ${micros})`);
const toEpoch = (micros: number): Definition => scalar("time timestamp", LONG, time => sinceEpoch(time, micros));

export const DATES = {
  add_months: scalar("date date, months int", DATE, (date, months) =>
    as(plusMonths(date, sql`to_months(${months})`), DATE),
  ),
  convert_timezone: scalar("from? any, to any, time any", TIMESTAMP_NTZ, convertZone, {
    shown: (...args) => `convert_timezone(${["current_timezone()", ...args].slice(-3).join(", ")})`,
  }),
  curdate: { ...current_date, shown: "current_date" },
  current_date,
  current_timestamp: now,
  current_timezone: scalar("", STRING, () => "current_setting('TimeZone')"),
  date_add,
  date_diff: datediff,
  date_format: scalar("time timestamp, pattern text", STRING, formatBy),
  date_from_unix_date: scalar("days int", DATE, days => sql`(DATE '1970-01-01' + ${days})`),
  date_part,
  date_sub: scalar("date date, days integral", DATE, (date, days) => sql`(${date} - ${cast(days, INT)})`),
  date_trunc: scalar(
    "unit text, time timestamp",
    TIMESTAMP,
    (given, time) => byUnit(given, Object.keys(UNIT_NAMES), unit => truncated(time, unit), TIMESTAMP),
    NULLABLE,
  ),
  dateadd: { ...date_add, shown: "date_add" },
  datediff,
  datepart: { ...date_part, shown: (field, source) => `datepart(${field} FROM ${source})` },
  day,
  dayname: scalar("date date", STRING, date => sql`strftime(${date}, '%a')`),
  dayofmonth: day,
  dayofweek: datePart(date => sql`dayofweek(${date}) + 1`),
  dayofyear: datePart(date => sql`dayofyear(${date})`),
  extract: { ...date_part, shown: (field, source) => `extract(${field} FROM ${source})` },
  from_unixtime: scalar(
    `seconds long, pattern text = ${DEFAULT_PATTERN}`,
    STRING,
    (seconds, pattern) => formatBy(typed(sql`make_timestamptz(${seconds} * 1000000)`, TIMESTAMP), pattern),
    NULLABLE,
  ),
  from_utc_timestamp: scalar("time timestamp, zone text", TIMESTAMP, (time, zone) =>
    utcInstant(clockIn(zone, cast(time, TIMESTAMP))),
  ),
  hour: timePart("hour"),
  last_day: native("date date", DATE, "last_day"),
  localtimestamp: scalar("", TIMESTAMP_NTZ, () => cast(typed("now()", TIMESTAMP, false), TIMESTAMP_NTZ)),
  minute: timePart("minute"),
  month: datePart(date => sql`month(${date})`),
  monthname: scalar("date date", STRING, date => sql`strftime(${date}, '%b')`),
  months_between: scalar("end timestamp, start timestamp, roundOff boolean = true", DOUBLE, monthsBetween),
  next_day: scalar("date date, weekday text", DATE, nextDay, NULLABLE),
  now,
  quarter: datePart(date => sql`quarter(${date})`),
  second: timePart("second"),
  timestamp_micros: fromEpoch(1),
  timestamp_millis: fromEpoch(1000),
  timestamp_seconds: dynamic("seconds number", fromSeconds),
  timestampadd: dynamic("unit text, amount long, time timestamp", (unit, amount, time) =>
    typed(addUnits(time, amount, knownUnit(unit)), time.type, anyNullable([amount, time])),
  ),
  timestampdiff: scalar("unit text, start timestamp, end timestamp", LONG, (unit, start, end) => {
    const [name, a, b] = [knownUnit(unit), localOf(start), localOf(end)];
    const months = { year: 12, quarter: 3, month: 1 }[name];
    if (!months) return sql`date_sub('${name}', ${a}, ${b})`;
    const intoMonth = (time: Sql): Sql => sql`epoch_us(${time} - date_trunc('month', ${time}))`;
    const incomplete = sql`CASE WHEN ${b} > ${a} AND ${intoMonth(b)} < ${intoMonth(a)} THEN 1 WHEN ${b} < ${a} AND ${intoMonth(b)} > ${intoMonth(a)} THEN -1 ELSE 0 END`;
    return sql`((date_diff('month', ${a}, ${b}) - ${incomplete}) // ${months})`;
  }),
  to_date: parsing(DATE),
  to_timestamp: parsing(TIMESTAMP),
  to_timestamp_ltz: parsing(TIMESTAMP),
  to_timestamp_ntz: parsing(TIMESTAMP_NTZ),
  to_unix_timestamp: unixTimestamp,
  to_utc_timestamp: scalar("time timestamp, zone text", TIMESTAMP, (time, zone) =>
    instantFrom(zone, utcClock(cast(time, TIMESTAMP))),
  ),
  trunc: scalar(
    "date date, unit text",
    DATE,
    (date, given) =>
      byUnit(given, ["year", "quarter", "month", "week"], unit => as(sql`date_trunc('${unit}', ${date})`, DATE), DATE),
    NULLABLE,
  ),
  try_to_date: parsing(DATE, true),
  try_to_timestamp: parsing(TIMESTAMP, true),
  unix_date: datePart(date => sql`${date} - DATE '1970-01-01'`),
  unix_micros: toEpoch(1),
  unix_millis: toEpoch(1000),
  unix_seconds: toEpoch(1_000_000),
  unix_timestamp: unixTimestamp,
  weekday: datePart(date => sql`isodow(${date}) - 1`),
  weekofyear: datePart(date => sql`week(${date})`),
  year: datePart(date => sql`year(${date})`),
} satisfies Record<string, Definition>;
