// A table's columns, as `schemaString` has them: Spark's types in JSON, with notes on each field.

import { randomUUID } from "node:crypto";
import { HibanaError } from "#base";
import {
  type DataType,
  declaredTypeName,
  type Field,
  fieldOfJson,
  holdsType,
  isSized,
  type JsonField,
  jsonOfType,
  ParseException,
  parseType,
  structOf,
  typeName,
  unsized,
} from "#schema";

export const PHYSICAL_NAME = "delta.columnMapping.physicalName";
export const SIZED_TYPE = "__CHAR_VARCHAR_TYPE_STRING";
export const COLUMN_ID = "delta.columnMapping.id";

/** hibana has these types, but does not store them as Delta does. */
const isUnstorable = ({ kind }: DataType): boolean => kind === "interval" || kind === "variant";

function readField(json: JsonField): Field {
  try {
    const field = fieldOfJson(json);
    if (!holdsType(field.type, type => isUnstorable(type) || isSized(type))) return field;
  } catch (error) {
    if (!(error instanceof ParseException)) throw error;
  }
  const type = typeof json.type === "string" ? json.type : JSON.stringify(json.type);
  throw new HibanaError(
    `The column ${json.name} of this Delta table has the type ${type}, which hibana lacks. Have the program that ` +
      "wrote the table store it as another type.",
  );
}

/** The log has plain strings for CHAR and VARCHAR, and their lengths in a note. */
function storedField(field: Field): Field {
  const { name, type, metadata } = field;
  if (holdsType(type, isUnstorable)) {
    throw new HibanaError(
      `hibana cannot keep the ${typeName(type)} of the column ${name} in a Delta table. Cast it to a string.`,
    );
  }
  return holdsType(type, isSized)
    ? { ...field, metadata: { ...metadata, [SIZED_TYPE]: declaredTypeName(type) } }
    : field;
}

export const parseSchemaString = (text: string): Field[] => JSON.parse(text).fields.map(readField);

export const schemaStringOf = (fields: Field[]): string =>
  JSON.stringify(jsonOfType(unsized(structOf(mapFields(fields, storedField)))));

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
