// JavaScript values written straight into the memory of DuckDB's vectors. A value that does not fit is refused.

import { types } from "node:util";
import bindings, { type Vector } from "@duckdb/node-bindings";
import type { DataType, Field } from "#schema";
import { column, INTEGER_BITS, Instant, startOfDay, timeZoneNamed, unscaledDecimal } from "#schema";
import { putBooleans, putDoubles, putInts, putLongs } from "./number-runs.ts";
import { DAY_MS, decimalBytes, type Interval, NUMBER_ARRAYS, WORD } from "./types.ts";
import { copyToVector, setNull, type Writer } from "./vector-writer.ts";
import { bytesWriter } from "./write-strings.ts";

/** Makes the error for a value that is not of a type. */
export type Refusal = (value: unknown, type: DataType) => Error;

type ChildWriter = (vector: Vector, type: DataType, values: unknown[]) => void;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !isScalarObject(value);

const isScalarObject = (value: object): boolean =>
  value instanceof Date ||
  value instanceof Instant ||
  ArrayBuffer.isView(value) ||
  value instanceof Map ||
  value instanceof Set ||
  value instanceof Promise;

const timeOf = (value: unknown): number => (value instanceof Date ? value.getTime() : Number.NaN);

/**
 * A `Date` stands for a day as midnight in UTC, as ours do, or as midnight on this machine, as `new Date(2027, 0, 1)`
 * does. Any other is an instant, whose day is that in `timeZone`, or else on this machine.
 */
function dayOf(date: Date, timeZone?: string): number {
  const time = date.getTime();
  if (time % DAY_MS === 0) return time / DAY_MS;
  const local = startOfDay(date.getFullYear(), date.getMonth() + 1, date.getDate());
  // Where the clocks skip midnight, a day begins an hour later.
  const beginsDay = new Date(time - 1).getDate() !== date.getDate();
  const zone = beginsDay || timeZone === undefined ? undefined : timeZoneNamed(timeZone);
  return Math.floor((zone ? time + zone.offsetAt(time) : local) / DAY_MS);
}

/** Stores a whole number in `size` words. */
function putInteger(words: Int32Array, at: number, size: number, value: number | bigint): true {
  if (typeof value === "number" && size === 2) {
    words[at] = value;
    words[at + 1] = Math.floor(value / WORD);
  } else {
    for (let i = 0; i < size; i++) words[at + i] = Number(BigInt.asIntN(32, BigInt(value) >> BigInt(32 * i)));
  }
  return true;
}

const isLong = (value: unknown): value is number | bigint =>
  Number.isSafeInteger(value) || (typeof value === "bigint" && BigInt.asIntN(64, value) === value);

/** Database clients such as pg give 64-bit integers as text. */
const wholeOf = (value: unknown): unknown =>
  typeof value === "string" && /^(0|-?[1-9]\d{0,18})$/.test(value) ? BigInt(value) : value;

/** The instances of decimal.js, big.js and bignumber.js have `toFixed`, and print every digit. */
const isDecimalObject = (value: unknown): boolean => isObject(value) && typeof value.toFixed === "function";

function decimalWriter({ precision, scale }: DataType & { kind: "decimal" }, count: number): Writer {
  const bytes = decimalBytes(precision);
  const data = bytes === 2 ? new Int16Array(count) : new Int32Array((count * bytes) / 4);
  const put = (row: number, value: unknown): boolean => {
    const isNumeric = typeof value === "number" || typeof value === "bigint" || typeof value === "string";
    const digits = isNumeric || isDecimalObject(value) ? unscaledDecimal(String(value), precision, scale) : undefined;
    if (digits === undefined) return false;
    if (data instanceof Int32Array) return putInteger(data, (row * bytes) / 4, bytes / 4, digits);
    data[row] = Number(digits);
    return true;
  };
  return { data, put };
}

function listWriter(
  vector: Vector,
  element: DataType,
  count: number,
  itemsOf: (value: unknown) => unknown[] | undefined,
  writeChild: ChildWriter,
): Writer {
  const data = new Int32Array(count * 4);
  const all: unknown[] = [];
  return {
    data,
    put(row, value) {
      const items = itemsOf(value);
      if (!items) return false;
      data[4 * row] = all.length;
      data[4 * row + 2] = items.length;
      for (const item of items) all.push(item);
      return true;
    },
    finish() {
      bindings.list_vector_reserve(vector, all.length);
      bindings.list_vector_set_size(vector, all.length);
      writeChild(bindings.list_vector_get_child(vector), element, all);
    },
  };
}

function itemsOf(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  return types.isSet(value) || types.isTypedArray(value) ? Array.from(value as Iterable<unknown>) : undefined;
}

function entriesOf(value: unknown): unknown[] | undefined {
  const entries = value instanceof Map ? [...value] : isObject(value) ? Object.entries(value) : undefined;
  return entries?.some(([key]) => key === null || key === undefined) ? undefined : entries;
}

/** An object's own prototype has members such as `constructor`, which are no values of its. */
export const fieldOf = (record: Record<string, unknown>, name: string): unknown =>
  name in Object.prototype && !Object.hasOwn(record, name) ? undefined : record[name];

function structWriter(vector: Vector, fields: Field[], count: number, writeChild: ChildWriter): Writer {
  const columns = fields.map(() => new Array<unknown>(count).fill(null));
  return {
    put(row, value) {
      const isTuple = Array.isArray(value) && value.length === fields.length;
      if (!isTuple && !isObject(value)) return false;
      for (let i = 0; i < fields.length; i++) {
        columns[i][row] = isTuple ? value[i] : fieldOf(value as Record<string, unknown>, fields[i].name);
      }
      return true;
    },
    finish() {
      for (const [index, { type }] of fields.entries()) {
        writeChild(bindings.struct_vector_get_child(vector, index), type, columns[index]);
      }
    },
  };
}

/** `toNumber` gives undefined for a value that does not fit. */
function numberWriter(
  kind: keyof typeof NUMBER_ARRAYS,
  count: number,
  toNumber: (value: unknown) => number | undefined,
): Writer {
  const data = new NUMBER_ARRAYS[kind](count);
  const put = (row: number, value: unknown): boolean => {
    const number = toNumber(value);
    if (number !== undefined) data[row] = number;
    return number !== undefined;
  };
  if (data instanceof Int32Array) return { data, put, putRun: (values, from) => putInts(data, values, from) };
  if (data instanceof Float64Array) return { data, put, putRun: (values, from) => putDoubles(data, values, from) };
  return { data, put };
}

function writerOf(vector: Vector, type: DataType, count: number, refuse: Refusal, timeZone?: string): Writer {
  const writeChild: ChildWriter = (child, childType, values) => writeColumn(child, childType, values, refuse, timeZone);
  switch (type.kind) {
    case "null":
      return { put: () => false };
    case "boolean": {
      const data = new Int8Array(count);
      return { data, put: () => false, putRun: (values, from) => putBooleans(data, values, from) };
    }
    case "byte":
    case "short":
    case "integer": {
      const limit = 2 ** (INTEGER_BITS[type.kind] - 1);
      return numberWriter(type.kind, count, value =>
        isLong(value) && value >= -limit && value < limit ? Number(value) : undefined,
      );
    }
    case "float":
    case "double":
      return numberWriter(type.kind, count, value =>
        typeof value === "number" || (isLong(value) && BigInt(Number(value)) === value) ? Number(value) : undefined,
      );
    case "date": {
      const data = new Int32Array(count);
      const put = (row: number, value: unknown): boolean => {
        if (Number.isNaN(timeOf(value))) return false;
        data[row] = dayOf(value as Date, timeZone);
        return true;
      };
      return { data, put };
    }
    case "long": {
      const data = new Int32Array(count * 2);
      return {
        data,
        put(row, value) {
          const whole = wholeOf(value);
          return isLong(whole) && putInteger(data, 2 * row, 2, whole);
        },
        putRun: (values, from) => putLongs(data, values, from),
      };
    }
    case "timestamp":
    case "timestamp_ntz": {
      const data = new Int32Array(count * 2);
      const put = (row: number, value: unknown): boolean => {
        if (value instanceof Instant) return putInteger(data, 2 * row, 2, value.epochMicros);
        const ms = timeOf(value);
        if (Number.isNaN(ms)) return false;
        return putInteger(data, 2 * row, 2, Number.isSafeInteger(ms * 1000) ? ms * 1000 : BigInt(ms) * 1000n);
      };
      return { data, put };
    }
    case "interval": {
      const data = new Int32Array(count * 4);
      const put = (row: number, value: unknown): boolean => {
        const { months = 0, days = 0, microseconds = 0 } = value as Partial<Interval>;
        if (!isObject(value) || (months | 0) !== months || (days | 0) !== days || !isLong(microseconds)) return false;
        data.set([months, days], 4 * row);
        return putInteger(data, 4 * row + 2, 2, microseconds);
      };
      return { data, put };
    }
    case "decimal":
      return decimalWriter(type, count);
    case "string":
    case "binary":
      return bytesWriter(vector, type.kind, count);
    case "variant":
      return bytesWriter(vector, "string", count);
    case "array":
      return listWriter(vector, type.element, count, itemsOf, writeChild);
    case "map": {
      const fields = [type.key, type.value].map(half => column("", half));
      return listWriter(vector, { kind: "struct", fields }, count, entriesOf, writeChild);
    }
    case "struct":
      return structWriter(vector, type.fields, count, writeChild);
  }
}

/** Fills a vector of `engineTypeOf(type)`. Both null and undefined are null. For `timeZone`, see `dayOf`. */
export function writeColumn(
  vector: Vector,
  type: DataType,
  values: unknown[],
  refuse: Refusal,
  timeZone?: string,
): void {
  if (values.length === 0) return;
  const { put, putRun, data, finish } = writerOf(vector, type, values.length, refuse, timeZone);
  let validity: Uint8Array | undefined;
  for (let row = 0; row < values.length; row++) {
    if (putRun && (row = putRun(values, row)) === values.length) break;
    const value = values[row];
    // An object with no fields is inferred as void, since no struct is empty.
    if (
      value === null ||
      value === undefined ||
      (type.kind === "null" && isObject(value) && Object.keys(value).length === 0)
    ) {
      validity = setNull(validity, row, values.length);
    } else if (!put(row, value)) throw refuse(value, type);
  }
  copyToVector(vector, data, validity);
  finish?.();
}
