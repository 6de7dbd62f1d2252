import * as api from "@duckdb/node-api";
import type { DataType } from "#schema";
import { arrayOf, column, engineFieldName, mapOf } from "#schema";

const SIMPLE_TYPES = {
  null: api.INTEGER,
  boolean: api.BOOLEAN,
  byte: api.TINYINT,
  short: api.SMALLINT,
  integer: api.INTEGER,
  long: api.BIGINT,
  float: api.FLOAT,
  double: api.DOUBLE,
  string: api.VARCHAR,
  binary: api.BLOB,
  date: api.DATE,
  timestamp: api.TIMESTAMPTZ,
  timestamp_ntz: api.TIMESTAMP,
  interval: api.INTERVAL,
};

/** The type in which DuckDB holds such values. As text, it is SQL. */
export function engineTypeOf(type: DataType): api.DuckDBType {
  switch (type.kind) {
    case "decimal":
      return api.DECIMAL(type.precision, type.scale);
    case "array":
      return api.LIST(engineTypeOf(type.element));
    case "map":
      return api.MAP(engineTypeOf(type.key), engineTypeOf(type.value));
    case "struct":
      return new api.DuckDBStructType(
        type.fields.map(({ name }) => engineFieldName(name)),
        type.fields.map(field => engineTypeOf(field.type)),
      );
    default:
      return SIMPLE_TYPES[type.kind];
  }
}

/** How a vector lays out the types whose values are plain numbers. */
export const NUMBER_ARRAYS = {
  byte: Int8Array,
  short: Int16Array,
  integer: Int32Array,
  float: Float32Array,
  double: Float64Array,
} as const;

/** The size of the integer that holds a decimal's digits. */
export const decimalBytes = (precision: number): number =>
  precision <= 4 ? 2 : precision <= 9 ? 4 : precision <= 18 ? 8 : 16;

/** A string takes 16 bytes of its vector: its length, and then up to 12 bytes of it, or 4 and a pointer to it all. */
export const STRING_BYTES = 16;
export const INLINE_BYTES = 12;

export const DAY_MS = 86_400_000;
export const WORD = 2 ** 32;

/** What JavaScript gets, and gives, for an interval. */
export interface Interval {
  months: number;
  days: number;
  microseconds: number | bigint;
}

const Id = api.DuckDBTypeId;

const SPARK_KINDS: Partial<Record<number, DataType["kind"]>> = {
  [Id.SQLNULL]: "null",
  [Id.BOOLEAN]: "boolean",
  [Id.TINYINT]: "byte",
  [Id.SMALLINT]: "short",
  [Id.UTINYINT]: "short",
  [Id.INTEGER]: "integer",
  [Id.USMALLINT]: "integer",
  [Id.BIGINT]: "long",
  [Id.UINTEGER]: "long",
  [Id.FLOAT]: "float",
  [Id.DOUBLE]: "double",
  [Id.BLOB]: "binary",
  [Id.DATE]: "date",
  [Id.TIMESTAMP_TZ]: "timestamp",
  [Id.TIMESTAMP]: "timestamp_ntz",
  [Id.TIMESTAMP_S]: "timestamp_ntz",
  [Id.TIMESTAMP_MS]: "timestamp_ntz",
  [Id.TIMESTAMP_NS]: "timestamp_ntz",
};

/** The type of Spark's that holds a type of DuckDB's. Where none does, a string. */
export function columnTypeOf(type: api.DuckDBType): DataType {
  switch (type.typeId) {
    case Id.DECIMAL:
      return { kind: "decimal", precision: type.width, scale: type.scale };
    case Id.UBIGINT:
    case Id.HUGEINT:
      return { kind: "decimal", precision: type.typeId === Id.UBIGINT ? 20 : 38, scale: 0 };
    case Id.LIST:
    case Id.ARRAY:
      return arrayOf(columnTypeOf(type.valueType));
    case Id.MAP:
      return mapOf(columnTypeOf(type.keyType), columnTypeOf(type.valueType));
    case Id.STRUCT:
      return {
        kind: "struct",
        fields: type.entryNames.map((name, i) => column(name, columnTypeOf(type.entryTypes[i]))),
      };
    default:
      return {
        kind: SPARK_KINDS[type.typeId] ?? "string",
      } as DataType;
  }
}
