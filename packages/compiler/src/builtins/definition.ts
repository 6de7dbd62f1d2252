// What the tables of built-ins are made of. To add one, add a line to its table: `native` does for any that takes and
// gives primitives and has no effect. Whatever is in no table keeps its function from being compiled.
import type { Operand, Type } from "../ir/nodes.ts";
import { constant } from "../ir/operands.ts";
import type { Attempt } from "../values/attempt.ts";
import { toPrimitive } from "../values/conversions.ts";
import { real } from "../values/making.ts";
import { isSpread, type Site, scalar, type Value } from "../values/value.ts";

/** One of the things that a comparator goes by. */
export interface SortKey {
  /** `a - b`, the same of what must be numbers, `<` and `>`, `localeCompare`, or a sort with no comparator. */
  by: "difference" | "number" | "order" | "collation" | "text";
  isDescending: boolean;
  /** The comparator never gives 0, so that the place of equal items depends on how the sort goes about it. */
  refusesTies?: boolean;
  of(item: Value): Value;
}

export interface Call {
  attempt: Attempt;
  site: Site;
  /** The built-in itself. */
  fn: (...args: never[]) => unknown;
  /** For a method, a value of the table's type. */
  self: Value;
  args: Value[];
  /** Inlines a function that was given as an argument. */
  invoke(fn: Value | undefined, ...args: Value[]): Value;
  /** `object[name] = value`. */
  assign(object: Value, name: string, value: Value): void;
  /** Nothing for a comparator that cannot be seen to be an order. */
  sortKeysOf(comparator: Value): SortKey[] | undefined;
}

export interface BuiltIn {
  (call: Call): Value;
  /** Whether its last argument may be an array of unknown length that is spread. */
  takesSpread?: boolean;
}

/** For a built-in that goes through its arguments with `forEachArgument`. */
export const variadic = (definition: BuiltIn): BuiltIn => Object.assign(definition, { takesSpread: true });

export function forEachArgument({ args }: Call, visit: (argument: Value) => void): void {
  for (const arg of args) {
    if (isSpread(arg)) arg.each(visit);
    else visit(arg);
  }
}

/** Calls the built-in itself, on real operands. */
export function callItself({ attempt, fn, self }: Call, type: Type, args: Operand[], isMethod: boolean): Operand {
  const { code } = attempt;
  const effect =
    type === "array" || type === "any" || self.kind === "known" || self.kind === "scalar" ? "reads" : "none";
  return isMethod
    ? code.method(type, effect, real(attempt, self), fn.name, ...args)
    : code.call(type, effect, fn, ...args);
}

export const primitives = ({ attempt, args }: Call): Operand[] => args.map(arg => toPrimitive(attempt, arg));

/** A method that cannot throw when its arguments are primitives. */
export const native =
  (type: Type): BuiltIn =>
  call =>
    scalar(callItself(call, type, primitives(call), true));

/** The same for a function. */
export const nativeFunction =
  (type: Type): BuiltIn =>
  call =>
    scalar(call.attempt.code.call(type, "none", call.fn, ...primitives(call)));

const THREW = {};

function tryCall(fn: (...args: unknown[]) => unknown, self: unknown, ...args: unknown[]): unknown {
  try {
    return fn.apply(self, args);
  } catch {
    return THREW;
  }
}

/** Calls what may throw. If it does, the user's function makes the same call, and the error comes from there. */
export function callOrGiveUp({ attempt, fn }: Call, type: Type, self: Operand | undefined, args: Operand[]): Operand {
  const { code } = attempt;
  const result = code.call("any", "reads", tryCall, constant(fn), self, ...args);
  attempt.guard(code.binary(result, "!==", constant(THREW)));
  return code.narrow(result, type);
}

/** A method of primitives that throws for some of them. */
export const throwing =
  (type: Type): BuiltIn =>
  call =>
    scalar(callOrGiveUp(call, type, real(call.attempt, call.self), primitives(call)));

export const throwingFunction =
  (type: Type): BuiltIn =>
  call =>
    scalar(callOrGiveUp(call, type, undefined, primitives(call)));

/** One definition under several names. */
export const allOf = (names: string, definition: BuiltIn): Record<string, BuiltIn> =>
  Object.fromEntries(names.split(" ").map(name => [name, definition]));
