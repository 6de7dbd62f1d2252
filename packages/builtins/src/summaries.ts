// The last steps of aggregates that DuckDB lacks. Each is given what its group has collected, or null for no rows.
import { HibanaError } from "#base";
import { type Call, type Maybe, type RowFunction, strict } from "./builtin.ts";
import { murmur3 } from "./hashes.ts";

const BITMAP_BYTES = 4096;

export function bitmapOf(places: Maybe<number[]>): Uint8Array {
  const bitmap = new Uint8Array(BITMAP_BYTES);
  for (const place of places ?? []) {
    if (place < 0 || place >= BITMAP_BYTES * 8)
      throw new HibanaError(`A bitmap has no place ${place}. Take the place from bitmap_bit_position.`);
    bitmap[place >> 3] |= 1 << (place & 7);
  }
  return bitmap;
}

export const mergeBitmaps =
  ({ settings: operator }: Call<"and" | "or">): RowFunction =>
  (bitmaps: Maybe<Uint8Array[]>) =>
    (bitmaps ?? []).reduce(
      (all, next) => all.map((byte, i) => (operator === "and" ? byte & next[i] : byte | next[i])),
      new Uint8Array(BITMAP_BYTES).fill(operator === "and" ? 0xff : 0),
    );

export const countBits = strict((bytes: Uint8Array) => {
  let count = 0;
  for (let byte of bytes) for (; byte > 0; byte &= byte - 1) count++;
  return count;
});

/** Each value makes a bin, and whenever there are too many the two nearest become one. */
export const histogram = strict((values: number[], size: number) => {
  const bins: { x: number; y: number }[] = [];
  for (const x of values) {
    const place = bins.findLastIndex(bin => bin.x <= x);
    if (bins[place]?.x === x) bins[place].y++;
    else bins.splice(place + 1, 0, { x, y: 1 });
    if (bins.length <= size) continue;
    const gapAt = (i: number): number => bins[i + 1].x - bins[i].x;
    let nearest = 0;
    for (let i = 1; i < size; i++) if (gapAt(i) < gapAt(nearest)) nearest = i;
    const [a, b] = bins.slice(nearest);
    const y = a.y + b.y;
    bins.splice(nearest, 2, { x: a.x * (a.y / y) + (b.x / y) * b.y, y });
  }
  return bins;
});

/** Percentiles of values that each stand for `count` rows. */
export const weightedPercentiles = strict((given: { value: number; count: number }[], shares: number[]) => {
  if (given.some(({ count }) => count < 0)) throw new HibanaError("The frequency of a percentile cannot be negative.");
  const sorted = given.toSorted((a, b) => a.value - b.value);
  let total = 0;
  const ends = sorted.map(({ count }) => (total += Number(count)));
  const at = (rank: number): number => sorted[ends.findIndex(end => end > rank)].value;
  if (total === 0) return null;
  return shares.map(share => {
    const rank = (total - 1) * share;
    const [low, high] = [Math.floor(rank), Math.ceil(rank)];
    return at(low) === at(high) ? at(low) : (high - rank) * at(low) + (rank - low) * at(high);
  });
});

/** The bytes that Spark's `CountMinSketch.readFrom` reads. Each item is a whole number or bytes. */
export function countMinSketch(
  items: Maybe<(number | bigint | Uint8Array)[]>,
  error: number,
  confidence: number,
  seed: number | bigint,
): Uint8Array {
  const [width, depth] = [Math.ceil(2 / error), Math.ceil(-Math.log1p(-confidence) / Math.LN2)];
  // Java's own random numbers.
  let state = BigInt(seed) ^ 0x5deece66dn;
  const factors = Array.from({ length: depth }, () => (state = BigInt.asUintN(48, state * 0x5deece66dn + 11n)) >> 17n);
  const counts = new BigInt64Array(depth * width);
  for (const item of items ?? []) {
    const first = typeof item === "object" ? murmur3(0, Buffer.from(item)) : 0;
    const second = typeof item === "object" ? murmur3(first, Buffer.from(item)) : 0;
    for (const [row, factor] of factors.entries()) {
      const product = typeof item === "object" ? undefined : BigInt.asIntN(64, factor * BigInt(item));
      const hash =
        product === undefined ? (first + row * second) | 0 : Number((product + (product >> 32n)) & 0x7fffffffn);
      counts[row * width + Math.abs(hash % width)]++;
    }
  }
  const head = Buffer.alloc(20);
  head.writeInt32BE(1);
  head.writeBigInt64BE(BigInt(items?.length ?? 0), 4);
  head.writeInt32BE(depth, 12);
  head.writeInt32BE(width, 16);
  return Buffer.concat([head, Buffer.from(BigInt64Array.from([...factors, ...counts]).buffer).swap64()]);
}

/** Of some whole numbers, the one that comes first in Spark's hash table of `count` keys. That is how its mode settles a tie. */
export const firstInTable = strict((numbers: (number | bigint)[], count: number, isLong: boolean) => {
  const size = Math.max(64, 2 ** Math.ceil(Math.log2(count / 0.7)));
  const bytes = Buffer.alloc(4);
  const slots = numbers.map(number => {
    bytes.writeInt32LE(Number(BigInt.asIntN(32, BigInt(number) ^ (isLong ? BigInt(number) >> 32n : 0n))));
    return murmur3(0, bytes) & (size - 1);
  });
  return numbers[slots.indexOf(slots.reduce((a, b) => Math.min(a, b)))];
});
