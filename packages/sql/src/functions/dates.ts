import {
  arrayOf,
  BYTE,
  countsMonths,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  fail,
  INT,
  interval,
  isDatetime,
  isFloating,
  LONG,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  TokenCursor,
} from "#schema";
import { intervalLiteral } from "../parser/literals.ts";
import { cast } from "../values/casts.ts";
import { byZone, instantOf } from "../values/clocks.ts";
import { INTERVAL_PARTS, intervalOf, totalOf } from "../values/intervals.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { parseTime } from "../values/time-text.ts";
import {
  anyNullable,
  as,
  constantOf,
  described,
  mapItems,
  nullOf,
  raise,
  raiseAs,
  struct,
  typed,
  unlessNull,
  type Value,
  when,
} from "../values/value.ts";
import { formatTimestamp } from "./date-patterns.ts";
import { type Definition, dynamic, type Generated, NULLABLE, native, scalar } from "./definition.ts";

const DEFAULT_PATTERN = "'yyyy-MM-dd HH:mm:ss'";
const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/** The time on the session's clock. */
const local = (value: Value): Sql => (value.type.kind === "timestamp" ? as(value, TIMESTAMP_NTZ) : value);
const datePart = (build: (date: Value) => Sql): Definition => scalar("date date", INT, date => as(build(date), INT));
const timePart = (name: string): Definition =>
  scalar("time timestamp", INT, time => as(sql`${name}(${local(time)})`, INT));
const sinceEpoch = (time: Value, unit: number): Sql =>
  sql`((epoch_us(${time}) - (epoch_us(${time}) % ${unit} + ${unit}) % ${unit}) // ${unit})`;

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
  const time = parseTime(text, constantOf(pattern, "pattern"), to);
  const refusal = raiseAs(
    "CANNOT_PARSE_TIMESTAMP",
  )`The text '${text}' does not fit the date pattern '${pattern}'. Use try_to_timestamp to get NULL instead.`;
  return typed(orNull ? time : unlessNull([text], sql`coalesce(${time}, ${refusal})`), to);
}

const parsing = (to: DataType, orNull = false): Definition =>
  dynamic("str any, pattern? text", (value, pattern?: Value) => parsed(value, pattern, to, orNull), NULLABLE);

const unixTimestamp = dynamic(`time any = current_timestamp(), pattern text = ${DEFAULT_PATTERN}`, (time, pattern) =>
  typed(sql`(epoch_us(${parsed(time, pattern, TIMESTAMP)}) // 1000000)`, LONG),
);

function extract(field: Value, given: Value): Value {
  const unit = unitOf(field);
  const source = given.type.kind === "string" || given.type.kind === "null" ? cast(given, TIMESTAMP) : given;
  const seconds = (micros: Sql): Value =>
    typed(as(sql`${as(micros, decimal(12, 0))} * 0.000001`, decimal(8, 6)), decimal(8, 6), source.nullable);
  if (source.type.kind === "interval" && Object.hasOwn(INTERVAL_PARTS, unit)) {
    const { size, limit } = INTERVAL_PARTS[unit as keyof typeof INTERVAL_PARTS];
    const total = totalOf(source);
    if (countsMonths(source.type) !== (unit === "year" || unit === "month"))
      fail(`Cannot extract ${field.shown} from ${described(source)}.`);
    const type: DataType = limit ? BYTE : INT;
    return unit === "second"
      ? seconds(sql`${total} % 60000000`)
      : typed(as(sql`${total} // ${size}${limit ? ` % ${limit}` : ""}`, type), type, source.nullable);
  }
  const time = local(source);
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
    fail(`Cannot extract ${field.shown} from ${described(source)}.`);
  }
  return unit === "second"
    ? seconds(sql`microsecond(${time})`)
    : typed(as(others.get(unit) ?? sql`${unit}(${time})`, INT), INT, source.nullable);
}

function monthsBetween(end: Value, start: Value, isRounded: Value): Sql {
  const [a, b] = [local(end), local(start)];
  const months = sql`((year(${a}) - year(${b})) * 12 + month(${a}) - month(${b}))`;
  const secondOfMonth = (time: Sql): Sql =>
    sql`(day(${time}) * 86400 + hour(${time}) * 3600 + minute(${time}) * 60 + second(${time}))`;
  const isLast = (time: Sql): Sql => sql`last_day(${time}) = ${as(time, DATE)}`;
  const exact = sql`${months} + (${secondOfMonth(a)} - ${secondOfMonth(b)}) / ${31 * 86_400}`;
  const isWhole = sql`day(${a}) = day(${b}) OR ${isLast(a)} AND ${isLast(b)}`;
  return unlessNull([isRounded], when(isWhole, as(months, DOUBLE), when(isRounded, sql`round(${exact}, 8)`, exact)));
}

/** The same clock reading in another zone. ICU does not know offsets such as `+05:30` as zones, so they are added by hand. */
const zoned = (sign: 1 | -1): Definition =>
  scalar("time timestamp, zone text", TIMESTAMP, (given, zone) => {
    const time = cast(given, TIMESTAMP);
    const offset = /^(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?$/.exec(String(zone.constant));
    if (offset)
      return sql`(${time} + to_minutes(${sign * Number(`${offset[1]}1`) * (Number(offset[2]) * 60 + Number(offset[3] ?? 0))}))`;
    return sign > 0 ? sql`timezone('UTC', timezone(${zone}, ${time}))` : instantOf(sql`timezone('UTC', ${time})`, zone);
  });

function microsOf({ constant, shown }: Value): number {
  const span = intervalLiteral(new TokenCursor(String(constant)));
  if (span.kind !== "interval" || span.months !== 0) fail(`A window is measured in weeks or less, not '${shown}'.`);
  return Number(span.micros);
}

/** The windows that hold a time. They start at multiples of `slide` from the epoch, moved by `start`. */
function timeWindows(time: Value, duration: Value, slide = duration, start?: Value): Generated {
  const [length, step, shift] = [microsOf(duration), microsOf(slide), start ? microsOf(start) : 0];
  if (step <= 0 || step > length) fail(`A window of '${duration.shown}' cannot slide by '${slide.shown}'.`);
  const micros = sql`epoch_us(${time})`;
  const latest = sql`(${micros} - ((${micros} - ${shift}) % ${step} + ${step}) % ${step})`;
  const starts = typed(sql`range(${latest}, ${micros} - ${length}, -${step})`, arrayOf(LONG, false));
  const edge = (piece: Sql): Value =>
    typed(sql`${time.type.kind === "timestamp" ? "make_timestamptz" : "make_timestamp"}(${piece})`, time.type);
  const items = mapItems(starts, first =>
    struct([
      ["start", edge(first)],
      ["end", edge(sql`${first} + ${length}`)],
    ]),
  );
  return { items, spread: false, name: "window" };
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

const makeTimestamp = (type: DataType): Definition =>
  scalar("year int, month int, day int, hour int, minute int, second double", type, (...parts) => {
    const [hour, second] = [parts[3], parts[5]];
    // DuckDB would carry these over.
    const refusal = raiseAs(
      "DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
    )`A time cannot have the hour ${hour} and the second ${second}. Hours go up to 23, and seconds to 60.`;
    const clock = when(sql`${hour} > 23 OR ${second} > 60`, refusal, sql`make_timestamp(${listed(parts)})`);
    return type === TIMESTAMP ? instantOf(clock) : clock;
  });

export const DATES = {
  add_months: scalar("date date, months int", DATE, (date, months) => as(sql`${date} + to_months(${months})`, DATE)),
  convert_timezone: scalar(
    "from string, to string, time timestamp",
    TIMESTAMP_NTZ,
    (from, to, time) => sql`timezone(${to}, ${instantOf(local(time), from)})`,
  ),
  curdate: { ...current_date, shown: "current_date" },
  current_date,
  current_timestamp: now,
  current_timezone: scalar("", STRING, () => "current_setting('TimeZone')"),
  date_add,
  date_diff: datediff,
  date_format: scalar("time timestamp, pattern text", STRING, (time, pattern) =>
    pattern.constant === null ? pattern : formatTimestamp(time, constantOf(pattern, "pattern")),
  ),
  date_from_unix_date: scalar("days int", DATE, days => sql`(DATE '1970-01-01' + ${days})`),
  date_part,
  date_sub: scalar("date date, days integral", DATE, (date, days) => sql`(${date} - ${cast(days, INT)})`),
  date_trunc: scalar(
    "unit text, time timestamp",
    TIMESTAMP,
    (given, time) => {
      const unit = unitOf(given);
      if (!Object.hasOwn(UNIT_NAMES, unit)) return nullOf(TIMESTAMP);
      // Within a day, going through the clock's time would confuse the two halves of a repeated hour.
      const cut = sql`date_trunc('${unit}', ${local(time)})`;
      if (!/day|hour|minute|second/.test(unit)) return instantOf(cut);
      const bySameOffset = sql`make_timestamptz(epoch_us(${as(time, TIMESTAMP)}) - epoch_us(${local(time)}) + epoch_us(${cut}))`;
      if (unit !== "day") return bySameOffset;
      return byZone(
        as(cut, TIMESTAMP),
        when(sql`${as(bySameOffset, TIMESTAMP_NTZ)} = ${cut}`, bySameOffset, instantOf(cut)),
      );
    },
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
    (seconds, pattern) =>
      formatTimestamp(typed(sql`make_timestamptz(${seconds} * 1000000)`, TIMESTAMP), constantOf(pattern, "pattern")),
    NULLABLE,
  ),
  from_utc_timestamp: zoned(1),
  hour: timePart("hour"),
  last_day: native("date date", DATE, "last_day"),
  localtimestamp: scalar("", TIMESTAMP_NTZ, () => cast(typed("now()", TIMESTAMP, false), TIMESTAMP_NTZ)),
  make_date: native("year int, month int, day int", DATE, "make_date"),
  make_dt_interval: scalar(
    "days int = 0, hours int = 0, minutes int = 0, seconds double = 0",
    interval("day", "second"),
    (days, hours, minutes, seconds) =>
      intervalOf(
        sql`((${as(days, LONG)} * 24 + ${hours}) * 60 + ${minutes}) * 60000000 + ${as(sql`${seconds} * 1e6`, LONG)}`,
        interval("day", "second"),
      ),
  ),
  make_timestamp: makeTimestamp(TIMESTAMP),
  make_timestamp_ltz: makeTimestamp(TIMESTAMP),
  make_timestamp_ntz: makeTimestamp(TIMESTAMP_NTZ),
  make_ym_interval: scalar(
    "years int = 0, months int = 0",
    interval("year", "month"),
    (years, months) => sql`to_months(${years} * 12 + ${months})`,
  ),
  minute: timePart("minute"),
  month: datePart(date => sql`month(${date})`),
  monthname: scalar("date date", STRING, date => sql`strftime(${date}, '%b')`),
  months_between: scalar("end timestamp, start timestamp, roundOff boolean = true", DOUBLE, monthsBetween),
  next_day: scalar(
    "date date, weekday text",
    DATE,
    (date, weekday) => {
      const name = constantOf<string>(weekday, "weekday").toLowerCase();
      const index = WEEKDAYS.findIndex(day => [day, day.slice(0, 2), day.slice(0, 3)].includes(name));
      return index < 0
        ? fail(`'${weekday.shown}' is not a day of the week.`)
        : sql`(${date} + ${as(sql`(${index + 7} - isodow(${date})) % 7 + 1`, INT)})`;
    },
    NULLABLE,
  ),
  now,
  quarter: datePart(date => sql`quarter(${date})`),
  second: timePart("second"),
  timestamp_micros: fromEpoch(1),
  timestamp_millis: fromEpoch(1000),
  timestamp_seconds: dynamic("seconds number", fromSeconds),
  timestampadd: dynamic("unit text, amount long, time timestamp", (unit, amount, time) =>
    typed(sql`(${time} + INTERVAL (${amount}) ${knownUnit(unit)})`, time.type, anyNullable([amount, time])),
  ),
  timestampdiff: scalar("unit text, start timestamp, end timestamp", LONG, (unit, start, end) => {
    const [name, a, b] = [knownUnit(unit), local(start), local(end)];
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
  to_utc_timestamp: zoned(-1),
  trunc: scalar(
    "date date, unit text",
    DATE,
    (date, given) => {
      const unit = unitOf(given);
      return ["year", "quarter", "month", "week"].includes(unit)
        ? as(sql`date_trunc('${unit}', ${date})`, DATE)
        : nullOf(DATE);
    },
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
  window: {
    kind: "generator",
    signature: "time timestamp, duration text, slide? text, start? text",
    lower: timeWindows,
  },
  year: datePart(date => sql`year(${date})`),
} satisfies Record<string, Definition>;
