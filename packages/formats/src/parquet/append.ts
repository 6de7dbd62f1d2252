// Rows that are added to a folder take the types that its files have, so that it reads alike whichever is the largest.

import { HibanaError } from "#base";
import type { ParquetOutput } from "#plan";
import {
  arrayOf,
  column,
  type DataType,
  type Field,
  isIntegral,
  isNested,
  isNumeric,
  mapOf,
  quoteText,
  sameName,
  structOf,
  typeName,
} from "#schema";
import { alwaysFits, type Fitting } from "./fit.ts";
import { holds } from "./stored-type.ts";

const CURE = "Cast the column, or give an RDD's save a { schema }, or save to another folder";

const isWhole = (type: DataType): boolean => isIntegral(type) || (type.kind === "decimal" && type.scale === 0);

/** Whether some values fit, so that each is to be checked. */
const mayFit = (from: DataType, to: DataType): boolean =>
  isNumeric(from) && isNumeric(to) && (isWhole(from) || !isIntegral(to));

function appendedType(own: DataType, stored: DataType, path: string, folder: string): DataType {
  if (stored.kind === "null") return own;
  // A save writes no intervals. Nulls of any type fit them.
  if (own.kind === "null") return holds(stored, ({ kind }) => kind === "interval") ? own : stored;
  if (own.kind === "array" && stored.kind === "array") {
    return arrayOf(appendedType(own.element, stored.element, path, folder));
  }
  if (own.kind === "map" && stored.kind === "map") {
    return mapOf(appendedType(own.key, stored.key, path, folder), appendedType(own.value, stored.value, path, folder));
  }
  if (own.kind === "struct" && stored.kind === "struct") {
    return structOf(appendedFields(own.fields, stored.fields, `${path}.`, folder));
  }
  if (!isNested(own) && (alwaysFits(own, stored) || mayFit(own, stored))) return stored;
  throw new HibanaError(
    `The column ${path} is ${typeName(stored)} in ${folder}, so appending it as ${typeName(own)} would make that ` +
      `folder unreadable. Nothing was added. ${CURE}.`,
  );
}

function appendedFields(own: Field[], stored: Field[], prefix: string, folder: string): Field[] {
  return own.map(({ name, type }) => {
    const found = stored.find(field => sameName(field.name, name));
    return found ? column(found.name, appendedType(type, found.type, prefix + name, folder)) : column(name, type);
  });
}

/** The columns that rows with their `own` get in the sink's folder. It throws if they cannot join it. */
export const appendedColumns = (own: Field[], { appendsTo }: ParquetOutput): Field[] =>
  appendsTo ? appendedFields(own, appendsTo.columns, "", appendsTo.folder) : own;

export function fittingToStore({ appendsTo }: ParquetOutput): Fitting {
  const advice = appendsTo
    ? `its type in ${appendsTo.folder}. Nothing was added. ${CURE}`
    : "which its other values need. Convert its values to one type in a map";
  return { origin: quoteText("the rows to save"), advice };
}
