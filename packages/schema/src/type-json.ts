// Types in the JSON that Spark writes, for its clients and in tables' logs.
import { describeRecord } from "#base";
import { arrayOf, type DataType, declaredTypeName, type Field, isSized, mapOf, structOf } from "./data-type.ts";
import { parseType } from "./syntax/ddl.ts";
import { fail } from "./syntax/errors.ts";

export interface JsonField {
  name: string;
  type: JsonType;
  nullable?: boolean;
  metadata?: Record<string, unknown>;
}

export type JsonType =
  | string
  | { type: "struct"; fields: JsonField[] }
  | { type: "array"; elementType: JsonType; containsNull: boolean }
  | { type: "map"; keyType: JsonType; valueType: JsonType; valueContainsNull: boolean }
  | { type: "udt"; sqlType: JsonType };

export function fieldOfJson({ name, type, nullable = true, metadata }: JsonField): Field {
  if (typeof name !== "string") fail("A field in a schema's JSON has no name.");
  return { name, type: typeOfJson(type), nullable, ...(metadata && Object.keys(metadata).length > 0 && { metadata }) };
}

export function typeOfJson(json: JsonType): DataType {
  if (typeof json === "string") return parseType(json);
  switch (json?.type) {
    case "struct":
      return structOf(json.fields.map(fieldOfJson));
    case "array":
      return arrayOf(typeOfJson(json.elementType), json.containsNull);
    case "map":
      return mapOf(typeOfJson(json.keyType), typeOfJson(json.valueType), json.valueContainsNull);
    case "udt":
      return typeOfJson(json.sqlType);
    default:
      return fail(`${describeRecord(json)} is not a type in Spark's JSON.`);
  }
}

export const jsonOfField = ({ name, type, nullable, metadata = {} }: Field): JsonField => ({
  name,
  type: jsonOfType(type),
  nullable,
  metadata,
});

export function jsonOfType(type: DataType): JsonType {
  switch (type.kind) {
    case "struct":
      return { type: "struct", fields: type.fields.map(jsonOfField) };
    case "array":
      return { type: "array", elementType: jsonOfType(type.element), containsNull: type.containsNull };
    case "map": {
      const [keyType, valueType] = [type.key, type.value].map(jsonOfType);
      return { type: "map", keyType, valueType, valueContainsNull: type.valueContainsNull };
    }
    default:
      return isSized(type) || ["decimal", "interval", "null"].includes(type.kind) ? declaredTypeName(type) : type.kind;
  }
}
