// Spark's ANSI casts. DuckDB's own round where Spark cuts, and read text that Spark refuses.

import { intervalParser } from "#builtins";
import {
  type Condition,
  commonType,
  countsMonths,
  type DataType,
  type DecimalType,
  DOUBLE,
  decimal,
  fail,
  isDatetime,
  isFloating,
  isIntegral,
  isNumeric,
  LONG,
  MAX_PRECISION,
  NULL,
  STRING,
  sameType,
  typeName,
  unsized,
} from "#schema";
import { builtin } from "./builtins.ts";
import { instantOf, localOf, sinceEpoch } from "./clocks.ts";
import { INTERVAL_PARTS, intervalOf, isMixed, totalOf } from "./intervals.ts";
import { toText } from "./printing.ts";
import { type Sql, sql } from "./sql.ts";
import { constantTime, timeFromText } from "./time-text.ts";
import {
  as,
  described,
  entriesOf,
  fieldsOf,
  mapFrom,
  mapItems,
  nullOf,
  raiseAs,
  sharing,
  struct,
  text,
  tryAs,
  typed,
  unlessNull,
  type Value,
  when,
} from "./value.ts";
import { toVariant, variantPart } from "./variants.ts";

const BLANKS = "[\\x00-\\x20]*";
const DECIMAL_TEXT = "[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?";

const matches = (text: Sql, pattern: string): Sql => sql`regexp_full_match(${text}, '${BLANKS}(${pattern})${BLANKS}')`;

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
    case "timestamp":
    case "timestamp_ntz":
      return timeFromText(text, to);
    case "interval":
      return builtin("parseInterval", [text], to);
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
    // The largest long is 2 ** 63 as a double, so Spark takes that for it.
    if (isFloating(from) && to.kind === "long")
      return {
        partial: when(
          sql`${x} = ${as(`${2n ** 63n}`, DOUBLE)}`,
          as(`${2n ** 63n - 1n}`, LONG),
          tryAs(sql`trunc(${x})`, to),
        ),
      };
    if (isIntegral(to)) return { partial: tryAs(isIntegral(from) ? x : sql`trunc(${x})`, to) };
    return { partial: isFloating(from) ? decimalFromDouble(as(x, DOUBLE), to as DecimalType) : tryAs(x, to) };
  }
  if (isNumeric(from) && to.kind === "boolean") return { exact: sql`(${x} <> 0)` };
  if (isDatetime(from) && isDatetime(to)) return { exact: to.kind === "timestamp" ? instantOf(x) : as(localOf(x), to) };
  if (isNumeric(from) && to.kind === "timestamp") {
    // A wide decimal is many times slower than a whole number.
    const micros = isIntegral(from)
      ? sql`(CAST(${x} AS HUGEINT) * 1000000)`
      : sql`trunc(${isFloating(from) ? as(x, DOUBLE) : as(x, decimal(30, 7))} * 1000000)`;
    return { partial: sql`make_timestamptz(${tryAs(micros, LONG)})` };
  }
  if (from.kind === "timestamp" && isNumeric(to)) {
    const seconds = sql`(${as(sql`epoch_us(${x})`, decimal(30, 0))} * 0.000001)`;
    return { partial: tryAs(isIntegral(to) ? sinceEpoch(x, 1e6) : seconds, to) };
  }
  if (from.kind === "interval" && isNumeric(to) && !isFloating(to)) {
    const [total, { size }] = [totalOf(x), INTERVAL_PARTS[from.end]];
    return {
      partial: tryAs(from.end === "second" && !isIntegral(to) ? sql`${total} / ${size}` : sql`${total} // ${size}`, to),
    };
  }
  if (isIntegral(from) && to.kind === "interval")
    return { exact: intervalOf(sql`${as(x, LONG)} * ${INTERVAL_PARTS[to.end].size}`, to) };
  if (from.kind === "decimal" && to.kind === "interval" && !isMixed(to)) {
    const { size } = INTERVAL_PARTS[to.end];
    const total = sql`round(${as(x, decimal(MAX_PRECISION, Math.min(from.scale, 12)))} * ${size})`;
    return { exact: intervalOf(to.end === "second" ? total : sql`${as(total, LONG)} // ${size} * ${size}`, to) };
  }
  if (from.kind === "interval" && to.kind === "interval" && countsMonths(from) === countsMonths(to)) {
    const { size } = INTERVAL_PARTS[to.end];
    if (size <= INTERVAL_PARTS[from.end].size || to.end === "second") return { exact: x.sql };
    return { exact: intervalOf(sql`${totalOf(x)} // ${size} * ${size}`, to) };
  }
  return { partial: undefined };
}

function convert(x: Value, to: DataType, orNull: boolean): Value {
  const from = x.type;
  if (from.kind === "variant") return variantPart(x, text("$"), to, orNull);
  if (to.kind === "variant") return toVariant(x);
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
  if (how.partial === undefined)
    fail("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", `Cannot cast ${described(x)} to ${target}.`);
  // As in Spark, text that is no calendar interval is null.
  if (orNull || isMixed(to)) return typed(how.partial, to);
  const overflow = to.kind === "decimal" ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION" : "CAST_OVERFLOW";
  const condition = from.kind === "string" ? "CAST_INVALID_INPUT" : overflow;
  const refusal = raiseAs(condition)`The value '${x}' cannot be cast to ${target}. Use try_cast to get NULL instead.`;
  const checked = sql`coalesce(${how.partial}, ${refusal})`;
  return typed(
    // Spark makes a null decimal of NaN and of the infinities.
    isFloating(from) && to.kind === "decimal" ? when(sql`isfinite(${x})`, checked) : unlessNull([x], checked),
    to,
    x.nullable || from.kind === "string" || to.kind === "decimal" || isFloating(from),
  );
}

const WHOLE_LIMITS: Partial<Record<DataType["kind"], number>> = {
  byte: 2 ** 7,
  short: 2 ** 15,
  integer: 2 ** 31,
  long: 2 ** 63,
};

/** A literal that plainly fits needs no check, so that DuckDB can fold it and skip row groups by it. */
function plainlyFits({ constant, type }: Value, to: DataType): boolean {
  if (typeof constant !== "number" || !isIntegral(type)) return false;
  if (to.kind === "decimal") return Math.abs(constant) < 10 ** (to.precision - to.scale);
  return Math.abs(constant) < (WHOLE_LIMITS[to.kind] ?? 0);
}

function fromConstantText(constant: Value["constant"], to: DataType): Sql | undefined {
  if (typeof constant !== "string") return undefined;
  if (to.kind !== "interval") return isDatetime(to) ? constantTime(constant, to) : undefined;
  const span = intervalParser(to)(constant);
  return span && `(to_months(${span.months}) + to_days(${span.days}) + to_microseconds(${span.microseconds}))`;
}

/** What a constant is after a cast, where that is sure. */
function constantAs(value: Value, to: DataType): Value["constant"] {
  const { constant, type } = value;
  if (typeof constant !== "number") return undefined;
  if (isFloating(to)) return to.kind === "float" ? Math.fround(constant) : constant;
  if (to.kind === "string") return isIntegral(type) ? String(constant) : undefined;
  return plainlyFits(value, to) ? constant : undefined;
}

/** With `orNull`, a value that does not convert gives null and not an error. */
export function cast(value: Value, declared: DataType, orNull = false): Value {
  const to = unsized(declared);
  if (sameType(value.type, to)) return value;
  const { shown, label, constant } = value;
  // Not every value of the null type is a literal: raise_error has that type too. Any type can be cast from a string.
  if (value.type.kind === "null")
    return (value.sql.canFail ? typed(as(as(value, STRING), to), to) : nullOf(to)).with({
      shown,
      label,
    });
  const plain = fromConstantText(constant, to) ?? (plainlyFits(value, to) ? as(value, to) : undefined);
  const result = plain ? typed(plain, to, false) : sharing([value], x => convert(x, to, orNull));
  return result.with({ shown, label, constant: constantAs(value, to) });
}

/** As in a file, a decimal in CSV or JSON may have commas between its thousands, and `1,5` is not 15. */
export function decimalFromField(field: Sql, to: DataType): Value {
  const isGrouped = sql`regexp_full_match(${field}, '[+-]?[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?')`;
  return cast(typed(when(isGrouped, sql`replace(${field}, ',', '')`, field), STRING), to, true);
}

/** The values, cast to the type that they all widen to. `what` names them in an error. */
export function unify(values: Value[], what: string, misfit: Condition = "DATATYPE_MISMATCH.DATA_DIFF_TYPES"): Value[] {
  let type = NULL;
  for (const value of values) {
    const other = values.find(each => each.type.kind !== "null")!;
    type =
      commonType(type, value.type) ??
      fail(
        misfit,
        `The ${what} must have one type, but ${described(other)} and ${described(value)} do not. Cast one of them.`,
      );
  }
  return values.map(value => cast(value, type).with({ type }));
}
