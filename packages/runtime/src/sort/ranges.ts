// Finds a key's range among sorted bounds. Most keys are placed by a number that stands for their beginning, without
// a comparison of keys and without a branch, which random keys would mispredict half the time.
import { compareKeys } from "#records";

const codeAt = (text: string, index: number): number => (index < text.length ? text.charCodeAt(index) : 0);

function commonPrefix(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, length);
}

export class Ranges {
  readonly #bounds: unknown[];
  readonly #direction: 1 | -1;
  /** Whether the bounds are arrays, which are then placed by their first items. */
  readonly #nested: boolean;
  /** What all the bounds begin with, if they are strings. */
  readonly #prefix: string | undefined;
  /** Of each bound, padded with Infinity to a power of two. Empty unless every bound has one. */
  readonly #positions: Float64Array;
  /** For each bound, the first after it that has a greater position. */
  readonly #tieEnds: Int32Array;

  /** `bounds` are the last key of each range but the last, in the order of the sort. */
  constructor(bounds: unknown[], ascending: boolean) {
    this.#bounds = bounds;
    this.#direction = ascending ? 1 : -1;
    this.#nested = Array.isArray(bounds[0]);
    const [first, last] = [bounds[0], bounds.at(-1)].map(bound => this.#leadingPart(bound));
    this.#prefix = typeof first === "string" && typeof last === "string" ? commonPrefix(first, last) : undefined;
    const positions = new Float64Array(2 ** (32 - Math.clz32(bounds.length))).fill(Number.POSITIVE_INFINITY);
    positions.set(bounds.map(bound => this.#position(bound)));
    this.#positions = positions.some(Number.isNaN) ? new Float64Array(0) : positions;
    this.#tieEnds = new Int32Array(bounds.length + 1).fill(bounds.length);
    for (let i = bounds.length - 2; i >= 0; i--)
      this.#tieEnds[i] = positions[i] === positions[i + 1] ? this.#tieEnds[i + 1] : i + 1;
  }

  #leadingPart(key: unknown): unknown {
    if (!this.#nested) return key;
    return Array.isArray(key) ? key[0] : undefined;
  }

  /** A number that is never less for a later key, or NaN for a key that is not like the bounds. */
  #position(key: unknown): number {
    const part = this.#leadingPart(key);
    const prefix = this.#prefix;
    if (prefix === undefined) return typeof part === "number" ? this.#direction * part : Number.NaN;
    const at = prefix.length;
    if (typeof part !== "string" || (at > 0 && !part.startsWith(prefix))) return Number.NaN;
    return this.#direction * (codeAt(part, at) * 2 ** 32 + codeAt(part, at + 1) * 2 ** 16 + codeAt(part, at + 2));
  }

  /** The first range whose last key is not before this one. */
  of(key: unknown): number {
    const position = this.#position(key);
    const positions = this.#positions;
    if (Number.isNaN(position) || positions.length === 0) return this.#search(key, 0, this.#bounds.length);
    const low = this.#firstFrom(position);
    return positions[low] > position ? low : this.#search(key, low, this.#tieEnds[low]);
  }

  /** The same for a string as Latin-1 bytes, or -1 where its beginning does not decide. */
  ofText(view: DataView, start: number, end: number): number {
    const prefix = this.#prefix;
    if (prefix === undefined || this.#nested || this.#positions.length === 0 || end - start < prefix.length + 3)
      return -1;
    for (let i = 0; i < prefix.length; i++) if (view.getUint8(start + i) !== prefix.charCodeAt(i)) return -1;
    const at = start + prefix.length;
    const position =
      this.#direction * (view.getUint8(at) * 2 ** 32 + view.getUint8(at + 1) * 2 ** 16 + view.getUint8(at + 2));
    const low = this.#firstFrom(position);
    return this.#positions[low] > position ? low : -1;
  }

  #firstFrom(position: number): number {
    const positions = this.#positions;
    let low = 0;
    for (let half = positions.length >> 1; half > 0; half >>= 1) low += half & -+(positions[low + half - 1] < position);
    return low;
  }

  #search(key: unknown, from: number, to: number): number {
    let low = from;
    for (let high = to; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.#direction * compareKeys(key, this.#bounds[middle]) > 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
