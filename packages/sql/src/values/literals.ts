import {
  arrayOf,
  BINARY,
  BOOLEAN,
  countsMonths,
  type DataType,
  DOUBLE,
  doubleText,
  fail,
  INT,
  INTERVAL_UNITS,
  Instant,
  isFloating,
  isIntegral,
  isKeyed,
  LONG,
  NULL,
  TIMESTAMP,
  typeOfValue,
  unscaledDecimal,
  utcText,
} from "#schema";
import type { ExpressionOf } from "../model/expression.ts";
import { unify } from "./casts.ts";
import { fromUnscaled } from "./decimals.ts";
import { INTERVAL_PARTS } from "./intervals.ts";
import { listed, sql } from "./sql.ts";
import { anyNullable, as, mapFrom, nullOf, struct, text, typed, type Value } from "./value.ts";

/** Java gives a decimal below a millionth an exponent. */
function exactText(digits: string): string {
  const [, sign, zeros, first, rest] = /^(-?)0*\.(0{6,})([1-9])(\d*)$/.exec(digits) ?? [];
  return zeros
    ? `${sign}${first}${rest && `.${rest}`}E-${zeros.length + 1}`
    : digits.replace(/^(-?)0+(?=\d)/, "$1").replace(/^(-?)\./, "$10.");
}

export function numberValue(digits: string, type: DataType): Value {
  const number = Number(digits);
  const shown = isFloating(type) ? doubleText(number) : exactText(digits);
  // A long that a JavaScript number would round must not be mistaken for that number.
  const constant = type.kind === "long" && !Number.isSafeInteger(number) ? undefined : number;
  const count = isIntegral(type) ? digits.replace(/^-?0*(?=\d)/, "").length : undefined;
  // DuckDB misreads some exponents when it makes a decimal.
  const hasExponent = type.kind === "decimal" && digits.includes("e");
  const piece = hasExponent
    ? fromUnscaled(`'${unscaledDecimal(digits, type.precision, type.scale)}'`, type)
    : as(`'${digits}'`, type);
  return typed(piece, type, false).with({ shown, constant, digits: count });
}

export const intValue = (value: number): Value => numberValue(String(value), INT);

export function array(items: Value[]): Value {
  const values = unify(items, "items of an array");
  const type = arrayOf(values[0]?.type ?? NULL, anyNullable(values));
  return typed(as(sql`[${listed(values)}]`, type), type, false).with({ items });
}

/** A JavaScript value as a literal. */
export function literalValue(value: unknown): Value {
  if (value === null || value === undefined) return nullOf(NULL);
  switch (typeof value) {
    case "string":
      return text(value);
    case "boolean":
      return typed(String(value), BOOLEAN, false).with({ shown: String(value), constant: value });
    case "bigint":
      return BigInt.asIntN(64, value) === value
        ? numberValue(String(value), LONG)
        : fail(`${value} does not fit in a BIGINT.`);
    case "number":
      return numberValue(String(value), !Number.isSafeInteger(value) ? DOUBLE : value === (value | 0) ? INT : LONG);
  }
  if (value instanceof Date) {
    if (Number.isNaN(value.getTime())) fail("An invalid Date cannot be a literal.");
    return literalValue(new Instant(value.getTime()));
  }
  if (value instanceof Instant) {
    const shown = `TIMESTAMP '${utcText(value)}'`;
    return typed(`make_timestamptz(${value.epochMicros})`, TIMESTAMP, false).with({ shown });
  }
  if (value instanceof Uint8Array) {
    const hex = Buffer.from(value).toString("hex").toUpperCase();
    return typed(`unhex('${hex}')`, BINARY, false).with({ shown: `X'${hex}'` });
  }
  // Refuses functions, cycles and mixed types.
  typeOfValue(value, "a literal");
  if (isKeyed(value))
    return struct(Object.entries(value).map(([name, member]) => [name, literalValue(member)])).with({
      shown: "struct",
    });
  if (value instanceof Map) {
    const entries = [...value].map(([key, value]) => ({ key, value }));
    return (
      entries.length > 0 ? mapFrom(literalValue(entries)) : fail("An empty Map has no type. Use create_map().")
    ).with({ shown: "map" });
  }
  const items = Array.from(value as Iterable<unknown>, literalValue);
  return array(items).with({ shown: `array(${items.map(item => item.shown).join(", ")})` });
}

const MICROS_PER_DAY = BigInt(INTERVAL_PARTS.day.size);

export function intervalValue({ months, micros, type }: ExpressionOf<"interval">): Value {
  const { start, end } = type;
  const total = countsMonths(type) ? months : Number(micros);
  const parts = INTERVAL_UNITS.slice(INTERVAL_UNITS.indexOf(start), INTERVAL_UNITS.indexOf(end) + 1).map(unit => {
    const { size, limit, mark } = INTERVAL_PARTS[unit];
    const count = Math.floor(Math.abs(total) / size);
    return (
      (unit === start ? "" : mark) +
      String(unit === start || !limit ? count : count % limit).padStart(limit > 12 ? 2 : 1, "0")
    );
  });
  const fraction = end === "second" ? `.${String(Math.abs(total) % 1e6).padStart(6, "0")}`.replace(/\.?0*$/, "") : "";
  const shown = `INTERVAL '${total < 0 ? "-" : ""}${parts.join("")}${fraction}' ${[...new Set([start, end])].join(" TO ").toUpperCase()}`;
  const piece = `(to_months(${months}) + to_days(${micros / MICROS_PER_DAY}) + to_microseconds(${micros % MICROS_PER_DAY}))`;
  return typed(piece, type, false).with({ shown });
}
