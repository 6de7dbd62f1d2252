// Fits a file's values to its table's types, at every depth. A field is found by name, and is null where it is missing.

import { HibanaError } from "#base";
import { setField } from "#records";
import { type DataType, type Field, isIntegral, isNested, isNumeric, sameName, sameType, typeName } from "#schema";
import { alwaysFits } from "../parquet/fit.ts";
import type { AvroType, Decoded } from "./file-schema.ts";
import { fieldKey } from "./wire.ts";

export type Fit = (decoded: Decoded) => unknown;

/** A name in just the same case wins. */
export function placeOf(name: string, fields: Field[]): number {
  const exact = fields.findIndex(field => field.name === name);
  return exact >= 0 ? exact : fields.findIndex(field => sameName(field.name, name));
}

/** A whole number that another integer type or a double would change is refused as it enters the query. */
const takes = (from: DataType, to: DataType): boolean =>
  sameType(from, to) ||
  (isNumeric(from) && isNumeric(to) && alwaysFits(from, to)) ||
  (isIntegral(from) && (isIntegral(to) || to.kind === "double"));

function structFit({ parts, convert }: AvroType, from: Field[], to: Field[], file: string, prefix: string): Fit {
  const fields = to.flatMap(({ name, type }) => {
    const place = placeOf(name, from);
    return place < 0 ? [] : { name, key: fieldKey(place), fit: fitOf(parts![place], type, file, prefix + name) };
  });
  return decoded => {
    const record = convert ? convert(decoded) : decoded;
    const struct = {};
    for (const { name, key, fit } of fields) setField(struct, name, fit(record[key]));
    return struct;
  };
}

function valueFit(stored: AvroType, to: DataType, file: string, column: string): Fit {
  const { type: from, parts, convert } = stored;
  if (from.kind === "null") return () => null;
  if (from.kind === "struct" && to.kind === "struct")
    return structFit(stored, from.fields, to.fields, file, column && `${column}.`);
  if (from.kind === "array" && to.kind === "array") {
    const fit = fitOf(parts![0], to.element, file, column);
    return (items: unknown[]) => items.map(fit);
  }
  if (from.kind === "map" && to.kind === "map" && to.key.kind === "string") {
    const fit = fitOf(parts![0], to.value, file, column);
    return (entries: Decoded[]) => new Map(entries.map(({ f0, f1 }) => [f0, fit(f1)]));
  }
  if (!isNested(from) && takes(from, to)) return convert ?? (value => value);
  return () => {
    throw new HibanaError(
      `The column ${column} of ${file} has a value of type ${typeName(from)} that does not fit ${typeName(to)}. ` +
        "Give a schema whose type holds the values of every file, or read the files separately and cast it.",
    );
  };
}

export function fitOf(stored: AvroType, to: DataType, file: string, column = ""): Fit {
  const fit = valueFit(stored, to, file, column);
  return decoded => (decoded === null ? null : fit(decoded));
}
