// Reading and assigning properties. A getter is the user's code, so it is inlined where it is known, and a guard
// shows that there is none where it is not.

import { changeable } from "../builtins/arrays.ts";
import type { Operand } from "../ir/nodes.ts";
import { constant, isNumeric, literal } from "../ir/operands.ts";
import { isEmptyObject, lengthOf, willChange } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { boundValue, dataOf, getterOf, isAccessorName, propertyOf, prototypeValue } from "../values/captured.ts";
import { expect, present, toInt, toPrimitive } from "../values/conversions.ts";
import { guardAgainstAccessors } from "../values/fields.ts";
import { guessedCharacter, itemAt } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { sizeOf } from "../values/operators.ts";
import { assignCell, choose, newCell } from "../values/storage.ts";
import {
  ABSENT,
  type Fields,
  isAggregate,
  type Known,
  literalOf,
  primitive,
  read,
  type Site,
  scalar,
  typeOf,
  type Value,
} from "../values/value.ts";
import type { Evaluator } from "./scope.ts";

/** A real object is taken for one of the latest of the user's classes, and no more than so many are tried. */
const MAX_CLASSES = 8;

/** What the array of a regular expression's match has besides its items. */
const MATCH_FIELDS = ["groups", "index", "input"];

export const usersClasses = (attempt: Attempt): object[] => attempt.program.prototypes().slice(-MAX_CLASSES);

/** The classes of the user's that a real value may be an instance of. */
export const classesFor = (attempt: Attempt, value: Value): object[] =>
  value.kind === "scalar" && value.instanceOf ? [value.instanceOf] : usersClasses(attempt);

/** For where a test has shown the value's prototype. */
export const asInstance = (value: Value, prototype: object): Value =>
  value.kind === "scalar" ? { ...value, instanceOf: prototype } : value;

/** A method or another property of a class, which stays the same throughout a task. */
export function inherited(attempt: Attempt, prototype: Known, name: string): Value {
  const find = (object: object): unknown => propertyOf(object, name)?.value;
  const example = find(prototype.example);
  if (example !== undefined && typeof example !== "function") return dataOf(attempt, prototype, name, name);
  return boundValue(attempt, prototype, name, example, find);
}

export const isInstanceOf = ({ code }: Attempt, object: Operand, prototype: object): Operand =>
  code.binary(code.call("any", "none", Object.getPrototypeOf, object), "===", constant(prototype));

/** `value instanceof type`. */
export function instanceOf(attempt: Attempt, value: Value, type: Value): Value {
  const { code } = attempt;
  const usual = Function.prototype[Symbol.hasInstance];
  const example = type.kind === "known" && (type.example as typeof Object);
  if (!example || example[Symbol.hasInstance] !== usual || !example.prototype)
    return attempt.refuse("uses `instanceof` with a class that is not known beforehand");
  const prototype = prototypeValue(attempt, example.prototype, type, (fn: typeof Object) => fn.prototype);
  if (value.kind === "fields")
    return primitive(Object.create(value.prototype?.example ?? Object.prototype) instanceof example);
  const test = constant(Object.prototype.isPrototypeOf);
  return scalar(code.method("boolean", "none", test, "call", prototype.operand, real(attempt, value)));
}

/** Gives what the first case whose test holds makes. If none does, the record is left to the user's function. */
export function firstCase(
  attempt: Attempt,
  site: Site,
  cases: [test: () => Operand, make: () => Value][],
  guess?: Site,
): Value {
  const [[test, make], ...others] = cases;
  if (others.length > 0) return choose(attempt, site, test(), make, () => firstCase(attempt, site, others, guess));
  attempt.guard(test(), guess);
  return make();
}

/** Whether reading a property of this name, or of any name, runs no code. */
function isData(attempt: Attempt, object: Operand, name: string | undefined): Operand {
  if (object.type !== "any") return literal(true);
  const { code } = attempt;
  const hasNoGetter = (prototype: object): boolean =>
    name === undefined ? Object.getPrototypeOf(prototype) === Object.prototype : !propertyOf(prototype, name)?.get;
  const classes = usersClasses(attempt)
    .filter(hasNoGetter)
    .map(prototype => prototype.constructor);
  const builtIn =
    name === "size"
      ? [Set, Map]
      : name === "length" || name === undefined
        ? [Array, String]
        : MATCH_FIELDS.includes(name)
          ? [Array]
          : [];
  const maker = code.load("any", object, "constructor", "none");
  return code.any(
    ...[...builtIn, Object, ...classes].map(each => code.binary(maker, "===", constant(each))),
    code.binary(maker, "===", undefined),
  );
}

function realMember(evaluator: Evaluator, site: Site, object: Value, name: string): Value {
  const attempt: Attempt = evaluator.attempt;
  const { code } = attempt;
  const operand = real(attempt, object);
  if (!isAccessorName(attempt, name) || (operand.type !== "any" && operand.type !== "object")) {
    const known = object.kind === "scalar" && object.instanceOf;
    if (!known || propertyOf(known, name)?.get) attempt.guard(isData(attempt, operand, name));
    const isCount =
      name ===
      (["set", "map"].includes(operand.type) ? "size" : ["array", "string"].includes(operand.type) && "length");
    return scalar(code.load(isCount ? "int" : "any", operand, name));
  }
  const owners = classesFor(attempt, object).filter(prototype => propertyOf(prototype, name)?.get);
  if (owners.length === 0) attempt.refuse(`reads \`${name}\`, which may be a getter`);
  const call = (prototype: object, index: number): Value =>
    evaluator.invoke(
      getterOf(attempt, prototypeValue(attempt, prototype), name)!,
      asInstance(object, prototype),
      [],
      `${site} ${index}`,
    );
  return firstCase(
    attempt,
    site,
    owners.map((each, index) => [() => isInstanceOf(attempt, operand, each), () => call(each, index)]),
  );
}

function fieldOf(evaluator: Evaluator, site: Site, object: Fields, name: string): Value {
  const attempt: Attempt = evaluator.attempt;
  const { names, cells, prototype } = object;
  if (names.includes(name)) return read(cells[names.indexOf(name)]);
  const getter = prototype && getterOf(attempt, prototype, name);
  if (getter) return evaluator.invoke(getter, object, [], site);
  if (prototype) return inherited(attempt, prototype, name);
  return name in Object.prototype ? attempt.refuse(`reads \`${name}\` of an object`) : ABSENT;
}

export function named(evaluator: Evaluator, site: Site, given: Value, name: string): Value {
  const attempt: Attempt = evaluator.attempt;
  const object = present(attempt, given);
  if (object.kind === "parsed" && !(name in Object.prototype)) return object.field(name);
  if (object.kind === "fields") return fieldOf(evaluator, site, object, name);
  if (name === "length" && object.kind === "text") return scalar(sizeOf(attempt, object));
  if (name === "length" && (object.kind === "tuple" || object.kind === "list")) return scalar(lengthOf(object));
  if (object.kind !== "known") return realMember(evaluator, site, object, name);
  if (["array", "set", "map"].includes(typeOf(object)) && (name === "length" || name === "size")) {
    attempt.willRead(object);
    return realMember(evaluator, site, object, name);
  }
  const getter = getterOf(attempt, object, name);
  return getter ? evaluator.invoke(getter, object, [], site) : dataOf(attempt, object, name, site);
}

/** A key that is no accessor's name. */
function plainKey(attempt: Attempt, key: Value): Operand {
  const { code } = attempt;
  const operand = toPrimitive(attempt, key);
  if (!isNumeric(operand.type))
    guardAgainstAccessors(attempt, names => code.unary("!", code.method("boolean", "reads", names, "has", operand)));
  return operand;
}

/** `object[key]`. */
export function member(evaluator: Evaluator, site: Site, given: Value, key: Value): Value {
  const attempt: Attempt = evaluator.attempt;
  const { code } = attempt;
  const object = present(attempt, given);
  const known = literalOf(key);
  const isArray = typeOf(object) === "array";
  const isIndex = isNumeric(typeOf(key)) || (isArray && key.kind === "scalar" && typeOf(key) === "any");
  if (known && (object.kind === "fields" || (!isIndex && !/^\d+$/.test(String(known.value))))) {
    return named(evaluator, site, object, String(known.value));
  }
  if (isArray && isIndex && typeOf(key) !== "string") return itemAt(attempt, site, object, toInt(attempt, key));
  const character = object.kind === "text" && isIndex && guessedCharacter(attempt, site, object, key);
  if (character) return character;
  if (object.kind === "known" && typeOf(object) === "any" && !ArrayBuffer.isView(object.example)) {
    attempt.refuse("reads a computed property of an object that is not plain");
  }
  if (isEmptyObject(object) && !isIndex) attempt.decisions.note(object.sites, "isTable");
  const operand = real(attempt, object);
  // Nobody defines a getter under a number.
  if (!isIndex) attempt.guard(isData(attempt, operand, undefined));
  return scalar(code.load("any", operand, plainKey(attempt, key)));
}

function assignField(attempt: Attempt, object: Fields, name: string, value: Value): void {
  const index = object.names.indexOf(name);
  const property = propertyOf(object.prototype?.example ?? Object.prototype, name);
  if (index < 0 && property && !property.writable)
    attempt.refuse(`assigns \`${name}\`, which has a setter or is fixed`);
  willChange(attempt, object);
  if (index >= 0) return assignCell(attempt, object.cells[index], value);
  if ((object.openIn ?? object.home) !== attempt.code.body || /^\d+$/.test(name)) {
    if (object.openIn) attempt.refuse("adds a field in a branch of a constructor");
    attempt.revise(object.sites, "escapes", "changes");
  }
  // A layout may have the old list.
  object.names = [...object.names, name];
  object.cells.push(newCell(attempt, `${object.sites[0]}.${name}`, value));
}

function assignItem(attempt: Attempt, array: Value, index: Operand, value: Value): void {
  const { code } = attempt;
  if (array.kind === "tuple" && !array.length && index.kind === "literal" && array.cells[index.value as number]) {
    willChange(attempt, array);
    return assignCell(attempt, array.cells[index.value as number], value);
  }
  const list = changeable(attempt, array);
  const length = list ? list.length() : code.load("int", real(attempt, array), "length");
  attempt.guard(code.all(code.binary(index, ">=", 0), code.binary(index, "<=", length)));
  if (!list) return code.store(real(attempt, array), index, real(attempt, value));
  code.if(code.binary(index, "===", length), () => list.memory.resize(code.plus(length, 1)));
  list.memory.set(index, value);
}

/** `object[key] = value`, for an object that the compiled code has made. */
export function assignMember(attempt: Attempt, given: Value, key: Value, value: Value): void {
  const object = present(attempt, given);
  if (typeOf(object) === "array")
    return assignItem(
      attempt,
      object,
      toInt(
        attempt,
        isNumeric(typeOf(key)) || typeOf(key) === "any" ? key : attempt.refuse("assigns a property of an array"),
      ),
      value,
    );
  const name = literalOf(key) && String(literalOf(key)!.value);
  if (object.kind === "fields" && name !== undefined) return assignField(attempt, object, name, value);
  if (object.kind === "parsed") real(attempt, object);
  if (isAggregate(object)) attempt.revise(object.sites, "escapes", "changes");
  attempt.willChangeReal(object, "an object");
  const operand = plainKey(attempt, key);
  attempt.guard(attempt.code.binary(operand, "!==", "__proto__"));
  attempt.code.store(
    typeOf(object) === "any" ? real(attempt, object) : expect(attempt, object, "object"),
    operand,
    real(attempt, value),
  );
}
