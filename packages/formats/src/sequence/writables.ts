// Hadoop's Writables, and its variable-length integers. Numbers are big-endian.
import { isUtf8 } from "node:buffer";
import { checkWellFormed } from "#base";
import type { WritableName } from "#plan";
import { copyText } from "#records";
import { narrowed } from "#schema";

export const SYNC_BYTES = 16;

/** In place of a record's length, it says that the file's sync marker follows. */
export const SYNC_ESCAPE = -1;

/** The bytes are not what the format allows. */
export class MalformedError extends Error {}

export const vintBytes = (first: number): number => (first >= -112 ? 1 : -111 - first);

/** Reads a length, which is never negative. */
export function readVint(bytes: Buffer, position: number): number {
  const first = bytes.readInt8(position);
  if (first >= 0) return first;
  if (first >= -112 || first < -116) throw new MalformedError("a length is wrong");
  return bytes.readUIntBE(position + 1, -112 - first);
}

/** Bytes that grow as they are written. */
export class ByteBuilder {
  buffer: Buffer = Buffer.allocUnsafeSlow(1024);
  view: DataView = new DataView(this.buffer.buffer);
  length = 0;
  /** The length of `buffer`, less what `copyText` may write past its end. */
  #room = this.buffer.length - 4;

  /** Adds `count` bytes, and gives where they start. It may replace `buffer` and `view`. */
  extend(count: number): number {
    if (this.length + count > this.#room) this.#grow(count);
    return (this.length += count) - count;
  }

  #grow(count: number): void {
    this.#room = Math.max(this.length + count, 2 * this.#room);
    const larger = Buffer.allocUnsafeSlow(this.#room + 4);
    larger.set(this.buffer);
    this.buffer = larger;
    this.view = new DataView(larger.buffer);
  }

  byte(value: number): void {
    const at = this.extend(1);
    this.buffer[at] = value;
  }

  int(value: number): void {
    const at = this.extend(4);
    this.view.setInt32(at, value);
  }

  vint(value: number): void {
    if (value <= 127) return this.byte(value);
    const count = (39 - Math.clz32(value)) >> 3;
    this.byte(-112 - count);
    const at = this.extend(count);
    this.buffer.writeUIntBE(value, at, count);
  }

  bytes(value: Uint8Array): void {
    const at = this.extend(value.length);
    this.buffer.set(value, at);
  }

  text(value: string): void {
    if (value.length <= SHORT_TEXT && this.#shortAscii(value)) return;
    const count = Buffer.byteLength(value);
    if (count !== value.length) checkWellFormed(value);
    this.vint(count);
    const at = this.extend(count);
    this.buffer.write(value, at);
  }

  /** As `text`, for a range of ASCII bytes. */
  ascii(from: DataView, start: number, end: number): void {
    this.vint(end - start);
    const at = this.extend(end - start);
    copyText(this.view, at, from, start, end);
  }

  #shortAscii(value: string): boolean {
    const at = this.extend(value.length + 1);
    const { buffer } = this;
    let bits = 0;
    buffer[at] = value.length;
    for (let i = 0; i < value.length; i++) bits |= buffer[at + 1 + i] = value.charCodeAt(i);
    if (bits > 127) this.length = at;
    return bits <= 127;
  }

  /** Gives a copy of the bytes, and starts again. */
  take(): Buffer {
    const bytes = Buffer.from(this.buffer.subarray(0, this.length));
    this.length = 0;
    return bytes;
  }
}

/** Up to this length, a loop beats the calls into Node. */
const SHORT_TEXT = 64;

/** Some bytes, and the same as Latin-1, from which ASCII text is cut far faster than it is decoded. */
export interface Bytes {
  buffer: Buffer;
  latin1?: string;
}

const MAX_SHARED_TEXT_BYTES = 2 ** 20;

function readText(source: Bytes, position: number, end: number): string {
  const { buffer } = source;
  const start = position + vintBytes(buffer.readInt8(position));
  if (start + readVint(buffer, position) !== end) throw new MalformedError("a text's length is wrong");
  let bits = 0;
  for (let i = start; i < end; i++) bits |= buffer[i];
  if (bits <= 127 && buffer.length <= MAX_SHARED_TEXT_BYTES) {
    return (source.latin1 ??= buffer.toString("latin1")).slice(start, end);
  }
  if (!isUtf8(buffer.subarray(start, end))) throw new MalformedError("a text is not UTF-8");
  return buffer.toString("utf8", start, end);
}

function readLong({ buffer }: Bytes, position: number): number | bigint {
  const value = buffer.readInt32BE(position) * 2 ** 32 + buffer.readUInt32BE(position + 4);
  return Number.isSafeInteger(value) ? value : narrowed(buffer.readBigInt64BE(position));
}

export interface Writable {
  className: string;
  /** Set where every value has the same. */
  size?: number;
  read(source: Bytes, position: number, end: number): unknown;
  holds(value: unknown): boolean;
  write(out: ByteBuilder, value: never): void;
}

const hadoop = (name: string): string => `org.apache.hadoop.io.${name}`;
const isNumber = (value: unknown): value is number => typeof value === "number";

export const WRITABLES: Record<WritableName, Writable> = {
  text: {
    className: hadoop("Text"),
    read: readText,
    holds: value => typeof value === "string",
    write: (out, value: string) => out.text(value),
  },
  double: {
    className: hadoop("DoubleWritable"),
    size: 8,
    read: ({ buffer }, position) => buffer.readDoubleBE(position),
    holds: isNumber,
    write(out, value: number) {
      const at = out.extend(8);
      out.view.setFloat64(at, value);
    },
  },
  long: {
    className: hadoop("LongWritable"),
    size: 8,
    read: readLong,
    holds: value => Number.isSafeInteger(value) || (typeof value === "bigint" && BigInt.asIntN(64, value) === value),
    write(out, value: number | bigint) {
      out.int(isNumber(value) ? Math.floor(value / 2 ** 32) : Number(value >> 32n));
      out.int(isNumber(value) ? value | 0 : Number(BigInt.asIntN(32, value)));
    },
  },
  int: {
    className: hadoop("IntWritable"),
    size: 4,
    read: ({ buffer }, position) => buffer.readInt32BE(position),
    holds: value => isNumber(value) && (value | 0) === value,
    write: (out, value: number) => out.int(value),
  },
  float: {
    className: hadoop("FloatWritable"),
    size: 4,
    read: ({ buffer }, position) => buffer.readFloatBE(position),
    holds: isNumber,
    write(out, value: number) {
      const at = out.extend(4);
      out.buffer.writeFloatBE(value, at);
    },
  },
  boolean: {
    className: hadoop("BooleanWritable"),
    size: 1,
    read: ({ buffer }, position) => buffer[position] !== 0,
    holds: value => typeof value === "boolean",
    write: (out, value: boolean) => out.byte(Number(value)),
  },
  bytes: {
    className: hadoop("BytesWritable"),
    read({ buffer }, position, end) {
      if (position + 4 + buffer.readInt32BE(position) !== end) throw new MalformedError("a length is wrong");
      return Buffer.from(buffer.subarray(position + 4, end));
    },
    holds: value => value instanceof Uint8Array,
    write(out, value: Uint8Array) {
      out.int(value.length);
      out.bytes(value);
    },
  },
  null: {
    className: hadoop("NullWritable"),
    size: 0,
    read: () => null,
    holds: value => value === null || value === undefined,
    write() {},
  },
};
