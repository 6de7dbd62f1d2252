export type SimpleKind =
  | "null"
  | "boolean"
  | "byte"
  | "short"
  | "integer"
  | "long"
  | "float"
  | "double"
  | "string"
  | "binary"
  | "date"
  | "timestamp"
  | "timestamp_ntz"
  | "variant";

export const INTERVAL_UNITS = ["year", "month", "day", "hour", "minute", "second"] as const;
export type IntervalUnit = (typeof INTERVAL_UNITS)[number];

export type DecimalType = { kind: "decimal"; precision: number; scale: number };
/** Counts months (year to month), time (day to second), or both, which Spark calls a calendar interval. */
export type IntervalType = { kind: "interval"; start: IntervalUnit; end: IntervalUnit };
/** CHAR(n), which is padded, or VARCHAR(n). Only what stores a value enforces the length: in a query it is a string. */
export type SizedStringType = { kind: "string"; length: number; isPadded: boolean };
export type ArrayType = { kind: "array"; element: DataType; containsNull: boolean };
export type MapType = { kind: "map"; key: DataType; value: DataType; valueContainsNull: boolean };
export type StructType = { kind: "struct"; fields: Field[] };

/** The type of a column, as Spark SQL knows it. */
export type DataType =
  { kind: SimpleKind } | SizedStringType | DecimalType | IntervalType | ArrayType | MapType | StructType;

export interface Field {
  name: string;
  type: DataType;
  nullable: boolean;
  /** Any JSON. Spark keeps a column's comment here. */
  metadata?: Record<string, unknown>;
}

export const MAX_PRECISION = 38;

export const NULL: DataType = { kind: "null" };
export const BOOLEAN: DataType = { kind: "boolean" };
export const BYTE: DataType = { kind: "byte" };
export const SHORT: DataType = { kind: "short" };
export const INT: DataType = { kind: "integer" };
export const LONG: DataType = { kind: "long" };
export const FLOAT: DataType = { kind: "float" };
export const DOUBLE: DataType = { kind: "double" };
export const STRING: DataType = { kind: "string" };
export const BINARY: DataType = { kind: "binary" };
export const DATE: DataType = { kind: "date" };
export const TIMESTAMP: DataType = { kind: "timestamp" };
export const TIMESTAMP_NTZ: DataType = { kind: "timestamp_ntz" };
export const VARIANT: DataType = { kind: "variant" };

export const decimal = (precision: number, scale: number): DecimalType => ({ kind: "decimal", precision, scale });
export const char = (length: number): SizedStringType => ({ kind: "string", length, isPadded: true });
export const varchar = (length: number): SizedStringType => ({ kind: "string", length, isPadded: false });
export const interval = (start: IntervalUnit, end = start): IntervalType => ({ kind: "interval", start, end });
/** Counts months, days and time apart. */
export const CALENDAR: IntervalType = interval("year", "second");
export const arrayOf = (element: DataType, containsNull = true): ArrayType => ({
  kind: "array",
  element,
  containsNull,
});
export const mapOf = (key: DataType, value: DataType, valueContainsNull = true): MapType => ({
  kind: "map",
  key,
  value,
  valueContainsNull,
});
/** A field that may be null, as whatever a file holds may be. */
export const column = (name: string, type: DataType): Field => ({ name, type, nullable: true });
export const structOf = (fields: Field[]): StructType => ({ kind: "struct", fields });

export const isIntegral = ({ kind }: DataType): boolean =>
  kind === "integer" || kind === "long" || kind === "short" || kind === "byte";
export const isFloating = ({ kind }: DataType): boolean => kind === "double" || kind === "float";
export const isNumeric = (type: DataType): boolean => isIntegral(type) || isFloating(type) || type.kind === "decimal";
export const isTimestamp = ({ kind }: DataType): boolean => kind === "timestamp" || kind === "timestamp_ntz";
export const isDatetime = (type: DataType): boolean => type.kind === "date" || isTimestamp(type);
export const isNested = ({ kind }: DataType): boolean => kind === "array" || kind === "map" || kind === "struct";
export const isSized = (type: DataType): type is SizedStringType => "length" in type;
export const countsMonths = ({ start }: IntervalType): boolean => start === "year" || start === "month";
export const countsTime = ({ end }: IntervalType): boolean => end !== "year" && end !== "month";

const SHORT_NAMES: Partial<Record<SimpleKind, string>> = {
  null: "void",
  byte: "tinyint",
  short: "smallint",
  integer: "int",
  long: "bigint",
};

/** The type as DDL and `dtypes` write it, such as `array<bigint>`. CHAR and VARCHAR are `string` there. */
export const typeName = (type: DataType): string => nameOf(type, false);

/** The type as a table declares it, such as `array<char(3)>`. */
export const declaredTypeName = (type: DataType): string => nameOf(type, true);

function nameOf(type: DataType, keepsSizes: boolean): string {
  const inner = (part: DataType): string => nameOf(part, keepsSizes);
  if (keepsSizes && isSized(type)) return `${type.isPadded ? "char" : "varchar"}(${type.length})`;
  switch (type.kind) {
    case "decimal":
      return `decimal(${type.precision},${type.scale})`;
    case "interval":
      if (countsMonths(type) && countsTime(type)) return "interval";
      return type.start === type.end ? `interval ${type.start}` : `interval ${type.start} to ${type.end}`;
    case "array":
      return `array<${inner(type.element)}>`;
    case "map":
      return `map<${inner(type.key)},${inner(type.value)}>`;
    case "struct":
      return `struct<${type.fields.map(field => `${field.name}:${inner(field.type)}`).join(",")}>`;
    default:
      return SHORT_NAMES[type.kind] ?? type.kind;
  }
}

/** Whether the type, or any type inside it, passes the test. */
export function holdsType(type: DataType, test: (type: DataType) => boolean): boolean {
  if (test(type)) return true;
  if (type.kind === "array") return holdsType(type.element, test);
  if (type.kind === "map") return holdsType(type.key, test) || holdsType(type.value, test);
  return type.kind === "struct" && type.fields.some(field => holdsType(field.type, test));
}

/** The type with what `change` makes of each type in it that is not nested. */
export function withLeaves(type: DataType, change: (leaf: DataType) => DataType): DataType {
  const inner = (part: DataType): DataType => withLeaves(part, change);
  if (type.kind === "array") return { ...type, element: inner(type.element) };
  if (type.kind === "map") return { ...type, key: inner(type.key), value: inner(type.value) };
  if (type.kind === "struct") return structOf(type.fields.map(field => ({ ...field, type: inner(field.type) })));
  return change(type);
}

/** The first name that stands twice, whatever its case. */
export function repeatedName(names: string[]): string | undefined {
  const seen = new Set<string>();
  return names.find(name => seen.size === seen.add(name.toLowerCase()).size);
}

/** With null allowed for every element, value and field, at any depth. */
export function withNullableParts(type: DataType): DataType {
  if (type.kind === "array") return arrayOf(withNullableParts(type.element));
  if (type.kind === "map") return mapOf(withNullableParts(type.key), withNullableParts(type.value));
  return type.kind === "struct" ? structOf(type.fields.map(nullableField)) : type;
}

export const nullableField = (field: Field): Field => ({
  ...field,
  type: withNullableParts(field.type),
  nullable: true,
});

/** With plain strings for CHAR and VARCHAR. */
export const unsized = (type: DataType): DataType =>
  holdsType(type, isSized) ? withLeaves(type, leaf => (isSized(leaf) ? STRING : leaf)) : type;

export const sameName = (a: string, b: string): boolean => a === b || a.toLowerCase() === b.toLowerCase();

/** Whether two types are the same but for nullability. */
export const sameType = (a: DataType, b: DataType): boolean => a === b || typeName(a) === typeName(b);
