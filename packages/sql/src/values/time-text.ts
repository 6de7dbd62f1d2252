// Dates and timestamps from text. A regular expression of the schema package, which reads files by the same one, cuts
// the text into its fields, and SQL puts those together. The usual spellings take a shorter way, through DuckDB's parsers.
import { escapeRegExp } from "#base";
import {
  DATE,
  type DataType,
  dateParser,
  type FieldPiece,
  INT,
  LONG,
  OFFSET_EXPRESSION,
  type PatternPiece,
  patternPieces,
  quoteText,
  SHORT_MONTHS,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  type TimeExpression,
  type TimeField,
  timeExpression,
  timeZoneNamed,
} from "#schema";
import { instantOf } from "./clocks.ts";
import { listed, type Sql, sql } from "./sql.ts";
import { as, bound, raiseAs, tryAs, typed, type Value, when } from "./value.ts";

/** Hands `build` the groups of an expression, each null if it matched nothing. Null if the text does not match. */
function withGroups(text: Sql, source: string, count: number, build: (...groups: Sql[]) => Sql): Sql {
  // DuckDB gives empty groups where there is no match, so a mark in a group of its own tells that there is one.
  const names = Array.from({ length: count + 1 }, (_, index) => `'g${index}'`);
  return bound(
    [sql`regexp_extract('#' || ${text}, ${quoteText(`(?i)^(#)(?:${source})$`)}, [${names.join()}])`],
    found => when(sql`${found}.g0 = '#'`, build(...names.slice(1).map(name => sql`nullif(${found}[${name}], '')`))),
  );
}

/** Null if there is no such zone. */
function instantIn(local: Sql, zone: Sql): Sql {
  const byOffset = withGroups(sql`regexp_replace(${zone}, '^[Zz]$', '')`, OFFSET_EXPRESSION, 4, (sign, ...parts) => {
    const [hours, minutes, seconds] = parts.map(part => sql`coalesce(${as(part, LONG)}, 0)`);
    const size = sql`(${hours} * 3600 + ${minutes} * 60 + ${seconds})`;
    const instant = sql`make_timestamptz(epoch_us(${local}) + ${size} * ${when(sql`${sign} = '-'`, "1000000", "-1000000")})`;
    return when(sql`${minutes} < 60 AND ${seconds} < 60 AND ${size} <= ${18 * 3600}`, instant);
  });
  const isRegion = sql`regexp_full_match(${zone}, '\\w+(/.+)?') AND ${tryAs(sql`'2000-01-01 00:00:00 ' || ${zone}`, TIMESTAMP)} IS NOT NULL`;
  return sql`coalesce(${byOffset}, ${when(isRegion, instantOf(local, zone))})`;
}

/** Fails if there is no such zone. Both should be cheap to repeat. */
export function instantAt(local: Sql, zone: Sql): Sql {
  const refusal = raiseAs(
    "INVALID_TIMEZONE",
  )`There is no time zone '${typed(zone, STRING)}'. Write one such as Europe/Paris or +01:00.`;
  return when(sql`${local} IS NOT NULL AND ${zone} IS NOT NULL`, sql`coalesce(${instantIn(local, zone)}, ${refusal})`);
}

/** A field as a number. The era and the half of the day count from 0. */
function numberOf(text: Sql, { field, count }: Pick<FieldPiece, "field" | "count">): Sql {
  if (field === "era") return as(sql`lower(${text}) LIKE 'a%'`, INT);
  if (field === "halfOfDay") return as(sql`lower(${text}) = 'pm'`, INT);
  if (field === "fraction") return as(sql`rpad(${text}, 6, '0')`, INT);
  if (field === "month" && count > 2)
    return sql`list_position([${SHORT_MONTHS.map(quoteText).join()}], lower(left(${text}, 3)))`;
  // As in Spark, a year of two digits is one from 2000 on.
  return field === "year" && count === 2 ? sql`(2000 + ${as(text, INT)})` : as(text, INT);
}

const RANGES: Partial<Record<TimeField, string>> = {
  hour0To23: "0 AND 23",
  hour1To24: "1 AND 24",
  hour0To11: "0 AND 11",
  hour1To12: "1 AND 12",
  minute: "0 AND 59",
  second: "0 AND 59",
};

/** The time on the clock, or null if a field is out of its range or disagrees with another. */
function clockOf(fields: [TimeField, Sql][]): Sql {
  const all = (wanted: TimeField, change = ""): Sql[] =>
    fields.filter(([field]) => field === wanted).map(([, number]) => sql`(${number}${change})`);
  const first = (numbers: Sql[], otherwise: Sql): Sql => sql`coalesce(${listed([...numbers, otherwise])})`;

  const written = first(all("year"), "1970");
  const year = all("era").length > 0 ? when(sql`${first(all("era"), "1")} = 1`, written, sql`1 - ${written}`) : written;
  const date = first(
    all("dayOfYear").map(day => sql`make_date(${year}, 1, 1) + (${day} - 1)`),
    sql`make_date(${year}, ${first(all("month"), "1")}, ${first(all("day"), "1")})`,
  );
  const ofDay = [...all("hour0To23"), ...all("hour1To24", " % 24")];
  const ofHalf = [...all("hour0To11"), ...all("hour1To12", " % 12")];
  const hour = first(ofDay, sql`${first(all("halfOfDay"), "0")} * 12 + ${first(ofHalf, "0")}`);
  const [minute, second, micros] = (["minute", "second", "fraction"] as const).map(field => first(all(field), "0"));

  const clock = sql`${as(date, TIMESTAMP_NTZ)} + to_microseconds(${as(sql`(${hour} * 60 + ${minute}) * 60 + ${second}`, LONG)} * 1000000 + ${micros})`;
  // A field that is null, because its optional part is absent, passes.
  const tests = fields.flatMap(([field, number], index) => [
    ...(RANGES[field] ? [sql`${number} BETWEEN ${RANGES[field]}`] : []),
    ...fields.slice(0, index).flatMap(([other, earlier]) => (other === field ? sql`${earlier} = ${number}` : [])),
  ]);
  if (all("dayOfYear").length > 0) {
    tests.push(sql`year(${date}) = ${year}`);
    for (const unit of ["month", "day"] as const) tests.push(...all(unit).map(n => sql`${unit}(${date}) = ${n}`));
  }
  if (ofDay.length > 0) tests.push(...ofHalf.map(n => sql`${hour} % 12 = ${n}`));
  tests.push(...all("halfOfDay").map(half => sql`${hour} // 12 = ${half}`));
  return sql`TRY(${when(sql`coalesce(${listed(tests, " AND ") || "true"}, true)`, clock)})`;
}

const isZone = (field: TimeField): boolean => field === "offset" || field === "zoneId" || field === "zoneName";

/** A time on the session's clock, as a type. */
const fromClock = (local: Sql, to: DataType): Sql => (to.kind === "timestamp" ? instantOf(local) : as(local, to));

function byFields(text: Sql, { source, groups }: TimeExpression, to: DataType): Sql {
  return withGroups(text, source, groups.length, (...texts) => {
    const zones = texts.filter((_, i) => isZone(groups[i].field));
    const local = clockOf(
      groups.flatMap((group, i) => (isZone(group.field) ? [] : [[group.field, numberOf(texts[i], group)]])),
    );
    if (zones.length === 0) return fromClock(local, to);
    return bound([local, sql`coalesce(${listed(zones)})`], (clock, zone) => {
      const instant = instantIn(clock, zone);
      // A timestamp with no zone keeps the time that is written.
      const zoned = to.kind === "timestamp_ntz" ? when(sql`${instant} IS NOT NULL`, clock) : as(instant, to);
      return when(sql`${zone} IS NULL`, fromClock(clock, to), zoned);
    });
  });
}

type PlainPiece = [code: string, form: string];

const PLAIN_OFFSET: PlainPiece = ["%z", "(?:Z|[+-](?:0\\d|1[0-7]):?[0-5]\\d)"];

/** The runs of letters that `strptime` reads as Java does, and the text of which that is sure. */
const PLAIN_FIELDS: Record<string, PlainPiece> = {
  yyyy: ["%Y", "[1-9]\\d{3}"],
  yy: ["%y", "[0-5]\\d"],
  MMM: ["%b", `(?i:${SHORT_MONTHS.join("|")})`],
  MM: ["%m", "\\d\\d"],
  M: ["%m", "\\d\\d?"],
  dd: ["%d", "\\d\\d"],
  d: ["%d", "\\d\\d?"],
  HH: ["%H", "(?:[01]\\d|2[0-3])"],
  H: ["%H", "(?:[01]?\\d|2[0-3])"],
  hh: ["%I", "(?:0[1-9]|1[0-2])"],
  h: ["%I", "(?:0?[1-9]|1[0-2])"],
  a: ["%p", "[AP]M"],
  mm: ["%M", "[0-5]\\d"],
  ss: ["%S", "[0-5]\\d"],
  SSS: ["%g", "\\d{3}"],
  SSSSSS: ["%f", "\\d{6}"],
  X: PLAIN_OFFSET,
  XXX: PLAIN_OFFSET,
  Z: PLAIN_OFFSET,
};

function plainPiece(piece: PatternPiece, next?: PatternPiece): PlainPiece | undefined {
  if (piece.kind === "literal") return [piece.text.replaceAll("%", "%%"), escapeRegExp(piece.text)];
  if (piece.kind === "optional" || (piece.field === "offset" && next)) return undefined;
  // A number of no fixed width must end where its digits do.
  const mayRunOn = piece.count === 1 && next && (next.kind !== "literal" || /^\d/.test(next.text));
  return mayRunOn ? undefined : PLAIN_FIELDS[piece.letter.repeat(piece.count)];
}

/** Null where the text does not fit the pattern. */
export function parseTime(text: Value, pattern: string, to: DataType): Sql {
  const general = byFields(text, timeExpression(pattern), to);
  const pieces = patternPieces(pattern, "parsing");
  const plain = pieces.map((piece, index) => plainPiece(piece, pieces[index + 1]));
  const fields = pieces.flatMap(piece => (piece.kind === "field" ? piece.field : []));
  const has = (field: TimeField): boolean => fields.includes(field);
  const hasOneHour = has("hour1To12") ? has("halfOfDay") && !has("hour0To23") : !has("halfOfDay");
  const isPlain = plain.every(Boolean) && new Set(fields).size === fields.length && has("year") && hasOneHour;
  if (!isPlain || (has("offset") && to.kind !== "timestamp")) return general;
  const [codes, form] = [0, 1].map(side => quoteText(plain.map(piece => piece![side]).join("")));
  const read = (written: Sql): Sql => sql`try_strptime(${written}, ${codes})`;
  const withoutZ = when(sql`ends_with(${text}, 'Z')`, sql`left(${text}, -1) || '+00'`, text);
  const usual = has("offset") ? read(withoutZ) : fromClock(read(text), to);
  return when(sql`regexp_full_match(${text}, ${form})`, usual, general);
}

const PLAIN_DAY = "\\d{4}-\\d\\d-\\d\\d";
const PLAIN_CLOCK = "[ T](?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d{1,6})?";
const PLAIN_TIME = `${PLAIN_DAY}(?:${PLAIN_CLOCK})?`;
const PLAIN_INSTANT = `${PLAIN_DAY}${PLAIN_CLOCK}(?:Z|[+-](?:0\\d|1[0-7]):[0-5]\\d)`;

const trimmed = (text: Sql): Sql => sql`regexp_replace(${text}, '^[\\x00-\\x20]+|[\\x00-\\x20]+$', '', 'g')`;

/** What a cast reads, or else null. */
export function timeFromText(text: Value, to: DataType): Sql {
  const is = (form: string, of: Sql = text): Sql => sql`regexp_full_match(${of}, '${form}')`;
  if (to.kind === "date") {
    // Whatever follows a whole date is ignored.
    const day = withGroups(
      trimmed(text),
      "(?:\\+|(-))?(\\d{4,7})(?:-(\\d\\d?)(?:-(\\d\\d?)(?-i:[ T](?s:.*))?)?)?",
      4,
      (sign, year, month, day) =>
        tryAs(sql`concat(${sign}, ${year}, '-', coalesce(${month}, '1'), '-', coalesce(${day}, '1'))`, DATE),
    );
    return when(is(PLAIN_TIME), tryAs(sql`left(${text}, 10)`, DATE), day);
  }
  const plain = fromClock(tryAs(text, TIMESTAMP_NTZ), to);
  if (to.kind === "timestamp_ntz") return when(is(PLAIN_TIME), plain, byFields(trimmed(text), timeExpression(), to));
  // A time of day alone is today's.
  const dated = sql`regexp_replace(${trimmed(text)}, '^(?:T(\\d)|(\\d\\d?:))', CAST(${as("now()", DATE)} AS VARCHAR) || ' \\1\\2')`;
  return sql`CASE WHEN ${is(PLAIN_TIME)} THEN ${plain} WHEN ${is(PLAIN_INSTANT)} THEN ${tryAs(text, to)}
    ELSE ${byFields(dated, timeExpression(), to)} END`;
}

const DAYS_AHEAD = new Map(Object.entries({ yesterday: -1, today: 0, tomorrow: 1 }));

/** A constant that needs no check, so that DuckDB can fold it and skip row groups by it. Only a constant can be a word. */
export function constantTime(text: string, to: DataType): Sql | undefined {
  if (new RegExp(`^${PLAIN_TIME}$`).test(text) && dateParser()(text))
    return fromClock(as(quoteText(text), TIMESTAMP_NTZ), to);
  // A zone may follow the word, and changes nothing.
  const [, written = "", zone] = /^([a-z]+)\s*(.*)$/i.exec(text.trim()) ?? [];
  const word = !zone || timeZoneNamed(zone) ? written.toLowerCase() : "";
  if (word === "now" && !zone) return as("now()", to);
  if (word === "epoch") return to.kind === "timestamp" ? "make_timestamptz(0)" : as("'1970-01-01'", to);
  return DAYS_AHEAD.has(word) ? fromClock(sql`(${as("now()", DATE)} + ${DAYS_AHEAD.get(word)!})`, to) : undefined;
}
