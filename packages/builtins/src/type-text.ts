import { arrayOf, column, type DataType, sparkName, structOf, typeName } from "#schema";

/** A type as `schema_of_json` and its kin write it: `STRUCT<a: ARRAY<BIGINT>>`. */
export function typeText(type: DataType, structWord = "STRUCT"): string {
  if (type.kind === "array") return `ARRAY<${typeText(type.element, structWord)}>`;
  if (type.kind !== "struct") return typeName(type).toUpperCase();
  return `${structWord}<${type.fields.map(field => `${sparkName(field.name)}: ${typeText(field.type, structWord)}`).join(", ")}>`;
}

export function withSortedFields(type: DataType): DataType {
  if (type.kind === "array") return arrayOf(withSortedFields(type.element));
  if (type.kind !== "struct") return type;
  const fields = type.fields.map(field => column(field.name, withSortedFields(field.type)));
  return structOf(fields.sort((a, b) => (a.name < b.name ? -1 : 1)));
}
