// The values that the user's functions have captured, and the globals.
import { types } from "node:util";
import type { Primitive } from "../ir/nodes.ts";
import { constant, partOf, typeOfPrimitive } from "../ir/operands.ts";
import type { Program } from "../program.ts";
import type { Attempt } from "./attempt.ts";
import type { Binding } from "./bindings.ts";
import { builtInTypeOf, expect } from "./conversions.ts";
import { type Known, primitive, type Site, scalar, type Value } from "./value.ts";

const isObject = (value: unknown): value is object => value === Object(value);
const textOf = (fn: unknown): string => Function.prototype.toString.call(fn);

export function globalValue(value: unknown): Value {
  if (!isObject(value)) return primitive(value as Primitive);
  return { kind: "known", example: value, operand: constant(value), isConstant: true };
}

/** Which values the code that was made for an example also serves. */
function fitting(attempt: Attempt, site: Site, example: unknown): Binding["fits"] {
  if (!isObject(example)) {
    const isLiteral =
      typeof example !== "bigint" && typeof example !== "symbol" && !attempt.decisions.has(site, "varies");
    return isLiteral
      ? value => Object.is(value, example)
      : value => typeof value === typeof example && !isObject(value);
  }
  if (typeof example === "function") {
    if (!attempt.program.variablesOf(example)) return value => value === example;
    const text = textOf(example);
    return (value, program) => typeof value === "function" && textOf(value) === text && !!program.variablesOf(value);
  }
  const [prototype, isConstant] = [Object.getPrototypeOf(example), attempt.program.isConstant(example)];
  return (value, program) =>
    isObject(value) &&
    Object.getPrototypeOf(value) === prototype &&
    program.isConstant(value) === isConstant &&
    !types.isProxy(value);
}

/** A value that is found, for each task, from `parent`. It must stay as it is throughout the task. */
export function boundValue(
  attempt: Attempt,
  parent: Known | undefined,
  name: string,
  example: unknown,
  find: Binding["find"],
  fits?: Binding["fits"],
): Value {
  if (parent && parent.binding === undefined) return globalValue(example);
  if (types.isProxy(example)) attempt.refuse("uses a Proxy");
  const { bindings, bound } = attempt.compilation;
  const site = `${parent ? bindings[parent.binding!].site : ""}/${name}`;
  let binding = bindings.findIndex(other => other.site === site);
  if (binding < 0)
    binding = bindings.push({ site, parent: parent?.binding, find, fits: fits ?? fitting(attempt, site, example) }) - 1;
  if (isObject(example)) {
    const isConstant =
      attempt.program.isConstant(example) || (typeof parent?.example === "object" && parent.isConstant);
    return { kind: "known", example, operand: partOf(bound, binding, builtInTypeOf(example)), binding, isConstant };
  }
  if (typeof example !== "bigint" && typeof example !== "symbol" && !attempt.decisions.has(site, "varies")) {
    return primitive(example as Primitive);
  }
  return scalar(partOf(bound, binding, typeof example === "number" ? "number" : typeOfPrimitive(example)));
}

/** The prototype of one of the user's classes, which a slot keeps from task to task. */
export function prototypeValue(
  attempt: Attempt,
  prototype: object,
  parent?: Known,
  find: Binding["find"] = () => prototype,
): Known {
  const name = `prototype ${constant(prototype).id}`;
  return boundValue(attempt, parent, name, prototype, find, value => value === prototype) as Known;
}

/** The same, by the id that records know the class by. A plain object has neither. */
export function prototypeWithId(attempt: Attempt, classId: string | undefined): Known | undefined {
  if (classId === undefined) return undefined;
  const find = (_: unknown, program: Program): object => program.prototypeOf(classId);
  return prototypeValue(attempt, attempt.program.prototypeOf(classId), undefined, find);
}

/** Whether the user's code has a getter or a setter of this name, which a later task must answer alike. */
export function isAccessorName(attempt: Attempt, name: string): boolean {
  const find = (_: never, program: Program): boolean => program.accessorNames().has(name);
  const answer = attempt.program.accessorNames().has(name);
  boundValue(attempt, undefined, `accessor ${name}`, answer, find, value => value === answer);
  return answer;
}

/** The property that `object[name]` finds, on it or up its prototypes. */
export function propertyOf(object: object | null, name: string): PropertyDescriptor | undefined {
  return object
    ? (Object.getOwnPropertyDescriptor(object, name) ?? propertyOf(Object.getPrototypeOf(object), name))
    : undefined;
}

export function getterOf(attempt: Attempt, owner: Known, name: string): Value | undefined {
  const getter = propertyOf(owner.example, name)?.get;
  return getter && boundValue(attempt, owner, `get ${name}`, getter, (object: object) => propertyOf(object, name)?.get);
}

/** A property that is no getter. It is read for each record, since the user's other code may assign it. */
export function dataOf(attempt: Attempt, owner: Known, name: string, site: Site): Value {
  const { code } = attempt;
  const example: unknown = propertyOf(owner.example, name)?.value;
  const find = (object: object): unknown => propertyOf(object, name)?.value;
  if (owner.isConstant) return boundValue(attempt, owner, name, example, find);
  // A guard tells if a method has been replaced, and nothing replaces one between two records.
  if (typeof example !== "function") attempt.willRead(owner);
  // The binding also shows that no later task has a getter here.
  boundValue(
    attempt,
    owner,
    `plain ${name}`,
    undefined,
    (object: object) => propertyOf(object, name)?.get,
    get => !get,
  );
  const now = code.load("any", owner.operand, name);
  if (!attempt.guesses(site)) return scalar(now);
  if (isObject(example)) {
    const known = boundValue(attempt, owner, name, example, find) as Known;
    attempt.guard(code.binary(now, "===", known.operand), site);
    return known;
  }
  const type = typeof example;
  if (type !== "number" && type !== "string" && type !== "boolean") return scalar(now);
  attempt.guard(code.isTypeOf(now, type), site);
  return scalar(expect(attempt, scalar(now), type));
}
