import { types } from "node:util";
import { HibanaError } from "#base";

/** Names classes in the same way in every process of an application, so that instances keep their methods. */
export interface ClassRegistry {
  /** Throws for a class whose instances cannot travel. */
  idOf(prototype: object): string;
  prototypeOf(id: string): object;
}

export const NO_CLASSES: ClassRegistry = {
  idOf(prototype: object): string {
    throw new HibanaError(`An instance of ${prototype.constructor?.name} cannot be stored here. Use a plain object.`);
  },
  prototypeOf(id: string): object {
    throw new HibanaError(`These records hold an instance of the class ${id}, which is not known here.`);
  },
};

/** Whether this is `Object.prototype`, of this realm or of another, such as a REPL's or a test runner's. */
export function isPlainPrototype(prototype: object | null): boolean {
  if (prototype === Object.prototype) return true;
  return prototype !== null && Object.getPrototypeOf(prototype) === null && prototype.constructor?.name === "Object";
}

/** Some libraries, such as decimal.js, give each instance its constructor as a field. It travels by id, as a prototype does. */
export function isConstructorField(name: string, value: unknown): value is object {
  return typeof value === "function" && name === "constructor";
}

/** Whether an array is a regular expression's match, or its `indices`, which have named fields besides their items. */
export const isMatch = (array: unknown[]): boolean => "groups" in array;

/** Whether an array is only its items: neither a subclass's instance nor a match. */
export const isPlainArray = (array: unknown[]): boolean => array.constructor === Array && !isMatch(array);

/** Whether it is a typed array of a user's class. Only the built-in prototypes have a `BYTES_PER_ELEMENT` of their own. */
export function isTypedSubclass(value: object): value is NodeJS.TypedArray {
  if (!types.isTypedArray(value) || Buffer.isBuffer(value)) return false;
  return !Object.hasOwn(Object.getPrototypeOf(value), "BYTES_PER_ELEMENT");
}

export const namedFieldsOf = (array: object): string[] => Object.keys(array).filter(name => !/^\d+$/.test(name));

/** Gives an object a field of its own, even one named `__proto__` or like an accessor of its class. */
export function setField(object: object, name: string, value: unknown): void {
  if (name in object)
    Object.defineProperty(object, name, { value, writable: true, enumerable: true, configurable: true });
  else (object as Record<string, unknown>)[name] = value;
}

/** Fake timers make dates of a subclass that poses as `Date`. They travel as plain ones. */
export function isFakeDate(date: Date): boolean {
  const own: unknown = Object.getOwnPropertyDescriptor(date, "constructor")?.value;
  return typeof own === "function" && own.name === "Date";
}
