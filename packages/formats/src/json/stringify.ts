import { types } from "node:util";
import { HibanaError } from "#base";

const MAX_DEPTH = 1000;

/** As `String`, but -0 keeps its sign. Spark writes `-0.0`, which would not be read back into a column of integers. */
export const numberText = (value: number): string => (Object.is(value, -0) ? "-0" : String(value));

/** Whether `JSON.stringify` keeps all of a value. */
function isOrdinary(value: unknown, depth: number): boolean {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return true;
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== "object" || depth > MAX_DEPTH) return false;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) if (!isOrdinary(value[i], depth + 1)) return false;
    return true;
  }
  if (Object.getPrototypeOf(value) !== Object.prototype) return value instanceof Date;
  for (const key in value) if (!isOrdinary((value as Record<string, unknown>)[key], depth + 1)) return false;
  return true;
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) {
    throw new HibanaError("A record refers to itself, so it cannot be written as JSON. Use saveAsObjectFile.");
  }
}

function writeObject(value: object, depth: number): string {
  checkDepth(depth);
  const write = (item: unknown): string => writeAny(item, depth + 1);
  const writeFields = (fields: [string, unknown][]): string =>
    `{${fields.flatMap(([name, item]) => (item === undefined ? [] : `${JSON.stringify(name)}:${write(item)}`))}}`;

  if (value instanceof Uint8Array) return `"${Buffer.from(value).toString("base64")}"`;
  if ("toJSON" in value && typeof value.toJSON === "function") return write(value.toJSON());
  if (types.isMap(value)) {
    const entries = [...value];
    return entries.every(([key]) => typeof key === "string")
      ? writeFields(entries as [string, unknown][])
      : write(entries);
  }
  if (Array.isArray(value) || types.isSet(value) || types.isTypedArray(value)) {
    return `[${Array.from(value as Iterable<unknown>, write)}]`;
  }
  if (types.isRegExp(value) || types.isNativeError(value)) return JSON.stringify(String(value));
  if (types.isPromise(value)) throw new HibanaError("A promise cannot be saved. Await it in an async map first.");
  return writeFields(Object.entries(value));
}

function writeAny(value: unknown, depth: number): string {
  switch (typeof value) {
    case "bigint":
      return String(value);
    case "number":
      return Number.isFinite(value) ? numberText(value) : `"${value}"`;
    case "undefined":
      return "null";
    case "object":
      return value === null ? "null" : writeObject(value, depth);
    case "function":
    case "symbol":
      throw new HibanaError(`A ${typeof value} cannot be saved. Map each record to data first.`);
    default:
      return JSON.stringify(value);
  }
}

/** As `JSON.stringify`, but it loses no bigint, Map, Set, NaN or -0. Bytes are base64 and NaN is a string, as in Spark. */
export function toJson(value: unknown): string {
  return isOrdinary(value, 0) ? JSON.stringify(value) : writeAny(value, 0);
}
