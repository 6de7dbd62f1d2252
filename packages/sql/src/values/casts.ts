// Spark's ANSI casts. DuckDB's own round where Spark cuts, and read text that Spark refuses.

import {
  commonType,
  countsMonths,
  DATE,
  type DataType,
  type DecimalType,
  DOUBLE,
  decimal,
  engineType,
  fail,
  isDatetime,
  isFloating,
  isIntegral,
  isNumeric,
  LONG,
  MAX_PRECISION,
  NULL,
  sameType,
  typeName,
} from "#schema";
import { firstOccasion, instantOf } from "./clocks.ts";
import { INTERVAL_PARTS, monthsIn, toText } from "./printing.ts";
import { type Sql, sql } from "./sql.ts";
import {
  as,
  described,
  entriesOf,
  fieldsOf,
  mapFrom,
  mapItems,
  nullOf,
  raise,
  sharing,
  struct,
  typed,
  unlessNull,
  type Value,
  when,
} from "./value.ts";

const tryAs = (piece: Sql, type: DataType): Sql => sql`TRY_CAST(${piece} AS ${engineType(type)})`;
const BLANKS = "[\\x00-\\x20]*";
const DAY = "\\d{4,6}-\\d\\d?-\\d\\d?";
const DECIMAL_TEXT = "[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?";
const ISO_DAY = /^\d{4}-\d\d-\d\d$/;

const matches = (text: Sql, pattern: string): Sql => sql`regexp_full_match(${text}, '${BLANKS}(${pattern})${BLANKS}')`;

function dateFromText(text: Value): Sql {
  const day = sql`regexp_extract(${text}, '[\\d-]+')`;
  const whole = sql`CASE WHEN regexp_full_match(${text}, '${DAY}') THEN ${text} WHEN ${matches(text, `${DAY}([ T].*)?`)} THEN ${day} WHEN ${matches(text, "\\d{4}-\\d\\d?")} THEN ${day} || '-01'
    WHEN ${matches(text, "\\d{4}")} THEN ${day} || '-01-01' END`;
  return tryAs(whole, DATE);
}

function timeFromText(text: Value, to: DataType): Sql {
  const hour = `${DAY}[ T]([01]?\\d|2[0-3])`;
  const written = tryAs(sql`trim(${text})`, to);
  const others = sql`WHEN ${matches(text, hour)} THEN ${tryAs(sql`trim(${text}) || ':00:00'`, to)}
    WHEN ${matches(text, "[\\d-]+")} THEN ${as(dateFromText(text), to)} END`;
  if (to.kind === "timestamp_ntz") return sql`CASE WHEN ${matches(text, `${hour}:\\d.*`)} THEN ${written} ${others}`;
  const region = "[A-Za-z]+/[\\w/+-]+";
  return sql`coalesce(${firstOccasion(sql`CASE WHEN ${matches(text, `${hour}:\\d[\\d:.]*`)} THEN ${written} ${others}`)},
    CASE WHEN ${matches(text, `${hour}:\\d[\\d:.]* ${region}`)} THEN ${firstOccasion(written, sql`regexp_extract(${text}, '${region}')`)}
    WHEN ${matches(text, `${hour}:\\d.*`)} THEN ${written} END)`;
}

/** DuckDB refuses `1e-6` for a type with no room before the point, so it is read as a wider one first. */
const decimalFromText = (text: Sql, to: DecimalType): Sql =>
  tryAs(tryAs(text, decimal(to.precision < 16 ? 18 : MAX_PRECISION, to.scale)), to);

/** Spark rounds the digits that a double prints as, not its binary value. Only a near tie or a long number needs them. */
function decimalFromDouble(x: Sql, to: DecimalType): Sql {
  const scaled = sql`abs(${x} * 1e${to.scale})`;
  const isPlain = sql`${scaled} < 1e14 AND abs(${scaled} - floor(${scaled}) - 0.5) > ${scaled} * 1e-15`;
  return when(isPlain, tryAs(x, to), decimalFromText(sql`CAST(${x} AS VARCHAR)`, to));
}

/** Null where the text is not a value of the type. */
function fromText(text: Value, to: DataType): Sql | undefined {
  if (isIntegral(to)) return when(matches(text, "[+-]?\\d+"), tryAs(text, to));
  switch (to.kind) {
    case "decimal":
      return when(matches(text, DECIMAL_TEXT), decimalFromText(text, to));
    case "float":
    case "double":
      return sql`CASE WHEN ${matches(text, `${DECIMAL_TEXT}|(?i:nan|[+-]?inf(inity)?)`)} THEN ${tryAs(text, to)}
        WHEN ${matches(text, `${DECIMAL_TEXT}[dDfF]`)} THEN ${tryAs(sql`rtrim(${text}, 'dDfF ')`, to)} END`;
    case "boolean":
      return sql`CASE WHEN ${matches(text, "(?i)t|true|y|yes|1")} THEN true WHEN ${matches(text, "(?i)f|false|n|no|0")} THEN false END`;
    case "date":
      return dateFromText(text);
    case "timestamp":
    case "timestamp_ntz":
      return timeFromText(text, to);
    default:
      return undefined;
  }
}

function holdsEvery(from: DataType, to: DataType): boolean {
  if (isFloating(to) || from.kind === "boolean") return true;
  const common = commonType(from, to);
  return (
    common !== undefined &&
    sameType(common, to) &&
    !(from.kind === "decimal" && to.kind === "decimal" && to.precision - to.scale < from.precision - from.scale)
  );
}

/** A cast between simple types: `exact` SQL always has an answer, and `partial` SQL gives null where there is none. */
function simpleCast(x: Value, to: DataType): { exact: Sql } | { partial: Sql | undefined } {
  const from = x.type;
  if (from.kind === "string") return to.kind === "binary" ? { exact: sql`encode(${x})` } : { partial: fromText(x, to) };
  if (isNumeric(to) && (isNumeric(from) || from.kind === "boolean")) {
    if (from.kind === "double" && to.kind === "float")
      return { exact: sql`coalesce(${tryAs(x, to)}, ${as(sql`${x} * ${as("'inf'", DOUBLE)}`, to)})` };
    if (holdsEvery(from, to)) return { exact: as(x, to) };
    if (isIntegral(to)) return { partial: tryAs(isIntegral(from) ? x : sql`trunc(${x})`, to) };
    return { partial: isFloating(from) ? decimalFromDouble(as(x, DOUBLE), to as DecimalType) : tryAs(x, to) };
  }
  if (isNumeric(from) && to.kind === "boolean") return { exact: sql`(${x} <> 0)` };
  if (isDatetime(from) && isDatetime(to)) return { exact: to.kind === "timestamp" ? instantOf(x) : as(x, to) };
  if (isNumeric(from) && to.kind === "timestamp") {
    const micros = sql`trunc(${isFloating(from) ? as(x, DOUBLE) : as(x, decimal(30, 7))} * 1000000)`;
    return { partial: sql`make_timestamptz(${tryAs(micros, LONG)})` };
  }
  if (from.kind === "timestamp" && isNumeric(to)) {
    const seconds = sql`(${as(sql`epoch_us(${x})`, decimal(30, 0))} * 0.000001)`;
    return { partial: tryAs(isIntegral(to) ? sql`floor(${seconds})` : seconds, to) };
  }
  if (from.kind === "interval" && isNumeric(to) && !isFloating(to)) {
    const [total, { size }] = [countsMonths(from) ? monthsIn(x) : sql`epoch_us(${x})`, INTERVAL_PARTS[from.end]];
    return {
      partial: tryAs(from.end === "second" && !isIntegral(to) ? sql`${total} / ${size}` : sql`${total} // ${size}`, to),
    };
  }
  if (isIntegral(from) && to.kind === "interval") return { exact: sql`to_${to.end}s(${x})` };
  if (from.kind === "interval" && to.kind === "interval" && countsMonths(from) === countsMonths(to)) {
    const { size } = INTERVAL_PARTS[to.end];
    if (size <= INTERVAL_PARTS[from.end].size || to.end === "second") return { exact: x.sql };
    return { exact: sql`to_${to.end}s(${countsMonths(from) ? monthsIn(x) : sql`epoch_us(${x})`} // ${size})` };
  }
  return { partial: undefined };
}

function convert(x: Value, to: DataType, orNull: boolean): Value {
  const from = x.type;
  if (to.kind === "string") return toText(x);
  if (from.kind === "array" && to.kind === "array") return mapItems(x, item => cast(item, to.element, orNull));
  if (from.kind === "map" && to.kind === "map") {
    return mapFrom(
      mapItems(entriesOf(x), entry => {
        const [key, value] = fieldsOf(entry);
        return struct([
          ["key", cast(key, to.key)],
          ["value", cast(value, to.value, orNull)],
        ]);
      }),
    );
  }
  if (from.kind === "struct" && to.kind === "struct" && from.fields.length === to.fields.length) {
    const members = fieldsOf(x).map((field, i): [string, Value] => [
      to.fields[i].name,
      cast(field, to.fields[i].type, orNull),
    ]);
    return typed(unlessNull([x], struct(members)), to, x.nullable);
  }
  const how = simpleCast(x, to);
  if ("exact" in how) return typed(how.exact, to, x.nullable);
  const target = typeName(to).toUpperCase();
  if (how.partial === undefined) fail(`Cannot cast ${described(x)} to ${target}.`);
  if (orNull) return typed(how.partial, to);
  const refusal = raise`The value '${x}' cannot be cast to ${target}. Use try_cast to get NULL instead.`;
  return typed(
    unlessNull([x], sql`coalesce(${how.partial}, ${refusal})`),
    to,
    x.nullable || from.kind === "string" || to.kind === "decimal" || isFloating(from),
  );
}

/** A literal that plainly fits needs no check, so that DuckDB can fold it and skip row groups by it. */
function plainlyFits({ constant, type }: Value, to: DataType): boolean {
  if (typeof constant === "string") {
    return isDatetime(to) && ISO_DAY.test(constant) && new Date(constant).toJSON()?.startsWith(constant) === true;
  }
  if (typeof constant !== "number" || !isIntegral(type)) return false;
  if (to.kind === "decimal") return Math.abs(constant) < 10 ** (to.precision - to.scale);
  return isIntegral(to) && Math.abs(constant) < (to.kind === "integer" ? 2 ** 31 : 128);
}

/** With `orNull`, a value that does not convert gives null and not an error. */
export function cast(value: Value, to: DataType, orNull = false): Value {
  if (sameType(value.type, to)) return value;
  const { shown, label, constant } = value;
  // Not every value of the null type is a literal: raise_error has that type too.
  if (value.type.kind === "null")
    return (value.sql.canFail ? typed(when(sql`${value} IS NULL`, nullOf(to)), to) : nullOf(to)).with({
      shown,
      label,
    });
  const result = plainlyFits(value, to)
    ? typed(to.kind === "timestamp" ? instantOf(as(value, DATE)) : as(value, to), to, false)
    : sharing([value], x => convert(x, to, orNull));
  const keepsValue = isNumeric(to) && typeof constant === "number" && (isIntegral(value.type) || isFloating(to));
  return result.with({
    shown,
    label,
    constant: keepsValue ? constant : to.kind === "string" && isIntegral(value.type) ? constant?.toString() : undefined,
  });
}

/** The values, cast to the type that they all widen to. `what` names them in an error. */
export function unify(values: Value[], what: string): Value[] {
  let type = NULL;
  for (const value of values) {
    const other = values.find(each => each.type.kind !== "null")!;
    type =
      commonType(type, value.type) ??
      fail(`The ${what} must have one type, but ${described(other)} and ${described(value)} do not. Cast one of them.`);
  }
  return values.map(value => cast(value, type).with({ type }));
}
