// Spark's comparisons and arithmetic: the types that operands are cast to, and the errors of ANSI mode.
import {
  asDecimal,
  BOOLEAN,
  type Condition,
  commonType,
  countsMonths,
  countsTime,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  fail,
  INT,
  type IntervalType,
  interval,
  isDatetime,
  isFloating,
  isIntegral,
  isNumeric,
  LONG,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from "#schema";
import type { Arithmetic, Comparison, Operator } from "../model/expression.ts";
import { cast, unify } from "./casts.ts";
import { paddedAlike } from "./char-columns.ts";
import { localOf } from "./clocks.ts";
import { addDecimals, decimalRemainder, divideDecimals, multiplyDecimals, wholeQuotient } from "./decimals.ts";
import { intervalOf, isMixed, moved, totalOf } from "./intervals.ts";
import { checkOrderable, orderKey } from "./ordering.ts";
import { listed, print, type Sql, sql } from "./sql.ts";
import { anyNullable, as, described, nullOf, raiseAs, sharing, typed, type Value, when } from "./value.ts";

function mismatch(operator: string, a: Value, b: Value): never {
  return fail(
    "DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES",
    `Cannot use ${operator} on ${described(a)} and ${described(b)}. Cast one of them.`,
  );
}

/** `what` names the place in an error. */
export function condition(
  value: Value,
  what: string,
  name: Condition = "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
): Value {
  if (!["boolean", "null", "string"].includes(value.type.kind))
    fail(name, `The ${what} must be a BOOLEAN, not ${described(value)}.`);
  return cast(value, BOOLEAN);
}

/** Beside a decimal, a whole literal counts as having just its own digits. */
function narrowed(value: Value, other: Value): Value {
  if (other.type.kind !== "decimal" || value.digits === undefined || value.type.kind === "byte") return value;
  const type = decimal(value.digits, 0);
  return typed(as(value, type), type, false).with({ shown: value.shown, constant: value.constant });
}

export function compare(operator: Comparison, left: Value, right: Value): Value {
  if (!commonType(left.type, right.type)) mismatch(operator, left, right);
  checkOrderable(left, "compare");
  const [a, b] = unify(paddedAlike([narrowed(left, right), narrowed(right, left)]), `sides of ${operator}`);
  if (operator === "<=>") return typed(sql`(${a} IS NOT DISTINCT FROM ${b})`, BOOLEAN, false);
  const sides = operator === "=" ? [a, b] : [a, b].map(orderKey);
  return typed(sql`(${listed(sides, ` ${operator} `)})`, BOOLEAN, anyNullable([a, b]));
}

/** `sql`, unless `divisor` is zero. */
function dividing(
  dividend: Value,
  divisor: Value,
  piece: Sql,
  orNull: boolean,
  name: Condition = "DIVIDE_BY_ZERO",
): Sql {
  if (divisor.constant !== undefined && divisor.constant !== 0) return piece;
  const refusal = when(
    sql`${dividend} IS NOT NULL`,
    raiseAs(name)`Division by zero. Use try_divide or try_mod to get NULL instead.`,
  );
  return when(sql`${divisor} = 0`, orNull ? "NULL" : refusal, piece);
}

/** In one order however they were written, so that `b + a` is known for the key `a + b`. */
function ordered(a: Value, b: Value): Value[] {
  const isSwapped = a.sql.size === b.sql.size ? print(a) > print(b) : a.sql.size < b.sql.size;
  return isSwapped ? [b, a] : [a, b];
}

function numeric(operator: Arithmetic, left: Value, right: Value, orNull: boolean): Value {
  const isOperand = ({ type }: Value): boolean => isNumeric(type) || type.kind === "null" || type.kind === "string";
  let type = commonType(left.type, right.type);
  if (type?.kind === "null") type = "&|^".includes(operator) ? INT : DOUBLE;
  if (!type || !isNumeric(type) || !isOperand(left) || !isOperand(right)) return mismatch(operator, left, right);
  if (("&|^".includes(operator) && !isIntegral(type)) || (operator === "div" && isFloating(type)))
    mismatch(operator, left, right);
  const isDecimal = type.kind === "decimal";
  if (!isDecimal && operator === "/") type = DOUBLE;
  if (!isDecimal && operator === "div") type = LONG;
  const operand = (value: Value, other: Value): Value =>
    isDecimal && value.type.kind !== "null" ? narrowed(value, other) : cast(value, type);
  const [first, second] = [operand(left, right), operand(right, left)];
  return sharing(operator === "+" || operator === "*" ? ordered(first, second) : [first, second], (a, b) => {
    switch (operator) {
      case "/": {
        const result = isDecimal ? divideDecimals(a, b) : typed(sql`(${a} / ${b})`, DOUBLE);
        return typed(dividing(a, b, result, orNull), result.type);
      }
      case "%": {
        // DuckDB overflows on the least number % -1.
        const mayOverflow = isIntegral(type) && (b.constant === undefined || b.constant === -1);
        const divisor = mayOverflow ? when(sql`${b} = -1`, as("1", type), b) : b;
        const result = isDecimal ? decimalRemainder(a, b) : typed(as(sql`${a} % ${divisor}`, type), type);
        return typed(dividing(a, b, result, orNull, "REMAINDER_BY_ZERO"), result.type);
      }
      case "div":
        return typed(dividing(a, b, isDecimal ? wholeQuotient(a, b) : sql`(${a} // ${b})`, orNull), LONG);
      case "^":
        return typed(sql`xor(${a}, ${b})`, type, anyNullable([a, b]));
      default:
        if (isDecimal)
          return (operator === "*" ? multiplyDecimals(a, b) : addDecimals(operator as "+" | "-", a, b)).with({
            nullable: anyNullable([a, b]),
          });
        return typed(sql`(${a} ${operator} ${b})`, type, anyNullable([a, b]));
    }
  });
}

function scaled(operator: "*" | "/", span: Value, factor: Value, orNull: boolean): Value {
  if (isMixed(span.type))
    fail(`Cannot use ${operator} on ${described(span)}, which mixes months with days. Write them as two intervals.`);
  // Through a decimal, since a double has too few digits for microseconds.
  const total = cast(totalOf(span), isIntegral(factor.type) ? asDecimal(LONG) : LONG);
  const type = countsMonths(span.type as IntervalType) ? interval("year", "month") : interval("day", "second");
  return intervalOf(sql`round(${numeric(operator, total, factor, orNull)})`, type);
}

/** Sums and differences of dates, timestamps and intervals. */
function temporal(operator: "+" | "-", a: Value, b: Value): Value | undefined {
  const result = (piece: Sql, type: DataType): Value => typed(piece, type, anyNullable([a, b]));
  if (b.type.kind === "interval") {
    if (a.type.kind === "interval") {
      const type = commonType(a.type, b.type);
      if (!type || isMixed(type)) return type && result(sql`(${a} ${operator} ${b})`, type);
      return result(
        sharing([a, b], (x, y) => intervalOf(sql`${totalOf(x)} ${operator} ${totalOf(y)}`, type)),
        type,
      );
    }
    if (a.type.kind === "date" && (countsMonths(b.type) || b.type.end === "day" || !countsTime(b.type)))
      return result(as(moved(a, operator, b), DATE), DATE);
    if (!isDatetime(a.type) && a.type.kind !== "string" && a.type.kind !== "null") return undefined;
    const start = cast(a, a.type.kind === "timestamp_ntz" ? TIMESTAMP_NTZ : TIMESTAMP);
    const end = result(moved(start, operator, b), start.type);
    return a.type.kind === "string" ? cast(end, a.type) : end;
  }
  if (a.type.kind === "date" && isIntegral(b.type)) return result(sql`(${a} ${operator} ${cast(b, INT)})`, DATE);
  const type = commonType(a.type, b.type);
  if (operator === "+" || !type || !isDatetime(type)) return undefined;
  const [x, y] = [cast(a, type), cast(b, type)];
  if (type.kind === "date") return result(sql`to_days(${x} - ${y})`, interval("day"));
  return result(sql`(${localOf(x)} - ${localOf(y)})`, interval("day", "second"));
}

const isLikeInterval = (a: Value, b: Value): boolean =>
  a.type.kind === "interval" &&
  b.type.kind === "interval" &&
  !isMixed(a.type) &&
  commonType(a.type, b.type) !== undefined;

/** With `orNull`, dividing by zero gives null. */
export function arithmetic(operator: Arithmetic, a: Value, b: Value, orNull = false): Value {
  const isTemporal = ({ type }: Value): boolean => isDatetime(type) || type.kind === "interval";
  if (!isTemporal(a) && !isTemporal(b)) return numeric(operator, a, b, orNull);
  if ((operator === "+" || operator === "-") && [a, b].some(({ type }) => type.kind === "null")) {
    const { type } = isTemporal(a) ? a : b;
    // The null is taken for an interval, except where it is the other end of one.
    const result = type.kind === "date" ? TIMESTAMP : type;
    if (type.kind === "interval" || operator === "+") return typed(nullOf(result), result);
  }
  if (operator === "div" && isLikeInterval(a, b)) return numeric(operator, totalOf(a), totalOf(b), orNull);
  if (operator === "+") return temporal("+", a, b) ?? temporal("+", b, a) ?? mismatch(operator, a, b);
  if (operator === "-") return temporal("-", a, b) ?? mismatch(operator, a, b);
  if ((operator === "*" || operator === "/") && a.type.kind === "interval" && !isTemporal(b))
    return scaled(operator, a, b, orNull);
  if (operator === "*" && b.type.kind === "interval" && !isTemporal(a)) return scaled(operator, b, a, orNull);
  return mismatch(operator, a, b);
}

export function operate(operator: Comparison | Arithmetic, a: Value, b: Value): Value {
  switch (operator) {
    case "=":
    case "<=>":
    case "<":
    case "<=":
    case ">":
    case ">=":
      return compare(operator, a, b);
    default:
      return arithmetic(operator, a, b);
  }
}

/** Spark turns arithmetic on dates into other functions, and names the column after those. */
export function shownOperation(operator: Operator, a: Value, b: Value): string {
  const [left, right] = [a.type, b.type];
  if (operator === "*" && right.kind === "interval") return `(${b.shown} * ${a.shown})`;
  if ((operator === "+" || operator === "-") && isDatetime(left)) {
    if (isIntegral(right)) return `date_${operator === "+" ? "add" : "sub"}(${a.shown}, ${b.shown})`;
    if (right.kind === "interval") {
      const days = `extractansiintervaldays(${b.shown})`;
      if (left.kind !== "date" || right.end !== "day") return `${a.shown} ${operator} ${b.shown}`;
      return `date_add(${a.shown}, ${operator === "+" ? days : `(- ${days})`})`;
    }
  }
  return `(${a.shown} ${operator} ${b.shown})`;
}

export function signed(operator: "-" | "+" | "~", value: Value): Value {
  const x =
    value.type.kind === "string" || value.type.kind === "null" ? cast(value, operator === "~" ? INT : DOUBLE) : value;
  const isAllowed = operator === "~" ? isIntegral(x.type) : isNumeric(x.type) || x.type.kind === "interval";
  if (!isAllowed) fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", `Cannot use ${operator} on ${described(value)}.`);
  return operator === "+" ? x : typed(sql`(${operator} ${x})`, x.type, x.nullable);
}
