import { isInt } from "#records";
import type { Constant, Input, Literal, Operand, Primitive, Type, Variable } from "./nodes.ts";

let ids = 0;

export const newId = (): number => ids++;

export function typeOfPrimitive(value: unknown): Type {
  if (typeof value === "number") return isInt(value) ? "int" : "number";
  return typeof value === "string" ? "string" : typeof value === "boolean" ? "boolean" : "any";
}

export const literal = (value: Primitive): Literal => ({ kind: "literal", type: typeOfPrimitive(value), value });

export const variable = (type: Type, changes = false): Variable => ({ kind: "variable", id: newId(), type, changes });

export const parameter = (type: Type = "any"): Input => ({ kind: "input", id: newId(), type });

const parts = new WeakMap<Input, Map<string | number, Input>>();

/** The same part is the same operand, in every attempt at compiling a stage. */
export function partOf(of: Input, key: string | number, type: Type = "any"): Input {
  if (!parts.has(of)) parts.set(of, new Map());
  const known = parts.get(of)!;
  if (!known.has(key)) known.set(key, { kind: "input", id: newId(), type, part: { of, key } });
  return known.get(key)!;
}

const constants = new WeakMap<object, Constant>();

export function constant(value: object, type: Type = "any"): Constant {
  if (!constants.has(value)) {
    constants.set(value, {
      kind: "constant",
      id: newId(),
      type,
      make: () => value,
      isFunction: typeof value === "function",
    });
  }
  return constants.get(value)!;
}

/** An object that one place in the code has to itself. */
export function ownConstant(make: () => unknown, isScratch = false, type: Type = "any"): Constant {
  return { kind: "constant", id: newId(), type, make, isScratch };
}

export function sameOperand(a: Operand, b: Operand): boolean {
  return a === b || (a.kind === "literal" && b.kind === "literal" && Object.is(a.value, b.value));
}

export const isNumeric = (type: Type): boolean => type === "int" || type === "number";
export const isPrimitive = (type: Type): boolean => isNumeric(type) || type === "string" || type === "boolean";

/** The narrowest type that holds both. */
export const unionOf = (a: Type, b: Type): Type => (a === b ? a : isNumeric(a) && isNumeric(b) ? "number" : "any");
