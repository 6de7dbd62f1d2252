import { copyRecord, detached } from "./copy.ts";
import { hashKey, keysEqual } from "./keys.ts";

/** How many keys are looked up together. */
export const KEY_BATCH = 256;

// An entry is three words of key and then its row + 1. The top byte of the third word says what the words are:
// up to 11 for the length of a Latin-1 string held in the other bytes, or one of these.
const INT = 0x20 << 24;
const DOUBLE = 0x21 << 24;
/** Only a hash, so a match is checked against the key itself. */
const HASHED = 0x40 << 24;

const MAX_INLINE_LENGTH = 11;

/** While the table fits the processor's cache, there are no misses to overlap. */
const CACHED_WORDS = 32 * 1024;

const double = new Float64Array(1);
const doubleWords = new Int32Array(double.buffer);

/** Slots come from the top bits, which have nothing to do with the bits that chose the key's partition. */
function spread(first: number, second: number, third: number): number {
  const mixed = Math.imul(first, 0x9e3779b1) ^ Math.imul(second, 0x85ebca77) ^ Math.imul(third, 0xc2b2ae3d);
  return Math.imul(mixed ^ (mixed >>> 15), 0x27d4eb2f);
}

/**
 * Numbers distinct keys in the order of their first appearance, comparing them by value.
 * Keys are staged and then resolved together, so that the table's cache misses overlap.
 */
export class KeyTable {
  /** By row. They are copies, which nothing else refers to. */
  readonly keys: unknown[] = [];
  /** The row of each staged key, once resolved. */
  readonly rows = new Int32Array(KEY_BATCH);
  staged = 0;
  /** Keeps the reads that warm the cache from being optimised away. */
  touched = 0;

  /** For each staged key, its three words and its spread hash. */
  readonly #words = new Int32Array(4 * KEY_BATCH);
  readonly #stagedKeys: unknown[] = new Array(KEY_BATCH).fill(null);
  #entries = new Int32Array(4 * 4);
  #shift = 30;

  get entryBytes(): number {
    return this.#entries.byteLength;
  }

  /** Adds a key to the batch. An object must not change until the batch is resolved. */
  stage(key: unknown): void {
    let first = 0;
    let second = 0;
    let third = HASHED;
    if (typeof key === "string" && key.length <= MAX_INLINE_LENGTH) {
      let allBits = 0;
      third = 0;
      // The characters are shifted through the three words, as through one register.
      for (let i = 0; i < key.length; i++) {
        const code = key.charCodeAt(i);
        allBits |= code;
        third = (third << 8) | (second >>> 24);
        second = (second << 8) | (first >>> 24);
        first = (first << 8) | code;
      }
      third = allBits > 0xff ? HASHED : third | (key.length << 24);
    } else if (typeof key === "number") {
      if ((key | 0) === key) {
        first = key | 0;
        third = INT;
      } else if (!Number.isNaN(key)) {
        double[0] = key;
        first = doubleWords[0];
        second = doubleWords[1];
        third = DOUBLE;
      }
    }
    if (third === HASHED) {
      first = hashKey(key);
      second = 0;
    }
    const words = this.#words;
    const at = 4 * this.staged;
    words[at] = first;
    words[at + 1] = second;
    words[at + 2] = third;
    words[at + 3] = spread(first, second, third);
    this.#stagedKeys[this.staged++] = key;
  }

  /** Fills `rows` and empties the batch. A new key gets the next row if `insert` is set, and otherwise -1. */
  resolve(insert: boolean): void {
    const count = this.staged;
    this.staged = 0;
    while (insert && (this.keys.length + count) * 8 > this.#entries.length) this.#grow();
    const entries = this.#entries;
    const words = this.#words;
    const shift = this.#shift;
    const mask = entries.length - 1;
    if (entries.length > CACHED_WORDS && count > 1) {
      let touched = 0;
      for (let i = 0; i < count; i++) touched ^= entries[(words[4 * i + 3] >>> shift) << 2];
      this.touched = touched & 1;
    }
    for (let i = 0; i < count; i++) {
      const first = words[4 * i];
      const second = words[4 * i + 1];
      const third = words[4 * i + 2];
      let at = (words[4 * i + 3] >>> shift) << 2;
      let row = entries[at + 3] - 1;
      while (row >= 0) {
        if (entries[at] === first && entries[at + 1] === second && entries[at + 2] === third) {
          if (third !== HASHED || keysEqual(this.keys[row], this.#stagedKeys[i])) break;
        }
        at = (at + 4) & mask;
        row = entries[at + 3] - 1;
      }
      if (row < 0 && insert) {
        const key = this.#stagedKeys[i];
        row = this.keys.push(typeof key === "string" ? detached(key) : copyRecord(key)) - 1;
        entries[at] = first;
        entries[at + 1] = second;
        entries[at + 2] = third;
        entries[at + 3] = row + 1;
      }
      this.rows[i] = row;
    }
  }

  #grow(): void {
    const old = this.#entries;
    const doublings = old.length < CACHED_WORDS ? 2 : 1;
    const entries = (this.#entries = new Int32Array(old.length << doublings));
    const shift = (this.#shift -= doublings);
    const mask = entries.length - 1;
    for (let from = 0; from < old.length; from += 4) {
      if (old[from + 3] === 0) continue;
      let at = (spread(old[from], old[from + 1], old[from + 2]) >>> shift) << 2;
      while (entries[at + 3] !== 0) at = (at + 4) & mask;
      entries[at] = old[from];
      entries[at + 1] = old[from + 1];
      entries[at + 2] = old[from + 2];
      entries[at + 3] = old[from + 3];
    }
  }
}
