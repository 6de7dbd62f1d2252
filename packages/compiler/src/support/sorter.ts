// A stable sort of a list's places, by keys that have been taken from each item once.
import { MAX_ITEMS } from "./splitters.ts";

export interface KeyColumn {
  kind: "numbers" | "strings" | "collated";
  isDescending: boolean;
  keys: Float64Array | string[];
}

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

export class Sorter {
  readonly order: Int32Array = new Int32Array(MAX_ITEMS);
  readonly #columns: KeyColumn[];
  #hasTies = false;

  constructor(columns: KeyColumn[]) {
    this.#columns = columns;
  }

  /** Gives whether any two items are equal in every key. */
  sort(count: number): boolean {
    for (let i = 0; i < count; i++) this.order[i] = i;
    this.#hasTies = false;
    if (count > 1) this.#sortBy(0, 0, count);
    return this.#hasTies;
  }

  #sortBy(index: number, start: number, end: number): void {
    if (index === this.#columns.length) this.#hasTies = true;
    else if (this.#columns[index].kind === "numbers") this.#sortByNumbers(index, start, end);
    else this.#sortByStrings(index, start, end);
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

  #sortByStrings(index: number, start: number, end: number): void {
    const { order } = this;
    const { kind, keys, isDescending } = this.#columns[index] as KeyColumn & { keys: string[] };
    const [compare, sign] = [kind === "collated" ? collate : compareStrings, isDescending ? -1 : 1];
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
