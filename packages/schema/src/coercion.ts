// The type that two types widen to, by the rules of Spark's ANSI mode.
import {
  arrayOf,
  countsMonths,
  countsTime,
  type DataType,
  type DecimalType,
  DOUBLE,
  decimal,
  INTERVAL_UNITS,
  interval,
  isDatetime,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  LONG,
  MAX_PRECISION,
  mapOf,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from "./data-type.ts";

const DIGITS: Record<string, number> = { byte: 3, short: 5, integer: 10, long: 20 };
const MIN_ADJUSTED_SCALE = 6;

/** The decimal type that holds every value of a whole or decimal type. */
export const asDecimal = (type: DataType): DecimalType =>
  type.kind === "decimal" ? type : decimal(DIGITS[type.kind], 0);

/** The decimals that Spark casts floating types to. */
export const FLOATING_AS_DECIMAL: Record<string, DecimalType> = { float: decimal(14, 7), double: decimal(30, 15) };

export const boundedDecimal = (precision: number, scale: number): DecimalType =>
  decimal(Math.min(precision, MAX_PRECISION), Math.min(scale, MAX_PRECISION));

/** A result with too many digits gives up those after the point first, but keeps `minScale` of them. */
export function adjustedDecimal(precision: number, scale: number, minScale = MIN_ADJUSTED_SCALE): DecimalType {
  if (precision <= MAX_PRECISION) return decimal(precision, scale);
  return decimal(MAX_PRECISION, Math.max(MAX_PRECISION - (precision - scale), Math.min(scale, minScale)));
}

function widerNumber(a: DataType, b: DataType): DataType {
  if (isFloating(a) || isFloating(b)) return a.kind === b.kind ? a : DOUBLE;
  if (isIntegral(a) && isIntegral(b)) return DIGITS[a.kind] >= DIGITS[b.kind] ? a : b;
  const [x, y] = [asDecimal(a), asDecimal(b)];
  const scale = Math.max(x.scale, y.scale);
  return adjustedDecimal(Math.max(x.precision - x.scale, y.precision - y.scale) + scale, scale, 0);
}

function besideString(other: DataType): DataType | undefined {
  if (isNumeric(other)) return isIntegral(other) ? LONG : DOUBLE;
  return isNested(other) || other.kind === "interval" ? undefined : other;
}

export function commonType(a: DataType, b: DataType): DataType | undefined {
  if (a.kind === "null" || b.kind === "null") return a.kind === "null" ? b : a;
  if (isNumeric(a) && isNumeric(b)) return widerNumber(a, b);
  if (a.kind === "array" && b.kind === "array") {
    const element = commonType(a.element, b.element);
    return element && arrayOf(element, a.containsNull || b.containsNull);
  }
  if (a.kind === "map" && b.kind === "map") {
    const [key, value] = [commonType(a.key, b.key), commonType(a.value, b.value)];
    return key && value && mapOf(key, value, a.valueContainsNull || b.valueContainsNull);
  }
  if (a.kind === "struct" && b.kind === "struct") {
    const types = a.fields.map((field, i) => b.fields[i] && commonType(field.type, b.fields[i].type));
    if (a.fields.length !== b.fields.length || types.includes(undefined)) return undefined;
    return structOf(
      a.fields.map(({ name, nullable }, i) => ({ name, type: types[i]!, nullable: nullable || b.fields[i].nullable })),
    );
  }
  if (a.kind === "interval" && b.kind === "interval") {
    if (countsMonths(a) !== countsMonths(b) || countsTime(a) !== countsTime(b)) return undefined;
    const units = INTERVAL_UNITS.filter(unit => [a.start, a.end, b.start, b.end].includes(unit));
    return interval(units[0], units.at(-1));
  }
  if (a.kind === b.kind) return a;
  if (a.kind === "string" || b.kind === "string") return besideString(a.kind === "string" ? b : a);
  if (isDatetime(a) && isDatetime(b))
    return a.kind === "timestamp" || b.kind === "timestamp" ? TIMESTAMP : TIMESTAMP_NTZ;
  return undefined;
}
