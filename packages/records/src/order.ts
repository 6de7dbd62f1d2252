import { types } from "node:util";
import { describeRecord, HibanaError } from "#base";
import { compareBuiltIns } from "./serializers.ts";

function compareNumbers(a: number | bigint, b: number | bigint): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

function compareArrays(a: unknown[], b: unknown[]): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const order = compareKeys(a[i], b[i]);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

const absence = (key: unknown): number => (key === null ? 0 : key === undefined ? 1 : 2);
const isNumeric = (key: unknown): key is number | bigint => typeof key === "number" || typeof key === "bigint";

/** The order of keys: null first, numbers with NaN last, strings by code unit, arrays item by item, dates by time. */
export function compareKeys(a: unknown, b: unknown): number {
  if (typeof a === "number" && typeof b === "number") return compareNumbers(a, b);
  if (typeof a === "string" && typeof b === "string") return a === b ? 0 : a < b ? -1 : 1;
  if (Array.isArray(a) && Array.isArray(b)) return compareArrays(a, b);
  if (a === null || a === undefined || b === null || b === undefined) return absence(a) - absence(b);
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b);
  if (typeof a === "boolean" && typeof b === "boolean") return Number(a) - Number(b);
  if (types.isDate(a) && types.isDate(b)) return compareNumbers(a.getTime(), b.getTime());
  if (types.isUint8Array(a) && types.isUint8Array(b)) return Buffer.compare(a, b);
  if (types.isTypedArray(a) && types.isTypedArray(b)) return compareArrays([...a], [...b]);
  const order = compareBuiltIns(a as object, b as object);
  if (order !== undefined) return order;
  throw new HibanaError(
    `Cannot put ${describeRecord(a)} and ${describeRecord(b)} in order. ` +
      "Give a key function that returns values of one kind: numbers, strings, dates or arrays of them.",
  );
}
