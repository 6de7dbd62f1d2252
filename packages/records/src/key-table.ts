// A key is found in one of two ways. An integer from 0 up, where such keys are dense, indexes `rowsOfInts`. Any other
// key is turned into bytes (key-bytes.ts), whose first three words or whose hash are its head (key-batch.ts), and is
// sought by linear probing among entries that hold a head and a row. So most look-ups touch one line of memory.
import type { KeyReader } from "./columnar.ts";
import { copyRecord } from "./copy.ts";
import { HEAD_WORDS, hashHead, KeyBatch, LONG } from "./key-batch.ts";
import { HASHED, intOf, KeyStore, WHOLE } from "./key-bytes.ts";
import { KeyLayouts } from "./key-layouts.ts";
import { CACHED_WORDS, KEY_BATCH, KEY_LOOPS } from "./key-loops.ts";
import { OBJECT } from "./key-tags.ts";
import { keysEqual } from "./keys.ts";
import { isInt } from "./shape.ts";

/** Small integers from 0 up, as most ids are, index an array directly if at least one in this many is a key. */
const MAX_INT_SPARSENESS = 32;
/** Such an integer is whole in the first word of its head. */
const MAX_DIRECT_INT = 2 ** 22;
export const FIRST_ORIGINAL: number = ~MAX_DIRECT_INT;

/** About what a small object takes on the heap. */
const ORIGINAL_BYTES = 80;

function enlarged(array: Int32Array, length: number): Int32Array {
  const larger = new Int32Array(length);
  larger.set(array);
  return larger;
}

export interface KeyRows {
  /** As the table keeps them. */
  places: Int32Array;
  store: KeyStore;
  at(row: number): unknown;
}

/**
 * Numbers distinct keys in the order of their first appearance, comparing them by value.
 * Keys are staged and then resolved together, so that the table's cache misses overlap.
 */
export class KeyTable {
  /** The row of each staged key, once resolved. */
  readonly rows = new Int32Array(KEY_BATCH);
  size = 0;
  /** How many of the keys have an entry. The others are small integers. */
  hashed = 0;

  readonly #layouts = new KeyLayouts();
  /** The staged keys. A compiled loop adds to it directly. */
  readonly sought: KeyBatch = new KeyBatch(KEY_BATCH, this.#layouts);
  /** The staged keys that were not at their first slot. */
  readonly #missed = new Int32Array(KEY_BATCH + 1);
  readonly #store = new KeyStore(this.#layouts);
  /** By row: the key's place in the store, or `~int` for a small integer, or `FIRST_ORIGINAL - index`. */
  #places: Int32Array = new Int32Array(2 * KEY_BATCH);
  /** Copies of the keys whose bytes are not whole. */
  readonly #originals: unknown[] = [];
  /** An entry is a key's head and then its row + 1. The last word of a long key's head is its place in the store. */
  #entries: Int32Array;
  #shift: number;
  /** The row + 1 of every integer from 0 up to its length. */
  #rowsOfInts: Int32Array = new Int32Array(0);

  /** Only speed depends on `expectedKeys`, a guess at what `hashed` will come to. */
  constructor(expectedKeys = 0) {
    this.#shift = Math.clz32(2 * expectedKeys + 3);
    this.#entries = new Int32Array(4 << (32 - this.#shift));
  }

  get staged(): number {
    return this.sought.count;
  }

  /** About how much memory it takes. */
  get bytes(): number {
    const words = this.#entries.length + this.#rowsOfInts.length + this.#store.words.length + this.#places.length;
    return 4 * words + this.#originals.length * ORIGINAL_BYTES;
  }

  /** A copy of the first key that was given this row. Ask for it once, or else do not change it. */
  key(row: number): unknown {
    const place = this.#places[row];
    if (place >= 0) return this.#store.key(place);
    return place > FIRST_ORIGINAL ? ~place : this.#originals[FIRST_ORIGINAL - place];
  }

  /** For a compiled loop, which takes all the keys to be like the first. */
  keyReader(): KeyReader | undefined {
    const place = this.#places[0];
    return place >= 0 ? this.#store.readerAt(place) : place > FIRST_ORIGINAL ? { kind: "int" } : undefined;
  }

  keysFrom(first: number): KeyRows {
    return { places: this.#places.subarray(first), store: this.#store, at: row => this.key(first + row) };
  }

  /** The tag that begins the bytes of a plain object with these fields, or -1 if they would not give it back whole. */
  tagOf(names: string[]): number {
    const example = Object.fromEntries(names.map(name => [name, 0]));
    const layout = this.#layouts.exact(example) ?? this.#layouts.equivalent(example);
    return layout?.isWhole && layout === this.#layouts.exact(example) ? OBJECT | layout.id : -1;
  }

  /** Adds a key to the batch. Gives false if the key must not change until the batch is resolved. */
  stage(key: unknown): boolean {
    if (typeof key === "string") return this.sought.addString(key);
    if (typeof key !== "number" || !isInt(key)) return this.sought.add(key);
    this.sought.addInt(key | 0);
    return true;
  }

  /** Fills `rows` and empties the batch. A new key gets the next row if `insert` is set, and otherwise -1. */
  resolve(insert: boolean): void {
    const { sought } = this;
    const { count, largestInt, naturals } = sought;
    if (insert && this.size + count > this.#places.length)
      this.#places = enlarged(this.#places, 2 * this.#places.length);
    if (insert && largestInt >= this.#rowsOfInts.length) this.#coverInts(largestInt, this.size + count);
    if (naturals === count && largestInt < this.#rowsOfInts.length) {
      this.#findInts(0, count, insert);
    } else {
      while (insert && (this.hashed + count) * 8 > this.#entries.length) this.#grow();
      const entries = this.#entries;
      sought.hashInts();
      if (entries.length > CACHED_WORDS) KEY_LOOPS.warm(entries, sought.hashes, count, this.#shift, 4);
      const missed = KEY_LOOPS.findAtFirstSlots(sought, entries, this.#shift, this.rows, this.#missed);
      for (let i = 0; i < missed; i++) this.#probe(this.#missed[i], insert);
    }
    sought.clear();
  }

  #findInts(from: number, to: number, insert: boolean): void {
    const { heads } = this.sought;
    if (insert) this.size = KEY_LOOPS.insertInts(heads, from, to, this.#rowsOfInts, this.rows, this.#places, this.size);
    else KEY_LOOPS.findInts(heads, from, to, this.#rowsOfInts, this.rows);
  }

  #probe(index: number, insert: boolean): void {
    const { hashes, heads } = this.sought;
    const entries = this.#entries;
    const head = index << 2;
    const int = intOf(heads, head);
    if (int >= 0 && int < this.#rowsOfInts.length) {
      const { size } = this;
      this.#findInts(index, index + 1, insert);
      if (this.size > size) this.#keepOriginal(index, size);
      return;
    }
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
    this.rows[index] = row < 0 && insert ? this.#insert(index, at) : row;
  }

  #isLongKey(index: number, row: number, start: number): boolean {
    const sought = this.sought;
    if (!this.#store.holds(start, sought.longWords, sought.longStart(index), sought.longEnds[index])) return false;
    return sought.fidelities[index] < HASHED || keysEqual(this.key(row), sought.originals[index]);
  }

  #insert(index: number, at: number): number {
    const sought = this.sought;
    const { heads } = sought;
    const head = index << 2;
    const isLong = heads[head] === LONG;
    const start = isLong
      ? this.#store.add(sought.longWords, sought.longStart(index), sought.longEnds[index])
      : this.#store.add(heads, head, head + HEAD_WORDS);
    this.#places[this.size] = start;
    this.#keepOriginal(index, this.size);
    const entries = this.#entries;
    entries[at] = heads[head];
    entries[at + 1] = heads[head + 1];
    entries[at + 2] = isLong ? start : heads[head + 2];
    entries[at + HEAD_WORDS] = ++this.size;
    this.hashed++;
    return this.size - 1;
  }

  #keepOriginal(index: number, row: number): void {
    if (this.sought.fidelities[index] === WHOLE) return;
    this.#places[row] = FIRST_ORIGINAL - this.#originals.length;
    this.#originals.push(copyRecord(this.sought.originals[index]));
  }

  #coverInts(largest: number, keys: number): void {
    if (largest === 0 || largest >= Math.min(MAX_DIRECT_INT, MAX_INT_SPARSENESS * keys)) return;
    const rowsOfInts = enlarged(this.#rowsOfInts, 1 << (32 - Math.clz32(largest)));
    const entries = this.#entries;
    for (let at = 0; at < entries.length; at += 4) {
      const int = intOf(entries, at);
      if (int >= 0 && int < rowsOfInts.length) rowsOfInts[int] = entries[at + HEAD_WORDS];
    }
    this.#rowsOfInts = rowsOfInts;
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
