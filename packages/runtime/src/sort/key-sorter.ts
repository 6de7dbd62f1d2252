import { compareKeys } from "#records";
import { WordSorter } from "./radix.ts";

type KeyAt = (row: number) => unknown;
type OnTie = (start: number, end: number) => void;

/** Fewer rows than this are compared directly. */
const MIN_RADIX_ROWS = 12;

/** Bounds the recursion on long keys that keep on tying. */
const MAX_DEPTH = 100;

const double = new Float64Array(1);
const doubleWords = new Uint32Array(double.buffer);

/**
 * Orders rows as `compareKeys` does, mostly without comparing: 64 bits of each key are radix sorted,
 * and only ties look further into their keys. Rows with equal keys keep their order.
 */
class KeySorter {
  readonly words: WordSorter;
  /** The 64 bits, by row. */
  readonly #high: Uint32Array;
  readonly #low: Uint32Array;
  readonly #direction: 1 | -1;
  readonly #flip: number;

  constructor(rows: number, ascending: boolean) {
    this.words = new WordSorter(rows);
    this.#high = new Uint32Array(rows);
    this.#low = new Uint32Array(rows);
    this.#direction = ascending ? 1 : -1;
    this.#flip = ascending ? 0 : -1;
  }

  /** Calls `onTie` for each run of equal keys. */
  sort(start: number, end: number, keyAt: KeyAt, onTie: OnTie | undefined, depth: number): void {
    if (end - start >= MIN_RADIX_ROWS && depth < MAX_DEPTH) {
      const first = keyAt(this.words.order[start]);
      if (typeof first === "string" && this.#sortStrings(start, end, keyAt, onTie, depth)) return;
      if (Array.isArray(first) && this.#sortArrays(start, end, keyAt, onTie, depth, 0)) return;
      if (this.#sortNumbers(start, end, keyAt, onTie) || this.#sortAbsentApart(start, end, keyAt, onTie, depth)) return;
    }
    this.#sortByComparing(start, end, keyAt, onTie);
  }

  #sortByBits(start: number, end: number, onTie: OnTie | undefined): void {
    this.words.sort(start, end, this.#high, this.#flip, (from, to) =>
      this.words.sort(from, to, this.#low, this.#flip, onTie),
    );
  }

  /** Like the methods below, gives false, having changed nothing, unless all the keys are of its kind. */
  #sortNumbers(start: number, end: number, keyAt: KeyAt, onTie: OnTie | undefined): boolean {
    const { order } = this.words;
    const firstKey = keyAt(order[start]);
    const numberOf = typeof firstKey === "number" ? undefined : exactNumberOf(firstKey);
    for (let i = start; i < end; i++) {
      const row = order[i];
      const key = numberOf ? numberOf(keyAt(row)) : keyAt(row);
      if (typeof key !== "number") return false;
      // Adding 0 turns -0 into 0. With the sign handled so, doubles order as their bits do.
      double[0] = key + 0;
      const negative = doubleWords[1] >> 31;
      this.#high[row] = Number.isNaN(key) ? -1 : doubleWords[1] ^ (negative | 0x80000000);
      this.#low[row] = Number.isNaN(key) ? 0 : doubleWords[0] ^ negative;
    }
    this.#sortByBits(start, end, onTie);
    return true;
  }

  #sortStrings(start: number, end: number, keyAt: KeyAt, onTie: OnTie | undefined, depth: number): boolean {
    let read = this.#readStrings(start, end, keyAt, 0, 8);
    if (!read) return false;
    if (read.allEqual) {
      onTie?.(start, end);
      return true;
    }
    const offset = read.commonLength > 1 ? read.commonLength : 0;
    if (offset > 0 && !read.wide) read = this.#readStrings(start, end, keyAt, offset, 8)!;
    if (read.wide) this.#readStrings(start, end, keyAt, offset, 16);
    this.#sortByBits(start, end, (from, to) => {
      // Only trailing NULs can tie every row, as they look like the padding.
      if (to - from === end - start) this.#sortByComparing(from, to, keyAt, onTie);
      else this.sort(from, to, keyAt, onTie, depth + 1);
    });
    return true;
  }

  /** Takes the bits of each key from its characters at `offset`. `wide` says that some character needed more. */
  #readStrings(
    start: number,
    end: number,
    keyAt: KeyAt,
    offset: number,
    bitsPerCharacter: 8 | 16,
  ): { commonLength: number; allEqual: boolean; wide: boolean } | undefined {
    const { order } = this.words;
    const first = keyAt(order[start]) as string;
    const perWord = 32 / bitsPerCharacter;
    let commonLength = first.length;
    let sameLengths = true;
    let allBits = 0;
    for (let i = start; i < end; i++) {
      const row = order[i];
      const key = keyAt(row);
      if (typeof key !== "string") return undefined;
      let common = offset;
      while (common < commonLength && common < key.length && key.charCodeAt(common) === first.charCodeAt(common))
        common++;
      commonLength = common;
      sameLengths &&= key.length === first.length;
      let high = 0;
      let low = 0;
      for (let at = offset; at < offset + 2 * perWord; at++) {
        const code = at < key.length ? key.charCodeAt(at) : 0;
        allBits |= code;
        high = (high << bitsPerCharacter) | (low >>> (32 - bitsPerCharacter));
        low = (low << bitsPerCharacter) | code;
      }
      this.#high[row] = high;
      this.#low[row] = low;
    }
    return { commonLength, allEqual: sameLengths && commonLength === first.length, wide: allBits > 0xff };
  }

  /** The arrays are equal before `index`. Those that end there come first, and the rest go by that item. */
  #sortArrays(
    start: number,
    end: number,
    keyAt: KeyAt,
    onTie: OnTie | undefined,
    depth: number,
    index: number,
  ): boolean {
    const { order } = this.words;
    for (let i = start; i < end; i++) {
      const key = keyAt(order[i]);
      if (!Array.isArray(key)) return false;
      this.#high[order[i]] = key.length > index ? 1 : 0;
    }
    const nextItem: OnTie = (from, to) => {
      if (to - from < MIN_RADIX_ROWS || depth >= MAX_DEPTH) this.#sortByComparing(from, to, keyAt, onTie);
      else this.#sortArrays(from, to, keyAt, onTie, depth + 1, index + 1);
    };
    this.words.sort(start, end, this.#high, this.#flip, (from, to) => {
      if (this.#high[order[from]] === 0) onTie?.(from, to);
      else this.sort(from, to, row => (keyAt(row) as unknown[])[index], nextItem, depth + 1);
    });
    return true;
  }

  /** Gives false unless some keys are `null` or `undefined`. Those go first, and the others are then all of a kind. */
  #sortAbsentApart(start: number, end: number, keyAt: KeyAt, onTie: OnTie | undefined, depth: number): boolean {
    const { order } = this.words;
    const PRESENT = 2;
    let anyAbsent = false;
    for (let i = start; i < end; i++) {
      const key = keyAt(order[i]);
      this.#high[order[i]] = key === null ? 0 : key === undefined ? 1 : PRESENT;
      anyAbsent ||= key === null || key === undefined;
    }
    if (!anyAbsent) return false;
    this.words.sort(start, end, this.#high, this.#flip, (from, to) => {
      if (this.#high[order[from]] === PRESENT) this.sort(from, to, keyAt, onTie, depth + 1);
      else onTie?.(from, to);
    });
    return true;
  }

  #sortByComparing(start: number, end: number, keyAt: KeyAt, onTie: OnTie | undefined): void {
    const { order } = this.words;
    const entries: { row: number; key: unknown }[] = [];
    for (let i = start; i < end; i++) entries.push({ row: order[i], key: keyAt(order[i]) });
    entries.sort((a, b) => this.#direction * compareKeys(a.key, b.key));
    for (let i = 0; i < entries.length; i++) order[start + i] = entries[i].row;
    for (let run = 0, i = 1; onTie && run < entries.length; i++) {
      if (i < entries.length && compareKeys(entries[run].key, entries[i].key) === 0) continue;
      if (i - run > 1) onTie(start + run, start + i);
      run = i;
    }
  }
}

/** For keys of the same kind as `example`, a number in the same order, where there is an exact one. */
function exactNumberOf(example: unknown): (key: unknown) => number | undefined {
  if (example instanceof Date) return key => (key instanceof Date ? key.getTime() : undefined);
  if (typeof example === "boolean") return key => (typeof key === "boolean" ? Number(key) : undefined);
  return key => (typeof key === "bigint" && Number.isSafeInteger(Number(key)) ? Number(key) : undefined);
}

/** The rows from 0 up to `rows`, in the order of their keys. */
export function sortRows(rows: number, keyAt: KeyAt, ascending: boolean): Int32Array {
  const sorter = new KeySorter(rows, ascending);
  // A key that has no order is an error even when there is nothing to compare it with.
  if (rows > 0) compareKeys(keyAt(0), keyAt(0));
  sorter.sort(0, rows, keyAt, undefined, 0);
  return sorter.words.order;
}
