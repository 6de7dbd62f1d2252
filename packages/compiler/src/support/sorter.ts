// A stable sort of a list's places, by keys that have been taken from each item once.
import type { TextSource } from "#records";
import { MAX_ITEMS } from "./splitters.ts";

/** Keys that are ranges of bytes. */
export interface TextKeys {
  sources: TextSource[];
  starts: Int32Array;
  ends: Int32Array;
}

export type KeyColumn = { isDescending: boolean; isCollated: boolean } & (
  | { kind: "numbers"; keys: Float64Array }
  | { kind: "strings"; keys: string[] }
  | { kind: "texts"; keys: TextKeys }
);

/** Texts are sorted by so many bytes at a time, taken as a number. A digit of it is 0 past the end, or a byte plus 1. */
const PREFIX_BYTES = 6;
const RADIX = 257;
/** Texts that agree this far are compared as strings, which keeps the calls shallow. */
const MAX_PREFIX_OFFSET = 48;

const INSERTION_ITEMS = 12;

// Sorts do not nest, so all share these.
const numbers = new Float64Array(MAX_ITEMS);
const spareNumbers = new Float64Array(MAX_ITEMS);
const spareOrder = new Int32Array(MAX_ITEMS);

/** Sorts a range of `numbers`, and of `order` with it. */
function sortNumbers(order: Int32Array, start: number, end: number): void {
  if (end - start <= INSERTION_ITEMS) {
    for (let next = start + 1; next < end; next++) {
      const number = numbers[next];
      const place = order[next];
      let to = next;
      for (; to > start && numbers[to - 1] > number; to--) {
        numbers[to] = numbers[to - 1];
        order[to] = order[to - 1];
      }
      numbers[to] = number;
      order[to] = place;
    }
    return;
  }
  const middle = (start + end) >> 1;
  sortNumbers(order, start, middle);
  sortNumbers(order, middle, end);
  if (numbers[middle - 1] <= numbers[middle]) return;
  for (let i = start; i < middle; i++) {
    spareNumbers[i] = numbers[i];
    spareOrder[i] = order[i];
  }
  for (let left = start, right = middle, to = start; left < middle; to++) {
    const takesRight = right < end && numbers[right] < spareNumbers[left];
    numbers[to] = takesRight ? numbers[right] : spareNumbers[left];
    order[to] = takesRight ? order[right++] : spareOrder[left++];
  }
}

const compareStrings = (a: string, b: string): number => (a < b ? -1 : a === b ? 0 : 1);
const collate = (a: string, b: string): number => a.localeCompare(b);

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

/**
 * Whether some texts are ASCII of one length, and differ only where all have digits, as ISO dates do. Every locale then
 * orders them as their bytes: it has the digits in order, and joins none with its neighbour into one letter.
 */
function differOnlyInDigits(
  { sources, starts, ends }: TextKeys,
  order: Int32Array,
  start: number,
  end: number,
): boolean {
  const first = order[start];
  const [model, from, size] = [sources[first].view, starts[first], ends[first] - starts[first]];
  for (let i = start + 1; i < end; i++) {
    const { view } = sources[order[i]];
    const at = starts[order[i]];
    if (ends[order[i]] - at !== size) return false;
    for (let offset = 0; offset < size; offset++) {
      const byte = view.getUint8(at + offset);
      const expected = model.getUint8(from + offset);
      if (isDigit(expected) ? !isDigit(byte) : byte !== expected || byte > 0x7f) return false;
    }
  }
  return true;
}

export class Sorter {
  readonly order: Int32Array = new Int32Array(MAX_ITEMS);
  readonly #columns: KeyColumn[];
  #hasTies = false;
  /** For each column of texts, the strings that have had to be made of them. */
  readonly #strings: string[][];

  constructor(columns: KeyColumn[]) {
    this.#columns = columns;
    this.#strings = columns.map(() => []);
  }

  /** Gives whether any two items are equal in every key. */
  sort(count: number): boolean {
    for (let i = 0; i < count; i++) this.order[i] = i;
    this.#hasTies = false;
    if (count > 1) this.#sortBy(0, 0, count);
    return this.#hasTies;
  }

  #sortBy(index: number, start: number, end: number): void {
    if (index === this.#columns.length) return void (this.#hasTies = true);
    const { kind, keys, isCollated } = this.#columns[index];
    if (kind === "numbers") this.#sortByNumbers(index, start, end);
    else if (kind === "strings") this.#sortByStrings(index, keys, start, end);
    else if (!isCollated || differOnlyInDigits(keys, this.order, start, end))
      this.#sortByBytes(index, keys, start, end, 0);
    else this.#sortAsStrings(index, keys, start, end);
  }

  /** For texts whose first `offset` bytes are the same. */
  #sortByBytes(index: number, keys: TextKeys, start: number, end: number, offset: number): void {
    if (offset === MAX_PREFIX_OFFSET) return this.#sortAsStrings(index, keys, start, end);
    const { order } = this;
    const { sources, starts, ends } = keys;
    const sign = this.#columns[index].isDescending ? -1 : 1;
    for (let i = start; i < end; i++) {
      const { view } = sources[order[i]];
      const from = starts[order[i]] + offset;
      const to = ends[order[i]];
      let prefix = 0;
      for (let at = from; at < from + PREFIX_BYTES; at++)
        prefix = prefix * RADIX + (at < to ? view.getUint8(at) + 1 : 0);
      numbers[i] = sign * prefix;
    }
    sortNumbers(order, start, end);
    for (let run = start, i = start + 1; run < end; i++) {
      if (i < end && numbers[i] === numbers[run]) continue;
      if (i - run > 1) {
        const haveEnded = ends[order[run]] - starts[order[run]] < offset + PREFIX_BYTES;
        if (haveEnded) this.#sortBy(index + 1, run, i);
        else this.#sortByBytes(index, keys, run, i, offset + PREFIX_BYTES);
      }
      run = i;
    }
  }

  #sortAsStrings(index: number, { sources, starts, ends }: TextKeys, start: number, end: number): void {
    const strings = this.#strings[index];
    for (let i = start; i < end; i++) {
      const place = this.order[i];
      strings[place] = sources[place].slice(starts[place], ends[place]);
    }
    this.#sortByStrings(index, strings, start, end);
  }

  #sortByNumbers(index: number, start: number, end: number): void {
    const { order } = this;
    const { keys, isDescending } = this.#columns[index] as KeyColumn & { keys: Float64Array };
    const sign = isDescending ? -1 : 1;
    for (let i = start; i < end; i++) numbers[i] = sign * keys[order[i]];
    sortNumbers(order, start, end);
    for (let run = start, i = start + 1; run < end; i++) {
      if (i < end && numbers[i] === numbers[run]) continue;
      if (i - run > 1) this.#sortBy(index + 1, run, i);
      run = i;
    }
  }

  #sortByStrings(index: number, keys: string[], start: number, end: number): void {
    const { order } = this;
    const { isCollated, isDescending } = this.#columns[index];
    const [compare, sign] = [isCollated ? collate : compareStrings, isDescending ? -1 : 1];
    const places: number[] = [];
    for (let i = start; i < end; i++) places.push(order[i]);
    order.set(
      places.sort((a, b) => sign * compare(keys[a], keys[b])),
      start,
    );
    for (let run = start, i = start + 1; run < end; i++) {
      if (i < end && compare(keys[order[i]], keys[order[run]]) === 0) continue;
      if (i - run > 1) this.#sortBy(index + 1, run, i);
      run = i;
    }
  }
}
