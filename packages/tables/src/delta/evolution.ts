// How a table's columns grow to take rows that have others.

import { type DataType, type Field, sameName, settledType } from "#schema";

/** Parquet stores them alike, so a column can widen from one to a later one with no table feature. */
const SMALL_INTEGERS = ["byte", "short", "integer"];

function evolvedType(own: DataType, given: DataType): DataType {
  if (own.kind === "struct" && given.kind === "struct")
    return { ...own, fields: evolvedFields(own.fields, given.fields) };
  if (own.kind === "array" && given.kind === "array")
    return { ...own, element: evolvedType(own.element, given.element) };
  if (own.kind === "map" && given.kind === "map")
    return { ...own, key: evolvedType(own.key, given.key), value: evolvedType(own.value, given.value) };
  const [from, to] = [own, given].map(({ kind }) => SMALL_INTEGERS.indexOf(kind));
  return from >= 0 && to > from ? given : own;
}

/** A table's columns and then the new ones, at any depth. A new one may be null, since old files lack it. */
export function evolvedFields(own: Field[], given: Field[]): Field[] {
  const kept = own.map(field => {
    const twin = given.find(({ name }) => sameName(name, field.name));
    return twin ? { ...field, type: evolvedType(field.type, twin.type) } : field;
  });
  const added = given.filter(({ name }) => !own.some(field => sameName(field.name, name)));
  return [...kept, ...added.map(({ name, type }) => ({ name, type: settledType(type), nullable: true }))];
}
