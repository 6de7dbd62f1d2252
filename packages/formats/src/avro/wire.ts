// The types with which avsc encodes and decodes. They have the same bytes as a file's schema, but none of its names, so
// that no text from a file reaches the code that avsc generates. A map is an array of pairs, which keeps any key.

import avsc, { type Type } from "avsc";
import { narrowed } from "#schema";

export type WireType = Type;

/** The cursor that avsc gives to a type. Its `_read`, `_write` and `_skip` are not documented, so avsc is pinned. */
interface Tap {
  pos: number;
  readLong(): number;
  writeLong(value: number): void;
}

interface Coder {
  _read(tap: Tap): unknown;
  _skip(tap: Tap): void;
  _write(tap: Tap, value: unknown): void;
}

/** avsc's own arithmetic doubles a long, and so is exact only below this. */
const QUICK_LIMIT = 2 ** 52;

const BIG_LONG = avsc.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => narrowed(bytes.readBigInt64LE()),
  toBuffer: (value: number | bigint) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === "number" || typeof value === "bigint",
  compare: (a: bigint, b: bigint) => Number(a > b) - Number(a < b),
}) as unknown as Coder;

const withMethods = (type: object, methods: Partial<Coder>): WireType =>
  Object.create(type, Object.getOwnPropertyDescriptors(methods));

/** A number, or a bigint where a number would round it. */
export const LONG_WIRE: WireType = withMethods(BIG_LONG, {
  _read(tap) {
    const start = tap.pos;
    const value = tap.readLong();
    if (Math.abs(value) < QUICK_LIMIT) return value;
    tap.pos = start;
    return BIG_LONG._read(tap);
  },
  _write(tap, value) {
    if (typeof value === "number" && Math.abs(value) < QUICK_LIMIT) tap.writeLong(value);
    else BIG_LONG._write(tap, value);
  },
});

const wireOf = (schema: unknown): WireType => avsc.Type.forSchema(schema as avsc.Schema);

let namesMade = 0;

export const fieldKey = (index: number): string => `f${index}`;

export const primitiveWire = (name: string): WireType => (name === "long" ? LONG_WIRE : wireOf(name));
export const fixedWire = (size: number): WireType => wireOf({ type: "fixed", name: `Fixed${namesMade++}`, size });
export const arrayWire = (items: WireType): WireType => wireOf({ type: "array", items });
export const unionWire = (branches: WireType[]): WireType => wireOf(branches);

export const recordWire = (fields: WireType[]): WireType =>
  wireOf({
    type: "record",
    name: `Record${namesMade++}`,
    fields: fields.map((type, index) => ({ name: fieldKey(index), type })),
  });

export const mapWire = (values: WireType): WireType => arrayWire(recordWire([primitiveWire("string"), values]));

/** For a record's field that is passed over. */
export const skippedWire = (type: WireType): WireType =>
  withMethods(type, { _read: tap => (type as unknown as Coder)._skip(tap) });
