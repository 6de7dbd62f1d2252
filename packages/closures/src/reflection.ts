import vm from "node:vm";
import { COMPILED_PRIVATE, HibanaError } from "#base";

export type AnyFunction = (...parameters: unknown[]) => unknown;

export const isObject = (value: unknown): value is object =>
  typeof value === "function" || (typeof value === "object" && value !== null);

export const textOf = (fn: unknown): string => Function.prototype.toString.call(fn);

export const isNative = (fn: object): boolean => /^function [^(]*\(\) \{ \[native code\] \}$/.test(textOf(fn));

/** An own data property, read without running a getter. */
export const ownValue = (object: object, key: PropertyKey): unknown =>
  Object.getOwnPropertyDescriptor(object, key)?.value;

export function follow(start: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], start);
}

/** The function whose `prototype` this is. */
export function constructorOf(prototype: object): AnyFunction | undefined {
  const candidate = ownValue(prototype, "constructor");
  const matches = typeof candidate === "function" && ownValue(candidate, "prototype") === prototype;
  return matches ? (candidate as AnyFunction) : undefined;
}

export function* prototypeChain(first: object | null): Generator<object> {
  for (let prototype = first; prototype; prototype = Object.getPrototypeOf(prototype)) yield prototype;
}

export function className(prototype: object): string {
  const named = typeof prototype === "function" ? prototype : constructorOf(prototype);
  const name = (named && ownValue(named, "name")) || ownValue(prototype, Symbol.toStringTag);
  // esbuild puts an underscore before the name of a class that mentions itself.
  return typeof name === "string" ? name.replace(/^_(?=[A-Z])/, "") : "(anonymous)";
}

function compiles(expression: string): boolean {
  try {
    new vm.Script(`(${expression})`);
    return true;
  } catch {
    return false;
  }
}

/** Whether a class gives its instances `#private` members. */
export function declaresPrivateMembers(fn: object): boolean {
  const text = textOf(fn);
  if (!text.startsWith("class") || !text.includes("#")) return false;
  const statics = new Set(text.match(/(?<=\bstatic\s*(?:async|get|set)?[\s*]*)#[\p{ID_Continue}$]+/gu));
  // A slot has no parser, so V8 says whether a `#name` is code: `@` is harmless only in strings, patterns and comments.
  const marked = text.replace(/#[\p{ID_Start}$_][\p{ID_Continue}$]*/gu, name =>
    statics.has(name) ? name : `@${name}`,
  );
  const asScript = (source: string): string => source.replaceAll("import.meta", "importMeta");
  return !compiles(asScript(marked)) && compiles(asScript(text));
}

/** As above, but also when a compiler has turned the members into WeakMaps, which a record leaves behind. */
export function hidesState(fn: object): boolean {
  return declaresPrivateMembers(fn) || COMPILED_PRIVATE.test(textOf(fn));
}

const serializerCall = (name: string): string => `sc.registerSerializer(${name}, { encode, decode })`;

export const privateCure = (name: string): string =>
  `Only its constructor can make #private members. Call ${serializerCall(name)}, or use TypeScript's \`private\`.`;

export function privateRecordError(prototype: object): HibanaError {
  return new HibanaError(
    `An instance of ${className(prototype)} cannot be a record, because it has #private members. ${privateCure(className(prototype))}`,
  );
}

export function builtInRecordError(prototype: object): HibanaError {
  const name = String(Reflect.get(prototype, Symbol.toStringTag) ?? className(prototype));
  const cure =
    Symbol.iterator in prototype
      ? "Spread it into an array first."
      : `Keep plain data from it instead, or call ${serializerCall(name)}.`;
  return new HibanaError(`Records cannot hold a built-in ${name}, whose state is not in its fields. ${cure}`);
}
