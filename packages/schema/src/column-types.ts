// The types that JavaScript values have.
import { types } from "node:util";
import { describeRecord, HibanaError } from "#base";
import {
  arrayOf,
  BOOLEAN,
  column,
  type DataType,
  DOUBLE,
  type Field,
  LONG,
  mapOf,
  NULL,
  STRING,
  typeName,
} from "./data-type.ts";

const HUGE: DataType = { kind: "decimal", precision: 38, scale: 0 };

const MAX_NESTING = 100;

/** Gives the type for a column whose values have two types that do not mix, or throws. */
export type OnClash = (a: DataType, b: DataType, name: string) => DataType;

const refuseClash: OnClash = (a, b, name) => {
  throw new HibanaError(
    `The column ${name} holds both ${typeName(a)} and ${typeName(b)}. Convert its values to one type in a map.`,
  );
};

const NUMBER_KINDS = ["byte", "short", "integer", "long", "decimal", "float", "double"];

/** Fields keep the order in which they were first seen. Gives `a` itself where it needs no change. */
export function widerColumns(a: Field[], b: Field[], onClash: OnClash = refuseClash, prefix = ""): Field[] {
  let result = a;
  for (const [position, { name, type }] of b.entries()) {
    const index = result[position]?.name === name ? position : result.findIndex(column => column.name === name);
    const wider = index < 0 ? type : widerType(result[index].type, type, prefix + name, onClash);
    if (index < 0) result = [...result, column(name, type)];
    else if (wider !== result[index].type) result = result.with(index, column(name, wider));
  }
  return result;
}

/** The type that holds the values of both. Gives `a` itself where it needs no change. */
export function widerType(a: DataType, b: DataType, name: string, onClash: OnClash = refuseClash): DataType {
  if (a === b || b.kind === "null") return a;
  if (a.kind === "null") return b;
  if (a.kind === "array" && b.kind === "array") {
    const element = widerType(a.element, b.element, name, onClash);
    return element === a.element ? a : arrayOf(element);
  }
  if (a.kind === "map" && b.kind === "map") {
    const [key, value] = [widerType(a.key, b.key, name, onClash), widerType(a.value, b.value, name, onClash)];
    return key === a.key && value === a.value ? a : mapOf(key, value);
  }
  if (a.kind === "struct" && b.kind === "struct") {
    const fields = widerColumns(a.fields, b.fields, onClash, `${name}.`);
    return fields === a.fields ? a : { kind: "struct", fields };
  }
  if (a.kind === "decimal" && b.kind === "decimal") {
    const scale = Math.max(a.scale, b.scale);
    const precision = Math.min(38, scale + Math.max(a.precision - a.scale, b.precision - b.scale));
    return scale === a.scale && precision === a.precision ? a : { kind: "decimal", precision, scale };
  }
  if (a.kind === b.kind) return a;
  const [rankA, rankB] = [NUMBER_KINDS.indexOf(a.kind), NUMBER_KINDS.indexOf(b.kind)];
  return rankA < 0 || rankB < 0 ? onClash(a, b, name) : rankA > rankB ? a : b;
}

/** A whole number is a bigint, until a fraction widens its column. An object with no fields counts as null. */
export function typeOfValue(value: unknown, name: string, onClash: OnClash = refuseClash, depth = 0): DataType {
  if (typeof value === "string") return STRING;
  if (typeof value === "number") return Number.isSafeInteger(value) ? LONG : DOUBLE;
  if (typeof value === "boolean") return BOOLEAN;
  if (value === null || value === undefined) return NULL;
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? LONG : HUGE;
  if (value instanceof Date) return { kind: "timestamp" };
  if (value instanceof Uint8Array) return { kind: "binary" };
  return nestedTypeOf(value, name, onClash, depth);
}

function nestedTypeOf(value: unknown, name: string, onClash: OnClash, depth: number): DataType {
  if (depth > MAX_NESTING)
    throw new HibanaError(`The column ${name.split(".")[0]} is nested too deeply, or refers to itself.`);
  const common = (items: Iterable<unknown>): DataType => {
    let type = NULL;
    for (const item of items) type = widerType(type, typeOfValue(item, name, onClash, depth + 1), name, onClash);
    return type;
  };
  if (Array.isArray(value) || types.isSet(value) || types.isTypedArray(value)) {
    return arrayOf(common(value as Iterable<unknown>));
  }
  if (types.isMap(value)) return mapOf(common(value.keys()), common(value.values()));
  if (typeof value !== "object" || types.isPromise(value) || types.isRegExp(value) || types.isNativeError(value)) {
    throw new HibanaError(
      `The column ${name} holds ${describeRecord(value)}, which no column type can. Convert it in a map.`,
    );
  }
  const fields = Object.entries(value as object).map(([field, item]) => ({
    name: field,
    nullable: true,
    type: typeOfValue(item, `${name}.${field}`, onClash, depth + 1),
  }));
  return fields.length > 0 ? { kind: "struct", fields } : NULL;
}

/** Makes strings of what held nothing but nulls, at any depth, as Spark does. */
export function settledType(type: DataType): DataType {
  switch (type.kind) {
    case "null":
      return STRING;
    case "array":
      return arrayOf(settledType(type.element));
    case "map":
      return mapOf(settledType(type.key), settledType(type.value));
    case "struct":
      return { kind: "struct", fields: settledColumns(type.fields) };
    default:
      return type;
  }
}

export const settledColumns = (columns: Field[]): Field[] =>
  columns.map(({ name, type }) => column(name, settledType(type)));
