// Keys as bytes, such that equal keys give equal bytes. A table can then hash and compare them without visiting the
// heap, and need keep no object for the collector to trace. Each key is a tag and its content, padded with zeros to
// whole 32-bit words. The bytes never leave the process.

import { types } from "node:util";
import { isPlainArray, setField } from "./classes.ts";
import type { KeyReader, TextSource } from "./columnar.ts";
import { writeLatin1, writeUtf16 } from "./columns.ts";
import type { KeyLayout, KeyLayouts } from "./key-layouts.ts";
import {
  ARRAY,
  ARRAY_END,
  BIGINT,
  DATE,
  DOUBLE,
  FALSE,
  INT,
  LATIN1,
  NULL,
  OBJECT,
  OPAQUE,
  SHORT_LATIN1,
  SHORT_UTF16,
  TRUE,
  UNDEFINED,
  UTF16,
} from "./key-tags.ts";
import { hashKey, isBagOfFields } from "./keys.ts";

/** Anything deeper is opaque, which is also how a cycle comes to be noticed. */
const MAX_DEPTH = 8;

/** The most that a value takes besides its characters and items, with the padding after it. */
const HEADROOM_BYTES = 32;

const FEW_WORDS = 16;

/** How much of the bytes becomes one text, from which the strings of many keys are cut. */
const WINDOW_BYTES = 32 * 1024;

/** The bytes of a key give that key back. */
export const WHOLE = 0;
/** They decide equality, but would give back an equal key that differs, such as 0 for -0. */
const COMPARABLE = 1;
/** They hold only a hash of some part. */
export const HASHED = 2;

/** The integer that the key at `start` is, or -1 if it is something else. */
export function intOf(words: Int32Array, start: number): number {
  return (words[start] & 0xff) === INT ? (words[start] >>> 8) | (words[start + 1] << 24) : -1;
}

class KeyMemory {
  words: Int32Array = new Int32Array(64);
  bytes: Buffer = Buffer.from(this.words.buffer);
  view: DataView = new DataView(this.words.buffer);
  protected readonly layouts: KeyLayouts;

  constructor(layouts: KeyLayouts) {
    this.layouts = layouts;
  }

  grow(neededBytes: number): void {
    const words = new Int32Array(Math.max(2 * this.words.length, Math.ceil(neededBytes / 4)));
    words.set(this.words);
    this.words = words;
    this.bytes = Buffer.from(words.buffer);
    this.view = new DataView(words.buffer);
  }
}

/** Writes keys one after another. */
export class KeyWriter extends KeyMemory {
  /** In words. Everything after it is zero. */
  length = 0;
  /** What the bytes of the last key are good for: `WHOLE`, `COMPARABLE`, or more. */
  fidelity = WHOLE;

  add(key: unknown): void {
    this.fidelity = WHOLE;
    this.length = (this.#value(key, this.length << 2, 0) + 3) >> 2;
  }

  // A compiled loop writes a whole key part by part. Each method takes the offset to write at, and gives the next.

  /** Makes room for a key of this size at most. */
  begin(bytes: number): number {
    this.#reserve((this.length << 2) + bytes);
    return this.length << 2;
  }

  putTag(at: number, tag: number): number {
    this.view.setUint8(at, tag);
    return at + 1;
  }

  putInt(at: number, int: number): number {
    return this.#int(INT, int, at);
  }

  /** For a range of a `TextSource` that is shorter than `SHORT_LATIN1`. */
  putText(at: number, from: DataView, start: number, end: number): number {
    const { view } = this;
    const size = end - start;
    view.setUint8(at, SHORT_LATIN1 | size);
    for (let i = 0; i < size; i += 4) view.setInt32(at + 1 + i, from.getInt32(start + i, true), true);
    view.setInt32(at + 1 + size, 0);
    return at + 1 + size;
  }

  /** For any primitive but -0. */
  putPrimitive(at: number, value: unknown): number {
    return this.#value(value, at, 0);
  }

  clear(): void {
    const { words, length } = this;
    // A call costs more than clearing one key.
    if (length > FEW_WORDS) words.fill(0, 0, length);
    else for (let i = 0; i < length; i++) words[i] = 0;
    this.length = 0;
  }

  #reserve(end: number): void {
    if (end + HEADROOM_BYTES > this.bytes.length) this.grow(end + HEADROOM_BYTES);
  }

  /** Like the methods below, takes the offset to write at and gives the next. */
  #string(text: string, at: number): number {
    const size = text.length;
    this.#reserve(at + size);
    if (size >= SHORT_LATIN1 || !writeLatin1(text, this.bytes, at + 1)) return this.#otherString(text, at);
    this.bytes[at] = SHORT_LATIN1 | size;
    return at + 1 + size;
  }

  #otherString(text: string, at: number): number {
    const size = text.length;
    this.#reserve(at + 2 * size);
    const { bytes } = this;
    if (size >= SHORT_LATIN1 && writeLatin1(text, bytes, at + 5)) return this.#int(LATIN1, size, at) + size;
    bytes[at] = SHORT_UTF16 | size;
    const start = size < SHORT_UTF16 ? at + 1 : this.#int(UTF16, size, at);
    writeUtf16(text, bytes, start);
    return start + 2 * size;
  }

  #int(tag: number, int: number, at: number): number {
    this.view.setUint8(at, tag);
    this.view.setInt32(at + 1, int, true);
    return at + 5;
  }

  #double(tag: number, double: number, at: number): number {
    this.bytes[at] = tag;
    // NaN has many bit patterns.
    this.view.setFloat64(at + 1, Number.isNaN(double) ? Number.NaN : double, true);
    return at + 9;
  }

  #value(value: unknown, at: number, depth: number): number {
    if (typeof value === "string") return this.#string(value, at);
    this.#reserve(at);
    if (typeof value === "number") {
      if ((value | 0) !== value) return this.#double(DOUBLE, value, at);
      if (Object.is(value, -0)) this.fidelity |= COMPARABLE;
      return this.#int(INT, value, at);
    }
    if (typeof value !== "object" || value === null || depth >= MAX_DEPTH) return this.#rareValue(value, at);
    if (!Array.isArray(value)) return this.#object(value, at, depth + 1);
    if (!isPlainArray(value)) this.fidelity |= COMPARABLE;
    this.bytes[at] = ARRAY;
    let next = at + 1;
    for (let i = 0; i < value.length; i++) next = this.#value(value[i], next, depth + 1);
    this.bytes[next] = ARRAY_END;
    return next + 1;
  }

  #object(object: object, at: number, depth: number): number {
    const exact = this.layouts.exact(object);
    const layout = exact ?? (isBagOfFields(object) ? this.layouts.equivalent(object) : undefined);
    if (!layout) return this.#rareValue(object, at);
    if (!exact?.isWhole) this.fidelity |= COMPARABLE;
    this.bytes[at] = OBJECT | layout.id;
    let next = at + 1;
    // V8 reads a field much faster in `for…in` than by any other variable name.
    if (exact) for (const name in object) next = this.#value(object[name as keyof object], next, depth);
    else for (const name of layout.names) next = this.#value(object[name as keyof object], next, depth);
    return next;
  }

  #rareValue(value: unknown, at: number): number {
    if (value === null || value === undefined || typeof value === "boolean") {
      this.bytes[at] = value === null ? NULL : value === undefined ? UNDEFINED : value ? TRUE : FALSE;
      return at + 1;
    }
    if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) {
      this.bytes[at] = BIGINT;
      this.view.setBigInt64(at + 1, value, true);
      return at + 9;
    }
    if (value instanceof Date || (typeof value === "object" && !isBagOfFields(value) && types.isDate(value))) {
      if (value.constructor !== Date) this.fidelity |= COMPARABLE;
      return this.#double(DATE, value.getTime(), at);
    }
    this.fidelity |= HASHED;
    return this.#int(OPAQUE, hashKey(value), at);
  }
}

/** Keeps the words of keys, and makes a `WHOLE` key again from them. */
export class KeyStore extends KeyMemory implements TextSource {
  /** In words. */
  length = 0;
  #next = 0;
  #window = "";
  #windowStart = 0;

  /** Gives where the key starts. */
  add(source: Int32Array, from: number, to: number): number {
    const start = this.length;
    this.length += to - from;
    if (4 * this.length + HEADROOM_BYTES > 4 * this.words.length) this.grow(4 * this.length + HEADROOM_BYTES);
    const { words } = this;
    for (let i = from; i < to; i++) words[start + i - from] = source[i];
    return start;
  }

  /** No key's bytes begin with those of another, so the stored key's length need not be known. */
  holds(start: number, source: Int32Array, from: number, to: number): boolean {
    if (start + to - from > this.length) return false;
    const { words } = this;
    for (let i = from; i < to; i++) if (words[start + i - from] !== source[i]) return false;
    return true;
  }

  key(start: number): unknown {
    this.#next = 4 * start;
    return this.#value();
  }

  /** What keys like the one at `start` look like, unless it has a part that cannot be read in place. */
  readerAt(start: number): KeyReader | undefined {
    this.#next = 4 * start;
    return this.#reader();
  }

  #reader(): KeyReader | undefined {
    const tag = this.bytes[this.#take(1)];
    if (tag === INT || tag >= SHORT_LATIN1) {
      this.#take(tag === INT ? 4 : tag - SHORT_LATIN1);
      return { kind: tag === INT ? "int" : "text" };
    }
    const layout = tag >= OBJECT && tag < SHORT_UTF16 ? this.layouts.all[tag - OBJECT] : undefined;
    if (layout ? layout.prototype !== Object.prototype : tag !== ARRAY) return undefined;
    const items: KeyReader[] = [];
    while (layout ? items.length < layout.names.length : this.bytes[this.#next] !== ARRAY_END) {
      const item = this.#reader();
      if (!item) return undefined;
      items.push(item);
    }
    if (layout) return { kind: "object", tag, names: layout.names, items };
    this.#take(1);
    return { kind: "tuple", items };
  }

  #take(size: number): number {
    const at = this.#next;
    this.#next = at + size;
    return at;
  }

  #latin1(size: number): string {
    return this.slice(this.#take(size), this.#next);
  }

  slice(at: number, end: number): string {
    const size = end - at;
    if (at < this.#windowStart || at + size > this.#windowStart + this.#window.length) {
      this.#window = this.bytes.toString("latin1", at, Math.min(at + Math.max(size, WINDOW_BYTES), 4 * this.length));
      this.#windowStart = at;
    }
    return this.#window.slice(at - this.#windowStart, at - this.#windowStart + size);
  }

  #utf16(size: number): string {
    return this.bytes.toString("utf16le", this.#take(2 * size), this.#next);
  }

  #value(): unknown {
    const { bytes, view } = this;
    const tag = bytes[this.#take(1)];
    if (tag >= SHORT_LATIN1) return this.#latin1(tag - SHORT_LATIN1);
    if (tag >= SHORT_UTF16) return this.#utf16(tag - SHORT_UTF16);
    if (tag >= OBJECT) return this.#object(this.layouts.all[tag - OBJECT]);
    switch (tag) {
      case INT:
        return view.getInt32(this.#take(4), true);
      case DOUBLE:
        return view.getFloat64(this.#take(8), true);
      case BIGINT:
        return view.getBigInt64(this.#take(8), true);
      case DATE:
        return new Date(view.getFloat64(this.#take(8), true));
      case LATIN1:
        return this.#latin1(view.getInt32(this.#take(4), true));
      case UTF16:
        return this.#utf16(view.getInt32(this.#take(4), true));
      case ARRAY:
        return this.#array();
      default:
        return tag === NULL ? null : tag === UNDEFINED ? undefined : tag === TRUE;
    }
  }

  #object({ prototype, names }: KeyLayout): object {
    const object = prototype === Object.prototype ? {} : Object.create(prototype);
    for (const name of names) setField(object, name, this.#value());
    return object;
  }

  #array(): unknown[] {
    const items: unknown[] = [];
    while (this.bytes[this.#next] !== ARRAY_END) items.push(this.#value());
    this.#next++;
    return items;
  }
}
