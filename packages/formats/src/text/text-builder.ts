// Text written straight into UTF-8 bytes. Joining a row from its pieces as strings costs several times as much.

import { checkWellFormed } from "#base";
import { DECLINED, digitCount, type FlatBatch, writeDigits } from "#records";
import type { OutputFile } from "#storage";
import type { RecordWriter } from "../task.ts";
import { LF } from "./line-chunks.ts";

const FLUSH_BYTES = 2 ** 18;

/** Up to this length, a loop beats the calls into Node. */
const SHORT_TEXT = 96;

const [MINUS, POINT, ZERO] = Buffer.from("-.0");
const INT_LIMIT = 2 ** 31 - 1;
export const MAX_NUMBER_BYTES = 32;

/** Below this, six decimals make at most 15 digits, and so if they give the number back they are its shortest form. */
const SHORT_LIMIT = 1e9;

/** What `escaped` does with each ASCII character: 0 keeps it, `GIVE_UP` stops, and any other code is put before it. */
export type Escapes = Uint8Array;
export const GIVE_UP = 255;

export function escapesOf(characters: string, action: number): Escapes {
  const escapes = new Uint8Array(128);
  for (const character of characters) escapes[character.charCodeAt(0)] = action;
  return escapes;
}

/** Some text that is written often, as words that are copied whole. */
export class Piece {
  readonly length: number;
  readonly words: number[] = [];

  constructor(text: string) {
    this.length = Buffer.byteLength(text);
    const padded = Buffer.from(`${text}\0\0\0`);
    for (let at = 0; at < this.length; at += 4) this.words.push(padded.readInt32LE(at));
  }
}

export class TextBuilder {
  length = 0;
  #bytes: Buffer = Buffer.allocUnsafeSlow(2 * FLUSH_BYTES);
  #view: DataView = new DataView(this.#bytes.buffer);
  #capacity: number = this.#bytes.length;

  #reserve(count: number): void {
    if (this.length + count > this.#capacity) this.#grow(count);
  }

  #grow(count: number): void {
    this.#bytes = Buffer.concat([this.#bytes], Math.max(this.length + count, 2 * this.#capacity));
    this.#view = new DataView(this.#bytes.buffer, this.#bytes.byteOffset);
    this.#capacity = this.#bytes.length;
  }

  byte(code: number): void {
    this.#reserve(1);
    this.#bytes[this.length++] = code;
  }

  piece({ length, words }: Piece): void {
    this.#reserve(length + 3);
    const view = this.#view;
    const at = this.length;
    for (let i = 0; i < words.length; i++) view.setInt32(at + 4 * i, words[i], true);
    this.length = at + length;
  }

  text(text: string): void {
    const count = Buffer.byteLength(text);
    if (count !== text.length) checkWellFormed(text);
    this.#reserve(count);
    this.length += this.#bytes.write(text, this.length);
  }

  /** Writes a short text that has no surrogate and nothing to give up at. Else it writes nothing, and gives false. */
  escaped(text: string, escapes: Escapes): boolean {
    const count = text.length;
    if (count > SHORT_TEXT) return false;
    this.#reserve(3 * count);
    const bytes = this.#bytes;
    let at = this.length;
    for (let i = 0; i < count; i++) {
      const code = text.charCodeAt(i);
      if (code < 0x80) {
        const action = escapes[code];
        if (action !== 0) {
          if (action === GIVE_UP) return false;
          bytes[at++] = action;
        }
        bytes[at++] = code;
        continue;
      }
      if (code >= 0xd800 && code < 0xe000) return false;
      if (code >= 0x800) bytes[at++] = 0xe0 | (code >> 12);
      bytes[at++] = code >= 0x800 ? 0x80 | ((code >> 6) & 63) : 0xc0 | (code >> 6);
      bytes[at++] = 0x80 | (code & 63);
    }
    this.length = at;
    return true;
  }

  /** It stays the builder's own until `count` more bytes have been written. */
  viewWithRoom(count: number): DataView {
    // The methods ask for more than they use.
    this.#reserve(count + 4 * SHORT_TEXT);
    return this.#view;
  }

  /** Just as `numberText` writes it. */
  number(value: number): void {
    this.#reserve(MAX_NUMBER_BYTES);
    if ((value | 0) === value && (value > 0 || Object.is(value, 0))) this.#digits(value | 0, digitCount(value | 0));
    else this.#otherNumber(value);
  }

  /** Goes on from `at`, and gives the new length. */
  numberAt(at: number, value: number): number {
    this.length = at;
    this.number(value);
    return this.length;
  }

  #otherNumber(value: number): void {
    const size = Math.abs(value);
    const whole = Math.floor(size);
    const millionths = Math.round(size * 1e6);
    const isShort = whole === size ? size <= Number.MAX_SAFE_INTEGER : size < SHORT_LIMIT && millionths / 1e6 === size;
    if (!isShort) return this.#ascii(`${value}`);
    if (value <= 0) this.#bytes[this.length++] = MINUS;
    if (whole <= INT_LIMIT) {
      this.#digits(whole | 0, digitCount(whole | 0));
    } else {
      const low = whole % 1e9;
      const high = ((whole - low) / 1e9) | 0;
      this.#digits(high, digitCount(high));
      this.#digits(low | 0, 9);
    }
    if (whole === size) return;
    this.#bytes[this.length++] = POINT;
    const fraction = (millionths - whole * 1e6) | 0;
    if (fraction % 1e4 === 0) this.#digits((fraction / 1e4) | 0, 2);
    else this.#digits(fraction, 6);
    while (this.#bytes[this.length - 1] === ZERO) this.length--;
  }

  #ascii(text: string): void {
    for (let i = 0; i < text.length; i++) this.#bytes[this.length++] = text.charCodeAt(i);
  }

  #digits(value: number, count: number): void {
    writeDigits(this.#view, this.length, value, count);
    this.length += count;
  }

  flushTo(output: OutputFile): void | Promise<void> {
    const bytes = this.#bytes.subarray(0, this.length);
    this.length = 0;
    return output.write(output.writesAtOnce ? bytes : Buffer.from(bytes));
  }
}

/** Gives each record a line, which `writeRecord` fills by writing to `out`. */
export function builtLines(
  output: OutputFile,
  out: TextBuilder,
  lineSep: string | undefined,
  writeRecord: (record: unknown) => void,
  /** Gives false, having written nothing, if the rows must be written as records. */
  writeBatch: (batch: FlatBatch) => boolean,
): RecordWriter {
  const flushIfFull = (): void | Promise<void> => (out.length >= FLUSH_BYTES ? out.flushTo(output) : undefined);
  return {
    write(record) {
      writeRecord(record);
      if (lineSep === undefined) out.byte(LF);
      else out.text(lineSep);
      return flushIfFull();
    },
    writeFlat: batch => (writeBatch(batch) ? flushIfFull() : DECLINED),
    finish: () => out.flushTo(output),
  };
}
