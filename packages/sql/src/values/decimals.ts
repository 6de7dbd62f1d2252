// Decimal arithmetic with Spark's precision, scale and rounding.

import {
  adjustedDecimal,
  asDecimal,
  boundedDecimal,
  type DecimalType,
  DOUBLE,
  decimal,
  LONG,
  MAX_PRECISION,
} from "#schema";
import { type Sql, sql } from "./sql.ts";
import { as, bound, typed, type Value, when } from "./value.ts";
import { wideProduct, wideQuotient } from "./wide-decimals.ts";

/** DuckDB keeps a result in 64 bits, where it may overflow, unless an operand is wider than this. */
const MAX_NARROW_PRECISION = 18;

const typeOf = (value: Value): DecimalType => asDecimal(value.type);
const power = (zeros: number): string => `1${"0".repeat(zeros)}`;
const tenTo = (zeros: number): string => `CAST(${power(zeros)} AS HUGEINT)`;
const widest = (piece: Sql, scale: number): Sql => as(piece, decimal(MAX_PRECISION, scale));

const unit = (scale: number): string =>
  scale === 0 ? "1" : `CAST('0.${"1".padStart(scale, "0")}' AS DECIMAL(${scale},${scale}))`;

/** Whether a number of about this size, a double, surely fits in 38 digits with `scale` of them after the point. */
const hasRoom = (size: Sql, scale: number): Sql => sql`${size} < 0.9e${MAX_PRECISION - scale}`;

/** The decimal that has these digits. */
export const fromUnscaled = (digits: Sql, type: DecimalType): Value =>
  typed(as(sql`${widest(digits, 0)} * ${unit(type.scale)}`, type), type);

export function addDecimals(operator: "+" | "-", a: Value, b: Value): Value {
  const [x, y] = [typeOf(a), typeOf(b)];
  const scale = Math.max(x.scale, y.scale);
  const precision = Math.max(x.precision - x.scale, y.precision - y.scale) + scale + 1;
  const type = adjustedDecimal(precision, scale);
  const sum = (to: DecimalType): Sql => as(sql`${as(a, to)} ${operator} ${as(b, to)}`, type);
  if (type.scale === scale) return typed(sum(type), type);
  // Where the whole sum has no room, the digits that the result keeps are added apart from those that it rounds off.
  const kept = (value: Value): Sql => (typeOf(value).scale > type.scale ? sql`trunc(${value}, ${type.scale})` : value);
  const rest = (value: Value): Sql => widest(sql`${value} - ${kept(value)}`, scale);
  const rests = sql`(${rest(a)} ${operator} ${rest(b)})`;
  const large = sql`(${as(kept(a), type)} ${operator} ${as(kept(b), type)})`;
  // With the sign of the whole, a tie among the rests is rounded the right way.
  const loan = sql`sign(${large}) * 2 * ${unit(type.scale)}`;
  const apart = sql`${large} - ${as(loan, type)} + ${as(sql`${rests} + ${widest(loan, scale)}`, type)}`;
  const size = sql`abs(${as(a, DOUBLE)}) + abs(${as(b, DOUBLE)})`;
  return typed(when(hasRoom(size, scale), sum(decimal(MAX_PRECISION, scale)), as(apart, type)), type);
}

export function multiplyDecimals(a: Value, b: Value): Value {
  const [x, y] = [typeOf(a), typeOf(b)];
  const [precision, scale] = [x.precision + y.precision + 1, x.scale + y.scale];
  const type = adjustedDecimal(precision, scale);
  const isNarrow = precision - 1 <= MAX_NARROW_PRECISION;
  const left = isNarrow ? x : decimal(Math.max(x.precision, MAX_NARROW_PRECISION + 1), x.scale);
  const product = as(sql`${as(a, left)} * ${as(b, y)}`, type);
  if (type.scale === scale || precision - 1 <= MAX_PRECISION) return typed(product, type);
  const wide = fromUnscaled(wideProduct(unscaled(a), unscaled(b), scale - type.scale), type);
  if (scale >= MAX_PRECISION) return wide;
  return typed(when(hasRoom(sql`abs(${as(a, DOUBLE)} * ${as(b, DOUBLE)})`, scale), product, wide), type);
}

/** Whether `shortDigits` has room. */
const isShort = ({ precision, scale }: DecimalType): boolean => precision + scale < MAX_NARROW_PRECISION;

function shortDigits(value: Value): Sql {
  const { scale } = typeOf(value);
  return as(scale === 0 ? value : sql`${value} * ${as(power(scale), decimal(scale + 1, 0))}`, LONG);
}

/** A decimal's digits, without its point. */
export function unscaled(value: Value): Sql {
  const { precision, scale } = typeOf(value);
  if (scale === 0) return sql`CAST(${value} AS HUGEINT)`;
  if (isShort(typeOf(value))) return sql`CAST(${shortDigits(value)} AS HUGEINT)`;
  if (precision + scale >= MAX_PRECISION) return sql`CAST(replace(CAST(${value} AS VARCHAR), '.', '') AS HUGEINT)`;
  return sql`CAST(${widest(value, scale)} * ${widest(power(scale), 0)} AS HUGEINT)`;
}

/** `n * up / d`, rounded half up. The product must have room. */
const shortQuotient = (n: Sql, d: Sql, up: string): Sql => sql`(${n} * ${up} + sign(${n}) * (abs(${d}) // 2)) // ${d}`;

/** As `shortQuotient`, for any `n`. */
function longQuotient(n: Sql, d: Sql, shift: number, divisor: DecimalType): Sql {
  const wide = wideQuotient(n, d, shift);
  if (shift >= MAX_PRECISION) return wide;
  const up = tenTo(shift);
  const inTwoSteps = sql`${n} // ${d} * ${up} + ${shortQuotient(sql`(${n} % ${d})`, d, up)}`;
  const room = MAX_PRECISION - shift;
  return divisor.precision <= room ? inTwoSteps : when(sql`abs(${d}) < ${tenTo(room)}`, inTwoSteps, wide);
}

/** Divides the digits, since DuckDB's `/` gives a double, and in 64 bits where they surely fit. `b` must not be zero. */
export function quotient(a: Value, b: Value, type: DecimalType): Value {
  const [x, y] = [typeOf(a), typeOf(b)];
  const shift = type.scale - x.scale + y.scale;
  if (isShort(x) && isShort(y) && Math.max(x.precision + shift, type.scale) < MAX_NARROW_PRECISION) {
    const digits = bound([shortDigits(a), shortDigits(b)], (n, d) => shortQuotient(n, d, power(shift)));
    return typed(as(sql`${as(digits, decimal(MAX_NARROW_PRECISION, 0))} * ${unit(type.scale)}`, type), type);
  }
  const room = MAX_PRECISION - shift;
  const digits = bound([unscaled(a), unscaled(b)], (n, d) => {
    if (room <= 0) return longQuotient(n, d, shift, y);
    const short = shortQuotient(n, d, tenTo(shift));
    return x.precision <= room ? short : when(sql`abs(${n}) < ${tenTo(room)}`, short, longQuotient(n, d, shift, y));
  });
  return fromUnscaled(digits, type);
}

export function divideDecimals(a: Value, b: Value): Value {
  const [x, y] = [typeOf(a), typeOf(b)];
  const scale = Math.max(6, x.scale + y.precision + 1);
  return quotient(a, b, adjustedDecimal(x.precision - x.scale + y.scale + scale, scale));
}

/** A type in which neither loses a digit after the point. */
function exactType(a: Value, b: Value): DecimalType {
  const [x, y] = [typeOf(a), typeOf(b)];
  const scale = Math.max(x.scale, y.scale);
  return boundedDecimal(Math.max(x.precision - x.scale, y.precision - y.scale) + scale, scale);
}

export function decimalRemainder(a: Value, b: Value): Value {
  const [x, y] = [typeOf(a), typeOf(b)];
  const both = exactType(a, b);
  const type = adjustedDecimal(Math.min(x.precision - x.scale, y.precision - y.scale) + both.scale, both.scale);
  return typed(as(sql`${as(a, both)} % ${as(b, both)}`, type), type);
}

/** Cut toward zero. */
export function wholeQuotient(a: Value, b: Value): Sql {
  const digits = (value: Value, other: Value): Sql =>
    sql`${unscaled(value)} * ${tenTo(Math.max(0, typeOf(other).scale - typeOf(value).scale))}`;
  return as(sql`${digits(a, b)} // (${digits(b, a)})`, LONG);
}
