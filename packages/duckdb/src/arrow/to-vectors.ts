// Arrow's arrays, copied into DuckDB's vectors. One that is laid out otherwise goes by way of JavaScript's values.
import { isUtf8 } from "node:buffer";
import bindings, { type Vector } from "@duckdb/node-bindings";
import {
  type Field as ArrowField,
  type DataType as ArrowType,
  type Batch,
  type Column,
  DateUnit,
  IntervalUnit,
  Precision,
  TimeUnit,
  Type,
} from "@uwdata/flechette";
import { HibanaError } from "#base";
import { type DataType, type Field, Instant, sameName, typeName } from "#schema";
import { refusalOf } from "../record-chunk.ts";
import { writeColumn } from "../to-engine.ts";
import { decimalBytes, INLINE_BYTES, type Interval } from "../types.ts";
import { copyToVector, setNull } from "../vector-writer.ts";
import { pointAtTexts } from "../write-strings.ts";
import {
  DAY_MICROS,
  entryOf,
  gathered,
  itemsOf,
  NONE,
  PLAIN_BYTES,
  type Places,
  viewOf,
  withoutNulls,
} from "./layout.ts";
import { arrowTypeName } from "./types.ts";

/** It must have been decoded with `EXACT`. */
export type ArrowArray = Batch<unknown>;

/** Which of the `given` fields fills each of those `wanted`: that of its name, or else the one in its place. */
export function matchFields(given: Pick<ArrowField, "name">[], wanted: Field[]): number[] {
  const places = wanted.map(({ name }, index) =>
    given[index]?.name === name ? index : given.findIndex(field => sameName(field.name, name)),
  );
  if (given.length === wanted.length) {
    if (places.every((place, index) => place === index || place < 0)) return places.map((_, index) => index);
    if (!places.includes(-1) && new Set(places).size === places.length) return places;
  }
  const [has, needs] = [given, wanted].map(fields => fields.map(({ name }) => name).join(", "));
  throw new HibanaError(`A batch has the fields (${has}), where the schema has (${needs}). Make them agree.`);
}

/** The kinds whose vectors have the very bytes of this type's arrays. */
function kindsLike(type: ArrowType): string[] {
  switch (type.typeId) {
    case Type.Int:
      return type.signed ? [{ 8: "byte", 16: "short", 32: "integer", 64: "long" }[type.bitWidth]] : [];
    case Type.Float:
      return type.precision === Precision.HALF ? [] : [type.precision === Precision.DOUBLE ? "double" : "float"];
    case Type.Date:
      return type.unit === DateUnit.DAY ? ["date"] : [];
    case Type.Timestamp:
      return type.unit === TimeUnit.MICROSECOND ? ["timestamp", "timestamp_ntz"] : [];
    default:
      return [];
  }
}

function microsOf(amount: bigint, unit: number, { name }: Field): bigint {
  const nanos = amount * 1000n ** BigInt(TimeUnit.NANOSECOND - unit);
  if (nanos % 1000n === 0n && BigInt.asIntN(64, nanos / 1000n) === nanos / 1000n) return nanos / 1000n;
  throw new HibanaError(`The column ${name} cannot hold ${nanos} nanoseconds as microseconds. Round or cast it first.`);
}

const spanOf = (micros: bigint): Interval => ({
  months: 0,
  days: Number(micros / DAY_MICROS),
  microseconds: micros % DAY_MICROS,
});

/** A value that is not null, as `writeColumn` takes it. */
function valueAt(array: ArrowArray, place: number, column: Field): unknown {
  const isCoded = array.type.typeId === Type.Dictionary;
  const type = array.type.typeId === Type.Dictionary ? array.type.dictionary : array.type;
  if (type.typeId === Type.Interval && type.unit === IntervalUnit.MONTH_DAY_NANO && !isCoded) {
    const [parts, at] = [viewOf(array.values as Uint8Array), 16 * place];
    const microseconds = microsOf(parts.getBigInt64(at + 8, true), TimeUnit.NANOSECOND, column);
    return { months: parts.getInt32(at, true), days: parts.getInt32(at + 4, true), microseconds };
  }
  const value = array.at(place);
  if (value === null) return null;
  switch (type.typeId) {
    case Type.Decimal:
      return `${value}e${-type.scale}`;
    case Type.Date:
      return new Date(value as number);
    case Type.Timestamp:
      return Instant.ofMicros(microsOf(value as bigint, type.unit, column));
    case Type.Duration:
      return spanOf(microsOf(value as bigint, type.unit, column));
    case Type.Interval: {
      if (type.unit === IntervalUnit.YEAR_MONTH) return { months: value };
      if (type.unit !== IntervalUnit.DAY_TIME) break;
      const [days, ms] = value as Int32Array;
      return spanOf(BigInt(days) * DAY_MICROS + BigInt(ms) * 1000n);
    }
    default:
      if (type.typeId !== Type.Time && !("children" in type)) return value;
  }
  throw new HibanaError(
    `The column ${column.name} (${typeName(column.type)}) cannot hold this Arrow ${arrowTypeName(type)}. Cast it first.`,
  );
}

/** Gives the vector's entries. */
function writeBytes(vector: Vector, array: ArrowArray, places: Places, isText: boolean, { name }: Field): Int32Array {
  const [offsets, values] = [array.offsets as Int32Array, array.values as Uint8Array];
  const words = new Int32Array(places.length * 4);
  const runs: Uint8Array[] = [];
  let [start, end] = [0, 0];
  for (let i = 0; i < places.length; i++) {
    if (places[i] === NONE) continue;
    if (offsets[places[i]] !== end) {
      runs.push(values.subarray(start, end));
      start = offsets[places[i]];
    }
    end = offsets[places[i] + 1];
    if (end > values.length || (words[4 * i] = end - offsets[places[i]]) < 0 || start < 0) throw damaged(name);
  }
  const bytes = Buffer.concat([...runs, values.subarray(start, end), new Uint8Array(INLINE_BYTES)]);
  if (isText && !isUtf8(bytes)) throw damaged(name);
  pointAtTexts(vector, words, bytes);
  return words;
}

const damaged = (name: string): Error =>
  new HibanaError(`The Arrow column ${name} is damaged: its text is not UTF-8, or its offsets do not fit its data.`);

/** Gives the vector's entries. */
function writeLists(vector: Vector, element: DataType, array: ArrowArray, places: Places, column: Field): Int32Array {
  const { type } = array;
  const startOf = (place: number): number =>
    type.typeId === Type.FixedSizeList ? place * type.stride : Number(array.offsets[place]);
  const lengthOf = (place: number): number => {
    const [start, end] = [startOf(place), startOf(place + 1)];
    if (!(start >= 0 && start <= end && end <= array.children[0].length)) throw damaged(column.name);
    return end - start;
  };
  const { items, offsets } = itemsOf(places, startOf, lengthOf);
  bindings.list_vector_reserve(vector, items.length);
  bindings.list_vector_set_size(vector, items.length);
  writeArray(bindings.list_vector_get_child(vector), element, array.children[0], items, column);
  const entries = new Int32Array(places.length * 4);
  for (let i = 0; i < places.length; i++) entries[4 * i + 2] = offsets[i + 1] - (entries[4 * i] = offsets[i]);
  return entries;
}

const LISTS: number[] = [Type.List, Type.LargeList, Type.FixedSizeList];

/** Fills a vector of `engineTypeOf(type)`, which is `column` or a part of it. */
export function writeArray(vector: Vector, type: DataType, array: ArrowArray, wanted: Places, column: Field): void {
  if (wanted.length === 0) return;
  const from = array.type;
  const places = withoutNulls(wanted, array.nullCount > 0 && from.typeId !== Type.Null ? array.validity : null);
  const entries = (array as { dictionary?: Column<unknown> }).dictionary?.data;
  if (entries?.length === 1) {
    const keys = places.map(place => (place === NONE ? NONE : Number(array.values[place])));
    return writeArray(vector, type, entries[0], keys, column);
  }
  let data: ArrayBufferView | undefined;
  if (kindsLike(from).includes(type.kind)) {
    data = gathered(array.values as Uint8Array, places, PLAIN_BYTES[type.kind]!);
  } else if (
    from.typeId === Type.Decimal &&
    type.kind === "decimal" &&
    from.scale === type.scale &&
    from.precision <= type.precision
  ) {
    data = gathered(array.values as Uint8Array, places, from.bitWidth / 8, decimalBytes(type.precision));
  } else if (
    (from.typeId === Type.Utf8 && (type.kind === "string" || type.kind === "variant")) ||
    (from.typeId === Type.Binary && type.kind === "binary")
  ) {
    data = writeBytes(vector, array, places, from.typeId === Type.Utf8, column);
  } else if (LISTS.includes(from.typeId) && type.kind === "array") {
    data = writeLists(vector, type.element, array, places, column);
  } else if (from.typeId === Type.Map && type.kind === "map") {
    data = writeLists(vector, entryOf(type), array, places, column);
  } else if (from.typeId === Type.Struct && type.kind === "struct") {
    for (const [index, place] of matchFields(from.children, type.fields).entries()) {
      const child = bindings.struct_vector_get_child(vector, index);
      writeArray(child, type.fields[index].type, array.children[place], places, column);
    }
  } else {
    const values = Array.from(places, place => (place === NONE ? null : valueAt(array, place, column)));
    return writeColumn(vector, type, values, refusalOf(column));
  }
  let validity: Uint8Array | undefined;
  for (let i = 0; i < places.length; i++) if (places[i] === NONE) validity = setNull(validity, i, places.length);
  copyToVector(vector, data, validity);
}
