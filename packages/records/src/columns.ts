// The columns that a frame is built from. Each class has its own `push`, so that V8 sees one array type in each.
import { unchecked } from "#base";
import { TEXT_PADDING, type TextSource } from "./columnar.ts";
import type { Section, SectionReader } from "./frame.ts";

export interface Column {
  /** Adds its sections to the list. They are valid until `clear`. */
  collect(sections: Section[]): void;
  clear(): void;
}

const NO_BYTES = Buffer.alloc(0);
const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

const NO_VIEW = viewOf(NO_BYTES);
const NO_SECTION: Section = { data: NO_BYTES, length: 0 };

abstract class NumberColumn<T extends Int32Array | Float64Array | BigInt64Array> implements Column {
  data: T;
  length = 0;

  constructor(data: T) {
    this.data = data;
  }

  protected grow(least = 256): void {
    const larger = new (this.data.constructor as new (length: number) => T)(Math.max(least, this.length * 2));
    larger.set(this.data as never);
    this.data = larger;
  }

  /** After this, so many can be stored without `push`. */
  makeRoom(count: number): void {
    if (this.data.length < count) this.grow(count);
  }

  collect(sections: Section[]): void {
    sections.push(this);
  }

  clear(): void {
    this.length = 0;
  }
}

export class IntColumn extends NumberColumn<Int32Array> {
  constructor() {
    super(new Int32Array(16));
  }

  push(value: number): void {
    if (this.length === this.data.length) this.grow();
    this.data[this.length++] = value;
  }
}

export class DoubleColumn extends NumberColumn<Float64Array> {
  constructor() {
    super(new Float64Array(8));
  }

  push(value: number): void {
    if (this.length === this.data.length) this.grow();
    // NaN has many bit patterns, and equal records must give equal bytes.
    this.data[this.length++] = Number.isNaN(value) ? Number.NaN : value;
  }
}

export class BigIntColumn extends NumberColumn<BigInt64Array> {
  constructor() {
    super(new BigInt64Array(8));
  }

  push(value: bigint): void {
    if (this.length === this.data.length) this.grow();
    this.data[this.length++] = value;
  }
}

/** Where each item ends among its children, after a first 0. */
export class EndsColumn extends IntColumn {
  last = 0;

  constructor() {
    super();
    this.length = 1;
  }

  add(size: number): void {
    this.push((this.last += size));
  }

  override clear(): void {
    this.length = 1;
    this.last = 0;
  }
}

export class BytesColumn implements Column {
  readonly ends = new EndsColumn();
  protected bytes: Buffer = NO_BYTES;
  protected view: DataView = NO_VIEW;
  /** The length of `bytes`, which V8 reads faster from here. */
  #room = 0;

  get length(): number {
    return this.ends.length - 1;
  }

  protected reserve(used: number, size: number): Buffer {
    if (used + size > this.#room) this.#grow(used, size);
    return this.bytes;
  }

  #grow(used: number, size: number): void {
    const larger = Buffer.allocUnsafe((this.#room = Math.max(256, used * 2 + size)));
    this.bytes.copy(larger, 0, 0, used);
    this.bytes = larger;
    this.view = viewOf(larger);
  }

  pushBytes(value: Uint8Array): void {
    this.reserve(this.ends.last, value.length).set(value, this.ends.last);
    this.ends.add(value.length);
  }

  collect(sections: Section[]): void {
    sections.push(this.ends, { data: this.bytes, length: this.ends.last });
  }

  clear(): void {
    this.ends.clear();
  }
}

export class BytesReader {
  readonly #ends: Int32Array;
  readonly #bytes: Uint8Array;

  constructor(sections: SectionReader) {
    this.#ends = sections.array(Int32Array);
    this.#bytes = sections.array(Uint8Array);
  }

  view(row: number): Uint8Array {
    return this.#bytes.subarray(this.#ends[row], this.#ends[row + 1]);
  }

  at(row: number): Buffer {
    const copy = Buffer.allocUnsafe(this.#ends[row + 1] - this.#ends[row]);
    copy.set(this.view(row));
    return copy;
  }
}

/** Up to here, a loop over the characters costs less than a call into Node. */
const SHORT_STRING = 32;

const BEYOND_LATIN1 = /[\u0100-\uffff]/;

/** Gives false, having perhaps written as many bytes of nonsense, if the text is not all Latin-1. */
export function writeLatin1(text: string, bytes: Buffer, at: number): boolean {
  const size = text.length;
  if (size > SHORT_STRING) {
    return !BEYOND_LATIN1.test(text) && unchecked(bytes).latin1Write(text, at, size) === size;
  }
  let allBits = 0;
  for (let i = 0; i < size; i++) allBits |= bytes[at + i] = text.charCodeAt(i);
  return allBits <= 0xff;
}

export function writeUtf16(text: string, bytes: Buffer, at: number): void {
  if (text.length > SHORT_STRING) {
    unchecked(bytes).ucs2Write(text, at, 2 * text.length);
    return;
  }
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    bytes[at + 2 * i] = code;
    bytes[at + 2 * i + 1] = code >> 8;
  }
}

/** It copies whole words, and so a little too much. */
export function copyText(to: DataView, at: number, from: DataView, start: number, end: number): void {
  for (let i = 0; i < end - start; i += 4) to.setInt32(at + i, from.getInt32(start + i, true), true);
}

/** Its ends count characters, and there are none until it has a string. */
class WideColumn extends BytesColumn {
  push(text: string, row: number): void {
    this.#fillTo(row);
    writeUtf16(text, this.reserve(2 * this.ends.last, 2 * text.length), 2 * this.ends.last);
    this.ends.add(text.length);
  }

  #fillTo(rows: number): void {
    while (this.length < rows) this.ends.add(0);
  }

  collectRows(sections: Section[], rows: number): void {
    if (this.length > 0) this.#fillTo(rows);
    sections.push(this.length > 0 ? this.ends : NO_SECTION, { data: this.bytes, length: 2 * this.ends.last });
  }
}

/** Latin-1 strings in one run of bytes, and any others in a second of UTF-16, which keeps lone surrogates. */
export class StringColumn extends BytesColumn {
  #wide: WideColumn | undefined;

  push(text: string): void {
    const { ends } = this;
    const isLatin1 = writeLatin1(text, this.reserve(ends.last, text.length), ends.last);
    if (!isLatin1) (this.#wide ??= new WideColumn()).push(text, this.length);
    ends.add(isLatin1 ? text.length : 0);
  }

  /** Adds a range of a `TextSource`. */
  pushText(from: DataView, start: number, end: number): void {
    copyText(this.viewWithRoom(end - start), this.ends.last, from, start, end);
    this.ends.add(end - start);
  }

  /** The same for ASCII within valid UTF-8, eight bytes of which are never a NaN, and so can move as a double. */
  pushAscii(from: DataView, start: number, end: number): void {
    const at = this.ends.last;
    const size = end - start;
    this.reserve(at, size + 8);
    const { view } = this;
    for (let i = 0; i < size; i += 8) view.setFloat64(at + i, from.getFloat64(start + i, true), true);
    this.ends.add(size);
  }

  /** A compiled loop writes the pieces of a joined string from `ends.last` on, and then adds to `ends`. */
  viewWithRoom(size: number): DataView {
    this.reserve(this.ends.last, size + 4);
    return this.view;
  }

  /** Gives false if the piece is not Latin-1. Then the string must go through `pushJoined`. */
  writePiece(at: number, text: string): boolean {
    return writeLatin1(text, this.bytes, at);
  }

  /** Gives the string's length. */
  pushJoined(...pieces: (string | number)[]): number {
    const text = pieces.join("");
    this.push(text);
    return text.length;
  }

  /** Its strings, followed by `TEXT_PADDING` bytes, if they are all Latin-1. */
  latin1(): { ends: Int32Array; bytes: Buffer; view: DataView } | undefined {
    if (this.#wide && this.#wide.length > 0) return undefined;
    return { ends: this.ends.data, bytes: this.reserve(this.ends.last, TEXT_PADDING), view: this.view };
  }

  override collect(sections: Section[]): void {
    super.collect(sections);
    if (this.#wide) this.#wide.collectRows(sections, this.length);
    else sections.push(NO_SECTION, NO_SECTION);
  }

  override clear(): void {
    super.clear();
    this.#wide?.clear();
  }
}

/** Holds its Latin-1 strings as one text or as bytes, and makes the other when that is first asked for. */
export class StringReader implements TextSource {
  readonly ends: Int32Array;
  /** Set by `openBytes`. */
  view: DataView = NO_VIEW;
  #bytes: Buffer | undefined;
  #text: string | undefined;
  readonly #wideEnds: Int32Array;
  readonly #wideText: string;

  constructor(sections: SectionReader) {
    this.ends = sections.array(Int32Array);
    if (sections.copies) this.#text = sections.text("latin1");
    else this.#bytes = sections.paddedBytes();
    this.#wideEnds = sections.array(Int32Array);
    this.#wideText = sections.text("utf16le");
  }

  /** Gives false, and does nothing, if some string is not Latin-1. */
  openBytes(): boolean {
    if (this.#wideText !== "") return false;
    if (!this.#bytes) {
      this.#bytes = Buffer.allocUnsafe(this.#text!.length + TEXT_PADDING);
      this.#bytes.write(this.#text!, "latin1");
      this.#text = undefined;
    }
    if (this.view === NO_VIEW) this.view = viewOf(this.#bytes);
    return true;
  }

  slice(start: number, end: number): string {
    return (this.#text ??= this.#bytes!.toString("latin1", 0, this.ends.at(-1))).slice(start, end);
  }

  at(row: number): string {
    const start = this.ends[row];
    const end = this.ends[row + 1];
    if (start < end) return this.slice(start, end);
    return this.#wideText === "" ? "" : this.#wideText.slice(this.#wideEnds[row], this.#wideEnds[row + 1]);
  }
}
