// Spark's types as Arrow's, and back.
import * as arrow from "@uwdata/flechette";
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  BYTE,
  countsMonths,
  countsTime,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  type Field,
  FLOAT,
  INT,
  interval,
  LONG,
  MAX_PRECISION,
  mapOf,
  NULL,
  SHORT,
  STRING,
  sparkError,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from "#schema";

const { Type, TimeUnit, IntervalUnit } = arrow;

/** Where Spark keeps a column's metadata. */
const METADATA_KEY = "SPARK::metadata::json";

function arrowType(type: DataType): arrow.DataType {
  switch (type.kind) {
    case "null":
      return arrow.nullType();
    case "boolean":
      return arrow.bool();
    case "byte":
      return arrow.int8();
    case "short":
      return arrow.int16();
    case "integer":
      return arrow.int32();
    case "long":
      return arrow.int64();
    case "float":
      return arrow.float32();
    case "double":
      return arrow.float64();
    case "decimal":
      return arrow.decimal128(type.precision, type.scale);
    // As it is stored, which only steps of our own may see.
    case "variant":
    case "string":
      return arrow.utf8();
    case "binary":
      return arrow.binary();
    case "date":
      return arrow.dateDay();
    case "timestamp":
      return arrow.timestamp(TimeUnit.MICROSECOND, "UTC");
    case "timestamp_ntz":
      return arrow.timestamp(TimeUnit.MICROSECOND);
    case "interval":
      if (!countsMonths(type)) return arrow.duration(TimeUnit.MICROSECOND);
      return arrow.interval(countsTime(type) ? IntervalUnit.MONTH_DAY_NANO : IntervalUnit.YEAR_MONTH);
    case "array":
      return arrow.list(arrow.field("element", arrowType(type.element), type.containsNull));
    case "map":
      return arrow.map(arrowType(type.key), arrow.field("value", arrowType(type.value), type.valueContainsNull));
    case "struct":
      return arrow.struct(type.fields.map(arrowField));
  }
}

export const arrowField = ({ name, type, nullable, metadata }: Field): arrow.Field =>
  arrow.field(name, arrowType(type), nullable, metadata && new Map([[METADATA_KEY, JSON.stringify(metadata)]]));

export const arrowTypeName = ({ typeId }: arrow.DataType): string =>
  Object.entries(Type).find(([, id]) => id === typeId)![0];

const WHOLE_TYPES: Record<number, DataType> = { 8: BYTE, 16: SHORT, 32: INT, 64: LONG, 128: decimal(20, 0) };

function sparkType(type: arrow.DataType, name: string): DataType {
  switch (type.typeId) {
    case Type.Null:
      return NULL;
    case Type.Bool:
      return BOOLEAN;
    case Type.Int:
      return WHOLE_TYPES[type.signed ? type.bitWidth : 2 * type.bitWidth];
    case Type.Float:
      return type.precision === arrow.Precision.DOUBLE ? DOUBLE : FLOAT;
    case Type.Decimal:
      if (type.precision > MAX_PRECISION || type.scale < 0 || type.scale > type.precision) break;
      return decimal(type.precision, type.scale);
    case Type.Utf8:
    case Type.LargeUtf8:
    case Type.Utf8View:
      return STRING;
    case Type.Binary:
    case Type.LargeBinary:
    case Type.BinaryView:
    case Type.FixedSizeBinary:
      return BINARY;
    case Type.Date:
      return DATE;
    case Type.Timestamp:
      return type.timezone ? TIMESTAMP : TIMESTAMP_NTZ;
    case Type.Duration:
      return interval("day", "second");
    case Type.Interval:
      if (type.unit === IntervalUnit.DAY_TIME) return interval("day", "second");
      return interval("year", type.unit === IntervalUnit.YEAR_MONTH ? "month" : "second");
    case Type.List:
    case Type.LargeList:
    case Type.FixedSizeList:
      return arrayOf(sparkType(type.children[0].type, name), type.children[0].nullable);
    case Type.Map: {
      const [key, value] = (type.children[0].type as arrow.StructType).children;
      return mapOf(sparkType(key.type, name), sparkType(value.type, name), value.nullable);
    }
    case Type.Struct:
      if (type.children.length === 0) break;
      return structOf(type.children.map(sparkField));
    case Type.Dictionary:
      return sparkType(type.dictionary, name);
  }
  throw sparkError(
    "UNSUPPORTED_ARROWTYPE",
    `No column can hold the Arrow ${arrowTypeName(type)} of \`${name}\`. Cast it first, or leave it out.`,
  );
}

export function sparkField({ name, type, nullable, metadata }: arrow.Field): Field {
  const json = metadata?.get(METADATA_KEY);
  return { name, type: sparkType(type, name), nullable, ...(json && { metadata: JSON.parse(json) }) };
}
