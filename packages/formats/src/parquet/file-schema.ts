// The columns that a footer describes, by the rules of Parquet's LogicalTypes.md and of Spark's reader.

import type { ColumnChunk, FileMetaData, SchemaElement, SchemaTree } from "hyparquet";
import { parquetSchema } from "hyparquet/src/metadata.js";
import { HibanaError } from "#base";
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  BYTE,
  column,
  countsMonths,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  FLOAT,
  INT,
  type IntervalUnit,
  interval,
  LONG,
  MAX_PRECISION,
  mapOf,
  NULL,
  SHORT,
  STRING,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from "#schema";
import type { Notes, StoredColumn, StoredType } from "./stored-type.ts";

/** A type in the JSON that Spark leaves in a footer. Nothing else tells its intervals from integers. */
type SparkType =
  | string
  | {
      elementType?: SparkType;
      keyType?: SparkType;
      valueType?: SparkType;
      fields?: { name: string; type: SparkType }[];
    };

const SPARK = "org.apache.spark";
const UTC_NAMES = /^(Etc\/)?(UTC|GMT|Z|\+00:00)$/;

const BY_PHYSICAL_TYPE: Record<string, DataType> = { BOOLEAN, INT32: INT, INT64: LONG, FLOAT, DOUBLE };

/** What Spark has no type for is read as its text. */
const TEXTS = "STRING UTF8 ENUM JSON UUID TIME TIME_MILLIS TIME_MICROS INTERVAL GEOMETRY GEOGRAPHY".split(" ");

const BY_ANNOTATION: Record<string, StoredType> = {
  ...Object.fromEntries(TEXTS.map(name => [name, STRING])),
  NULL,
  DATE,
  FLOAT16: FLOAT,
  INT_8: BYTE,
  INT_16: SHORT,
  UINT_8: SHORT,
  UINT_16: INT,
  UINT_32: LONG,
  UINT_64: decimal(20, 0),
  TIMESTAMP_MILLIS: { ...TIMESTAMP, held: "utc" },
  TIMESTAMP_MICROS: { ...TIMESTAMP, held: "utc" },
};

function annotationOf({ logical_type: logical, converted_type: converted }: SchemaElement): string {
  if (logical?.type === "INTEGER") return `${logical.isSigned ? "" : "U"}INT_${logical.bitWidth}`;
  return logical?.type ?? converted ?? "";
}

function leafType(element: SchemaElement, spark?: SparkType): StoredType {
  const { type = "", logical_type: logical } = element;
  if (type === "INT96") return { ...TIMESTAMP, held: "int96" };
  if (logical?.type === "TIMESTAMP") {
    const held = logical.unit === "NANOS" ? "nanoseconds" : undefined;
    return { ...(logical.isAdjustedToUTC ? TIMESTAMP : TIMESTAMP_NTZ), held };
  }
  if (annotationOf(element) === "DECIMAL") {
    const { precision = MAX_PRECISION, scale = 0 } = logical?.type === "DECIMAL" ? logical : element;
    if (precision <= MAX_PRECISION) return decimal(precision, scale);
    return { ...decimal(MAX_PRECISION, Math.min(scale, MAX_PRECISION)), held: "rounded" };
  }
  const units = typeof spark === "string" && /^interval (\w+)(?: to (\w+))?$/.exec(spark);
  if (units) {
    const span = interval(units[1] as IntervalUnit, units[2] as IntervalUnit | undefined);
    return { ...span, held: countsMonths(span) ? "months" : "microseconds" };
  }
  return BY_ANNOTATION[annotationOf(element)] ?? BY_PHYSICAL_TYPE[type] ?? BINARY;
}

function obstacleIn({ meta_data: chunk, crypto_metadata: crypto }: ColumnChunk): string | undefined {
  if (crypto || !chunk) return "is encrypted, and hibana has no keys. Decrypt the file with the program that wrote it";
  const cure = "which is valid Parquet that hibana cannot read. Write the file again with";
  if (chunk.codec === "LZO") return `is compressed with LZO, ${cure} snappy or zstd`;
  const isSplit = chunk.type === "FIXED_LEN_BYTE_ARRAY" && chunk.encodings.includes("BYTE_STREAM_SPLIT");
  return isSplit ? `has fixed-length values in the BYTE_STREAM_SPLIT encoding, ${cure} default encodings` : undefined;
}

const holdsOnlyNulls = ({ meta_data: chunk }: ColumnChunk): boolean =>
  chunk !== undefined && (chunk.statistics?.null_count ?? 0n) === chunk.num_values;

const isRepeated = (node: SchemaTree): boolean => node.element.repetition_type === "REPEATED";

const partsOf = (spark?: SparkType): Exclude<SparkType, string> => (typeof spark === "object" ? spark : {});

/** Walks a schema in its order, which is also that of each row group's chunks. */
class SchemaWalk {
  readonly #metadata: FileMetaData;
  readonly #path: string;
  readonly #properties: Map<string, string | undefined>;
  #leaves = 0;
  #obstacle?: string;

  constructor(metadata: FileMetaData, path: string) {
    this.#metadata = metadata;
    this.#path = path;
    this.#properties = new Map(metadata.key_value_metadata?.map(({ key, value }) => [key, value]));
  }

  columns(): StoredColumn[] {
    const json = this.#properties.get(`${SPARK}.sql.parquet.row.metadata`);
    const spark = json?.includes('"interval ') ? JSON.parse(json) : undefined;
    return parquetSchema(this.#metadata).children.map(node => {
      this.#obstacle = undefined;
      return { ...this.#field(node, spark), obstacle: this.#obstacle };
    });
  }

  #field(node: SchemaTree, parent?: SparkType): StoredColumn {
    const { name, field_id: id } = node.element;
    const type = this.#type(node, partsOf(parent).fields?.find(field => field.name === name)?.type);
    return { ...column(name, type), id };
  }

  #type(node: SchemaTree, spark?: SparkType): StoredType {
    return isRepeated(node) ? arrayOf(this.#item(node, partsOf(spark).elementType)) : this.#item(node, spark);
  }

  /** The type of one occurrence of a node. */
  #item(node: SchemaTree, spark?: SparkType): StoredType {
    const { children, element } = node;
    if (children.length === 0) return this.#leaf(element, spark);
    const annotation = annotationOf(element);
    const wrapped = children.length === 1 && isRepeated(children[0]) ? children[0] : undefined;
    if (wrapped && annotation === "LIST") return this.#list(element.name, wrapped, partsOf(spark).elementType);
    if (wrapped && annotation.startsWith("MAP")) return this.#map(wrapped, spark);
    const fields = children.map(child => this.#field(child, spark));
    if (annotation === "VARIANT") return { ...STRING, held: "variant" };
    return { ...structOf(fields), held: isRepeated(node) && fields.length === 1 ? "bare" : undefined };
  }

  #list(name: string, repeated: SchemaTree, spark?: SparkType): StoredType {
    // Old writers repeat the element itself, with no group around it.
    const isElement = repeated.children.length !== 1 || ["array", `${name}_tuple`].includes(repeated.element.name);
    return arrayOf(isElement ? this.#item(repeated, spark) : this.#type(repeated.children[0], spark));
  }

  #map({ children, path }: SchemaTree, spark?: SparkType): StoredType {
    if (children.length !== 2) {
      throw new HibanaError(
        `The column ${path[0]} of ${this.#path} has a map with keys but no values, which is valid Parquet that ` +
          "hibana cannot read. Write the file again with that map as a list.",
      );
    }
    return mapOf(this.#type(children[0], partsOf(spark).keyType), this.#type(children[1], partsOf(spark).valueType));
  }

  #leaf(element: SchemaElement, spark?: SparkType): StoredType {
    const index = this.#leaves++;
    const chunks = this.#metadata.row_groups.map(group => group.columns[index]);
    for (const chunk of chunks) this.#obstacle ??= obstacleIn(chunk);
    const type = leafType(element, spark);
    return { ...type, julian: this.#calendarOf(type), isEmpty: chunks.every(holdsOnlyNulls) };
  }

  /** Spark marks the files of its LEGACY modes. Before 3.0, and before 3.1 for INT96, it had no other mode. */
  #calendarOf({ kind, held }: StoredType): Notes["julian"] {
    if (kind !== "date" && kind !== "timestamp") return undefined;
    const [mark, since] = held === "int96" ? ["legacyINT96", 3.1] : ["legacyDateTime", 3];
    const version = Number.parseFloat(this.#properties.get(`${SPARK}.version`) ?? "");
    if (!(this.#properties.has(`${SPARK}.${mark}`) || version < since)) return undefined;
    return kind === "date" || UTC_NAMES.test(this.#properties.get(`${SPARK}.timeZone`) ?? "") ? "utc" : "zoned";
  }
}

export const storedColumnsOf = (metadata: FileMetaData, path: string): StoredColumn[] =>
  new SchemaWalk(metadata, path).columns();
