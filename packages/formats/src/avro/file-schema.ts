// An Avro schema as Spark's types, by the rules of Spark's own reader.

import { HibanaError } from "#base";
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  column,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  decimalValue,
  FLOAT,
  INT,
  Instant,
  LONG,
  MAX_PRECISION,
  MS_PER_DAY,
  mapOf,
  NULL,
  STRING,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from "#schema";
import { damageError, type Header } from "./container.ts";
import {
  arrayWire,
  fieldKey,
  fixedWire,
  mapWire,
  primitiveWire,
  recordWire,
  unionWire,
  type WireType,
} from "./wire.ts";

// biome-ignore lint/suspicious/noExplicitAny: what avsc decodes has the shape of a type that is known only by then
export type Decoded = any;

/** A type of a file. */
export interface AvroType {
  type: DataType;
  wire: WireType;
  /** Makes a leaf's value of what `wire` decodes, if they differ. For a struct it gives the fields as `recordWire` does. */
  convert?(decoded: Decoded): unknown;
  /** An array's element, a map's value, or a struct's fields. */
  parts?: AvroType[];
}

interface Definition {
  type: string;
  name?: string;
  namespace?: string;
  logicalType?: string;
  fields: { name: string; type: Schema }[];
  items: Schema;
  values: Schema;
  symbols: string[];
  size: number;
  precision: number;
  scale?: number;
}

type Schema = string | Definition | Schema[];

const PRIMITIVES = new Map(
  Object.entries({
    null: NULL,
    boolean: BOOLEAN,
    int: INT,
    long: LONG,
    float: FLOAT,
    double: DOUBLE,
    string: STRING,
    bytes: BINARY,
  }),
);

const FIRST_GREGORIAN_MS = Date.UTC(1582, 9, 15);
/** Before this, a time in Spark's legacy calendar depends on the zone tables of its writer. */
const FIRST_STANDARD_MS = Date.UTC(1900, 0);

function instantOfMicros(micros: number | bigint): Instant {
  if (typeof micros === "bigint") return Instant.ofMicros(micros);
  const extra = ((micros % 1000) + 1000) % 1000;
  return new Instant((micros - extra) / 1000, extra);
}

const unscaledOf = (bytes: Buffer): bigint => BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString("hex")}`));

class SchemaWalk {
  readonly #path: string;
  readonly #isJulian: boolean;
  /** A record is null here while its fields are being read. */
  readonly #named = new Map<string, AvroType | null>();

  constructor(path: string, isJulian: boolean) {
    this.#path = path;
    this.#isJulian = isJulian;
  }

  typeOf(schema: Schema, namespace: string): AvroType {
    if (Array.isArray(schema)) return this.#union(schema.map(branch => this.typeOf(branch, namespace)));
    if (typeof schema === "string") return this.#reference(schema, namespace);
    if (schema.name === undefined || !["record", "error", "enum", "fixed"].includes(schema.type)) {
      return this.#logical(schema, this.#plain(schema, namespace));
    }
    const within = schema.namespace ?? namespace;
    const name = schema.name.includes(".") || !within ? schema.name : `${within}.${schema.name}`;
    this.#named.set(name, null);
    const type = this.#logical(schema, this.#plain(schema, name.slice(0, Math.max(0, name.lastIndexOf(".")))));
    this.#named.set(name, type);
    return type;
  }

  #reference(name: string, namespace: string): AvroType {
    const primitive = PRIMITIVES.get(name);
    if (primitive) return { type: primitive, wire: primitiveWire(name) };
    const found = this.#named.get(this.#named.has(`${namespace}.${name}`) ? `${namespace}.${name}` : name);
    if (found === undefined) throw damageError(this.#path, `its schema has the unknown type ${name}`);
    if (found) return found;
    throw new HibanaError(
      `The record ${name} of ${this.#path} holds itself, which no column's type can. Write it with a flat schema.`,
    );
  }

  #plain(schema: Definition, namespace: string): AvroType {
    switch (schema.type) {
      case "record":
      case "error": {
        const parts = schema.fields.map(({ type }) => this.typeOf(type, namespace));
        const type = structOf(schema.fields.map(({ name }, index) => column(name, parts[index].type)));
        // No struct is empty.
        return { type: parts.length > 0 ? type : NULL, wire: recordWire(parts.map(({ wire }) => wire)), parts };
      }
      case "array": {
        const item = this.typeOf(schema.items, namespace);
        return { type: arrayOf(item.type), wire: arrayWire(item.wire), parts: [item] };
      }
      case "map": {
        const value = this.typeOf(schema.values, namespace);
        return { type: mapOf(STRING, value.type), wire: mapWire(value.wire), parts: [value] };
      }
      case "enum": {
        const convert = (index: number): string => {
          if (index in schema.symbols) return schema.symbols[index];
          throw damageError(this.#path, `the enum ${schema.name} has no symbol ${index}`);
        };
        return { type: STRING, wire: primitiveWire("int"), convert };
      }
      case "fixed":
        return { type: BINARY, wire: fixedWire(schema.size) };
      default:
        return this.typeOf(schema.type, namespace);
    }
  }

  /** As Avro's specification asks, a logical type that is unknown or does not suit its base is ignored. */
  #logical({ logicalType, precision, scale = 0 }: Definition, base: AvroType): AvroType {
    const as = (type: DataType, convert: AvroType["convert"]): AvroType => ({ type, wire: base.wire, convert });
    const inMillis = (ms: number | bigint): Date => new Date(Number(ms));
    switch (`${base.type.kind} ${logicalType}`) {
      case "integer date":
        return as(DATE, days => new Date(this.#unambiguous(days * MS_PER_DAY, FIRST_GREGORIAN_MS)));
      case "long timestamp-millis":
        return as(TIMESTAMP, ms => inMillis(this.#unambiguous(Number(ms), FIRST_STANDARD_MS)));
      case "long timestamp-micros":
        return as(TIMESTAMP, micros => {
          const time = instantOfMicros(micros);
          this.#unambiguous(time.epochMs, FIRST_STANDARD_MS);
          return time;
        });
      case "long local-timestamp-millis":
        return as(TIMESTAMP_NTZ, inMillis);
      case "long local-timestamp-micros":
        return as(TIMESTAMP_NTZ, instantOfMicros);
      case "binary decimal":
        if (!(precision >= 1 && scale >= 0 && scale <= precision)) return base;
        // Text keeps every digit of a decimal that no type holds.
        if (precision > MAX_PRECISION) return as(STRING, bytes => String(decimalValue(unscaledOf(bytes), scale)));
        return as(decimal(precision, scale), bytes => decimalValue(unscaledOf(bytes), scale));
      default:
        return base;
    }
  }

  #unambiguous(ms: number, fromMs: number): number {
    if (!this.#isJulian || ms >= fromMs) return ms;
    throw new HibanaError(
      `${this.#path} has a date or time before ${new Date(fromMs).getUTCFullYear()} in Spark's legacy calendar. Have ` +
        "Spark write it again with spark.sql.avro.datetimeRebaseModeInWrite set to CORRECTED.",
    );
  }

  /** A union of several types is a struct with a member for each, unless they are two widths of one number. */
  #union(branches: AvroType[]): AvroType {
    const members = branches.filter(({ wire }) => wire.typeName !== "null");
    if (members.length <= 1)
      return { ...(members[0] ?? branches[0]), wire: unionWire(branches.map(({ wire }) => wire)) };
    // avsc keeps a union's records apart, under their names.
    const boxes = new Map(members.map(member => [member, recordWire([member.wire])]));
    const wire = unionWire(branches.map(branch => boxes.get(branch) ?? branch.wire));
    const names = [...boxes.values()].map(box => box.name!);
    const kinds = members
      .map(({ type }) => type.kind)
      .sort()
      .join();
    if (kinds === "integer,long" || kinds === "double,float") {
      const type = kinds === "integer,long" ? LONG : DOUBLE;
      return { type, wire, convert: boxed => (boxed[names[0]] ?? boxed[names[1]]).f0 };
    }
    const type = structOf(members.map((member, index) => column(`member${index}`, member.type)));
    const convert = (boxed: Decoded): object =>
      Object.fromEntries(names.map((name, index) => [fieldKey(index), boxed[name]?.f0 ?? null]));
    return { type, wire, convert, parts: members };
  }
}

/** The type of a file's rows, which is a struct. */
export function rowTypeOf({ schema, isJulian }: Header, path: string): AvroType & { type: { kind: "struct" } } {
  let row: AvroType;
  try {
    row = new SchemaWalk(path, isJulian).typeOf(schema as Schema, "");
  } catch (error) {
    throw error instanceof HibanaError
      ? error
      : damageError(path, `its schema is not valid (${(error as Error).message})`);
  }
  const { type } = row;
  if (type.kind === "struct" && row.wire.typeName === "record") return { ...row, type };
  throw new HibanaError(
    `The values of ${path} are not records with fields, so they are no rows. Write them in a record.`,
  );
}
