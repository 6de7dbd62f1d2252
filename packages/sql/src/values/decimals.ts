// Decimal arithmetic with Spark's precision, scale and rounding.

import { adjustedDecimal, asDecimal, type DecimalType, decimal, MAX_PRECISION } from "#schema";
import { listed, type Sql, sql } from "./sql.ts";
import { as, typed, type Value } from "./value.ts";

/** DuckDB keeps a result in 64 bits, where it may overflow, unless an operand is wider than this. */
const MAX_NARROW_PRECISION = 18;

const typeOf = (value: Value): DecimalType => asDecimal(value.type);
const tenTo = (power: number): string => `CAST(1${"0".repeat(power)} AS HUGEINT)`;
const widest = (piece: Sql, scale: number): Sql => as(piece, decimal(MAX_PRECISION, scale));

export function addDecimals(operator: "+" | "-", a: Value, b: Value): Value {
  const [x, y] = [typeOf(a), typeOf(b)];
  const scale = Math.max(x.scale, y.scale);
  const precision = Math.max(x.precision - x.scale, y.precision - y.scale) + scale + 1;
  const type = adjustedDecimal(precision, scale);
  // One more digit than the result keeps, so that what is dropped can still carry.
  const working = decimal(type.precision, Math.min(scale, type.scale + 1));
  return typed(as(sql`${as(a, working)} ${operator} ${as(b, working)}`, type), type);
}

export function multiplyDecimals(a: Value, b: Value): Value {
  const [x, y] = [typeOf(a), typeOf(b)];
  const [precision, scale] = [x.precision + y.precision + 1, x.scale + y.scale];
  const type = adjustedDecimal(precision, scale);
  if (type.scale === scale) {
    const isNarrow = precision - 1 <= MAX_NARROW_PRECISION;
    const left = isNarrow ? x : decimal(Math.max(x.precision, MAX_NARROW_PRECISION + 1), x.scale);
    return typed(as(sql`${as(a, left)} * ${as(b, y)}`, type), type);
  }
  // The whole product may not fit in 128 bits though the rounded one does, so whole parts and fractions go apart.
  const parts = (value: Value, { scale }: DecimalType): Sql[] => {
    const kept = Math.min(scale, MAX_NARROW_PRECISION);
    return [widest(sql`trunc(${value})`, 0), widest(sql`${value} - trunc(${value})`, kept)];
  };
  const working = Math.min(scale, type.scale + 4);
  const products = parts(a, x).flatMap(left => parts(b, y).map(right => widest(sql`${left} * ${right}`, working)));
  return typed(as(listed(products, " + "), type), type);
}

/** A decimal's digits, without its point. */
export function unscaled(value: Value): Sql {
  const { precision, scale } = typeOf(value);
  if (scale === 0) return sql`CAST(${value} AS HUGEINT)`;
  if (precision + scale >= MAX_PRECISION) return sql`CAST(replace(CAST(${value} AS VARCHAR), '.', '') AS HUGEINT)`;
  return sql`CAST(${widest(value, scale)} * ${widest(`1${"0".repeat(scale)}`, 0)} AS HUGEINT)`;
}

/** Long division of the digits, since DuckDB's `/` gives a double. `b` must not be zero. */
export function quotient(a: Value, b: Value, type: DecimalType): Value {
  const shift = type.scale - typeOf(a).scale + typeOf(b).scale;
  const [up, down] = [tenTo(Math.max(0, shift)), tenTo(Math.max(0, -shift))];
  const halfUp = `sign(n) * sign(d) * (abs(n) // abs(d) * ${up} + (abs(n) % abs(d) * ${up} + abs(d) // 2) // abs(d))`;
  const digits = sql`invoke(lambda n, d: ${halfUp}, ${unscaled(a)}, ${unscaled(b)} * ${down})`;
  const step =
    type.scale === 0 ? "1" : `CAST('0.${"1".padStart(type.scale, "0")}' AS DECIMAL(${type.scale},${type.scale}))`;
  return typed(as(sql`${widest(digits, 0)} * ${step}`, type), type);
}

export function divideDecimals(a: Value, b: Value): Value {
  const [x, y] = [typeOf(a), typeOf(b)];
  const scale = Math.max(6, x.scale + y.precision + 1);
  return quotient(a, b, adjustedDecimal(x.precision - x.scale + y.scale + scale, scale));
}

export function remainderType(a: Value, b: Value): DecimalType {
  const [x, y] = [typeOf(a), typeOf(b)];
  const scale = Math.max(x.scale, y.scale);
  return adjustedDecimal(Math.min(x.precision - x.scale, y.precision - y.scale) + scale, scale);
}
