// KLL sketches of quantiles, in the bytes of Apache DataSketches, so that Spark and hibana read each other's.
//
// A sketch is some levels of values, where one in level h stands for 2^h of the input. When it holds too many, a level is
// sorted and every other value moves up.
import { HibanaError } from "#base";
import { narrowed } from "#schema";
import { type Call, type Maybe, strict } from "../builtin.ts";

export type KllItem = "bigint" | "float" | "double";
type Item = number | bigint;

interface Sketch {
  k: number;
  /** The least `k` of those that were merged into it, which bounds its error. */
  leastK: number;
  count: number;
  /** The least and the greatest value of the input, unless it was empty. */
  extremes: Item[];
  levels: Item[][];
}

const ITEMS: Record<
  KllItem,
  { bytes: number; read(bytes: Buffer, at: number): Item; pack(items: Item[]): ArrayBuffer }
> = {
  bigint: {
    bytes: 8,
    read: (bytes, at) => narrowed(bytes.readBigInt64LE(at)),
    pack: items => BigInt64Array.from(items, BigInt).buffer,
  },
  float: {
    bytes: 4,
    read: (bytes, at) => bytes.readFloatLE(at),
    pack: items => Float32Array.from(items, Number).buffer,
  },
  double: {
    bytes: 8,
    read: (bytes, at) => bytes.readDoubleLE(at),
    pack: items => Float64Array.from(items, Number).buffer,
  },
};

const DEFAULT_K = 200;
const FAMILY = 15;
const [EMPTY, FIRST_LEVEL_SORTED, SINGLE] = [1, 2, 4];
const MIN_LEVEL_WIDTH = 8;
const [SHORT_HEAD_BYTES, HEAD_BYTES] = [8, 20];

const ascending = (a: Item, b: Item): number => (a < b ? -1 : a > b ? 1 : 0);
const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

/** Each level has two thirds of the room of the one above it. */
const capacities = (k: number, levels: number): number[] =>
  Array.from({ length: levels }, (_, level) =>
    Math.max(MIN_LEVEL_WIDTH, Math.round(k * (2 / 3) ** (levels - 1 - level))),
  );

/** Its levels must be sorted. */
function compacted(sketch: Sketch): Sketch {
  const { k, levels } = sketch;
  for (let turn = sketch.count; ; turn++) {
    const room = capacities(k, levels.length);
    if (sum(levels.map(({ length }) => length)) <= sum(room)) return sketch;
    const full = levels.findIndex(({ length }, level) => length >= room[level]);
    const kept = levels[full].splice(0, levels[full].length % 2);
    // The halves take turns, so that the errors cancel.
    const raised = levels[full].filter((_, index) => index % 2 === turn % 2);
    levels[full] = kept;
    levels[full + 1] = raised.concat(levels[full + 1] ?? []).sort(ascending);
  }
}

function merged(sketches: Sketch[], k: number): Sketch {
  const height = sketches.reduce((most, { levels }) => Math.max(most, levels.length), 1);
  const extremes = sketches.flatMap(sketch => sketch.extremes).sort(ascending);
  return compacted({
    k,
    leastK: sketches.reduce((least, { leastK, levels }) => (levels.length > 1 ? Math.min(least, leastK) : least), k),
    count: sum(sketches.map(({ count }) => count)),
    extremes: extremes.length > 0 ? [extremes[0], extremes.at(-1)!] : [],
    levels: Array.from({ length: height }, (_, h) => sketches.flatMap(({ levels }) => levels[h] ?? []).sort(ascending)),
  });
}

function write({ k, leastK, count, extremes, levels }: Sketch, item: KllItem): Uint8Array {
  const head = Buffer.alloc(count > 1 ? HEAD_BYTES + 4 * levels.length : SHORT_HEAD_BYTES);
  const flags = count === 0 ? EMPTY : count === 1 ? SINGLE : FIRST_LEVEL_SORTED;
  head.set([count > 1 ? HEAD_BYTES / 4 : SHORT_HEAD_BYTES / 4, count === 1 ? 2 : 1, FAMILY, flags]);
  head.writeUInt16LE(k, 4);
  head[6] = MIN_LEVEL_WIDTH;
  const items = levels.flat();
  if (count > 1) {
    head.writeBigInt64LE(BigInt(count), 8);
    head.writeUInt16LE(leastK, 16);
    head[18] = levels.length;
    // Where each level would begin in an array that is filled from its end.
    let start = sum(capacities(k, levels.length)) - items.length;
    for (const [level, { length }] of levels.entries()) {
      head.writeInt32LE(start, HEAD_BYTES + 4 * level);
      start += length;
    }
  }
  return Buffer.concat([head, Buffer.from(ITEMS[item].pack(count > 1 ? extremes.concat(items) : items))]);
}

function read(given: Uint8Array, item: KllItem): Sketch {
  const bytes = Buffer.from(given);
  const { bytes: size, read: itemAt } = ITEMS[item];
  const check = (holds: boolean): void => {
    if (!holds)
      throw new HibanaError(`These bytes are no KLL sketch of ${item}s. Make one with kll_sketch_agg_${item}.`);
  };
  const itemsFrom = (at: number, length: number): Item[] => {
    check(bytes.length === at + length * size);
    return Array.from({ length }, (_, index) => itemAt(bytes, at + index * size));
  };
  check(bytes.length >= SHORT_HEAD_BYTES && bytes[2] === FAMILY && bytes[6] === MIN_LEVEL_WIDTH);
  const k = bytes.readUInt16LE(4);
  if (bytes[0] * 4 === SHORT_HEAD_BYTES) {
    const items = itemsFrom(SHORT_HEAD_BYTES, bytes[3] & EMPTY ? 0 : 1);
    return { k, leastK: k, count: items.length, extremes: [...items, ...items], levels: [items] };
  }
  const height = bytes[18];
  check(height > 0 && bytes.length > HEAD_BYTES + 4 * height);
  const starts = Array.from({ length: height }, (_, level) => bytes.readInt32LE(HEAD_BYTES + 4 * level));
  const items = itemsFrom(HEAD_BYTES + 4 * height, 2 + sum(capacities(k, height)) - starts[0]);
  const extremes = items.splice(0, 2);
  const levels = starts.map((start, h) => items.slice(start - starts[0], (starts[h + 1] ?? Infinity) - starts[0]));
  const count = Number(bytes.readBigInt64LE(8));
  check(count === sum(levels.map(({ length }, level) => length * 2 ** level)));
  return { k, leastK: bytes.readUInt16LE(16), count, extremes, levels };
}

/** The values in order, each with how many of the input are at most that. */
function cumulative({ levels, count, extremes }: Sketch): { value: Item; upTo: number }[] {
  if (count === 0)
    throw new HibanaError("An empty KLL sketch has no quantiles or ranks. Check kll_sketch_get_n first.");
  const weighted = levels.flatMap((values, level) => values.map(value => ({ value, weight: 2 ** level })));
  let upTo = 0;
  const steps = weighted
    .sort((a, b) => ascending(a.value, b.value))
    .map(({ value, weight }) => ({ value, upTo: (upTo += weight) }));
  // The extremes may have been compacted away, and each stands for one value.
  const [least, greatest] = extremes;
  if (least < steps[0].value) steps.unshift({ value: least, upTo: 1 });
  if (greatest > steps.at(-1)!.value) steps.push({ value: greatest, upTo: steps.at(-1)!.upTo-- });
  return steps;
}

type OfItems = Call<KllItem>;

export const kllOf =
  ({ settings: item }: OfItems) =>
  (given: Maybe<Item[]>, size: Maybe<number>): Uint8Array => {
    const k = size ?? DEFAULT_K;
    const values = (given ?? []).filter(value => !Number.isNaN(value)).sort(ascending);
    const extremes = values.length > 0 ? [values[0], values.at(-1)!] : [];
    return write(compacted({ k, leastK: k, count: values.length, extremes, levels: [values] }), item);
  };

/** With no `k`, it has that of the first. */
export const kllMerge =
  ({ settings: item }: OfItems) =>
  (given: Maybe<Uint8Array[]>, k: Maybe<number>): Uint8Array => {
    const sketches = (given ?? []).map(bytes => read(bytes, item));
    return write(merged(sketches, k ?? sketches[0]?.k ?? DEFAULT_K), item);
  };

export const kllCount = ({ settings: item }: OfItems) => strict((bytes: Uint8Array) => read(bytes, item).count);

export const kllQuantiles = ({ settings: item }: OfItems) =>
  strict((bytes: Uint8Array, ranks: number[]) => {
    const sketch = read(bytes, item);
    const steps = cumulative(sketch);
    return ranks.map(rank => {
      if (!(rank !== null && rank >= 0 && rank <= 1)) throw new HibanaError(`A rank is from 0 to 1, not ${rank}.`);
      // Rounded first, so that 0.07 of 100 is 7.
      const wanted = Math.ceil(Number((rank * sketch.count).toFixed(7)));
      return steps.find(({ upTo }) => upTo >= wanted)!.value;
    });
  });

export const kllRanks = ({ settings: item }: OfItems) =>
  strict((bytes: Uint8Array, values: Maybe<Item>[]) => {
    const sketch = read(bytes, item);
    const steps = cumulative(sketch);
    return values.map(given =>
      given === null ? null : (steps.findLast(({ value }) => value <= given)?.upTo ?? 0) / sketch.count,
    );
  });

export const kllText = ({ settings: item }: OfItems) =>
  strict((bytes: Uint8Array) => {
    const { k, count, levels, extremes } = read(bytes, item);
    const range = count > 0 ? `, from ${extremes[0]} to ${extremes[1]}` : "";
    return `KLL sketch of ${count} ${item}s${range}: k = ${k}, ${levels.flat().length} kept in ${levels.length} levels`;
  });
