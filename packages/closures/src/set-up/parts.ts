/** How the state of a package is read: the same way in the driver, in a fresh process and in a slot. */
import { types } from "node:util";
import { FunctionInternals } from "../driver/inspector.ts";
import { ownValue } from "../reflection.ts";

/**
 * A way from one value to another: `.name`, `get .name` and `set .name` for a property, with `@description` in place of
 * `.name` for a symbol, `^` for the prototype, `#index` for an item of a map or a set, and `$name` for a variable that a
 * function uses. `$this` is what a bound function is bound to, and `$#name` is a private field.
 */
export type Step = string;

export const PROTOTYPE: Step = "^";
export const BOUND_THIS: Step = "$this";

export const stepOfKey = (key: string | symbol): Step => (typeof key === "symbol" ? `@${key.description}` : `.${key}`);

export const isVariable = (step: Step): boolean => step.startsWith("$");
export const isItem = (step: Step): boolean => step.startsWith("#");

/** The `.name` or `@description` of a step through a property. */
export const propertyOf = (step: Step): Step => step.replace(/^[gs]et /, "");

/** The values of a set, or the keys and values of a map in turn. */
export function itemsOf(object: object): unknown[] | undefined {
  if (types.isSet(object)) return [...Set.prototype.values.call(object)];
  return types.isMap(object) ? [...Map.prototype.entries.call(object)].flat() : undefined;
}

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** V8 makes these up when they are read. */
const isMadeUp = (object: object, key: PropertyKey): boolean =>
  typeof object === "function"
    ? key === "arguments" || key === "caller"
    : key === "stack" && types.isNativeError(object);

/** All that an object holds but variables. It runs no getter. */
export function partsOf(object: object): Map<Step, unknown> {
  const parts = new Map<Step, unknown>([[PROTOTYPE, Object.getPrototypeOf(object)]]);
  for (const key of ArrayBuffer.isView(object) ? [] : Reflect.ownKeys(object)) {
    if (isMadeUp(object, key)) continue;
    const field = Object.getOwnPropertyDescriptor(object, key)!;
    const step = stepOfKey(key);
    if ("value" in field) parts.set(step, field.value);
    else parts.set(`get ${step}`, field.get).set(`set ${step}`, field.set);
  }
  for (const [index, item] of itemsOf(object)?.entries() ?? []) parts.set(`#${index}`, item);
  return parts;
}

/** Those of the variables that are in the function's scopes. One that is not initialised reads as `undefined`. */
export function variablesOf(internals: FunctionInternals, steps: Step[]): Map<Step, unknown> {
  const variables = new Map<Step, unknown>();
  for (const step of steps) {
    const name = step.slice(1);
    if (name.startsWith("#")) {
      variables.set(step, internals.privateField(name));
      continue;
    }
    const scope = step === BOUND_THIS ? undefined : internals.scopes.find(({ object }) => name in object);
    try {
      if (scope) variables.set(step, ownValue(scope.object, name));
      else if (step === BOUND_THIS && internals.binding) variables.set(step, internals.binding.receiver);
    } catch {
      variables.set(step, undefined);
    }
  }
  return variables;
}

export function takeStep(from: object, step: Step): unknown {
  return (isVariable(step) ? variablesOf(new FunctionInternals(from), [step]) : partsOf(from)).get(step);
}

/** One difference between the driver's copy of a package and a fresh one. */
export type Change = { target: object } & (
  | { kind: "property"; key: PropertyKey; descriptor: PropertyDescriptor | undefined }
  | { kind: "prototype"; value: object | null }
  | { kind: "items"; value: unknown[] }
  | { kind: "bytes"; value: Uint8Array }
  /** `target` is a function that assigns it or, for a `#name`, the object that has it. */
  | { kind: "variable"; name: string; value: unknown }
);

function fieldsOf(change: Change): unknown[] {
  if (change.kind === "property") return [change.key, ...Object.values(change.descriptor ?? {})];
  if (change.kind === "variable") return [change.name, change.value];
  return change.kind === "prototype" ? [change.value] : [...change.value];
}

export function isSameChange(a: Change, b: Change): boolean {
  if (a.target !== b.target || a.kind !== b.kind) return false;
  const [first, second] = [a, b].map(fieldsOf);
  return first.length === second.length && first.every((field, index) => Object.is(field, second[index]));
}
