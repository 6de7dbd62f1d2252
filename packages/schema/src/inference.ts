// The types of JavaScript values, for DataFrames, literals and Parquet files alike.
import { types } from "node:util";
import { describeRecord, HibanaError } from "#base";
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  column,
  type DataType,
  DOUBLE,
  decimal,
  type Field,
  isNumeric,
  LONG,
  MAX_PRECISION,
  mapOf,
  NULL,
  STRING,
  structOf,
  TIMESTAMP,
  typeName,
} from "./data-type.ts";
import { type Widening, widenFields, widenType } from "./widening.ts";

export const MAX_NESTING = 100;

const WHOLE_DECIMAL = decimal(MAX_PRECISION, 0);
const SCHEMA_CURE = 'Give a schema, such as "id long, name string".';

/** Whether a record holds its columns by name. */
export const isKeyed = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !(value instanceof Date) && !(Symbol.iterator in value);

function refuse(path: string, problem: string, cure = "Convert it in a map."): never {
  throw new HibanaError(`Cannot infer the type of the column ${path}: ${problem}. ${cure}`);
}

/** A fraction makes doubles of its column's whole numbers. Whatever stores them refuses one that would be rounded. */
const OF_VALUES: Widening = {
  matches: (a, b) => a === b,
  onClash: (a, b, path) =>
    isNumeric(a) && isNumeric(b) && (a.kind === "double" || b.kind === "double")
      ? DOUBLE
      : refuse(path, `it holds both ${typeName(a)} and ${typeName(b)} values`, "Convert them to one type in a map."),
};

/** The type for the values of two inferred types. Gives `a` itself where it needs no change. */
export const widerType = (a: DataType, b: DataType, path: string): DataType => widenType(a, b, OF_VALUES, path);

export const widerColumns = (a: Field[], b: Field[]): Field[] => widenFields(a, b, OF_VALUES);

function typeOfBigint(value: bigint, path: string): DataType {
  if (BigInt.asIntN(64, value) === value) return LONG;
  const fits = (value < 0n ? -value : value) < 10n ** BigInt(MAX_PRECISION);
  return fits ? WHOLE_DECIMAL : refuse(path, `it holds a bigint of over ${MAX_PRECISION} digits`);
}

/** A whole number is a bigint, until a fraction widens its column. An object with no fields counts as null. */
export function typeOfValue(value: unknown, path: string, depth = 0): DataType {
  if (typeof value === "string") return STRING;
  if (typeof value === "number") return Number.isSafeInteger(value) ? LONG : DOUBLE;
  if (typeof value === "boolean") return BOOLEAN;
  if (value === null || value === undefined) return NULL;
  if (typeof value === "bigint") return typeOfBigint(value, path);
  if (value instanceof Date) return TIMESTAMP;
  if (value instanceof Uint8Array) return BINARY;
  return nestedTypeOf(value, path, depth);
}

function nestedTypeOf(value: unknown, path: string, depth: number): DataType {
  if (depth > MAX_NESTING)
    refuse(path.split(".")[0], `it is nested more than ${MAX_NESTING} deep, or refers to itself`);
  const common = (items: Iterable<unknown>): DataType => {
    let type = NULL;
    for (const item of items) type = widerType(type, typeOfValue(item, path, depth + 1), path);
    return type;
  };
  if (Array.isArray(value) || types.isSet(value) || types.isTypedArray(value)) {
    return arrayOf(common(value as Iterable<unknown>));
  }
  if (types.isMap(value)) return mapOf(common(value.keys()), common(value.values()));
  if (!isKeyed(value) || types.isPromise(value) || types.isRegExp(value) || types.isNativeError(value)) {
    return refuse(path, `no column can hold ${describeRecord(value)}`);
  }
  const fields = Object.keys(value).map(name => column(name, typeOfValue(value[name], `${path}.${name}`, depth + 1)));
  return fields.length > 0 ? structOf(fields) : NULL;
}

/** The columns of records: an object's keys, `_1` and so on for an array, and `value` for anything else. */
export function inferFields(records: unknown[]): Field[] {
  if (records.length === 0) throw new HibanaError(`Cannot infer the columns of no rows. ${SCHEMA_CURE}`);
  const found = new Map<string, DataType>();
  const see = (name: string, value: unknown): void =>
    void found.set(name, widerType(found.get(name) ?? NULL, typeOfValue(value, name), name));
  for (const record of records) {
    if (Array.isArray(record)) for (const [index, value] of record.entries()) see(`_${index + 1}`, value);
    else if (isKeyed(record)) for (const name of Object.keys(record)) see(name, record[name]);
    else see("value", record);
  }
  if (found.size === 0) throw new HibanaError(`Cannot infer the columns of empty rows. ${SCHEMA_CURE}`);
  return Array.from(found, ([name, type]) =>
    type.kind === "null" ? refuse(name, "it is null in every row that was looked at", SCHEMA_CURE) : column(name, type),
  );
}
