import * as api from "@duckdb/node-api";
import type { DataType } from "#schema";
import { engineFieldName } from "#schema";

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
  variant: api.VARCHAR,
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

const FIXED_BYTES: Partial<Record<DataType["kind"], number>> = {
  boolean: 1,
  byte: 1,
  short: 2,
  integer: 4,
  float: 4,
  date: 4,
};

/** The size in a vector of a boolean, a number or a time. */
export const fixedBytes = (type: DataType): number =>
  type.kind === "decimal" ? decimalBytes(type.precision) : (FIXED_BYTES[type.kind] ?? 8);
