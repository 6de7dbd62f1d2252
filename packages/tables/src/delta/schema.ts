// A table's columns, as `schemaString` has them: Spark's types in JSON, with notes on each field.

import { randomUUID } from "node:crypto";
import { HibanaError } from "#base";
import {
  arrayOf,
  type DataType,
  decimal,
  declaredTypeName,
  type Field,
  holdsType,
  isSized,
  mapOf,
  parseType,
  type SimpleKind,
  structOf,
  typeName,
} from "#schema";

type JsonField = { name: string; type: JsonType; nullable: boolean; metadata?: Record<string, unknown> };

type JsonType =
  | string
  | { type: "struct"; fields: JsonField[] }
  | { type: "array"; elementType: JsonType; containsNull: boolean }
  | { type: "map"; keyType: JsonType; valueType: JsonType; valueContainsNull: boolean }
  | { type: "udt"; sqlType: JsonType };

const PLAIN_TYPES = "boolean byte short integer long float double string binary date timestamp timestamp_ntz".split(
  " ",
);

export const PHYSICAL_NAME = "delta.columnMapping.physicalName";
export const SIZED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";
export const COLUMN_ID = "delta.columnMapping.id";

function typeOfJson(json: JsonType, name: string): DataType {
  if (typeof json === "string") {
    const digits = /^decimal\((\d+),\s*(\d+)\)$/.exec(json);
    if (digits) return decimal(Number(digits[1]), Number(digits[2]));
    if (json === "void") return { kind: "null" };
    if (PLAIN_TYPES.includes(json)) return { kind: json as SimpleKind };
    throw new HibanaError(
      `The column ${name} of this Delta table has the type ${json}, which hibana lacks. Have the program that wrote ` +
        "the table store it as another type.",
    );
  }
  switch (json.type) {
    case "struct":
      return structOf(json.fields.map(field => ({ ...field, type: typeOfJson(field.type, field.name) })));
    case "array":
      return arrayOf(typeOfJson(json.elementType, name), json.containsNull);
    case "map":
      return mapOf(typeOfJson(json.keyType, name), typeOfJson(json.valueType, name), json.valueContainsNull);
    case "udt":
      return typeOfJson(json.sqlType, name);
  }
}

function jsonOfType(type: DataType, name: string): JsonType {
  switch (type.kind) {
    case "struct":
      return {
        type: "struct",
        fields: type.fields.map(({ name, type, nullable, metadata = {} }: Field) => ({
          name,
          type: jsonOfType(type, name),
          nullable,
          metadata: holdsType(type, isSized) ? { ...metadata, [SIZED_TYPE]: declaredTypeName(type) } : metadata,
        })),
      };
    case "array":
      return { type: "array", elementType: jsonOfType(type.element, name), containsNull: type.containsNull };
    case "map": {
      const [keyType, valueType] = [type.key, type.value].map(side => jsonOfType(side, name));
      return { type: "map", keyType, valueType, valueContainsNull: type.valueContainsNull };
    }
    case "interval":
    case "variant":
      throw new HibanaError(
        `hibana cannot keep the ${type.kind} of the column ${name} in a Delta table. Cast it to a string.`,
      );
    default:
      return type.kind === "decimal" || type.kind === "null" ? typeName(type) : type.kind;
  }
}

export const parseSchemaString = (text: string): Field[] =>
  (typeOfJson(JSON.parse(text), "") as { fields: Field[] }).fields;

export const schemaStringOf = (fields: Field[]): string => JSON.stringify(jsonOfType(structOf(fields), ""));

/** With the lengths of CHAR and VARCHAR, which the log keeps in a note. */
export const declaredTypeOf = ({ type, metadata }: Field): DataType =>
  typeof metadata?.[SIZED_TYPE] === "string" ? parseType(metadata[SIZED_TYPE]) : type;

/** Changes every field, at any depth. `change` gets each with those inside it changed already. */
export function mapFields<To extends Field>(fields: Field[], change: (field: Field) => To): To[] {
  const within = (type: DataType): DataType => {
    if (type.kind === "struct") return structOf(mapFields(type.fields, change));
    if (type.kind === "array") return { ...type, element: within(type.element) };
    return type.kind === "map" ? { ...type, key: within(type.key), value: within(type.value) } : type;
  };
  return fields.map(field => change({ ...field, type: within(field.type) }));
}

export function fieldsAtAnyDepth(fields: Field[]): Field[] {
  const all: Field[] = [];
  mapFields(fields, field => all[all.push(field) - 1]);
  return all;
}

/** The names of the notes that any field has. */
export const notesIn = (fields: Field[]): string[] =>
  fieldsAtAnyDepth(fields).flatMap(({ metadata = {} }) =>
    Object.keys(metadata).filter(name => metadata[name] !== undefined),
  );

/** Gives each field that lacks them an id and a physical name, which is its own name if files have it already. */
export function withColumnIds(
  fields: Field[],
  highestId: number,
  keepsNames: boolean,
): { fields: Field[]; highestId: number } {
  let id = highestId;
  const mapped = mapFields(fields, field => {
    if (field.metadata?.[COLUMN_ID] !== undefined) return field;
    const physical = keepsNames ? field.name : `col-${randomUUID()}`;
    return { ...field, metadata: { ...field.metadata, [COLUMN_ID]: ++id, [PHYSICAL_NAME]: physical } };
  });
  return { fields: mapped, highestId: id };
}
