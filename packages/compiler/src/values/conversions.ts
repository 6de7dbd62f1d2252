// JavaScript's conversions and tests. Where an object's own code would have to run, a guard leaves the record alone.
import type { Operand, Type } from "../ir/nodes.ts";
import { constant, isNumeric, isPrimitive, literal } from "../ir/operands.ts";
import { decimalIn, decimalOf, digitsIn } from "../support/numbers.ts";
import { isLatin1 } from "../support/text.ts";
import type { Attempt } from "./attempt.ts";
import { real } from "./making.ts";
import { textOf } from "./storage.ts";
import { literalOf, PRESENT, type Scalar, type Text, typeOf, type Value, withoutMaybe } from "./value.ts";

/** What functions of byte ranges take. */
export function rangeOf({ code }: Attempt, { source, start, end }: Text): [DataView: Operand, Operand, Operand] {
  return [code.part("any", source, "view"), start, end];
}

/** The value as a text, if it is one or is a literal that can be. */
export function asText(value: Value | undefined): Text | undefined {
  if (value?.kind === "text") return value;
  const wording = literalOf(value)?.value;
  return typeof wording === "string" && isLatin1(wording) ? textOf(wording) : undefined;
}

/** The value, which a guard shows to be neither null nor undefined. */
export function present(attempt: Attempt, value: Value): Value {
  attempt.guard(attempt.code.unary("!", isNullish(attempt, value)));
  return withoutMaybe(value);
}

export function isNullish({ code }: Attempt, value: Value): Operand {
  if (value.kind === "maybe") return code.binary(value.state, "!==", PRESENT);
  const mayBe = value.kind === "scalar" && typeOf(value) === "any" && !value.isOwn;
  return mayBe ? code.binary(value.operand, "==", null) : literal(false);
}

export function isTruthy(attempt: Attempt, value: Value): Operand {
  const { code } = attempt;
  if (value.kind === "text") return code.binary(value.start, "<", value.end);
  if (value.kind === "maybe") return code.all(code.binary(value.state, "===", PRESENT), isTruthy(attempt, value.value));
  if (value.kind !== "scalar") return literal(true);
  return value.operand.type === "boolean" ? value.operand : code.unary("!", code.unary("!", value.operand));
}

const CONSTRUCTORS = { array: Array, object: Object, set: Set, map: Map, date: Date, regexp: RegExp };

export const builtInTypeOf = (example: object): Type =>
  (Object.keys(CONSTRUCTORS) as (keyof typeof CONSTRUCTORS)[]).find(
    type => Object.getPrototypeOf(example) === CONSTRUCTORS[type].prototype,
  ) ?? "any";

/** Whether a real value has a type. For the types of objects, it must not be null or undefined. */
export function hasType({ code }: Attempt, value: Operand, type: Exclude<Type, "int" | "any">): Operand {
  if (value.type !== "any") return literal(value.type === type || (type === "number" && value.type === "int"));
  if (type === "number" || type === "string" || type === "boolean") return code.isTypeOf(value, type);
  // V8 folds this into its check of the object's map, which it does not do for `Object.getPrototypeOf`.
  return code.binary(code.load("any", value, "constructor", "none"), "===", constant(CONSTRUCTORS[type]));
}

/** The real value, which a guard shows to have a type. */
export function expect(attempt: Attempt, value: Value, type: Exclude<Type, "int" | "any">): Operand {
  // `typeof` rules out null and undefined by itself.
  const isSure = value.kind === "scalar" && isPrimitive(type);
  const operand = real(attempt, isSure ? value : present(attempt, value));
  attempt.guard(hasType(attempt, operand, type));
  return operand.type === "any" ? attempt.code.narrow(operand, type) : operand;
}

/** Bigints and symbols do not count. */
export function isPrimitiveOrNullish({ code }: Attempt, operand: Operand): Operand {
  const tests = ["number", "string", "boolean"].map(name => code.isTypeOf(operand, name));
  return code.any(...tests, code.binary(operand, "==", null));
}

/** For a value of the type `date`. */
export const timeOf = (attempt: Attempt, date: Value): Operand =>
  (date.kind === "scalar" && date.date?.time) || attempt.code.method("number", "reads", real(attempt, date), "getTime");

/** The real value, which must be one that converts without running any code and without throwing. */
export function toPrimitive(attempt: Attempt, value: Value): Operand {
  const inner = withoutMaybe(value);
  if (inner.kind !== "text" && (inner.kind !== "scalar" || !(isPrimitive(typeOf(inner)) || typeOf(inner) === "any"))) {
    attempt.refuse("turns an object into a number or a string");
  }
  const operand = real(attempt, value);
  if (typeOf(inner) !== "any") return operand;
  attempt.guard(isPrimitiveOrNullish(attempt, operand));
  return operand;
}

export function toText(attempt: Attempt, value: Value): Operand {
  const operand = toPrimitive(attempt, value);
  return operand.type === "string" ? operand : attempt.code.binary("", "+", operand, "string");
}

/** What `parse` makes of a string. It must read plain decimals as `Number` does. */
export function parsed(attempt: Attempt, value: Text | Scalar, parse: (text: string) => number): Operand {
  const { code } = attempt;
  attempt.gains = true;
  const result = code.declare("number", 0);
  const readDecimal = (): void => {
    const decimal =
      value.kind === "text"
        ? code.call("number", "none", decimalIn, ...rangeOf(attempt, value))
        : code.call("number", "none", decimalOf, value.operand);
    code.assign(result, decimal);
    code.if(code.binary(decimal, "!==", decimal), () =>
      code.assign(result, code.call("number", "none", parse, real(attempt, value))),
    );
  };
  if (value.kind === "text") {
    const digits = code.call("int", "none", digitsIn, ...rangeOf(attempt, value));
    code.if(code.binary(digits, ">=", 0), () => code.assign(result, digits), readDecimal);
  } else {
    readDecimal();
  }
  return code.now(result);
}

/** As unary `+`. */
export function toNumber(attempt: Attempt, value: Value): Operand {
  const { code } = attempt;
  if (value.kind === "scalar" && isNumeric(value.operand.type)) return value.operand;
  if (typeOf(value) === "string" && !literalOf(value)) return parsed(attempt, value as Text | Scalar, Number);
  if (typeOf(value) === "date") return timeOf(attempt, value);
  if (value.kind !== "maybe") return code.unary("+", toPrimitive(attempt, value));
  const result = code.declare(
    "number",
    code.unary("+", real(attempt, { ...value, value: { kind: "scalar", operand: literal(0) } })),
  );
  code.if(code.binary(value.state, "===", PRESENT), () => code.assign(result, toNumber(attempt, value.value)));
  return code.now(result);
}

/** Whether a number is a whole one of 32 bits, and not -0. */
export function isInt({ code }: Attempt, number: Operand): Operand {
  if (number.type === "int") return literal(true);
  const isWhole = code.binary(code.binary(number, "|", 0), "===", number);
  return code.all(isWhole, code.unary("!", code.call("boolean", "none", Object.is, number, -0)));
}

/** The value, which a guard shows to be a whole number of 32 bits. */
export function toInt(attempt: Attempt, value: Value): Operand {
  const { code } = attempt;
  const number = expect(attempt, value, "number");
  if (number.type === "int") return number;
  const int = code.binary(number, "|", 0);
  attempt.guard(code.binary(int, "===", number));
  return int;
}
