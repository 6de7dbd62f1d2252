import {
  asDecimal,
  BOOLEAN,
  BYTE,
  boundedDecimal,
  DOUBLE,
  decimal,
  FLOATING_AS_DECIMAL,
  INT,
  isFloating,
  isIntegral,
  LONG,
  MAX_PRECISION,
  STRING,
} from "#schema";
import type { Arithmetic } from "../model/expression.ts";
import { cast, unify } from "../values/casts.ts";
import { isMixed, totalOf } from "../values/intervals.ts";
import { arithmetic, signed } from "../values/operators.ts";
import { type Sql, sql } from "../values/sql.ts";
import {
  anyNullable,
  as,
  constantOf,
  once,
  raiseAs,
  typed,
  unlessNull,
  unlessOverflow,
  type Value,
  when,
} from "../values/value.ts";
import { type Definition, dynamic, NEVER_NULL, NULLABLE, native, scalar, scripted } from "./definition.ts";
import { fitArguments } from "./parameters.ts";

const ofDouble = (name: string, shown = name.toUpperCase()): Definition =>
  native("x double", DOUBLE, name, { shown, nullable: true });
const logarithm = (name: string, shown = name.toUpperCase()): Definition =>
  scalar("x double", DOUBLE, x => when(sql`${x} > 0`, sql`${name}(${x})`), { shown, nullable: true });

/** An operator that gives null when it overflows, or divides by zero. */
const attempt = (operator: Arithmetic): Definition =>
  dynamic("a any, b any", (...operands) => unlessOverflow(operands, (a, b) => arithmetic(operator, a, b, true)));

/** Rounds an exact number, as a decimal with room to spare. */
function roundExact(x: Sql, scale: number, places: number, halfEven: boolean): Sql {
  const wide = as(x, decimal(MAX_PRECISION, scale));
  const away = as(sql`round(${wide}, ${places})`, decimal(MAX_PRECISION, scale));
  if (!halfEven) return away;
  const toward = as(sql`trunc(${wide}, ${places})`, decimal(MAX_PRECISION, scale));
  const twoSteps = as(`'2e${-places}'`, decimal(MAX_PRECISION, scale));
  return when(sql`${away} - ${wide} = ${wide} - ${toward} AND ${toward} % ${twoSteps} = 0`, toward, away);
}

/** Of ten, as a double. */
const MAX_EXACT_POWER = 22;

/** For a result of up to 14 digits. A double then prints as the tie just if it is the double nearest to the tie. */
function roundShort(x: Sql, places: number, halfEven: boolean): Sql {
  const below = sql`floor(abs(${x}) * 1e${places})`;
  const tie = sql`(${below} + 0.5) / 1e${places}`;
  const goesUp = halfEven
    ? sql`abs(${x}) > ${tie} OR abs(${x}) = ${tie} AND ${below} % 2 = 1`
    : sql`abs(${x}) >= ${tie}`;
  return sql`sign(${x}) * (${below} + ${as(goesUp, DOUBLE)}) / 1e${places} + 0`;
}

/** Spark rounds the digits that a double prints as, so 1.005 goes up. Only a near tie needs those digits. */
export function roundDouble(x: Value, places: number, halfEven = false): Sql {
  const wide = as(x, DOUBLE);
  const scaled = sql`abs(${wide} * 1e${places})`;
  const scale = Math.min(Math.max(places, 0) + 18, MAX_PRECISION - 1);
  const digits = sql`CAST(${roundExact(sql`CAST(${wide} AS VARCHAR)`, scale, Math.min(places, scale - 1), halfEven)} AS VARCHAR)`;
  const short =
    places >= 0 && places <= MAX_EXACT_POWER
      ? sql`WHEN ${scaled} < 1e14 THEN ${roundShort(wide, places, halfEven)}`
      : "";
  return sql`CASE ${short} WHEN ${scaled} >= 1e16 THEN ${wide} WHEN abs(${scaled} - floor(${scaled}) - 0.5) <= ${scaled} * 1e-15 THEN ${as(digits, DOUBLE)}
    ELSE round(${wide}, ${places}) + 0 END`;
}

export function rounded(x: Value, to: Value, halfEven: boolean): Value {
  if (to.constant === null) return typed(as("NULL", x.type), x.type);
  const places = constantOf<number>(to, "number of places");
  const { type } = x;
  if (isFloating(type)) return typed(as(roundDouble(x, places, halfEven), type), type);
  if (type.kind !== "decimal") return places >= 0 ? x : typed(as(roundExact(x, 0, places, halfEven), type), type);
  const whole = type.precision - type.scale + 1;
  const scale = Math.max(0, Math.min(type.scale, places));
  const result = boundedDecimal(places < 0 ? Math.max(whole, 1 - places) : whole + scale, scale);
  if (places >= type.scale) return typed(as(x, result), result);
  // A dropped digit leaves room for the carry.
  const piece = places >= 0 && !halfEven ? sql`round(${x}, ${places})` : roundExact(x, type.scale, places, halfEven);
  return typed(as(piece, result), result);
}

/** With a number of places, Spark works in decimals. */
function toPlaces(name: "ceil" | "floor", given: Value, to: Value): Value {
  const x = cast(given, FLOATING_AS_DECIMAL[given.type.kind] ?? asDecimal(given.type));
  const places = constantOf<number>(to, "number of places");
  const { type } = rounded(x, to, false);
  const cut = as(sql`trunc(${x}, ${places})`, type);
  const [test, sign] = name === "ceil" ? ["<", "+"] : [">", "-"];
  const step = places > 0 ? `0.${"1".padStart(places, "0")}` : `1${"0".repeat(-places)}`;
  return typed(when(sql`${cut} ${test} ${x}`, as(sql`${cut} ${sign} ${step}`, type), cut), type);
}

const toWhole = (name: "ceil" | "floor"): Definition =>
  dynamic(
    "x number, places? int",
    (x, places?: Value) => {
      if (places) return toPlaces(name, x, places);
      if (isIntegral(x.type)) return cast(x, LONG);
      if (x.type.kind === "decimal") {
        const type = x.type.scale === 0 ? x.type : boundedDecimal(x.type.precision - x.type.scale + 1, 0);
        return typed(as(sql`${name}(${x})`, type), type);
      }
      const limit = sql`CASE WHEN isnan(${x}) THEN 0 WHEN ${x} > 0 THEN 9223372036854775807 WHEN ${x} < 0 THEN -9223372036854775808 END`;
      return typed(as(sql`coalesce(TRY_CAST(${name}(${x}) AS BIGINT), ${limit})`, LONG), LONG);
    },
    { shown: (x, places) => (places ? `${name}(${x}, ${places})` : `${name.toUpperCase()}(${x})`), nullable: true },
  );

/** Java's shifts, which wrap around and use only the low bits of the distance. */
const shift = (build: (x: Sql, factor: Sql, range: Sql) => Sql): Definition =>
  dynamic("x integral, bits int", (x, bits) => {
    const [type, width] = x.type.kind === "long" ? [LONG, 64n] : [INT, 32n];
    const range = `CAST(${2n ** width} AS HUGEINT)`;
    const unsigned = sql`((${build(sql`CAST(${x} AS HUGEINT)`, sql`(CAST(1 AS HUGEINT) << (${bits} & ${width - 1n}))`, range)}) % ${range} + ${range} * 3 // 2) % ${range}`;
    return typed(as(sql`${unsigned} - ${range} // 2`, type), type, anyNullable([x, bits]));
  });

const bitAt = scalar("x integral, place int", BYTE, (x, place) => {
  const width = { byte: 8, short: 16, integer: 32 }[x.type.kind as string] ?? 64;
  const bit = as(sql`(${as(x, LONG)} >> ${place}) & 1`, BYTE);
  return unlessNull(
    [x, place],
    when(
      sql`${place} BETWEEN 0 AND ${width - 1}`,
      bit,
      raiseAs("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE")`A number of ${width} bits has no bit ${place}.`,
    ),
  );
});

/** Scaled, so that the squares do not overflow. */
function hypotenuse(a: Value, b: Value): Sql {
  const scale = when(sql`abs(${a}) > 1e150 OR abs(${b}) > 1e150`, `${2 ** 600}`, "1");
  return sql`(sqrt(pow(${a} / ${scale}, 2) + pow(${b} / ${scale}, 2)) * ${scale})`;
}

const ceil = toWhole("ceil");
/** An interval counts as its months, or its microseconds. */
const asDouble = (x: Value, name: string): Value =>
  fitArguments(name, "x double", [x.type.kind === "interval" && !isMixed(x.type) ? totalOf(x) : x])[0];

const sign = scalar(
  "x any",
  DOUBLE,
  given => once(asDouble(given, "sign"), x => when(sql`isnan(${x})`, x, sql`sign(${x})`)),
  NULLABLE,
);
const pow = scalar(
  "base double, exponent double",
  DOUBLE,
  (base, exponent) => {
    const power = sql`pow(${base}, ${exponent})`;
    // C makes 1 of these, and Java NaN.
    const isUndefined = sql`abs(${base}) = 1 AND NOT isfinite(${exponent})`;
    return Number.isFinite(exponent.constant) ? power : when(isUndefined, as("'nan'", DOUBLE), power);
  },
  { shown: "POWER" },
);

export const MATH = {
  abs: dynamic("x any", x => {
    const value = signed("+", x);
    return typed(
      value.type.kind === "interval" ? sql`greatest(${value}, -${value})` : sql`abs(${value})`,
      value.type,
      value.nullable,
    );
  }),
  acos: ofDouble("acos"),
  acosh: ofDouble("acosh"),
  asin: ofDouble("asin"),
  asinh: ofDouble("asinh"),
  atan: ofDouble("atan"),
  atan2: native("y double, x double", DOUBLE, "atan2", { shown: "ATAN2" }),
  atanh: scalar(
    "x double",
    DOUBLE,
    x =>
      when(
        sql`abs(${x}) < 1`,
        sql`atanh(${x})`,
        sql`${x} * ${when(sql`abs(${x}) = 1`, as("'inf'", DOUBLE), as("'nan'", DOUBLE))}`,
      ),
    { shown: "ATANH", nullable: true },
  ),
  bin: native("x long", STRING, "bin"),
  bit_count: scalar("x any", INT, x => {
    const [bits] = x.type.kind === "boolean" ? [x] : fitArguments("bit_count", "x integral", [x]);
    return as(sql`bit_count(${as(bits, LONG)})`, INT);
  }),
  bit_get: bitAt,
  bround: dynamic("x number, places int = 0", (x, places) => rounded(x, places, true), NULLABLE),
  cbrt: ofDouble("cbrt"),
  ceil,
  ceiling: { ...ceil, shown: undefined },
  conv: scripted("digits string, fromBase int, toBase int", STRING, "changeBase"),
  cos: ofDouble("cos"),
  cosh: ofDouble("cosh"),
  cot: scalar("x double", DOUBLE, x => sql`(1 / tan(${x}))`, { shown: "COT", nullable: true }),
  csc: scalar("x double", DOUBLE, x => sql`(1 / sin(${x}))`, { shown: "CSC", nullable: true }),
  degrees: ofDouble("degrees"),
  div: dynamic("a any, b any", (a, b) => arithmetic("div", a, b), { shown: (a, b) => `(${a} div ${b})` }),
  e: scalar("", DOUBLE, () => "exp(1)", { shown: "E" }),
  exp: ofDouble("exp"),
  expm1: scalar(
    "x double",
    DOUBLE,
    x => when(sql`abs(${x}) < 1`, sql`2 * exp(${x} / 2) * sinh(${x} / 2)`, sql`exp(${x}) - 1`),
    {
      shown: "EXPM1",
      nullable: true,
    },
  ),
  factorial: scalar("n int", LONG, n => when(sql`${n} BETWEEN 0 AND 20`, as(sql`factorial(${n})`, LONG)), NULLABLE),
  floor: toWhole("floor"),
  getbit: bitAt,
  hypot: scalar("a double, b double", DOUBLE, hypotenuse, { shown: "HYPOT" }),
  isnan: scalar("x double", BOOLEAN, x => sql`coalesce(isnan(${x}), false)`, NEVER_NULL),
  ln: logarithm("ln", "ln"),
  log: scalar(
    "baseOrX double, x? double",
    DOUBLE,
    (a, x?: Value) =>
      x ? when(sql`${a} > 0 AND ${x} > 0`, sql`ln(${x}) / ln(${a})`) : when(sql`${a} > 0`, sql`ln(${a})`),
    {
      shown: (a, x) => (x ? `LOG(${a}, ${x})` : `LOG(E(), ${a})`),
      nullable: true,
    },
  ),
  log10: logarithm("log10"),
  log1p: scalar(
    "x double",
    DOUBLE,
    x =>
      sql`CASE WHEN 1 + ${x} = 1 OR ${x} = 'inf' THEN ${x} WHEN ${x} > -1 THEN ln(1 + ${x}) * (${x} / (1 + ${x} - 1)) END`,
    { shown: "LOG1P", nullable: true },
  ),
  log2: logarithm("log2"),
  mod: dynamic("a any, b any", (a, b) => arithmetic("%", a, b)),
  nanvl: scalar("x double, fallback double", DOUBLE, (x, fallback) => when(sql`isnan(${x})`, fallback, x)),
  negative: dynamic("x any", x => signed("-", x)),
  pi: native("", DOUBLE, "pi", { shown: "PI" }),
  pmod: dynamic("a any, b any", (a, b) => {
    const rest = arithmetic("%", a, b);
    return typed(
      when(sql`${rest} < 0`, cast(arithmetic("%", arithmetic("+", rest, b), b), rest.type), rest),
      rest.type,
    );
  }),
  positive: dynamic("x any", x => signed("+", x), { shown: x => `(+ ${x})` }),
  pow: { ...pow, shown: undefined },
  power: pow,
  radians: ofDouble("radians"),
  rint: scalar(
    "x double",
    DOUBLE,
    x => when(sql`abs(${x} - trunc(${x})) = 0.5`, sql`2 * round(${x} / 2)`, sql`round(${x})`),
    NULLABLE,
  ),
  round: dynamic("x number, places int = 0", (x, places) => rounded(x, places, false), NULLABLE),
  sec: scalar("x double", DOUBLE, x => sql`(1 / cos(${x}))`, { shown: "SEC", nullable: true }),
  shiftleft: shift((x, factor) => sql`${x} * ${factor}`),
  shiftright: dynamic("x integral, bits int", (x, bits) => {
    const [type, mask] = x.type.kind === "long" ? [LONG, 63] : [INT, 31];
    return typed(sql`(${as(x, type)} >> (${bits} & ${mask}))`, type, anyNullable([x, bits]));
  }),
  shiftrightunsigned: shift((x, factor, range) => sql`(${x} + ${range}) % ${range} // ${factor}`),
  sign,
  signum: { ...sign, shown: "SIGNUM" },
  sin: ofDouble("sin"),
  sinh: ofDouble("sinh"),
  sqrt: ofDouble("sqrt"),
  tan: ofDouble("tan"),
  tanh: ofDouble("tanh"),
  try_add: attempt("+"),
  try_divide: attempt("/"),
  try_mod: dynamic("a any, b any", (a, b) => arithmetic("%", a, b, true)),
  try_multiply: attempt("*"),
  try_subtract: attempt("-"),
  width_bucket: scalar(
    "x any, min any, max any, buckets long",
    LONG,
    (...args) => {
      const given = args[0].type.kind === "interval" ? unify(args.slice(0, 3), "arguments of width_bucket") : args;
      const [x, min, max] = given.map(each => asDouble(each, "width_bucket"));
      const buckets = args[3];
      const share = sql`(${buckets} * (${x} - ${min}) / (${max} - ${min}))`;
      return unlessNull(
        [x, min, max, buckets],
        when(
          sql`${buckets} BETWEEN 1 AND ${2n ** 63n - 2n} AND ${min} <> ${max} AND isfinite(${min}) AND isfinite(${max}) AND NOT isnan(${x})`,
          sql`CASE WHEN ${share} < 0 THEN 0 WHEN ${share} >= ${buckets} THEN ${buckets} + 1 ELSE ${as(sql`floor(${share})`, LONG)} + 1 END`,
        ),
      );
    },
    NULLABLE,
  ),
} satisfies Record<string, Definition>;
