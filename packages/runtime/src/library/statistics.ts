import { describeRecord, HibanaError } from "#base";
import { compareKeys } from "#records";

/** What can be known of some numbers in one pass, in a form that can be merged. */
export interface Moments {
  count: number;
  sum: number;
  mean: number;
  /** The sum of squared distances from the mean, which keeps its precision far from zero. */
  squares: number;
  min: number;
  max: number;
}

export function requireNumeric(record: unknown): number | bigint {
  if (typeof record === "number" || typeof record === "bigint") return record;
  throw new HibanaError(
    `This action needs an RDD of numbers, but found ${describeRecord(record)}. ` +
      "Convert records with map(Number), or drop the others with filter().",
  );
}

/** Adds two numbers, or two integers of which either is a bigint. */
export function addNumeric(a: unknown, b: unknown): number | bigint {
  if (typeof a === "number" && typeof b === "number") return a + b;
  const [x, y] = [a, b].map(requireNumeric).map(value => {
    if (typeof value === "bigint" || Number.isInteger(value)) return BigInt(value);
    throw new HibanaError(`Cannot add ${value} to a bigint. Convert the records with map(Number) first.`);
  });
  return x + y;
}

export function moments(_index: number, records: Iterable<unknown>): [Moments] {
  let [count, sum, mean, squares, min, max] = [0, 0, 0, 0, Infinity, -Infinity];
  for (const record of records) {
    const value = Number(requireNumeric(record));
    const distance = value - mean;
    mean += distance / ++count;
    squares += distance * (value - mean);
    sum += value;
    min = Math.min(min, value);
    max = Math.max(max, value);
  }
  return [{ count, sum, mean, squares, min, max }];
}

export function mergeMoments(parts: Iterable<Moments>): Moments {
  const [total] = moments(0, []);
  for (const part of parts) {
    if (part.count === 0) continue;
    const share = part.count / (total.count + part.count);
    const distance = part.mean - total.mean;
    total.squares += part.squares + distance * total.count * share * distance;
    total.mean += distance * share;
    total.count += part.count;
    total.sum += part.sum;
    total.min = Math.min(total.min, part.min);
    total.max = Math.max(total.max, part.max);
  }
  return total;
}

/** Whether a histogram takes notice of a record. */
export function isMeasured(record: unknown): boolean {
  return record !== null && record !== undefined && !Number.isNaN(record);
}

/** How many of the sorted `bounds` satisfy `isBefore`, which must hold for a prefix of them. */
export function countBefore<T>(bounds: readonly T[], isBefore: (bound: T) => boolean): number {
  let [low, high] = [0, bounds.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(bounds[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Each bucket holds its lower edge, and the last one its upper edge too. */
export function countBuckets(edges: unknown[], _index: number, records: Iterable<unknown>): [number[]] {
  const counts: number[] = new Array(edges.length - 1).fill(0);
  const numeric = typeof edges[0] === "number";
  for (const record of records) {
    if (!isMeasured(record)) continue;
    const value = numeric ? Number(requireNumeric(record)) : record;
    const bucket = countBefore(edges, edge => compareKeys(edge, value) <= 0) - 1;
    if (bucket === counts.length) counts[bucket - 1] += Number(compareKeys(value, edges[bucket]) === 0);
    else if (bucket >= 0) counts[bucket]++;
  }
  return [counts];
}
