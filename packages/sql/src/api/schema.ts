// PySpark's classes of types. Each only wraps the plain tree that the rest of hibana uses.
import { isDeepStrictEqual } from "node:util";
import { badArgument, requireBoolean, requireText } from "#driver";
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  BYTE,
  countsMonths,
  countsTime,
  DATE,
  DOUBLE,
  declaredTypeName,
  type Field,
  FLOAT,
  fail,
  fieldDdl,
  fieldOfJson,
  INT,
  INTERVAL_UNITS,
  interval,
  isSized,
  type JsonField,
  type JsonType,
  jsonOfField,
  jsonOfType,
  LONG,
  mapOf,
  NULL,
  parseSchema,
  parseType,
  SHORT,
  STRING,
  structOf,
  suggest,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  type DataType as Type,
  typeName,
  typeOfJson,
  VARIANT,
  withNullableParts,
} from "#schema";
import { treeLines } from "./schema-text.ts";

/** A type, or its DDL such as `"array<int>"`. */
export type TypeOrDdl = DataType | string;
export type Metadata = Record<string, unknown>;

/** @internal */
export function typeGiven(what: string, given: TypeOrDdl): Type {
  if (given instanceof DataType) return given.tree;
  if (typeof given === "string") return parseType(given);
  throw badArgument(what, 'DDL such as "int", or a type such as new IntegerType()', given);
}

/** @internal A copy, as JSON has it. */
export function metadataGiven(given: Metadata): Metadata {
  if (given?.constructor === Object) return JSON.parse(JSON.stringify(given));
  throw badArgument("Metadata", "a plain object", given);
}

/**
 * The type of a column. Wherever one is wanted, its DDL does as well.
 * @example F.col("id").cast(new LongType())
 */
export abstract class DataType {
  /** @internal */
  abstract get tree(): Type;

  /** The type that DDL describes. A list of fields is a `StructType`. */
  static fromDDL(ddl: string): DataType {
    return wrapped(parseType(requireText("fromDDL's text", ddl)));
  }

  /** The type that Spark's JSON describes, as text or parsed. */
  static fromJson(json: JsonType | object): DataType {
    return wrapped(typeOfJson(typeof json === "string" && /^\s*["{]/.test(json) ? JSON.parse(json) : json));
  }

  /** Its name in JSON, without any parameters: `integer`, `decimal`, `array`. */
  typeName(): string {
    const json = this.jsonValue();
    return typeof json === "string" ? json.replace(/[( ].*/, "") : json.type;
  }

  /** As DDL and `dtypes` write it: `int`, `array<bigint>`. */
  simpleString(): string {
    return declaredTypeName(this.tree);
  }

  /** The value that `json` writes. */
  jsonValue(): JsonType {
    return jsonOfType(this.tree);
  }

  /** Spark's JSON, which PySpark's `fromJson` reads. */
  json(): string {
    return JSON.stringify(this.jsonValue());
  }

  /** Whether it is the same type, with the same nullability and metadata. */
  equals(other: unknown): boolean {
    return other instanceof DataType && isDeepStrictEqual(this.jsonValue(), other.jsonValue());
  }

  toString(): string {
    return this.simpleString();
  }
}

/** A type that cannot change. */
abstract class FixedType extends DataType {
  readonly #tree: Type;

  /** @internal */
  constructor(tree: Type) {
    super();
    this.#tree = tree;
  }

  /** @internal */
  get tree(): Type {
    return this.#tree;
  }
}

export class NullType extends FixedType {
  constructor() {
    super(NULL);
  }
}

export class BooleanType extends FixedType {
  constructor() {
    super(BOOLEAN);
  }
}

export class ByteType extends FixedType {
  constructor() {
    super(BYTE);
  }
}

export class ShortType extends FixedType {
  constructor() {
    super(SHORT);
  }
}

export class IntegerType extends FixedType {
  constructor() {
    super(INT);
  }
}

export class LongType extends FixedType {
  constructor() {
    super(LONG);
  }
}

export class FloatType extends FixedType {
  constructor() {
    super(FLOAT);
  }
}

export class DoubleType extends FixedType {
  constructor() {
    super(DOUBLE);
  }
}

export class StringType extends FixedType {
  constructor() {
    super(STRING);
  }
}

export class BinaryType extends FixedType {
  constructor() {
    super(BINARY);
  }
}

export class DateType extends FixedType {
  constructor() {
    super(DATE);
  }
}

export class TimestampType extends FixedType {
  constructor() {
    super(TIMESTAMP);
  }
}

export class TimestampNTZType extends FixedType {
  constructor() {
    super(TIMESTAMP_NTZ);
  }
}

export class VariantType extends FixedType {
  constructor() {
    super(VARIANT);
  }
}

export class CharType extends FixedType {
  readonly length: number;

  constructor(length: number) {
    super(parseType(`char(${length})`));
    this.length = length;
  }
}

export class VarcharType extends FixedType {
  readonly length: number;

  constructor(length: number) {
    super(parseType(`varchar(${length})`));
    this.length = length;
  }
}

export class DecimalType extends FixedType {
  readonly precision: number;
  readonly scale: number;

  constructor(precision = 10, scale = 0) {
    super(parseType(`decimal(${precision}, ${scale})`));
    this.precision = precision;
    this.scale = scale;
  }
}

const [MONTH_UNITS, TIME_UNITS] = [INTERVAL_UNITS.slice(0, 2), INTERVAL_UNITS.slice(2)];

function intervalOver(units: typeof MONTH_UNITS, start?: number, end = start ?? units.length - 1): Type {
  if (units[start ?? 0] && units[end] && (start ?? 0) <= end) return interval(units[start ?? 0], units[end]);
  throw badArgument("An interval's fields", `in order, from 0 to ${units.length - 1}`, [start, end]);
}

/** Its fields are numbered from 0: year, month. */
export class YearMonthIntervalType extends FixedType {
  constructor(startField?: number, endField?: number) {
    super(intervalOver(MONTH_UNITS, startField, endField));
  }
}

/** Its fields are numbered from 0: day, hour, minute, second. */
export class DayTimeIntervalType extends FixedType {
  constructor(startField?: number, endField?: number) {
    super(intervalOver(TIME_UNITS, startField, endField));
  }
}

export class CalendarIntervalType extends FixedType {
  constructor() {
    super(interval("year", "second"));
  }
}

export class ArrayType extends FixedType {
  readonly elementType: DataType;
  readonly containsNull: boolean;

  constructor(elementType: TypeOrDdl, containsNull = true) {
    const element = typeGiven("An array's element", elementType);
    super(arrayOf(element, requireBoolean("containsNull", containsNull)));
    this.elementType = wrapped(element);
    this.containsNull = containsNull;
  }
}

export class MapType extends FixedType {
  readonly keyType: DataType;
  readonly valueType: DataType;
  readonly valueContainsNull: boolean;

  constructor(keyType: TypeOrDdl, valueType: TypeOrDdl, valueContainsNull = true) {
    const [key, value] = [typeGiven("A map's key", keyType), typeGiven("A map's value", valueType)];
    super(mapOf(key, value, requireBoolean("valueContainsNull", valueContainsNull)));
    this.keyType = wrapped(key);
    this.valueType = wrapped(value);
    this.valueContainsNull = valueContainsNull;
  }
}

/**
 * A column, or a field of a struct.
 * @example new StructField("pay", new DecimalType(9, 2), false, { comment: "Monthly" })
 */
export class StructField {
  readonly name: string;
  /** As DDL writes it, such as `array<bigint>`. `type` has it as an object. */
  readonly dataType: string;
  readonly nullable: boolean;
  readonly #type: Type;
  readonly #metadata: Metadata;

  constructor(name: string, dataType: TypeOrDdl, nullable = true, metadata: Metadata = {}) {
    this.name = requireText("A field's name", name);
    this.#type = typeGiven("A field's type", dataType);
    this.dataType = typeName(this.#type);
    this.nullable = requireBoolean("A field's nullable", nullable);
    this.#metadata = metadataGiven(metadata);
  }

  static fromJson(json: JsonField): StructField {
    return wrappedField(fieldOfJson(json));
  }

  get type(): DataType {
    return wrapped(this.#type);
  }

  get metadata(): Metadata {
    return this.#metadata;
  }

  /** @internal */
  get tree(): Field {
    const { name, nullable, metadata } = this;
    return { name, type: this.#type, nullable, ...(Object.keys(metadata).length > 0 && { metadata }) };
  }

  simpleString(): string {
    return `${this.name}:${this.type}`;
  }

  jsonValue(): JsonField {
    return jsonOfField(this.tree);
  }

  json(): string {
    return JSON.stringify(this.jsonValue());
  }
}

/**
 * The columns of a DataFrame, or the fields of a struct. It can be given wherever a schema is wanted.
 * @example spark.createDataFrame([], new StructType().add("id", "int", false).add("name", new StringType()))
 */
export class StructType extends DataType {
  readonly fields: StructField[] = [];
  readonly names: string[] = [];

  constructor(fields: Iterable<StructField> = []) {
    super();
    for (const field of fields) this.add(field);
  }

  /** @internal */
  static of(fields: Field[]): StructType {
    return new StructType(fields.map(wrappedField));
  }

  /** @internal The fields of a schema that was given to `method`. A lone type is a column named `value`. */
  static fieldsOf(method: string, schema: TypeOrDdl): Field[] {
    if (typeof schema === "string") return parseSchema(schema);
    if (!(schema instanceof DataType))
      throw badArgument(`${method}'s schema`, 'DDL such as "id int, name string", or a StructType', schema);
    const type = schema.tree;
    return type.kind === "struct" ? type.fields : [{ name: "value", type, nullable: true }];
  }

  static override fromDDL(ddl: string): StructType {
    return StructType.of(StructType.fieldsOf("fromDDL", ddl));
  }

  static override fromJson(json: JsonType | object): StructType {
    return StructType.of(StructType.fieldsOf("fromJson", DataType.fromJson(json)));
  }

  /** @internal */
  get tree(): Type {
    return structOf(this.fields.map(field => field.tree));
  }

  /** Adds a field at the end, and gives this schema. */
  add(field: StructField): this;
  add(name: string, dataType: TypeOrDdl, nullable?: boolean, metadata?: Metadata): this;
  add(first: StructField | string, dataType?: TypeOrDdl, nullable?: boolean, metadata?: Metadata): this {
    const field = first instanceof StructField ? first : new StructField(first, dataType!, nullable, metadata);
    this.fields.push(field);
    this.names.push(field.name);
    return this;
  }

  /** The field of a name, or at a place: PySpark's `schema[key]`. */
  get(key: string | number): StructField {
    const field = typeof key === "number" ? this.fields.at(key) : this.fields.find(({ name }) => name === key);
    return field ?? fail("FIELD_NOT_FOUND", `The schema has no field \`${key}\`.${suggest(String(key), this.names)}`);
  }

  fieldNames(): string[] {
    return [...this.names];
  }

  [Symbol.iterator](): Iterator<StructField> {
    return this.fields.values();
  }

  /** The fields as `createDataFrame` and CREATE TABLE take them: `id INT NOT NULL,name STRING`. */
  toDDL(): string {
    return this.fields.map(field => fieldDdl(field.tree, " ")).join();
  }

  /** The same schema, with everything in it nullable. */
  toNullable(): StructType {
    return wrapped(withNullableParts(this.tree)) as StructType;
  }

  /** What `printSchema` prints, down to `levels` of nesting. */
  treeString(levels: number = Number.POSITIVE_INFINITY): string {
    return `${["root", ...treeLines(this.tree, " |", levels)].join("\n")}\n`;
  }
}

const SIMPLE_CLASSES = {
  null: NullType,
  boolean: BooleanType,
  byte: ByteType,
  short: ShortType,
  integer: IntegerType,
  long: LongType,
  float: FloatType,
  double: DoubleType,
  string: StringType,
  binary: BinaryType,
  date: DateType,
  timestamp: TimestampType,
  timestamp_ntz: TimestampNTZType,
  variant: VariantType,
};

const wrappedField = ({ name, type, nullable, metadata }: Field): StructField =>
  new StructField(name, wrapped(type), nullable, metadata);

function wrapped(type: Type): DataType {
  if (isSized(type)) return new (type.isPadded ? CharType : VarcharType)(type.length);
  switch (type.kind) {
    case "decimal":
      return new DecimalType(type.precision, type.scale);
    case "interval":
      if (countsMonths(type) && countsTime(type)) return new CalendarIntervalType();
      return countsMonths(type)
        ? new YearMonthIntervalType(MONTH_UNITS.indexOf(type.start), MONTH_UNITS.indexOf(type.end))
        : new DayTimeIntervalType(TIME_UNITS.indexOf(type.start), TIME_UNITS.indexOf(type.end));
    case "array":
      return new ArrayType(wrapped(type.element), type.containsNull);
    case "map":
      return new MapType(wrapped(type.key), wrapped(type.value), type.valueContainsNull);
    case "struct":
      return StructType.of(type.fields);
    default:
      return new SIMPLE_CLASSES[type.kind]();
  }
}
