// Fits the columns that a file or a batch has to those of its table, at every depth. Reads, saves and appends all use it.
//
// A column or field is found by name, and is null where it is missing. A value reaches its table's type unchanged, or
// fails the query. The check is SQL, so a column that no query reads, or that holds only nulls, never fails. Columns
// that fit already get only a cast that DuckDB drops, and so keep their filters and statistics in the scan.

import type { MappedField } from "#plan";
import {
  type DataType,
  engineFieldName,
  engineType,
  type Field,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  LONG,
  losslessType,
  quoteName,
  quoteText,
  type StructType,
  sameName,
  sameType,
  typeName,
} from "#schema";
import { decoded } from "./decode.ts";
import { holds, type StoredColumn, type StoredType } from "./stored-type.ts";

export interface Fitting {
  /** SQL for the name of where the values come from, such as their file. */
  origin: string;
  /** Ends the sentence "…has a value of type int that bigint cannot hold": whose type that is, and the cure. */
  advice: string;
  /** Whether the user chose the table's types, and so asks for conversions that only keep the meaning. */
  isGiven?: boolean;
  /** Whether times become `Date`s, which never hold more than milliseconds. */
  givesDates?: boolean;
}

interface Place extends Fitting {
  path: string;
  /** How many lambdas are around it. */
  depth: number;
}

/** How each message that a fitting raises begins. */
export const REFUSAL_START = "The column ";

const refusal = ({ path, origin }: Place, why: string): string =>
  `error(${quoteText(`${REFUSAL_START}${path} of `)} || ${origin} || ${quoteText(` ${why}.`)})`;

const refuseValues = (sql: string, place: Place, why: string): string =>
  `CASE WHEN ${sql} IS NOT NULL THEN ${refusal(place, why)} END`;

const misfit = (from: DataType, to: DataType, { advice }: Place): string =>
  `has a value of type ${typeName(from)} that does not fit ${typeName(to)}, ${advice}`;

/** Whether every value of a type that is not nested is also one of `to`. */
export function alwaysFits(from: DataType, to: DataType): boolean {
  const wider = losslessType(from, to);
  return wider !== undefined && sameType(wider, to);
}

/** Null where it is out of range. A float and a decimal meet as text, so that 0.1 is 0.1 in both. */
function triedNumber(sql: string, from: DataType, to: DataType): string {
  const isByText = [from, to].some(isFloating) && [from, to].some(type => type.kind === "decimal" && type.scale > 0);
  return `TRY_CAST(${sql}${isByText ? "::VARCHAR" : ""} AS ${engineType(to)})`;
}

/** The conversions that a schema may ask for, though they do not widen. */
function askedFor(sql: string, from: DataType, to: DataType): string | undefined {
  const kinds = `${from.kind} ${to.kind}`;
  // As in Spark, these two change only the label, whatever the session's zone.
  if (kinds === "timestamp_ntz timestamp") return `make_timestamptz(epoch_us(${sql}))`;
  if (kinds === "timestamp timestamp_ntz") return `make_timestamp(epoch_us(${sql}))`;
  if (kinds === "binary string") return `decode(${sql})`;
  if (kinds === "string binary") return `encode(${sql}::VARCHAR)`;
  const hasOneSpelling = isIntegral(from) || ["decimal", "boolean", "date"].includes(from.kind);
  return to.kind === "string" && hasOneSpelling ? sql : undefined;
}

function fittedLeaf(stored: string, from: StoredType, to: DataType, place: Place): string {
  if (from.held === "rounded") {
    if (place.isGiven && to.kind === "double") return stored;
    const cure = "Leave it out, or read it rounded, with a schema that makes it DOUBLE";
    return refuseValues(stored, place, `is a decimal of more than 38 digits, which no type holds. ${cure}`);
  }
  if (from.held === "nanoseconds" && place.isGiven && sameType(to, LONG)) return `epoch_ns(${stored})`;
  const cutsTimes = place.isGiven || place.givesDates;
  const sql = decoded(stored, from, { refuse: why => refusal(place, why), cutsTimes });
  if (alwaysFits(from, to)) return sql;
  if (isNumeric(from) && isNumeric(to)) {
    const there = triedNumber(sql, from, to);
    const isChanged = `${triedNumber(there, to, from)} IS DISTINCT FROM ${sql}`;
    return `CASE WHEN ${isChanged} THEN ${refusal(place, misfit(from, to, place))} ELSE ${there} END`;
  }
  return (place.isGiven && askedFor(sql, from, to)) || refuseValues(stored, place, misfit(from, to, place));
}

/** A name in just the same case wins. */
export function candidatesFor(to: MappedField, from: StoredColumn[]): StoredColumn[] {
  const key = to.storedAs ?? { name: to.name };
  if ("id" in key) return from.filter(({ id }) => id === key.id);
  const exact = from.filter(({ name }) => name === key.name);
  return exact.length > 0 ? exact : from.filter(({ name }) => sameName(name, key.name));
}

/** `valueAt` gives the SQL for a field of `from`. */
function fittedField(valueAt: (index: number) => string, from: StoredColumn[], to: Field, place: Place): string {
  const [found, twin] = candidatesFor(to, from);
  if (!found) return `NULL::${engineType(to.type)}`;
  const obstacle = twin
    ? `could be ${found.name} or ${twin.name}. Give a schema that spells one of them`
    : found.obstacle;
  if (obstacle) return `${refusal(place, obstacle)}::${engineType(to.type)}`;
  return fitted(valueAt(from.indexOf(found)), found.type, to.type, place);
}

function fittedStruct(sql: string, from: StructType & StoredType, to: StructType, place: Place): string {
  const valueAt = (index: number): string => (from.held === "bare" ? sql : `struct_extract_at(${sql}, ${index + 1})`);
  const fields = to.fields.map(field => {
    const value = fittedField(valueAt, from.fields, field, { ...place, path: `${place.path}.${field.name}` });
    return `${quoteName(engineFieldName(field.name))} := ${value}`;
  });
  const struct = `struct_pack(${fields.join(", ")})`;
  // A repeated group is never null.
  return from.held === "bare" ? struct : `CASE WHEN ${sql} IS NOT NULL THEN ${struct} END`;
}

/** A cast finds a struct's fields by the names that DuckDB has for them. */
const needsRebuilding = (type: StoredType): unknown =>
  type.held ||
  type.julian ||
  (type.kind === "struct" && type.fields.some(({ name }) => engineFieldName(name) !== name));

const isMapped = (type: DataType): boolean => type.kind === "struct" && type.fields.some(field => "storedAs" in field);

function converted(sql: string, from: StoredType, to: DataType, place: Place): string {
  if (from.kind === "null") return "NULL";
  if (sameType(from, to) && !holds(from, needsRebuilding) && !holds(to, isMapped)) return sql;
  const [item, within] = [`item${place.depth}`, { ...place, depth: place.depth + 1 }];
  if (from.kind === "array" && to.kind === "array") {
    return `list_transform(${sql}, lambda ${item}: ${fitted(item, from.element, to.element, within)})`;
  }
  if (from.kind === "map" && to.kind === "map") {
    const entry = (["key", "value"] as const).map(side => fitted(`${item}['${side}']`, from[side], to[side], within));
    return `map_from_entries(list_transform(map_entries(${sql}), lambda ${item}: (${entry})))`;
  }
  if (from.kind === "struct" && to.kind === "struct") return fittedStruct(sql, from, to, place);
  if (isNested(from) || isNested(to)) return refuseValues(sql, place, misfit(from, to, place));
  return fittedLeaf(sql, from, to, place);
}

const fitted = (sql: string, from: StoredType, to: DataType, place: Place): string =>
  `(${converted(sql, from, to, place)})::${engineType(to)}`;

/** The names that `fittedColumn` takes a table's columns to have. */
export const positionalNames = (columns: Field[]): string[] => columns.map((_, index) => `stored${index}`);

/** The SQL for the column `to`, over a table that has the columns `from` under their `positionalNames`. */
export function fittedColumn(from: StoredColumn[], to: Field, fitting: Fitting): string {
  return fittedField(index => `stored${index}`, from, to, { ...fitting, path: to.name, depth: 0 });
}

/** As `fittedColumn`, for one value. */
export const fittedValue = (sql: string, from: DataType, to: Field, fitting: Fitting): string =>
  fitted(sql, from, to.type, { ...fitting, path: to.name, depth: 0 });
