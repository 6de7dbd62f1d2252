// Where a procedure writes the texts that it makes, such as a line in lower case. Each record starts again at 0.
// Each `add` method writes from `at` on, and gives where it ended. It gives -1 if the text does not fit or is not
// Latin-1, and also if `at` is -1, so that a run of them needs one test.
import { copyText, MAX_NUMBER_CHARACTERS, TEXT_PADDING, type TextSource, writeNumber } from "#records";
import { ISO_CHARACTERS, writeIsoTime } from "./dates.ts";
import { isLatin1 } from "./text.ts";

const CAPACITY = 2 ** 21;
/** Up to this long, a loop copies a string faster than a call into Node does. */
const MAX_LOOPED_CHARACTERS = 24;

/** A call into Node costs as much as many slices, so one string is made for up to this much of what follows a slice. */
const WINDOW_BYTES = 1024;
const MAX_SHORT_BYTES = 10;

function shortString(bytes: Buffer, at: number, size: number): string {
  // biome-ignore format: the same thing ten times
  return String.fromCharCode(
    bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3], bytes[at + 4],
    bytes[at + 5], bytes[at + 6], bytes[at + 7], bytes[at + 8], bytes[at + 9],
  ).slice(0, size);
}

export class ScratchText implements TextSource {
  readonly #bytes = Buffer.alloc(CAPACITY + TEXT_PADDING);
  readonly view: DataView = new DataView(this.#bytes.buffer, this.#bytes.byteOffset, this.#bytes.length);
  /** No text goes beyond this. */
  #top = 0;
  #window = "";
  #windowStart = 0;

  slice(start: number, end: number): string {
    if (start < this.#windowStart || end > this.#windowStart + this.#window.length) {
      if (this.#top - start <= MAX_SHORT_BYTES) return shortString(this.#bytes, start, end - start);
      this.#window = this.#bytes.toString("latin1", start, Math.max(end, Math.min(this.#top, start + WINDOW_BYTES)));
      this.#windowStart = start;
    }
    return this.#window.slice(start - this.#windowStart, end - this.#windowStart);
  }

  /** To be called before each write. Gives whether there is room. */
  #claim(at: number, size: number): boolean {
    if (at < 0 || at + size > CAPACITY) return false;
    if (at < this.#windowStart + this.#window.length) this.#window = "";
    this.#top = at + size;
    return true;
  }

  addText(at: number, view: DataView, start: number, end: number): number {
    if (!this.#claim(at, end - start)) return -1;
    copyText(this.view, at, view, start, end);
    return at + end - start;
  }

  addByte(at: number, byte: number): number {
    if (!this.#claim(at, 1)) return -1;
    this.#bytes[at] = byte;
    return at + 1;
  }

  addString(at: number, text: string): number {
    const { length } = text;
    if (!this.#claim(at, length)) return -1;
    if (length > MAX_LOOPED_CHARACTERS) return isLatin1(text) ? at + this.#bytes.write(text, at, "latin1") : -1;
    let bits = 0;
    for (let i = 0; i < length; i++) bits |= this.#bytes[at + i] = text.charCodeAt(i);
    return bits > 0xff ? -1 : at + length;
  }

  addNumber(at: number, number: number): number {
    return !this.#claim(at, MAX_NUMBER_CHARACTERS) ? -1 : writeNumber(this.view, at, number);
  }

  addIsoTime(at: number, time: number): number {
    return !this.#claim(at, ISO_CHARACTERS) || !writeIsoTime(this.view, at, time) ? -1 : at + ISO_CHARACTERS;
  }

  /** `table` has each byte's replacement, or -1 where that is no single byte. */
  addMapped(at: number, table: Int16Array, view: DataView, start: number, end: number): number {
    if (!this.#claim(at, end - start)) return -1;
    const bytes = this.#bytes;
    let bits = 0;
    for (let from = start, to = at; from < end; from++, to++) bits |= bytes[to] = table[view.getUint8(from)];
    return bits < 0 ? -1 : at + end - start;
  }

  /** What lies around the matches whose `edges` a `CharacterClass` has listed, with a replacement for each match. */
  addReplaced(at: number, view: DataView, edges: Int32Array, matches: number, replacement: string): number {
    if (!this.#claim(at, edges[2 * matches + 1] - edges[0] + matches * replacement.length)) return -1;
    let end = at;
    for (let i = 0; i <= matches; i++) {
      if (i > 0) for (let j = 0; j < replacement.length; j++) this.#bytes[end++] = replacement.charCodeAt(j);
      copyText(this.view, end, view, edges[2 * i], edges[2 * i + 1]);
      end += edges[2 * i + 1] - edges[2 * i];
    }
    return end;
  }
}
