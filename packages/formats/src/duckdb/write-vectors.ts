// JavaScript values as DuckDB's columns, written straight into their memory.
import { types } from "node:util";
import type { Vector } from "@duckdb/node-bindings";
import { type ColumnType, HibanaError } from "#plan";
import { describeRecord } from "#records";
import { typeName } from "../table/column-types.ts";
import { fieldParser, INTEGER_BITS, PLAIN_SYNTAX, unscaledDecimal } from "../table/field-text.ts";
import { isRow, valuesFromRow } from "../table/row-template.ts";
import { MS_PER_DAY } from "../table/time.ts";
import { checkWellFormed } from "../text/write-text.ts";
import { native } from "./instance.ts";
import { addressAt, INLINE_BYTES, STRING_BYTES } from "./read-strings.ts";
import { dataOf } from "./read-vectors.ts";

/** One column of a chunk, while it is written. `name` is for errors. */
interface Target {
  vector: Vector;
  type: ColumnType;
  name: string;
  values: unknown[];
}

const isNull = (value: unknown): value is null | undefined => value === null || value === undefined;

function refuse({ type, name }: Target, value: unknown): never {
  throw new HibanaError(
    `The column ${name} is ${typeName(type)}, and cannot hold ${describeRecord(value)}. Convert the value, or change the schema.`,
  );
}

function store({ vector }: Target, data: ArrayBufferView): void {
  native.copy_data_to_vector(vector, 0, data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
}

function writeValidity({ vector, values }: Target): void {
  let validity: Uint8Array | undefined;
  for (let row = 0; row < values.length; row++) {
    if (!isNull(values[row])) continue;
    validity ??= new Uint8Array(Math.ceil(values.length / 64) * 8).fill(0xff);
    validity[row >> 3] &= ~(1 << (row & 7));
  }
  if (!validity) return;
  native.vector_ensure_validity_writable(vector);
  native.copy_data_to_vector_validity(vector, 0, validity.buffer as ArrayBuffer, 0, validity.length);
}

/** `convert` gives undefined for a value that does not fit. */
function writeNumbers(
  target: Target,
  data: ArrayBufferView & Record<number, number>,
  convert: (value: unknown) => number | undefined,
): void {
  const { values } = target;
  for (let row = 0; row < values.length; row++) {
    if (!isNull(values[row])) data[row] = convert(values[row]) ?? refuse(target, values[row]);
  }
  store(target, data);
}

/** Integers of `words` 32-bit words each. `convert` gives a safe integer or a bigint. */
function writeWide(target: Target, words: 2 | 4, convert: (value: unknown) => number | bigint | undefined): void {
  const { values } = target;
  const data = new Int32Array(words * values.length);
  for (let row = 0; row < values.length; row++) {
    if (isNull(values[row])) continue;
    const value = convert(values[row]) ?? refuse(target, values[row]);
    if (typeof value === "number" && words === 2) {
      data[2 * row] = value;
      data[2 * row + 1] = Math.floor(value / 2 ** 32);
    } else {
      for (let i = 0; i < words; i++)
        data[words * row + i] = Number(BigInt.asIntN(32, BigInt(value) >> BigInt(32 * i)));
    }
  }
  store(target, data);
}

function textBytes(target: Target, lengths: Uint32Array): Buffer {
  const { values } = target;
  let joined = "";
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (isNull(value)) continue;
    if (typeof value !== "string") refuse(target, value);
    joined += value;
    lengths[row] = value.length;
  }
  const bytes = Buffer.from(joined);
  for (let row = 0; bytes.length !== joined.length && row < values.length; row++) {
    if (lengths[row] === 0) continue;
    checkWellFormed(values[row] as string);
    lengths[row] = Buffer.byteLength(values[row] as string);
  }
  return bytes;
}

function binaryBytes(target: Target, lengths: Uint32Array): Buffer {
  const pieces = target.values.map(value =>
    isNull(value) ? new Uint8Array(0) : value instanceof Uint8Array ? value : refuse(target, value),
  );
  lengths.set(pieces.map(piece => piece.length));
  return Buffer.concat(pieces);
}

/** All the strings go to the vector as one, which it then owns, and each row is made to point into that. */
function writeStrings(target: Target): void {
  const count = target.values.length;
  const lengths = new Uint32Array(count);
  const bytes = (target.type.kind === "string" ? textBytes : binaryBytes)(target, lengths);
  native.vector_assign_string_element_len(target.vector, 0, bytes);
  const base = addressAt(dataOf(target.vector, Uint32Array, 4), 0);
  const data = new Uint8Array(count * STRING_BYTES);
  const words = new Uint32Array(data.buffer);
  for (let row = 0, offset = 0; row < count; offset += lengths[row++]) {
    const length = (words[4 * row] = lengths[row]);
    // A long string keeps its first four bytes beside its pointer.
    for (let i = 0; i < (length <= INLINE_BYTES ? length : 4); i++)
      data[row * STRING_BYTES + 4 + i] = bytes[offset + i];
    if (length <= INLINE_BYTES) continue;
    words[4 * row + 2] = base + offset;
    words[4 * row + 3] = (base + offset) / 2 ** 32;
  }
  store(target, data);
}

/** Writes where each row's items lie, and gives all the items. */
function writeList<T>(target: Target, itemsOf: (value: unknown) => Iterable<T> | undefined): T[] {
  const { values, vector } = target;
  const entries = new Uint32Array(4 * values.length);
  const items: T[] = [];
  for (let row = 0; row < values.length; row++) {
    entries[4 * row] = items.length;
    if (!isNull(values[row])) for (const item of itemsOf(values[row]) ?? refuse(target, values[row])) items.push(item);
    entries[4 * row + 2] = items.length - entries[4 * row];
  }
  store(target, entries);
  native.list_vector_reserve(vector, items.length);
  native.list_vector_set_size(vector, items.length);
  return items;
}

function writeStruct(target: Target, type: ColumnType & { kind: "struct" }): void {
  const takeFields = valuesFromRow(type.fields.map(field => field.name));
  const columns = type.fields.map((): unknown[] => []);
  const fields: unknown[] = [];
  for (const value of target.values) {
    const isInOrder = Array.isArray(value) && value.length === columns.length;
    if (isRow(value)) takeFields(value, fields);
    else if (!isNull(value) && !isInOrder) refuse(target, value);
    for (let i = 0; i < columns.length; i++) columns[i].push(isNull(value) ? null : isInOrder ? value[i] : fields[i]);
  }
  for (const [i, field] of type.fields.entries()) {
    writeVector(
      native.struct_vector_get_child(target.vector, i),
      field.type,
      columns[i],
      `${target.name}.${field.name}`,
    );
  }
}

function writeDecimals(target: Target, { precision, scale }: ColumnType & { kind: "decimal" }): void {
  const unscaled = (value: unknown): bigint | undefined =>
    typeof value === "object" ? undefined : unscaledDecimal(String(value), precision, scale);
  if (precision > 9) return writeWide(target, precision > 18 ? 4 : 2, unscaled);
  writeNumbers(target, new (precision > 4 ? Int32Array : Int16Array)(target.values.length), value => {
    const digits = unscaled(value);
    return digits === undefined ? undefined : Number(digits);
  });
}

const toDays = (ms: number): number => Math.floor(ms / MS_PER_DAY);
const toMicroseconds = (ms: number): number | bigint =>
  Number.isSafeInteger(ms * 1000) ? ms * 1000 : BigInt(ms) * 1000n;

/** Takes a `Date`, or its ISO text. */
function timeIn<T>(unit: (ms: number) => T, type: ColumnType): (value: unknown) => T | undefined {
  const parse = fieldParser(type, PLAIN_SYNTAX);
  return value => {
    const date = typeof value === "string" ? parse(value) : value;
    return date instanceof Date && !Number.isNaN(date.getTime()) ? unit(date.getTime()) : undefined;
  };
}

const exactNumber = (value: unknown): number | undefined =>
  typeof value === "number"
    ? value
    : typeof value === "bigint" && BigInt(Number(value)) === value
      ? Number(value)
      : undefined;

function asLong(value: unknown): number | bigint | undefined {
  if (Number.isSafeInteger(value)) return value as number;
  const whole = Number.isInteger(value) ? BigInt(value as number) : value;
  return typeof whole === "bigint" && BigInt.asIntN(64, whole) === whole ? whole : undefined;
}

const asItems = (value: unknown): Iterable<unknown> | undefined =>
  Array.isArray(value) || types.isSet(value) || types.isTypedArray(value) ? (value as Iterable<unknown>) : undefined;

const asEntries = (value: unknown): Iterable<[unknown, unknown]> | undefined =>
  types.isMap(value) ? value : isRow(value) ? Object.entries(value) : undefined;

/** Fills a fresh vector of the type `sqlType(type)`. A value that does not fit is an error that names the column. */
export function writeVector(vector: Vector, type: ColumnType, values: unknown[], name: string): void {
  const target: Target = { vector, type, name, values };
  const count = values.length;
  if (count === 0) return;
  writeData();
  // An object with no fields is inferred as void.
  writeValidity(type.kind === "void" ? { ...target, values: values.map(() => null) } : target);

  function writeData(): void {
    switch (type.kind) {
      case "void":
        return store(target, new Uint8Array(count * STRING_BYTES));
      case "boolean":
        return writeNumbers(target, new Uint8Array(count), value =>
          typeof value === "boolean" ? Number(value) : undefined,
        );
      case "tinyint":
      case "smallint":
      case "int": {
        const shift = 32 - INTEGER_BITS[type.kind];
        const data = new { tinyint: Int8Array, smallint: Int16Array, int: Int32Array }[type.kind](count);
        return writeNumbers(target, data, value => {
          const number = exactNumber(value);
          return number !== undefined && (number << shift) >> shift === number ? number : undefined;
        });
      }
      case "bigint":
        return writeWide(target, 2, asLong);
      case "float":
      case "double":
        return writeNumbers(target, new (type.kind === "float" ? Float32Array : Float64Array)(count), exactNumber);
      case "decimal":
        return writeDecimals(target, type);
      case "string":
      case "binary":
        return writeStrings(target);
      case "date":
        return writeNumbers(target, new Int32Array(count), timeIn(toDays, type));
      case "timestamp":
      case "timestamp_ntz":
        return writeWide(target, 2, timeIn(toMicroseconds, type));
      case "array": {
        const items = writeList(target, asItems);
        return writeVector(native.list_vector_get_child(vector), type.element, items, name);
      }
      case "map": {
        const entries = writeList(target, asEntries);
        const [keys, items] = [entries.map(([key]) => key), entries.map(([, item]) => item)];
        if (keys.some(isNull))
          throw new HibanaError(`The column ${name} has a map with a null key. Remove that entry.`);
        const child = native.list_vector_get_child(vector);
        writeVector(native.struct_vector_get_child(child, 0), type.key, keys, name);
        return writeVector(native.struct_vector_get_child(child, 1), type.value, items, name);
      }
      case "struct":
        return writeStruct(target, type);
    }
  }
}
