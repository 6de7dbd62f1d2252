import { types } from "node:util";
import { describeRecord, HibanaError } from "#base";
import { isConstructorField, isPlainPrototype } from "./classes.ts";
import { ordinaryPrototypes, serialized, serializerOf } from "./serializers.ts";

const MAX_KEY_DEPTH = 500;

const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

/** Spreads every bit of a 32-bit number over all the others. */
export function mixBits(bits: number): number {
  let hash = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

export function chainHashes(hash: number, next: number): number {
  const mixed = Math.imul(hash ^ next, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

export function hashString(text: string): number {
  let hash = 0x1c9dc5 + text.length;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash;
}

/** As `hashString`, for a range of Latin-1 bytes. */
export function hashText(view: DataView, start: number, end: number): number {
  let hash = 0x1c9dc5 + end - start;
  for (let i = start; i < end; i++) hash = Math.imul(hash ^ view.getUint8(i), 0x01000193);
  return hash;
}

/** Of an array or an object, before its first item. */
export const FIRST_HASH = 0x2545f491;

/** A sum, so that the order of fields does not matter. */
export const addFieldHash = (hash: number, nameHash: number, valueHash: number): number =>
  (hash + mixBits(chainHashes(nameHash, valueHash))) | 0;

export function hashNumber(number: number): number {
  if ((number | 0) === number) return number | 0;
  if (Number.isNaN(number)) return 0x7ff8;
  double[0] = number;
  return chainHashes(mixBits(doubleWords[0]), doubleWords[1]);
}

export function bytesOf(view: ArrayBufferView | ArrayBufferLike): Uint8Array {
  return ArrayBuffer.isView(view)
    ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength)
    : new Uint8Array(view);
}

/** What an object that is not a bag of fields is compared by: its kind, and its content as an ordinary value. */
function contentOf(key: object): { kind: string; content: unknown; unordered?: true } | undefined {
  const serializer = serializerOf(Object.getPrototypeOf(key));
  if (serializer) return { kind: `serialized ${serializer.id}`, content: serialized(serializer, key) };
  if (types.isDate(key)) return { kind: "date", content: key.getTime() };
  if (types.isUint8Array(key)) return { kind: "bytes", content: latin1(key) };
  if (types.isTypedArray(key)) return { kind: key[Symbol.toStringTag], content: [...key] };
  if (types.isAnyArrayBuffer(key) || types.isDataView(key)) return { kind: "memory", content: latin1(bytesOf(key)) };
  if (types.isMap(key)) return { kind: "map", content: [...key], unordered: true };
  if (types.isSet(key)) return { kind: "set", content: [...key], unordered: true };
  if (types.isRegExp(key)) return { kind: "regexp", content: String(key) };
  if (types.isNativeError(key)) return { kind: "error", content: [key.name, key.message, { ...key }] };
  if (types.isPromise(key))
    throw new HibanaError("A key is a promise. Await it in an earlier map, and key by its value.");
  return undefined;
}

function latin1(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString("latin1");
}

export function hashValue(key: unknown, depth: number): number {
  if (typeof key === "string") return hashString(key);
  if (typeof key === "number") return hashNumber(key);
  if (typeof key === "object") return key === null ? 0x4e554c : hashObject(key, depth + 1);
  if (typeof key === "boolean") return key ? 0x4cf : 0x4d5;
  if (typeof key === "bigint") return chainHashes(Number(BigInt.asIntN(32, key)), hashNumber(Number(key)));
  if (key === undefined) return 0x554e44;
  throw new HibanaError(`A ${typeof key} cannot be a key or a part of one: ${describeRecord(key)}. Use plain data.`);
}

function hashObject(key: object, depth: number): number {
  if (depth > MAX_KEY_DEPTH) {
    throw new HibanaError(`A key refers to itself, or is nested over ${MAX_KEY_DEPTH} deep: ${describeRecord(key)}`);
  }
  let hash = FIRST_HASH;
  if (Array.isArray(key)) {
    for (let i = 0; i < key.length; i++) hash = chainHashes(hash, hashValue(key[i], depth));
    return hash;
  }
  if (key instanceof Date) return hashNumber(key.getTime());
  const special = isBagOfFields(key) ? undefined : contentOf(key);
  if (special && !special.unordered) return hashValue(special.content, depth);
  // Sums, so that the order of entries and fields does not matter.
  if (special) {
    for (const entry of special.content as unknown[]) hash = (hash + mixBits(hashValue(entry, depth))) | 0;
  } else {
    for (const name in key) {
      if (!Object.hasOwn(key, name)) continue;
      const field: unknown = key[name as keyof object];
      if (!isConstructorField(name, field)) hash = addFieldHash(hash, hashString(name), hashValue(field, depth));
    }
  }
  return hash;
}

/** Whether an object is no more than its own fields. The answer is kept for each class, as asking V8 is slow. */
export function isBagOfFields(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null || ordinaryPrototypes.has(prototype)) return true;
  if (Array.isArray(value) || serializerOf(prototype) || types.isPromise(value) || contentKinds.some(is => is(value)))
    return false;
  ordinaryPrototypes.add(prototype);
  return true;
}

const contentKinds: ((value: unknown) => boolean)[] = [
  ArrayBuffer.isView,
  value => value instanceof Map || value instanceof Set || value instanceof Date,
  types.isDate,
  types.isMap,
  types.isSet,
  types.isRegExp,
  types.isNativeError,
  types.isAnyArrayBuffer,
];

/** A 32-bit hash that is equal for equal keys, in every process. */
export function hashKey(key: unknown): number {
  return mixBits(hashValue(key, 0));
}

/** For what `hashValue` gives. */
export const partitionOfHash = (hash: number, partitions: number): number =>
  ((mixBits(hash) & 0x7fffffff) % partitions) | 0;

export const hashPartition = (key: unknown, partitions: number): number =>
  partitionOfHash(hashValue(key, 0), partitions);

/** Equality by value: arrays by item, objects by field in any order, dates by time, bytes by content, NaN with NaN. */
export function keysEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) {
    return Number.isNaN(a) && Number.isNaN(b);
  }
  if (!Array.isArray(a)) return objectsEqual(a, b);
  if (!Array.isArray(b) || a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!keysEqual(a[i], b[i])) return false;
  return true;
}

function objectsEqual(a: object, b: object): boolean {
  if (a instanceof Date && b instanceof Date) return keysEqual(a.getTime(), b.getTime());
  if (isBagOfFields(a)) {
    const sameClass = isBagOfFields(b) && classOf(Object.getPrototypeOf(a)) === classOf(Object.getPrototypeOf(b));
    return sameClass && fieldsEqual(a, b);
  }
  const left = contentOf(a);
  const right = contentOf(b);
  if (!left || left.kind !== right?.kind) return false;
  if (!left.unordered) return keysEqual(left.content, right.content);
  return sameInAnyOrder(left.content as unknown[], right.content as unknown[]);
}

/** What two objects' prototypes must have in common for the objects to be equal. */
export function classOf(prototype: object | null): object | null {
  return isPlainPrototype(prototype) ? null : prototype;
}

function fieldsEqual(a: object, b: object): boolean {
  const names = Object.keys(a) as (keyof object)[];
  const others = Object.keys(b);
  if (names.length !== others.length) return false;
  for (let i = 0; i < names.length; i++) {
    const name = names[i];
    if ((name !== others[i] && !Object.hasOwn(b, name)) || !keysEqual(a[name], b[name])) return false;
  }
  return true;
}

function sameInAnyOrder(left: unknown[], right: unknown[]): boolean {
  const unmatched = new Map<number, unknown[]>();
  for (const item of right) {
    const hash = hashKey(item);
    unmatched.get(hash)?.push(item) ?? unmatched.set(hash, [item]);
  }
  const takeMatch = (item: unknown): boolean => {
    const candidates = unmatched.get(hashKey(item)) ?? [];
    const index = candidates.findIndex(candidate => keysEqual(item, candidate));
    return index >= 0 && candidates.splice(index, 1).length === 1;
  };
  return left.length === right.length && left.every(takeMatch);
}
