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
  | "timestamp_ntz";

export const INTERVAL_UNITS = ["year", "month", "day", "hour", "minute", "second"] as const;
export type IntervalUnit = (typeof INTERVAL_UNITS)[number];

export type DecimalType = { kind: "decimal"; precision: number; scale: number };
/** Counts months (year to month), time (day to second), or both, which Spark calls a calendar interval. */
export type IntervalType = { kind: "interval"; start: IntervalUnit; end: IntervalUnit };
export type ArrayType = { kind: "array"; element: DataType; containsNull: boolean };
export type MapType = { kind: "map"; key: DataType; value: DataType; valueContainsNull: boolean };
export type StructType = { kind: "struct"; fields: Field[] };

/** The type of a column, as Spark SQL knows it. */
export type DataType = { kind: SimpleKind } | DecimalType | IntervalType | ArrayType | MapType | StructType;

export interface Field {
  name: string;
  type: DataType;
  nullable: boolean;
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

export const decimal = (precision: number, scale: number): DecimalType => ({ kind: "decimal", precision, scale });
export const interval = (start: IntervalUnit, end = start): IntervalType => ({ kind: "interval", start, end });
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
const isTimestamp = ({ kind }: DataType): boolean => kind === "timestamp" || kind === "timestamp_ntz";
export const isDatetime = (type: DataType): boolean => type.kind === "date" || isTimestamp(type);
export const isNested = ({ kind }: DataType): boolean => kind === "array" || kind === "map" || kind === "struct";
export const countsMonths = ({ start }: IntervalType): boolean => start === "year" || start === "month";
export const countsTime = ({ end }: IntervalType): boolean => end !== "year" && end !== "month";

const SHORT_NAMES: Partial<Record<SimpleKind, string>> = {
  null: "void",
  byte: "tinyint",
  short: "smallint",
  integer: "int",
  long: "bigint",
};

/** The type as DDL and `dtypes` write it, such as `array<bigint>`. */
export function typeName(type: DataType): string {
  switch (type.kind) {
    case "decimal":
      return `decimal(${type.precision},${type.scale})`;
    case "interval":
      if (countsMonths(type) && countsTime(type)) return "interval";
      return type.start === type.end ? `interval ${type.start}` : `interval ${type.start} to ${type.end}`;
    case "array":
      return `array<${typeName(type.element)}>`;
    case "map":
      return `map<${typeName(type.key)},${typeName(type.value)}>`;
    case "struct":
      return `struct<${type.fields.map(field => `${field.name}:${typeName(field.type)}`).join(",")}>`;
    default:
      return SHORT_NAMES[type.kind] ?? type.kind;
  }
}

export const sameName = (a: string, b: string): boolean => a === b || a.toLowerCase() === b.toLowerCase();

/** Whether two types are the same but for nullability. */
export const sameType = (a: DataType, b: DataType): boolean => a === b || typeName(a) === typeName(b);
