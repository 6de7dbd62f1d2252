import { HASHED, KeyWriter, WHOLE } from "./key-bytes.ts";
import type { KeyLayouts } from "./key-layouts.ts";
import { INT, SHORT_LATIN1 } from "./key-tags.ts";

/** A key's head is its bytes, if they fit in this many words. */
export const HEAD_WORDS = 3;

/** Begins the head of any other key, as no key's bytes begin so. A hash of its bytes follows. */
export const LONG = 0;

export const MAX_HEAD_CHARACTERS: number = 4 * HEAD_WORDS - 1;

/** Four words for each size of a short text, in which the bytes of its characters are set. */
const HEAD_MASKS = new Int32Array(4 * (MAX_HEAD_CHARACTERS + 1));
for (let size = 1; size <= MAX_HEAD_CHARACTERS; size++)
  new Uint8Array(HEAD_MASKS.buffer, 16 * size + 1, size).fill(0xff);

/** A table takes its slots from the top bits. */
export function hashHead(first: number, second: number, third: number): number {
  const mixed = Math.imul(first, 0x9e3779b1) ^ Math.imul(second, 0x85ebca77) ^ Math.imul(third, 0xc2b2ae3d);
  return Math.imul(mixed ^ (mixed >>> 15), 0x27d4eb2f);
}

/** It takes four words at a time, so those after the last must be zero. */
function hashWords(words: Int32Array, from: number, to: number): number {
  let hash = 0;
  for (let i = from; i < to; i += 4)
    hash = hashHead(hashHead(hash ^ words[i], words[i + 1], words[i + 2]), words[i + 3], 0);
  return hash;
}

/** Keys that are waiting to be looked up. Each `add` gives whether the key's bytes are all that is needed of it. */
export class KeyBatch {
  count = 0;
  /** How many of the keys are integers from 0 up. */
  naturals = 0;
  largestInt = 0;
  /** Four words for each key, which begin with its head. A long key's head ends with `~longStart`. */
  readonly heads: Int32Array;
  readonly hashes: Int32Array;
  readonly longEnds: Int32Array;
  readonly fidelities: Uint8Array;
  /** The keys whose bytes are not whole. */
  readonly originals: unknown[] = [];
  readonly writer: KeyWriter;
  #hasOriginals = false;

  constructor(capacity: number, layouts: KeyLayouts) {
    this.writer = new KeyWriter(layouts);
    // One allocation, since a small job makes several tables and each takes longer than its keys do.
    const memory = new ArrayBuffer(25 * capacity);
    this.heads = new Int32Array(memory, 0, 4 * capacity);
    this.hashes = new Int32Array(memory, 16 * capacity, capacity);
    this.longEnds = new Int32Array(memory, 20 * capacity, capacity);
    this.fidelities = new Uint8Array(memory, 24 * capacity, capacity);
  }

  get longWords(): Int32Array {
    return this.writer.words;
  }

  longStart(index: number): number {
    return ~this.heads[4 * index + 2];
  }

  #addHead(first: number, second: number, third: number): void {
    const { heads } = this;
    const index = this.count++;
    const head = index << 2;
    heads[head + 2] = third;
    heads[head + 1] = second;
    heads[head] = first;
    this.hashes[index] = hashHead(first, second, third);
  }

  /** Most batches of integers need no hashes, so those of the integers from 0 up are left to `hashInts`. */
  addInt(int: number): void {
    if (int < 0) return this.#addHead(INT | (int << 8), int >>> 24, 0);
    const { heads } = this;
    const head = this.count++ << 2;
    heads[head | 2] = 0;
    heads[head | 1] = int >>> 24;
    heads[head] = INT | (int << 8);
    this.naturals++;
    this.largestInt = Math.max(this.largestInt, int);
  }

  hashInts(): void {
    if (this.naturals === 0) return;
    const { count, hashes, heads } = this;
    for (let i = 0; i < count; i++) {
      const first = heads[i << 2];
      if ((first & 0xff) === INT) hashes[i] = hashHead(first, heads[(i << 2) | 1], 0);
    }
  }

  /** A short one is shifted into the three words, last character first, as into one register. */
  addString(text: string): boolean {
    const size = text.length;
    if (size > MAX_HEAD_CHARACTERS) return this.add(text);
    let first = 0;
    let second = 0;
    let third = 0;
    let allBits = 0;
    for (let i = size - 1; i >= 0; i--) {
      const code = text.charCodeAt(i);
      allBits |= code;
      first |= code;
      third = (third << 8) | (second >>> 24);
      second = (second << 8) | (first >>> 24);
      first <<= 8;
    }
    if (allBits > 0xff) return this.add(text);
    this.#addHead(first | SHORT_LATIN1 | size, second, third);
    return true;
  }

  add(key: unknown): boolean {
    const { writer, count: index } = this;
    const start = writer.length;
    writer.add(key);
    const { fidelity } = writer;
    this.#addWritten(start, fidelity < HASHED);
    if (fidelity === WHOLE) return true;
    this.fidelities[index] = fidelity;
    this.originals[index] = key;
    this.#hasOriginals = true;
    return false;
  }

  /** For a range of a `TextSource`, of at most `MAX_HEAD_CHARACTERS`. Its bytes are read as three words and masked. */
  addShortText(view: DataView, start: number, end: number): void {
    const size = end - start;
    const masks = size << 2;
    this.#addHead(
      ((view.getInt32(start, true) << 8) & HEAD_MASKS[masks]) | SHORT_LATIN1 | size,
      view.getInt32(start + 3, true) & HEAD_MASKS[masks + 1],
      view.getInt32(start + 7, true) & HEAD_MASKS[masks + 2],
    );
  }

  /** For a range of a `TextSource`. Gives false, having added nothing, if it is long. */
  addText(view: DataView, start: number, end: number): boolean {
    if (end - start >= SHORT_LATIN1) return false;
    if (end - start <= MAX_HEAD_CHARACTERS) this.addShortText(view, start, end);
    else this.addPut(this.writer.putText(this.writer.begin(SHORT_LATIN1), view, start, end));
    return true;
  }

  /** Adds the key that has been put into the writer, up to the offset `end`. */
  addPut(end: number): void {
    const start = this.writer.length;
    this.writer.length = (end + 3) >> 2;
    this.#addWritten(start, true);
  }

  #addWritten(start: number, isComparable: boolean): void {
    const { words, length } = this.writer;
    const index = this.count;
    if (length - start <= HEAD_WORDS && isComparable) {
      this.#addHead(words[start], words[start + 1], words[start + 2]);
    } else {
      this.#addHead(LONG, hashWords(words, start, length), 0);
      this.heads[4 * index + 2] = ~start;
      this.longEnds[index] = length;
    }
  }

  clear(): void {
    if (this.#hasOriginals) for (let i = 0; i < this.count; i++) this.fidelities[i] = WHOLE;
    this.writer.clear();
    this.count = this.naturals = this.largestInt = 0;
    this.#hasOriginals = false;
  }
}
