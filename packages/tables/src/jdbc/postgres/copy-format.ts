// COPY's binary form: a header, then rows, then -1. A row is its number of fields, and each field its length (-1 for
// null) and its bytes. Numbers are big-endian, and times count from the year 2000.
//
// Both directions work on one column at a time, with a cursor for each row, so that each loop does one simple thing.

import { HibanaError } from "#base";
import { fixedBytes, INLINE_BYTES, isNullAt, type Packed, setNull, type VectorCopy, WORD } from "#duckdb";
import { type DataType, type Field, isTimestamp, typeName } from "#schema";
import { unreadable } from "../failures.ts";
import { NumericWriter, readNumeric } from "./numeric.ts";

export const COPY_HEADER: Buffer = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
export const COPY_TRAILER: Buffer = Buffer.from([0xff, 0xff]);

const EPOCH_DAYS = 10_957;
const EPOCH_MICROS = EPOCH_DAYS * 86_400_000_000;
const EPOCH_HIGH = Math.floor(EPOCH_MICROS / WORD);
const EPOCH_LOW = EPOCH_MICROS % WORD;
const MAX_INT = 2 ** 31 - 1;

/** Up to this length, a loop copies faster than a call. */
const SHORT_BYTES = 64;

const isBytes = ({ kind }: DataType): boolean => kind === "string" || kind === "binary";
const viewOf = (bytes: ArrayBufferView): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

function copyBytes(from: DataView, start: number, length: number, to: DataView, at: number): void {
  if (length > SHORT_BYTES) {
    new Uint8Array(to.buffer, to.byteOffset + at).set(new Uint8Array(from.buffer, from.byteOffset + start, length));
    return;
  }
  let i = 0;
  for (; i + 4 <= length; i += 4) to.setInt32(at + i, from.getInt32(start + i, true), true);
  for (; i < length; i++) to.setInt8(at + i, from.getInt8(start + i));
}

function readBytes(view: DataView, cursors: Int32Array): Packed {
  const { length } = cursors;
  const entries = new Int32Array(4 * length);
  let validity: Uint8Array | undefined;
  let total = 0;
  for (let row = 0; row < length; row++) {
    const size = view.getInt32(cursors[row]);
    if (size < 0) validity = setNull(validity, row, length);
    else total += entries[4 * row] = size;
  }
  const text = Buffer.allocUnsafe(total + INLINE_BYTES);
  const out = viewOf(text);
  for (let row = 0, at = 0; row < length; row++) {
    const size = entries[4 * row];
    copyBytes(view, cursors[row] + 4, size, out, at);
    cursors[row] += 4 + size;
    at += size;
  }
  return { length, data: entries, validity, text };
}

function readFixed(view: DataView, cursors: Int32Array, { name, type }: Field): Packed {
  const { length } = cursors;
  const size = fixedBytes(type);
  const data = new Int8Array(length * size);
  const out = viewOf(data);
  const scale = type.kind === "decimal" ? type.scale : -1;
  const [isDate, isTime] = [type.kind === "date", isTimestamp(type)];
  let validity: Uint8Array | undefined;
  let fits = true;
  for (let row = 0, to = 0; row < length && fits; row++, to += size) {
    const at = cursors[row] + 4;
    const given = view.getInt32(at - 4);
    cursors[row] = given < 0 ? at : at + given;
    if (given < 0) validity = setNull(validity, row, length);
    else if (scale >= 0) fits = readNumeric(view, at, scale, out, to, size);
    else if (given !== size) throw new HibanaError(`The type of the column ${name} has changed. Read the table again.`);
    else if (size === 8) {
      let high = view.getInt32(at);
      let low = view.getUint32(at + 4);
      if (isTime) {
        fits = high > -MAX_INT && high < MAX_INT - EPOCH_HIGH - 1;
        low += EPOCH_LOW;
        high += low >= WORD ? EPOCH_HIGH + 1 : EPOCH_HIGH;
      }
      out.setInt32(to, low, true);
      out.setInt32(to + 4, high, true);
    } else if (size === 4) {
      const value = view.getInt32(at);
      if (isDate) fits = value > -MAX_INT && value < MAX_INT - EPOCH_DAYS;
      out.setInt32(to, isDate ? value + EPOCH_DAYS : value, true);
    } else if (size === 2) out.setInt16(to, view.getInt16(at), true);
    else data[to] = view.getInt8(at);
  }
  if (!fits) throw new HibanaError(unreadable(name, `infinity or another value that does not fit ${typeName(type)}`));
  return { length, data, validity };
}

/** `cursors` point at the first field of each row, and are moved on. */
export function decodeRows(bytes: Buffer, cursors: Int32Array, wire: Field[]): Packed[] {
  const view = viewOf(bytes);
  return wire.map(field => (isBytes(field.type) ? readBytes(view, cursors) : readFixed(view, cursors, field)));
}

function writeBytes({ data, offsets, validity }: VectorCopy, out: DataView, cursors: Int32Array): void {
  const view = viewOf(data);
  for (let row = 0; row < cursors.length; row++) {
    const start = offsets![row];
    const size = offsets![row + 1] - start;
    out.setInt32(cursors[row], isNullAt(validity, row) ? -1 : size);
    copyBytes(view, start, size, out, cursors[row] + 4);
    cursors[row] += 4 + size;
  }
}

function writeFixed({ data, validity }: VectorCopy, type: DataType, out: DataView, cursors: Int32Array): void {
  const view = viewOf(data);
  const size = fixedBytes(type);
  const numeric = type.kind === "decimal" ? new NumericWriter(type) : undefined;
  const written = numeric?.bytes ?? size;
  const [days, isTime] = [type.kind === "date" ? EPOCH_DAYS : 0, isTimestamp(type)];
  for (let row = 0, from = 0; row < cursors.length; row++, from += size) {
    const at = cursors[row] + 4;
    if (isNullAt(validity, row)) {
      out.setInt32(at - 4, -1);
      cursors[row] = at;
      continue;
    }
    out.setInt32(at - 4, written);
    cursors[row] = at + written;
    if (numeric) numeric.write(view, from, size, out, at);
    else if (size === 8) {
      let low = view.getUint32(from, true);
      let high = view.getInt32(from + 4, true);
      if (isTime) {
        low -= EPOCH_LOW;
        high -= low < 0 ? EPOCH_HIGH + 1 : EPOCH_HIGH;
      }
      out.setInt32(at, high);
      out.setInt32(at + 4, low);
    } else if (size === 4) out.setInt32(at, view.getInt32(from, true) - days);
    else if (size === 2) out.setInt16(at, view.getInt16(from, true));
    else out.setInt8(at, view.getInt8(from));
  }
}

function addSizes({ offsets, validity }: VectorCopy, type: DataType, sizes: Int32Array): void {
  const size = type.kind === "decimal" ? new NumericWriter(type).bytes : fixedBytes(type);
  for (let row = 0; row < sizes.length; row++) {
    sizes[row] += offsets ? offsets[row + 1] - offsets[row] : isNullAt(validity, row) ? 0 : size;
  }
}

export function encodeRows(vectors: VectorCopy[], wire: Field[]): Buffer {
  const cursors = new Int32Array(vectors[0].length).fill(2 + 4 * wire.length);
  for (const [index, { type }] of wire.entries()) addSizes(vectors[index], type, cursors);
  const bytes = Buffer.allocUnsafe(cursors.reduce((sum, size) => sum + size, 0));
  const out = viewOf(bytes);
  for (let row = 0, at = 0; row < cursors.length; row++) {
    const size = cursors[row];
    out.setInt16(at, wire.length);
    cursors[row] = at + 2;
    at += size;
  }
  for (const [index, { type }] of wire.entries()) {
    if (isBytes(type)) writeBytes(vectors[index], out, cursors);
    else writeFixed(vectors[index], type, out, cursors);
  }
  return bytes;
}
