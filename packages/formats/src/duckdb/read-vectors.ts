// DuckDB's columns as JavaScript values, straight from their memory.
import type { DuckDBDataChunk, DuckDBResult, DuckDBType } from "@duckdb/node-api";
import type { Vector } from "@duckdb/node-bindings";
import type { ColumnType } from "#plan";
import { ValueMap } from "#records";
import { decimalValue, narrowed } from "../table/field-text.ts";
import { rowsFromColumns } from "../table/row-template.ts";
import { MS_PER_DAY } from "../table/time.ts";
import { api, native } from "./instance.ts";
import { isValid, readStrings } from "./read-strings.ts";

const Id = api.DuckDBTypeId;

interface ArrayType<T> {
  new (buffer: ArrayBuffer, offset: number, length: number): T;
  BYTES_PER_ELEMENT: number;
}

export function dataOf<T>(vector: Vector, type: ArrayType<T>, length: number): T {
  const bytes = native.vector_get_data(vector, length * type.BYTES_PER_ELEMENT);
  return new type(bytes.buffer as ArrayBuffer, bytes.byteOffset, length);
}

/** Each exact where it is a safe integer. */
function longsOf(vector: Vector, count: number): Float64Array {
  const words = dataOf(vector, Int32Array, 2 * count);
  const longs = new Float64Array(count);
  for (let row = 0; row < count; row++) longs[row] = words[2 * row + 1] * 2 ** 32 + (words[2 * row] >>> 0);
  return longs;
}

function bigintReader(vector: Vector, count: number, words: 1 | 2): (row: number) => bigint {
  const data = dataOf(vector, BigInt64Array, words * count);
  return words === 1 ? row => data[row] : row => (data[2 * row + 1] << 64n) | BigInt.asUintN(64, data[2 * row]);
}

function timeReader(vector: Vector, count: number, unitsPerMs: number): (row: number) => Date {
  const [longs, exact] = [longsOf(vector, count), bigintReader(vector, count, 1)];
  return row => {
    if (unitsPerMs < 1 || Number.isSafeInteger(longs[row])) return new Date(Math.floor(longs[row] / unitsPerMs));
    const [units, divisor] = [exact(row), BigInt(unitsPerMs)];
    return new Date(Number(units / divisor - (units % divisor < 0n ? 1n : 0n)));
  };
}

function decimalReader(vector: Vector, count: number, width: number, scale: number): (row: number) => unknown {
  const divisor = Number(`1e${scale}`);
  if (width <= 9) {
    const unscaled = width <= 4 ? dataOf(vector, Int16Array, count) : dataOf(vector, Int32Array, count);
    return row => unscaled[row] / divisor;
  }
  const exact = bigintReader(vector, count, width <= 18 ? 1 : 2);
  if (width > 18) return row => decimalValue(exact(row), scale);
  const longs = longsOf(vector, count);
  return row => (Math.abs(longs[row]) < 1e15 ? longs[row] / divisor : decimalValue(exact(row), scale));
}

/** Gives where each row's items start and end among those of the child vector. */
function listReader<T>(vector: Vector, count: number, make: (start: number, end: number) => T): (row: number) => T {
  const entries = dataOf(vector, Uint32Array, 4 * count);
  return row => make(entries[4 * row], entries[4 * row] + entries[4 * row + 2]);
}

const NUMBER_ARRAYS: Partial<Record<number, ArrayType<ArrayLike<number>>>> = {
  [Id.TINYINT]: Int8Array,
  [Id.SMALLINT]: Int16Array,
  [Id.INTEGER]: Int32Array,
  [Id.UTINYINT]: Uint8Array,
  [Id.USMALLINT]: Uint16Array,
  [Id.UINTEGER]: Uint32Array,
  [Id.FLOAT]: Float32Array,
  [Id.DOUBLE]: Float64Array,
};

const UNITS_PER_MS: Partial<Record<number, number>> = {
  [Id.TIMESTAMP_S]: 1 / 1000,
  [Id.TIMESTAMP_MS]: 1,
  [Id.TIMESTAMP]: 1000,
  [Id.TIMESTAMP_TZ]: 1000,
  [Id.TIMESTAMP_NS]: 1e6,
};

function valueReader(vector: Vector, type: DuckDBType, count: number): (row: number) => unknown {
  const unitsPerMs = UNITS_PER_MS[type.typeId];
  if (unitsPerMs) return timeReader(vector, count, unitsPerMs);
  switch (type.typeId) {
    case Id.SQLNULL:
      return () => null;
    case Id.BOOLEAN: {
      const bytes = dataOf(vector, Uint8Array, count);
      return row => bytes[row] !== 0;
    }
    case Id.BIGINT:
    case Id.UBIGINT:
    case Id.HUGEINT: {
      const exact = bigintReader(vector, count, type.typeId === Id.HUGEINT ? 2 : 1);
      return row => narrowed(type.typeId === Id.UBIGINT ? BigInt.asUintN(64, exact(row)) : exact(row));
    }
    case Id.DECIMAL:
      return decimalReader(vector, count, type.width, type.scale);
    case Id.DATE: {
      const days = dataOf(vector, Int32Array, count);
      return row => new Date(days[row] * MS_PER_DAY);
    }
    case Id.LIST: {
      const items = readVector(
        native.list_vector_get_child(vector),
        type.valueType,
        native.list_vector_get_size(vector),
      );
      return listReader(vector, count, (start, end) => items.slice(start, end));
    }
    case Id.ARRAY: {
      const items = readVector(native.array_vector_get_child(vector), type.valueType, count * type.length);
      return row => items.slice(row * type.length, (row + 1) * type.length);
    }
    case Id.MAP: {
      const [entries, size] = [native.list_vector_get_child(vector), native.list_vector_get_size(vector)];
      const [keys, values] = [type.keyType, type.valueType].map((side, index) =>
        readVector(native.struct_vector_get_child(entries, index), side, size),
      );
      const Kind = typeof keys[0] === "object" ? ValueMap : Map;
      return listReader(
        vector,
        count,
        (start, end) => new Kind(keys.slice(start, end).map((k, i) => [k, values[start + i]])),
      );
    }
    case Id.STRUCT: {
      const fields = type.entryTypes.map((field, i) =>
        readVector(native.struct_vector_get_child(vector, i), field, count),
      );
      const rows = rowsFromColumns([...type.entryNames])(fields, count);
      return row => rows[row];
    }
    default: {
      // What JavaScript has no value for, such as a UUID, a time of day or an interval, comes as its text.
      const values = api.DuckDBVector.create(vector, count, type);
      return row => String(values.getItem(row));
    }
  }
}

/** Whether every long of a vector is a safe integer, as nearly all are. */
function areSafe(longs: Float64Array): boolean {
  for (let row = 0; row < longs.length; row++) if (Math.abs(longs[row]) > Number.MAX_SAFE_INTEGER) return false;
  return true;
}

function numbersOf(vector: Vector, type: DuckDBType, count: number): ArrayLike<number> | undefined {
  const array = NUMBER_ARRAYS[type.typeId];
  if (array) return dataOf(vector, array, count);
  const longs = type.typeId === Id.BIGINT ? longsOf(vector, count) : undefined;
  return longs && areSafe(longs) ? longs : undefined;
}

function readColumn(vector: Vector, type: DuckDBType, count: number): ArrayLike<unknown> {
  if (count === 0) return [];
  const validity: Uint8Array | null = native.vector_get_validity(vector, Math.ceil(count / 64) * 8);
  if (type.typeId === Id.VARCHAR || type.typeId === Id.BLOB) {
    return readStrings(vector, validity, count, type.typeId === Id.VARCHAR);
  }
  const numbers = numbersOf(vector, type, count);
  if (numbers && validity === null) return numbers;
  const read = numbers ? (row: number) => numbers[row] : valueReader(vector, type, count);
  const values = new Array(count);
  for (let row = 0; row < count; row++) values[row] = isValid(validity, row) ? read(row) : null;
  return values;
}

/**
 * A long or a decimal is a number where that keeps its digits, a date or a timestamp is a `Date`, bytes are a
 * `Buffer`, a map is a `Map` and a struct is a plain object.
 */
export function readVector(vector: Vector, type: DuckDBType, count: number): unknown[] {
  const column = readColumn(vector, type, count);
  return Array.isArray(column) ? column : Array.from(column);
}

/** A column of numbers may be a view of the chunk's own memory. */
export function readChunk({ chunk, rowCount }: DuckDBDataChunk, types: readonly DuckDBType[]): ArrayLike<unknown>[] {
  return types.map((type, index) => readColumn(native.data_chunk_get_vector(chunk, index), type, rowCount));
}

/** The rows of a result as plain objects, a chunk at a time. */
export async function* readRows(
  result: DuckDBResult,
  names: string[] = result.columnNames(),
): AsyncGenerator<object[]> {
  const [types, makeRows] = [result.columnTypes(), rowsFromColumns(names)];
  for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
    const rows = makeRows(readChunk(chunk, types), chunk.rowCount);
    // Frees its strings now, and not when the garbage collector comes to it.
    chunk.reset();
    yield rows;
  }
}

const SPARK_KINDS: Partial<Record<number, ColumnType["kind"]>> = {
  [Id.SQLNULL]: "void",
  [Id.BOOLEAN]: "boolean",
  [Id.TINYINT]: "tinyint",
  [Id.SMALLINT]: "smallint",
  [Id.UTINYINT]: "smallint",
  [Id.INTEGER]: "int",
  [Id.USMALLINT]: "int",
  [Id.BIGINT]: "bigint",
  [Id.UINTEGER]: "bigint",
  [Id.FLOAT]: "float",
  [Id.DOUBLE]: "double",
  [Id.BLOB]: "binary",
  [Id.DATE]: "date",
  [Id.TIMESTAMP_TZ]: "timestamp",
};

/** The type of Spark's that holds a type of DuckDB's. Where none does, a string. */
export function columnTypeOf(type: DuckDBType): ColumnType {
  switch (type.typeId) {
    case Id.DECIMAL:
      return { kind: "decimal", precision: type.width, scale: type.scale };
    case Id.UBIGINT:
    case Id.HUGEINT:
      return { kind: "decimal", precision: type.typeId === Id.UBIGINT ? 20 : 38, scale: 0 };
    case Id.LIST:
    case Id.ARRAY:
      return { kind: "array", element: columnTypeOf(type.valueType) };
    case Id.MAP:
      return { kind: "map", key: columnTypeOf(type.keyType), value: columnTypeOf(type.valueType) };
    case Id.STRUCT:
      return {
        kind: "struct",
        fields: type.entryNames.map((name, i) => ({ name, type: columnTypeOf(type.entryTypes[i]) })),
      };
    default:
      return {
        kind: SPARK_KINDS[type.typeId] ?? (UNITS_PER_MS[type.typeId] ? "timestamp_ntz" : "string"),
      } as ColumnType;
  }
}
