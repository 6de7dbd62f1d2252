// Theta sketches of distinct values, in the bytes of Apache DataSketches, so that Spark and hibana read each other's.
//
// A sketch is the values' hashes that lie below a bound, theta, which is lowered until few enough are left.
import { HibanaError } from "#base";
import { type Call, type Maybe, strict } from "../builtin.ts";

interface Sketch {
  theta: bigint;
  /** Ascending. */
  hashes: bigint[];
}

const NO_BOUND = 2n ** 63n - 1n;
const SEED = 9001n;
const SEED_HASH = 0x93cc;
const FAMILY = 3;
const [PLAIN_VERSION, PACKED_VERSION] = [3, 4];
/** Read-only, compact and ordered. */
const FLAGS = 0b11010;
const [EMPTY, SINGLE] = [4, 32];

const [C1, C2] = [0x87c37b91114253d5n, 0x4cf5ad432745937fn];
const wrapped = (x: bigint): bigint => BigInt.asUintN(64, x);
const rotated = (x: bigint, bits: bigint): bigint => wrapped((x << bits) | (x >> (64n - bits)));

function avalanche(x: bigint): bigint {
  for (const factor of [0xff51afd7ed558ccdn, 0xc4ceb9fe1a85ec53n]) x = wrapped((x ^ (x >> 33n)) * factor);
  return x ^ (x >> 33n);
}

/** The first 63 bits of MurmurHash3's 128 for x64. */
function hashOf(bytes: Uint8Array): bigint {
  const padded = Buffer.concat([bytes, Buffer.alloc(16)]);
  let [a, b] = [SEED, SEED];
  for (let at = 0; at < bytes.length; at += 16) {
    const isWhole = at + 16 <= bytes.length;
    a ^= wrapped(rotated(wrapped(padded.readBigUInt64LE(at) * C1), 31n) * C2);
    if (isWhole) a = wrapped((rotated(a, 27n) + b) * 5n + 0x52dce729n);
    b ^= wrapped(rotated(wrapped(padded.readBigUInt64LE(at + 8) * C2), 33n) * C1);
    if (isWhole) b = wrapped((rotated(b, 31n) + a) * 5n + 0x38495ab5n);
  }
  const length = BigInt(bytes.length);
  a = wrapped((a ^ length) + (b ^ length));
  return wrapped(avalanche(a) + avalanche(wrapped(a + (b ^ length)))) >> 1n;
}

/** The bytes that are hashed for a value, by its type. */
const BYTES_OF = {
  long: (value: number | bigint) => BigInt64Array.of(BigInt(value)),
  double: (value: number) => Float64Array.of(value + 0),
  binary: (value: Uint8Array) => value,
  ints: (values: number[]) => Int32Array.from(values),
  longs: (values: (number | bigint)[]) => BigInt64Array.from(values, value => BigInt(value ?? 0)),
};

export type ThetaItem = keyof typeof BYTES_OF;

function trimmed(hashes: bigint[], theta: bigint, most: number): Sketch {
  const below = BigUint64Array.from(new Set(hashes.filter(hash => hash < theta))).sort();
  return { theta: below[most] ?? theta, hashes: Array.from(below.subarray(0, most)) };
}

function write({ theta, hashes }: Sketch): Uint8Array {
  const bound = theta < NO_BOUND ? [theta] : [];
  const head = (words: number, version: number, more: number[]): Buffer =>
    Buffer.from([words, version, FAMILY, ...more, SEED_HASH & 0xff, SEED_HASH >> 8]);
  const words = (numbers: bigint[]): Buffer => Buffer.from(BigUint64Array.from(numbers).buffer);
  if (bound.length === 0 && hashes.length === 0)
    return Buffer.from([1, PLAIN_VERSION, FAMILY, 0, 0, FLAGS | EMPTY, 0, 0]);
  if (bound.length === 0 && hashes.length === 1)
    return Buffer.concat([head(1, PLAIN_VERSION, [0, 0, FLAGS | SINGLE]), words(hashes)]);
  if (hashes.length === 0) return Buffer.concat([head(3, PLAIN_VERSION, [0, 0, FLAGS]), words([0n, theta])]);

  // The gaps between the hashes, each in as many bits as the widest needs.
  const gaps = hashes.map((hash, index) => (hash - (hashes[index - 1] ?? 0n)).toString(2));
  const bits = gaps.reduce((most, { length }) => Math.max(most, length), 0);
  const octets = gaps
    .map(gap => gap.padStart(bits, "0"))
    .join("")
    .match(/.{1,8}/g)!;
  const count = words([BigInt(hashes.length)]).subarray(0, Math.ceil(hashes.length.toString(2).length / 8));
  const packed = Buffer.from(octets.map(octet => Number.parseInt(octet.padEnd(8, "0"), 2)));
  return Buffer.concat([
    head(1 + bound.length, PACKED_VERSION, [bits, count.length, FLAGS]),
    words(bound),
    count,
    packed,
  ]);
}

function read(given: Uint8Array): Sketch {
  const bytes = Buffer.from(given);
  const check = (holds: boolean): void => {
    if (!holds) throw new HibanaError("These bytes are no compact theta sketch. Make one with theta_sketch_agg.");
  };
  const [words, version, family, bits, countBytes, flags] = [bytes[0] & 63, ...bytes.subarray(1, 6)];
  check(family === FAMILY && words > 0 && bytes.length >= 8 * words);
  if (flags & EMPTY) return { theta: NO_BOUND, hashes: [] };
  check(bytes.readUInt16LE(6) === SEED_HASH);
  if (version === PLAIN_VERSION) {
    const length = words > 1 ? bytes.readUInt32LE(8) : 1;
    check(bytes.length >= 8 * (words + length));
    const hashes = Array.from({ length }, (_, index) => bytes.readBigUInt64LE(8 * (words + index)));
    return trimmed(hashes, words > 2 ? bytes.readBigUInt64LE(16) : NO_BOUND, length);
  }
  const start = 8 * words + countBytes;
  check(version === PACKED_VERSION && bits > 0 && countBytes > 0 && countBytes <= 4 && bytes.length > start);
  const length = bytes.readUIntLE(8 * words, countBytes);
  const digits = Array.from(bytes.subarray(start), octet => octet.toString(2).padStart(8, "0")).join("");
  check(digits.length >= length * bits);
  let hash = 0n;
  const hashes = Array.from(
    { length },
    (_, index) => (hash += BigInt(`0b${digits.slice(index * bits, (index + 1) * bits)}`)),
  );
  return { theta: words > 1 ? bytes.readBigUInt64LE(8) : NO_BOUND, hashes };
}

const isEmpty = ({ theta, hashes }: Sketch): boolean => theta === NO_BOUND && hashes.length === 0;
const leastTheta = (sketches: Sketch[]): bigint =>
  BigUint64Array.from(sketches, ({ theta }) => theta).sort()[0] ?? NO_BOUND;

/** Those of the first's hashes that the second has, or that it lacks. */
function filtered(first: Sketch, second: Sketch, isShared: boolean): Sketch {
  const empty = (isShared ? [first, second] : [first]).find(isEmpty);
  const [theta, others] = [leastTheta([first, second]), new Set(second.hashes)];
  return empty ?? { theta, hashes: first.hashes.filter(hash => hash < theta && others.has(hash) === isShared) };
}

/** As in Spark, an empty string or array is not counted. */
export const thetaOf =
  ({ settings: item }: Call<ThetaItem>) =>
  (values: Maybe<never[]>, lgEntries: number): Uint8Array => {
    const views = (values ?? []).map(value => BYTES_OF[item](value)).filter(({ length }) => length > 0);
    const hashes = views.map(view => hashOf(new Uint8Array(view.buffer, view.byteOffset, view.byteLength)));
    return write(trimmed(hashes, NO_BOUND, 2 ** lgEntries));
  };

export function thetaUnion(given: Maybe<Uint8Array[]>, lgEntries: number): Uint8Array {
  const sketches = (given ?? []).map(read);
  return write(
    trimmed(
      sketches.flatMap(({ hashes }) => hashes),
      leastTheta(sketches),
      2 ** lgEntries,
    ),
  );
}

export function thetaIntersection(given: Maybe<Uint8Array[]>): Uint8Array {
  if (!given?.length)
    throw new HibanaError("theta_intersection_agg has no sketch to intersect. Leave out such groups.");
  return write(given.map(read).reduce((first, second) => filtered(first, second, true)));
}

export const thetaDifference = strict((first: Uint8Array, second: Uint8Array) =>
  write(filtered(read(first), read(second), false)),
);

export const thetaEstimate = strict((bytes: Uint8Array) => {
  const { theta, hashes } = read(bytes);
  return Math.round(hashes.length * (Number(NO_BOUND) / Number(theta)));
});
