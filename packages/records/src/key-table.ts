import { IntColumn } from "./columns.ts";
import { copyRecord } from "./copy.ts";
import { HEAD_WORDS, hashHead, KeyBatch, LONG } from "./key-batch.ts";
import { HASHED, intOf, KeyStore, WHOLE } from "./key-bytes.ts";
import { KeyLayouts } from "./key-layouts.ts";
import { keysEqual } from "./keys.ts";

/** How many keys are looked up together. */
export const KEY_BATCH = 256;

/** While the table fits the processor's cache, there are no misses to overlap. */
const CACHED_WORDS = 32 * 1024;

/** Small positive integers, as most ids are, index an array directly if at least one in this many is a key. */
const MAX_INT_SPARSENESS = 32;
const MAX_DIRECT_INT = 2 ** 22;

/** About what a small object takes on the heap. */
const ORIGINAL_BYTES = 80;

/**
 * Numbers distinct keys in the order of their first appearance, comparing them by value.
 * Keys are staged and then resolved together, so that the table's cache misses overlap.
 */
export class KeyTable {
  /** The row of each staged key, once resolved. */
  readonly rows = new Int32Array(KEY_BATCH);
  staged = 0;
  size = 0;
  /** Keeps the reads that warm the cache from being optimised away. */
  touched = 0;

  readonly #layouts = new KeyLayouts();
  /** The staged keys whose rows are not yet known. */
  readonly #sought = new KeyBatch(KEY_BATCH, this.#layouts);
  /** Those of them that were not at their first slot. */
  readonly #missed = new Int32Array(KEY_BATCH + 1);
  readonly #store = new KeyStore(this.#layouts);
  /** By row: where the key is in the store or, if its bytes are not whole, the complement of its place among these. */
  readonly #places = new IntColumn();
  readonly #originals: unknown[] = [];
  /** An entry is a key's head and then its row + 1. The last word of a long key's head is its place in the store. */
  #entries: Int32Array;
  #shift: number;
  /** The row + 1 of integers that have been looked up before. */
  #rowsOfInts: Int32Array = new Int32Array(0);

  /** Only speed depends on `expectedKeys`. */
  constructor(expectedKeys = 0) {
    this.#shift = Math.clz32(2 * expectedKeys + 3);
    this.#entries = new Int32Array(4 << (32 - this.#shift));
  }

  /** About how much memory it takes. */
  get bytes(): number {
    const words = this.#entries.length + this.#rowsOfInts.length + this.#store.words.length + this.#places.data.length;
    return 4 * words + this.#originals.length * ORIGINAL_BYTES;
  }

  /** A copy of the first key that was given this row. Ask for it once, or else do not change it. */
  key(row: number): unknown {
    const place = this.#places.data[row];
    return place >= 0 ? this.#store.key(place) : this.#originals[~place];
  }

  /** Adds a key to the batch. Gives false if the key must not change until the batch is resolved. */
  stage(key: unknown): boolean {
    const place = this.staged++;
    if (typeof key === "string") return this.#sought.addString(key, place);
    if (typeof key !== "number" || (key | 0) !== key || key === 0) return this.#sought.add(key, place);
    const int = key | 0;
    const row = int > 0 && int < this.#rowsOfInts.length ? this.#rowsOfInts[int] - 1 : -1;
    if (row >= 0) this.rows[place] = row;
    else this.#sought.addInt(int, place);
    return true;
  }

  /** Fills `rows` and empties the batch. A new key gets the next row if `insert` is set, and otherwise -1. */
  resolve(insert: boolean): void {
    const { count } = this.#sought;
    this.staged = 0;
    if (count === 0) return;
    while (insert && (this.size + count) * 8 > this.#entries.length) this.#grow();
    if (this.#entries.length > CACHED_WORDS) this.#warm();
    const missed = this.#findAtFirstSlots();
    for (let i = 0; i < missed; i++) this.#probe(this.#missed[i], insert);
    if (this.#sought.hasInts) this.#rememberInts();
    this.#sought.clear();
  }

  #warm(): void {
    const { count, hashes } = this.#sought;
    const entries = this.#entries;
    const shift = this.#shift;
    let touched = 0;
    for (let i = 0; i < count; i++) touched ^= entries[(hashes[i] >>> shift) << 2];
    this.touched = touched & 1;
  }

  /** Settles most keys, in a loop with no call and no branch to mispredict. Gives how many are left. */
  #findAtFirstSlots(): number {
    const { count, hashes, heads } = this.#sought;
    const { rows } = this;
    const entries = this.#entries;
    const missed = this.#missed;
    const shift = this.#shift;
    let left = 0;
    for (let i = 0; i < count; i++) {
      const at = (hashes[i] >>> shift) << 2;
      const head = i << 2;
      const differences =
        (entries[at] ^ heads[head]) | (entries[at + 1] ^ heads[head + 1]) | (entries[at + 2] ^ heads[head + 2]);
      rows[heads[head + HEAD_WORDS]] = entries[at + HEAD_WORDS] - 1;
      missed[left] = i;
      left += (differences | -differences) >>> 31;
    }
    return left;
  }

  #probe(index: number, insert: boolean): void {
    const { hashes, heads } = this.#sought;
    const entries = this.#entries;
    const head = index << 2;
    const first = heads[head];
    const second = heads[head + 1];
    let at = (hashes[index] >>> this.#shift) << 2;
    let row = entries[at + HEAD_WORDS] - 1;
    while (row >= 0) {
      if (entries[at] === first && entries[at + 1] === second) {
        const third = entries[at + 2];
        if (first === LONG ? this.#isLongKey(index, row, third) : third === heads[head + 2]) break;
      }
      at = (at + 4) & (entries.length - 1);
      row = entries[at + HEAD_WORDS] - 1;
    }
    this.rows[heads[head + HEAD_WORDS]] = row < 0 && insert ? this.#insert(index, at) : row;
  }

  #isLongKey(index: number, row: number, start: number): boolean {
    const sought = this.#sought;
    if (!this.#store.holds(start, sought.longWords, sought.longStart(index), sought.longEnds[index])) return false;
    return sought.fidelities[index] < HASHED || keysEqual(this.key(row), sought.originals[index]);
  }

  #insert(index: number, at: number): number {
    const sought = this.#sought;
    const { heads } = sought;
    const head = index << 2;
    const isLong = heads[head] === LONG;
    const start = isLong
      ? this.#store.add(sought.longWords, sought.longStart(index), sought.longEnds[index])
      : this.#store.add(heads, head, head + HEAD_WORDS);
    const isWhole = sought.fidelities[index] === WHOLE;
    this.#places.push(isWhole ? start : -this.#originals.push(copyRecord(sought.originals[index])));
    const entries = this.#entries;
    entries[at] = heads[head];
    entries[at + 1] = heads[head + 1];
    entries[at + 2] = isLong ? start : heads[head + 2];
    entries[at + HEAD_WORDS] = ++this.size;
    return this.size - 1;
  }

  #rememberInts(): void {
    const { count, heads } = this.#sought;
    const limit = Math.min(MAX_DIRECT_INT, MAX_INT_SPARSENESS * this.size);
    for (let head = 0; head < count << 2; head += 4) {
      const int = intOf(heads, head);
      if (int <= 0 || int >= limit) continue;
      if (int >= this.#rowsOfInts.length) {
        const known = this.#rowsOfInts;
        this.#rowsOfInts = new Int32Array(1 << (32 - Math.clz32(int)));
        this.#rowsOfInts.set(known);
      }
      this.#rowsOfInts[int] = this.rows[heads[head + HEAD_WORDS]] + 1;
    }
  }

  #grow(): void {
    const old = this.#entries;
    const doublings = old.length < CACHED_WORDS ? 2 : 1;
    const entries = (this.#entries = new Int32Array(old.length << doublings));
    const shift = (this.#shift -= doublings);
    const mask = entries.length - 1;
    for (let from = 0; from < old.length; from += 4) {
      if (old[from + HEAD_WORDS] === 0) continue;
      let at = (hashHead(old[from], old[from + 1], old[from] === LONG ? 0 : old[from + 2]) >>> shift) << 2;
      while (entries[at + HEAD_WORDS] !== 0) at = (at + 4) & mask;
      entries[at] = old[from];
      entries[at + 1] = old[from + 1];
      entries[at + 2] = old[from + 2];
      entries[at + 3] = old[from + 3];
    }
  }
}
