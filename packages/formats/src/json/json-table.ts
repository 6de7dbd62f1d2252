// JSON values as the rows of a table, by Spark's rules.

import { isRow, rowFromValues } from "#records";
import type { DataType, Field, FieldSyntax } from "#schema";
import {
  arrayOf,
  column,
  DOUBLE,
  fieldParser,
  isNumeric,
  NULL,
  STRING,
  structOf,
  typeOfValue,
  type Widening,
  widenFields,
  widenType,
} from "#schema";
import { toJson } from "./stringify.ts";

export const CORRUPT_RECORD = "_corrupt_record";

/** A column whose values have types that do not mix holds their JSON. */
export const AS_TEXT: Widening = {
  matches: (a, b) => a === b,
  onClash: (a, b) => (isNumeric(a) && isNumeric(b) ? DOUBLE : STRING),
};

export function typeOfJson(value: unknown): DataType {
  if (Array.isArray(value)) return arrayOf(value.map(typeOfJson).reduce((a, b) => widenType(a, b, AS_TEXT), NULL));
  if (!isRow(value) || Object.keys(value).length === 0) return typeOfValue(value, "");
  return structOf(Object.entries(value).map(([name, item]) => column(name, typeOfJson(item))));
}

function sortedByName(type: DataType): DataType {
  if (type.kind === "array") return arrayOf(sortedByName(type.element));
  if (type.kind !== "struct") return type;
  const fields = type.fields.map(({ name, type }) => column(name, sortedByName(type)));
  return { kind: "struct", fields: fields.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

/** The columns of a table, from those of its ranges. */
export function mergeJsonColumns(ranges: Field[][]): Field[] {
  const fields = ranges.reduce((all, next) => widenFields(all, next, AS_TEXT), []);
  return (sortedByName({ kind: "struct", fields }) as DataType & { kind: "struct" }).fields;
}

/** `onMisfit` hears of each value that its type cannot hold, which becomes null. */
export function fitter(
  type: DataType,
  syntax: FieldSyntax,
  onMisfit: (value: unknown, type: DataType) => void,
): (value: unknown) => unknown {
  const fit = ((): ((value: unknown) => unknown) => {
    switch (type.kind) {
      case "string":
        return value => (typeof value === "string" ? value : toJson(value));
      case "binary":
        return value => (typeof value === "string" ? Buffer.from(value, "base64") : undefined);
      case "array": {
        const element = fitter(type.element, syntax, onMisfit);
        return value => (Array.isArray(value) ? value.map(element) : undefined);
      }
      case "map": {
        const [key, item] = [type.key, type.value].map(part => fitter(part, syntax, onMisfit));
        return value => (isRow(value) ? new Map(Object.entries(value).map(([k, v]) => [key(k), item(v)])) : undefined);
      }
      case "struct": {
        const makeRow = rowFromValues(type.fields.map(field => field.name));
        const fields = type.fields.map(field => ({ name: field.name, fit: fitter(field.type, syntax, onMisfit) }));
        return value =>
          isRow(value)
            ? makeRow(fields.map(({ name, fit }) => (Object.hasOwn(value, name) ? fit(value[name]) : null)))
            : undefined;
      }
      default: {
        const parse = fieldParser(type, syntax);
        const isKept = (value: unknown): boolean =>
          type.kind === "double" ? typeof value === "number" : type.kind === "long" && Number.isSafeInteger(value);
        return value => (isKept(value) ? value : typeof value === "object" ? undefined : parse(String(value)));
      }
    }
  })();
  return value => {
    const fitted = value === null ? null : fit(value);
    if (fitted === undefined) onMisfit(value, type);
    return fitted ?? null;
  };
}
