import { types } from "node:util";
import { PRIVATE_HELPER_PREFIX } from "#base";
import { BINARY_TYPES } from "./any-tags.ts";
import { isPlainArray, isTypedSubclass, namedFieldsOf, setField } from "./classes.ts";
import { bytesOf, isBagOfFields } from "./keys.ts";
import { serialized, serializerOf } from "./serializers.ts";

const HIDING_SOURCE = new RegExp(String.raw`\.#|\[native code\]|${PRIVATE_HELPER_PREFIX}`);

/** Past this depth a value may hold a cycle, and is handled again with a table of the objects seen. */
export const TREE_DEPTH = 64;

/** Thrown, and caught within this package, to start again with that table. */
export const NOT_A_TREE: symbol = Symbol("not a tree");

type Copies = Map<object, object> | undefined;

/** A deep copy that later changes to the original cannot reach. What is not data, such as a function, is shared. */
export function copyRecord<T>(record: T): T {
  if (typeof record !== "object" || record === null) return record;
  try {
    return copyObject(record, 0, undefined) as T;
  } catch (thrown) {
    if (thrown !== NOT_A_TREE) throw thrown;
    return copyObject(record, 0, new Map()) as T;
  }
}

function copyValue(value: unknown, depth: number, copies: Copies): unknown {
  return typeof value === "object" && value !== null ? copyObject(value, depth + 1, copies) : value;
}

function copyFields(value: object, copy: object, names: string[], depth: number, copies: Copies): void {
  for (const name of names) setField(copy, name, copyValue(value[name as keyof object], depth, copies));
}

function copyObject(value: object, depth: number, copies: Copies): object {
  if (copies?.has(value)) return copies.get(value)!;
  if (!copies && depth > TREE_DEPTH) throw NOT_A_TREE;
  if (Array.isArray(value)) {
    // `slice` would call a subclass's constructor, with a length that it may take for something else.
    const copy: unknown[] =
      value.constructor === Array ? value.slice() : Object.setPrototypeOf([...value], Object.getPrototypeOf(value));
    copies?.set(value, copy);
    for (let i = 0; i < copy.length; i++) {
      const item = copy[i];
      if (typeof item === "object" && item !== null) copy[i] = copyObject(item, depth + 1, copies);
    }
    if (!isPlainArray(value)) copyFields(value, copy, namedFieldsOf(value), depth, copies);
    return copy;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return copyInstance(value, depth, copies);
  const copy: Record<string, unknown> = { ...value };
  copies?.set(value, copy);
  for (const name in copy) {
    const field = copy[name];
    if (typeof field === "object" && field !== null) copy[name] = copyObject(field, depth + 1, copies);
  }
  return copy;
}

const hiddenState = new WeakMap<object, boolean>();

/** Whether a class may keep state that its fields do not show, so that a copy of them would be a broken object. */
export function mayHideState(prototype: object | null): boolean {
  if (prototype === null || Object.getPrototypeOf(prototype) === null) return false;
  let hides = hiddenState.get(prototype);
  if (hides === undefined) {
    // A generator object's `constructor` is no function.
    const maker: unknown = prototype.constructor;
    hides =
      typeof maker !== "function" ||
      // Node's own classes, such as Blob, are written in JavaScript and keep their state under symbols.
      Reflect.get(globalThis, maker.name) === maker ||
      HIDING_SOURCE.test(Function.prototype.toString.call(maker)) ||
      mayHideState(Object.getPrototypeOf(prototype));
    hiddenState.set(prototype, hides);
  }
  return hides;
}

/** An object of the same kind with none of the original's entries or fields, unless it cannot be made. */
function emptyLike(value: object, prototype: object | null): object | undefined {
  if (isBagOfFields(value)) return mayHideState(prototype) ? undefined : Object.create(prototype);
  if (types.isDate(value)) return new Date(value.getTime());
  if (types.isMap(value)) return new Map();
  if (types.isSet(value)) return new Set();
  if (types.isRegExp(value)) return new RegExp(value);
  if (types.isTypedArray(value)) return BINARY_TYPES[value[Symbol.toStringTag]](bytesOf(value).slice().buffer);
  return undefined;
}

function copyInstance(value: object, depth: number, copies: Copies): object {
  if (types.isTypedArray(value) && !isTypedSubclass(value)) return Uint8Array.prototype.slice.call(value);
  if (types.isArrayBuffer(value)) return value.slice(0);
  const prototype = Object.getPrototypeOf(value);
  const serializer = isBagOfFields(value) ? undefined : serializerOf(prototype);
  if (serializer) return serializer.decode(copyValue(serialized(serializer, value), depth, copies));
  const copy = emptyLike(value, prototype);
  if (!copy) return value;
  copies?.set(value, copy);
  if (copy instanceof Map) {
    for (const [key, item] of value as Map<unknown, unknown>) {
      copy.set(copyValue(key, depth, copies), copyValue(item, depth, copies));
    }
  } else if (copy instanceof Set) {
    for (const item of value as Set<unknown>) copy.add(copyValue(item, depth, copies));
  }
  copyFields(value, copy, types.isTypedArray(copy) ? namedFieldsOf(value) : Object.keys(value), depth, copies);
  return Object.getPrototypeOf(copy) === prototype ? copy : Object.setPrototypeOf(copy, prototype);
}
