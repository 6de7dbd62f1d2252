// A frame holds some rows as columns, and checks itself. All numbers are little-endian.
//
//   u32 length of the frame | u32 CRC-32 of the rest | u32 rows | u32 format version | sections…
//
// A section is `u32 length | u32 zero | bytes`, padded with zeros to a multiple of 8. The first is the shape, as JSON.

import { crc32, deflateSync } from "node:zlib";
import { HibanaError } from "#base";
import { type Columnar, TEXT_PADDING } from "./columnar.ts";
import type { Shape } from "./shape.ts";

/** Version 2 adds the tag of serialized values and the shape `choice`, and is otherwise version 1. */
export const FRAME_FORMAT_VERSION = 2;
export const FRAME_HEADER_BYTES = 16;

const SECTION_HEADER_BYTES = 8;

/** A little under V8's longest string, since a column's text is read as one. */
const MAX_FRAME_BYTES = 500 * 2 ** 20;

// Node's zlib looks for the processor's CRC instructions only when it first compresses. They are five times as fast.
deflateSync("");

/** Stored records are missing, cut short or altered. */
export class DamagedBlockError extends Error {
  override name = "DamagedBlockError";
}

const padded = (length: number): number => (length + 7) & ~7;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** The first `length` items of an array. */
export interface Section {
  data: Uint8Array | Int32Array | Float64Array | BigInt64Array;
  length: number;
}

export function buildFrame(rows: number, sections: Section[], allocate: (size: number) => Buffer): Buffer {
  let size = FRAME_HEADER_BYTES;
  for (const { data, length } of sections)
    size += SECTION_HEADER_BYTES + Math.ceil((length * data.BYTES_PER_ELEMENT) / 8) * 8;
  if (size > MAX_FRAME_BYTES) {
    throw new HibanaError("One record takes over 500 MB. Split it into smaller records, for example with flatMap.");
  }
  const frame = allocate(size);
  let offset = FRAME_HEADER_BYTES;
  for (const { data, length } of sections) {
    const bytes = length * data.BYTES_PER_ELEMENT;
    frame.writeUInt32LE(bytes, offset);
    frame.writeUInt32LE(0, offset + 4);
    offset += SECTION_HEADER_BYTES;
    if (bytes > 0) frame.set(new Uint8Array(data.buffer, data.byteOffset, bytes), offset);
    for (let i = bytes; i < padded(bytes); i++) frame[offset + i] = 0;
    offset += padded(bytes);
  }
  frame.writeUInt32LE(size, 0);
  frame.writeUInt32LE(rows, 8);
  frame.writeUInt32LE(FRAME_FORMAT_VERSION, 12);
  frame.writeUInt32LE(crc32(frame.subarray(8)), 4);
  return frame;
}

/** The length of the frame whose header is at `offset`. */
export function frameLength(bytes: Buffer, offset: number): number {
  const length = bytes.readUInt32LE(offset);
  if (length < FRAME_HEADER_BYTES || length > MAX_FRAME_BYTES) throw new DamagedBlockError("a frame's length is wrong");
  return length;
}

export const frameChecksum = (frame: Buffer): number => frame.readUInt32LE(4);
export const frameRows = (frame: Buffer): number => frame.readUInt32LE(8);

export function verifyFrame(frame: Buffer): void {
  if (crc32(frame.subarray(8)) !== frameChecksum(frame)) throw new DamagedBlockError("a frame's checksum is wrong");
}

/** How many leading bytes are whole frames. */
export function wholeFramesLength(bytes: Uint8Array): number {
  const buffer = asBuffer(bytes);
  let end = 0;
  while (end + FRAME_HEADER_BYTES <= buffer.length) {
    const next = end + frameLength(buffer, end);
    if (next > buffer.length) break;
    end = next;
  }
  return end;
}

/** Verifies a frame, then gives its sections in order. */
export class SectionReader {
  readonly #frame: Buffer;
  readonly copies: boolean;
  #start = 0;
  #end = FRAME_HEADER_BYTES;

  /** With `keep`, no section refers to the frame's memory. */
  constructor(frame: Buffer, keep: boolean) {
    verifyFrame(frame);
    if (frame.readUInt32LE(12) > FRAME_FORMAT_VERSION) {
      throw new HibanaError("These records were written by a later version of hibana. Upgrade to read them.");
    }
    this.#frame = frame;
    this.copies = keep || frame.byteOffset % 8 !== 0;
  }

  #advance(): void {
    const header = padded(this.#end);
    this.#start = header + SECTION_HEADER_BYTES;
    this.#end = this.#start + this.#frame.readUInt32LE(header);
  }

  text(encoding: "latin1" | "utf16le" | "utf8"): string {
    this.#advance();
    return this.#frame.toString(encoding, this.#start, this.#end);
  }

  /** The bytes of a section that two more follow, with the padding that a `TextSource` needs. */
  paddedBytes(): Buffer {
    this.#advance();
    return this.#frame.subarray(this.#start, this.#end + TEXT_PADDING);
  }

  array<T>(type: { new (buffer: ArrayBuffer, offset?: number, length?: number): T; BYTES_PER_ELEMENT: number }): T {
    this.#advance();
    const memory = this.#frame.buffer as ArrayBuffer;
    const offset = this.#frame.byteOffset + this.#start;
    const bytes = this.#end - this.#start;
    if (this.copies) return new type(memory.slice(offset, offset + bytes));
    return new type(memory, offset, bytes / type.BYTES_PER_ELEMENT);
  }
}

/** Rows that stay encoded until they are asked for. Every call decodes afresh. */
export interface Frame {
  length: number;
  /** Where a row holds many records: about how many they all hold. */
  weight?: number;
  /** Equal for frames whose accessors are the same code, which a loop can then inline. */
  layout: number | string;
  at(row: number): unknown;
  /** Present if every row is known to be a pair. */
  key: ((row: number) => unknown) | undefined;
  value: ((row: number) => unknown) | undefined;
  /** The same rows, for a compiled loop. Nothing where they cannot be had so. */
  columnar?(): Columnar | undefined;
  /** Of a frame that was decoded from bytes: its shape, and its columns in the order of that shape. */
  stored?: { shape: Shape; columns: unknown[] };
}
