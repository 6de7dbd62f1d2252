import {
  BYTE,
  type DataType,
  DOUBLE,
  decimal,
  FLOAT,
  fail,
  INT,
  INTERVAL_UNITS,
  type IntervalUnit,
  interval,
  intervalUnit,
  LONG,
  MAX_PRECISION,
  SHORT,
  TokenCursor,
} from "#schema";
import type { Expression } from "../model/expression.ts";

const WHOLE_SUFFIXES: Record<string, [DataType, bits: number]> = { y: [BYTE, 8], s: [SHORT, 16], l: [LONG, 64] };

const fits = (digits: string | bigint, bits: number): boolean => BigInt.asIntN(bits, BigInt(digits)) === BigInt(digits);

/** The number that comes next, typed as Spark types it: `1` is an int, `1.5` a decimal and `1e3` a double. */
export function numberLiteral(cursor: TokenCursor, sign: "" | "-"): Expression {
  const at = cursor.position;
  const [, digits, suffix] = /^(.*?)(bd|[lsydf]?)$/.exec(sign + cursor.next().value.toLowerCase())!;
  const typed = (type: DataType): Expression => ({ kind: "number", digits, type, at });
  const isWhole = /^-?\d+$/.test(digits);
  if (suffix in WHOLE_SUFFIXES) {
    const [type, bits] = WHOLE_SUFFIXES[suffix];
    return isWhole && fits(digits, bits)
      ? typed(type)
      : fail("INVALID_NUMERIC_LITERAL_RANGE", `${digits} is not a whole number of ${bits} bits.`, at);
  }
  const floating = (type: DataType, value: number): Expression =>
    Number.isFinite(value)
      ? typed(type)
      : fail("INVALID_NUMERIC_LITERAL_RANGE", `${digits} is too large for a ${type.kind.toUpperCase()}.`, at);
  if (suffix === "f") return floating(FLOAT, Math.fround(Number(digits)));
  if (suffix === "d" || (suffix === "" && digits.includes("e"))) return floating(DOUBLE, Number(digits));
  if (isWhole && suffix === "" && fits(digits, 64)) return typed(fits(digits, 32) ? INT : LONG);
  const [, whole, fraction = "", exponent = "0"] = /^-?0*(\d*)(?:\.(\d*))?(?:e(.*))?$/.exec(digits)!;
  const scale = Math.max(0, fraction.length - Number(exponent));
  const precision = Math.max(1, Math.max(0, whole.length + Number(exponent)) + scale);
  if (precision > MAX_PRECISION)
    fail(`A decimal has at most ${MAX_PRECISION} digits. End it with D to make it a double.`, at);
  return typed(decimal(precision, scale));
}

/** Each unit that an interval may be written in: the unit of its type, and how many months or microseconds it is. */
const UNITS = new Map<string, [IntervalUnit, number]>(
  Object.entries({
    YEAR: ["year", 12],
    MONTH: ["month", 1],
    WEEK: ["day", 604_800e6],
    DAY: ["day", 86_400e6],
    HOUR: ["hour", 3600e6],
    MINUTE: ["minute", 60e6],
    SECOND: ["second", 1e6],
    MILLISECOND: ["second", 1e3],
    MICROSECOND: ["second", 1],
  }),
);

/** Each amount is in months or in microseconds. */
type Amounts = [amount: bigint, unit: IntervalUnit][];

/** How many of a unit make the next one up. */
const LIMITS: Partial<Record<IntervalUnit, number>> = { month: 12, hour: 24, minute: 60, second: 60 };

const unitAhead = (cursor: TokenCursor, ahead: number): string | undefined =>
  [cursor.peek(ahead).key.replace(/S$/, "")].find(unit => UNITS.has(unit));

/** Such as `1 day -2 hours`, `'3' month` or `'1 02:30' day to minute`. */
function amounts(cursor: TokenCursor): Amounts {
  const found: Amounts = [];
  for (;;) {
    const signed = cursor.sees("-") || cursor.sees("+") ? 1 : 0;
    const unit = unitAhead(cursor, signed + 1);
    if (!unit || !["number", "string"].includes(cursor.peek(signed).kind)) return found;
    const at = cursor.position;
    let sign = cursor.acceptAny("-", "+") === "-" ? -1n : 1n;
    const text = cursor.next().value.trim();
    cursor.next();
    const end = cursor.accept("TO") ? (intervalUnit(cursor) ?? cursor.unexpected("a unit")) : undefined;
    const units = end
      ? INTERVAL_UNITS.slice(INTERVAL_UNITS.indexOf(UNITS.get(unit)![0]), INTERVAL_UNITS.indexOf(end) + 1)
      : [unit];
    if (text.startsWith("-")) sign = -sign;
    const parts = text.replace(/^[-+]\s*/, "").split(/[-: ]/);
    if (parts.length !== units.length) fail(`'${text}' is not an interval of that form.`, at);
    for (const [index, part] of parts.entries()) {
      const name = units[index].toUpperCase();
      const [typeUnit, size] = UNITS.get(name)!;
      if (!(name === "SECOND" ? /^\d+(\.\d*)?$/ : /^\d+$/).test(part))
        fail(`'${part}' is not a whole number of ${name.toLowerCase()}s.`, at);
      if (index > 0 && Number(part) >= LIMITS[typeUnit]!)
        fail(`The ${typeUnit}s of '${text}' must be fewer than ${LIMITS[typeUnit]}.`, at);
      // Digits past the microsecond are cut, not rounded.
      const [whole, fraction = ""] = part.split(".");
      found.push([sign * (BigInt(whole) * BigInt(size) + BigInt(fraction.padEnd(6, "0").slice(0, 6))), typeUnit]);
    }
  }
}

/** What follows the word INTERVAL. */
export function intervalLiteral(cursor: TokenCursor): Expression {
  const at = cursor.position;
  let found = amounts(cursor);
  if (found.length === 0 && cursor.peek().kind === "string") {
    const inner = new TokenCursor(cursor.string());
    inner.accept("INTERVAL");
    found = amounts(inner);
    if (inner.peek().kind !== "end") found = [];
  }
  if (found.length === 0)
    fail(
      "PARSE_SYNTAX_ERROR",
      "Syntax error: expected an interval, such as INTERVAL 3 DAYS or INTERVAL '1-6' YEAR TO MONTH.",
      at,
    );
  let [months, micros] = [0n, 0n];
  for (const [amount, unit] of found) {
    if (unit === "year" || unit === "month") months += amount;
    else micros += amount;
  }
  if (!fits(months, 32) || !fits(micros, 64))
    fail("An interval can be at most 178,956,970 years, or 106,751,991 days.", at);
  const used = INTERVAL_UNITS.filter(unit => found.some(([, written]) => written === unit));
  return { kind: "interval", months: Number(months), micros, type: interval(used[0], used.at(-1)), at };
}
