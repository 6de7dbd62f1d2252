import type { BinaryOperator, Operand } from "../ir/nodes.ts";
import { isNumeric, literal } from "../ir/operands.ts";
import { compareTexts } from "../support/text.ts";
import type { Attempt } from "./attempt.ts";
import { asText, expect, isNullish, rangeOf, toNumber, toPrimitive } from "./conversions.ts";
import { joined } from "./joining.ts";
import { real } from "./making.ts";
import { choose } from "./storage.ts";
import {
  isNullishLiteral,
  literalOf,
  NULL,
  PRESENT,
  primitive,
  type Site,
  scalar,
  type Text,
  typeOf,
  UNDEFINED,
  type Value,
} from "./value.ts";

/** Up to this long, a literal is compared a word at a time, in line. */
const MAX_INLINE_WORDING = 32;

/** Whether the bytes of a text from `at` on are those of a Latin-1 literal, for which there must be room. */
export function hasWordingAt(attempt: Attempt, view: Operand, at: Operand, wording: string): Operand {
  const { code } = attempt;
  const bytes = Buffer.from(wording, "latin1");
  const [size, read] = bytes.length >= 4 ? [4, "getInt32"] : [1, "getUint8"];
  const tests: Operand[] = [];
  for (let next = 0; next < bytes.length; next += size) {
    const offset = Math.min(next, bytes.length - size);
    const found = code.method("int", "none", view, read, code.plus(at, offset), ...(size === 4 ? [true] : []));
    tests.push(code.binary(found, "===", bytes.readIntLE(offset, size) & (size === 4 ? -1 : 0xff)));
  }
  return code.all(...tests);
}

/** `first && then()`, for booleans. */
export function andThen({ code }: Attempt, first: Operand, then: () => Operand): Operand {
  if (first.kind === "literal") return first.value ? then() : first;
  const result = code.declare("boolean", false);
  code.if(first, () => code.assign(result, then()));
  return code.now(result);
}

export const sizeOf = ({ code }: Attempt, { start, end }: Text): Operand => code.minus(end, start);

/** Both as texts, if one is and the other can be. */
function bothTexts(a: Value, b: Value): [Text, Text] | undefined {
  const [left, right] = a.kind === "text" || b.kind === "text" ? [asText(a), asText(b)] : [];
  return left && right && [left, right];
}

const compared = (attempt: Attempt, [a, b]: [Text, Text]): Operand =>
  attempt.code.call("int", "none", compareTexts, ...rangeOf(attempt, a), ...rangeOf(attempt, b));

/** What `typeof` gives, if that is known now. */
export function typeName(value: Value): string | undefined {
  if (literalOf(value)) return typeof literalOf(value)!.value;
  if (value.kind === "known") return typeof value.example;
  if (value.kind === "callable") return "function";
  const type = typeOf(value);
  if (type === "any") return value.kind === "fields" ? "object" : undefined;
  return isNumeric(type) ? "number" : type === "string" || type === "boolean" ? type : "object";
}

export function strictlyEqual(attempt: Attempt, site: Site, a: Value, b: Value): Operand {
  const { code } = attempt;
  if (literalOf(a) && !literalOf(b)) return strictlyEqual(attempt, site, b, a);
  if (isNullishLiteral(b) && a.kind !== "scalar") {
    return a.kind === "maybe"
      ? code.binary(a.state, "===", literalOf(b)!.value === null ? NULL : UNDEFINED)
      : literal(false);
  }
  if (a.kind === "maybe" && typeName(b) !== undefined) {
    return andThen(attempt, code.binary(a.state, "===", PRESENT), () => strictlyEqual(attempt, site, a.value, b));
  }
  if (typeName(a) && typeName(b) && typeName(a) !== typeName(b)) return literal(false);
  const texts = bothTexts(a, b);
  if (!texts) return code.binary(real(attempt, a), "===", real(attempt, b));
  const wording = literalOf(b)?.value as string | undefined;
  return andThen(attempt, code.binary(sizeOf(attempt, texts[0]), "===", sizeOf(attempt, texts[1])), () =>
    wording !== undefined && wording.length <= MAX_INLINE_WORDING
      ? hasWordingAt(attempt, rangeOf(attempt, texts[0])[0], texts[0].start, wording)
      : code.binary(compared(attempt, texts), "===", 0),
  );
}

function looselyEqual(attempt: Attempt, site: Site, a: Value, b: Value): Operand {
  if (isNullishLiteral(a) || isNullishLiteral(b)) return isNullish(attempt, isNullishLiteral(a) ? b : a);
  if (typeName(a) && typeName(a) === typeName(b)) return strictlyEqual(attempt, site, a, b);
  return attempt.code.binary(toPrimitive(attempt, a), "==", toPrimitive(attempt, b));
}

/** For arithmetic. What has no known type is taken for a number, until that has often been wrong. */
function numberFor(attempt: Attempt, site: Site, value: Value): Operand {
  if (value.kind !== "scalar" || typeOf(value) !== "any" || literalOf(value) || !attempt.guesses(site))
    return toNumber(attempt, value);
  attempt.guard(attempt.code.isTypeOf(value.operand, "number"), site);
  return expect(attempt, value, "number");
}

const isNumberLike = (value: Value): boolean =>
  value.kind === "maybe" ? isNumberLike(value.value) : ["number", "boolean"].includes(typeName(value)!);

/** What has no known type is taken for a number, and then for a string, until each has often been wrong. */
function plus(attempt: Attempt, site: Site, a: Value, b: Value): Value {
  const { code } = attempt;
  if (typeName(a) === "string" || typeName(b) === "string") return joined(attempt, [a, b]);
  const isUnknown = (value: Value): boolean => value.kind === "scalar" && typeOf(value) === "any";
  const mayBeNumber = (value: Value): boolean => isNumberLike(value) || (isUnknown(value) && attempt.guesses(site));
  if (mayBeNumber(a) && mayBeNumber(b))
    return scalar(code.binary(numberFor(attempt, site, a), "+", numberFor(attempt, site, b)));
  const guess = `${site} string`;
  if (a.kind === "scalar" && isUnknown(a) && !literalOf(a) && attempt.guesses(guess)) {
    attempt.guard(code.isTypeOf(a.operand, "string"), guess);
    return joined(attempt, [scalar(expect(attempt, a, "string")), b]);
  }
  return scalar(code.binary(toPrimitive(attempt, a), "+", toPrimitive(attempt, b), "any"));
}

function ordered(attempt: Attempt, site: Site, a: Value, operator: BinaryOperator, b: Value): Operand {
  const { code } = attempt;
  const texts = bothTexts(a, b);
  if (texts) return code.binary(compared(attempt, texts), operator, 0);
  if (isNumberLike(a) || isNumberLike(b) || (typeOf(a) === "date" && typeOf(b) === "date")) {
    return code.binary(numberFor(attempt, site, a), operator, numberFor(attempt, site, b));
  }
  return code.binary(toPrimitive(attempt, a), operator, toPrimitive(attempt, b));
}

/** Every binary operator but `in` and `instanceof`, and those that do not always evaluate their right side. */
export function binary(attempt: Attempt, site: Site, a: Value, operator: BinaryOperator, b: Value): Value {
  const { code } = attempt;
  switch (operator) {
    case "===":
      return scalar(strictlyEqual(attempt, site, a, b));
    case "!==":
      return scalar(code.unary("!", strictlyEqual(attempt, site, a, b)));
    case "==":
      return scalar(looselyEqual(attempt, site, a, b));
    case "!=":
      return scalar(code.unary("!", looselyEqual(attempt, site, a, b)));
    case "<":
    case "<=":
    case ">":
    case ">=":
      return scalar(ordered(attempt, site, a, operator, b));
    case "+":
      return plus(attempt, site, a, b);
    default:
      return scalar(code.binary(numberFor(attempt, site, a), operator, numberFor(attempt, site, b)));
  }
}

export function typeNameOf(attempt: Attempt, site: Site, value: Value): Value {
  const { code } = attempt;
  const known = typeName(value);
  if (known) return primitive(known);
  if (value.kind !== "maybe") return scalar(code.define("string", "none", { op: "typeof" }, real(attempt, value)));
  const absent = (): Value => scalar(code.select(code.binary(value.state, "===", NULL), "object", "undefined"));
  return choose(
    attempt,
    site,
    code.binary(value.state, "===", PRESENT),
    () => typeNameOf(attempt, site, value.value),
    absent,
  );
}
