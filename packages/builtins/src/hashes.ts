import crypto from "node:crypto";
import zlib from "node:zlib";
import { countsMonths, type DataType } from "#schema";
import type { Call, Maybe, RowFunction } from "./builtin.ts";

export function sha2(bytes: Maybe<Uint8Array>, bits: Maybe<number>): Maybe<string> {
  if (bytes === null || bits === null || ![0, 224, 256, 384, 512].includes(bits)) return null;
  return crypto.hash(`sha${bits || 256}`, bytes as Buffer);
}

export function crc32(bytes: Maybe<Uint8Array>): Maybe<number> {
  return bytes && zlib.crc32(bytes);
}

export function murmur3(seed: number, bytes: Buffer, length = bytes.length): number {
  const rotate = (x: number, bits: number): number => (x << bits) | (x >>> (32 - bits));
  const mix = (hash: number, word: number): number =>
    (Math.imul(rotate(hash ^ Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593), 13), 5) + 0xe6546b64) | 0;
  let [hash, at] = [seed, 0];
  for (; at + 4 <= length; at += 4) hash = mix(hash, bytes.readInt32LE(at));
  for (; at < length; at++) hash = mix(hash, bytes.readInt8(at));
  hash ^= length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

function xxHash64(seed: bigint, bytes: Buffer, length: number): bigint {
  const [P1, P2, P3, P4, P5] = [
    0x9e3779b185ebca87n,
    0xc2b2ae3d27d4eb4fn,
    0x165667b19e3779f9n,
    0x85ebca77c2b2ae63n,
    0x27d4eb2f165667c5n,
  ];
  const wrap = (x: bigint): bigint => BigInt.asUintN(64, x);
  const rotate = (x: bigint, bits: bigint): bigint => wrap(x << bits) | (wrap(x) >> (64n - bits));
  const round = (lane: bigint, word: bigint): bigint => wrap(rotate(lane + word * P2, 31n) * P1);
  let [hash, at] = [seed + P5, 0];
  if (length >= 32) {
    let lanes = [seed + P1 + P2, seed + P2, seed, seed - P1];
    for (; at + 32 <= length; at += 32) lanes = lanes.map((lane, i) => round(lane, bytes.readBigUInt64LE(at + 8 * i)));
    hash = rotate(lanes[0], 1n) + rotate(lanes[1], 7n) + rotate(lanes[2], 12n) + rotate(lanes[3], 18n);
    for (const lane of lanes) hash = (hash ^ round(0n, lane)) * P1 + P4;
  }
  hash += BigInt(length);
  for (; at + 8 <= length; at += 8) hash = rotate(hash ^ round(0n, bytes.readBigUInt64LE(at)), 27n) * P1 + P4;
  for (; at + 4 <= length; at += 4) hash = rotate(hash ^ (BigInt(bytes.readUInt32LE(at)) * P1), 23n) * P2 + P3;
  for (; at < length; at++) hash = rotate(hash ^ (BigInt(bytes[at]) * P5), 11n) * P1;
  const spread = (x: bigint, bits: bigint): bigint => wrap(x) ^ (wrap(x) >> bits);
  return BigInt.asIntN(64, spread(spread(spread(hash, 33n) * P2, 29n) * P3, 32n));
}

/** In two's complement, highest first, as Java's BigInteger gives them. */
function shortestBytes(number: bigint): Buffer {
  let bits = 8;
  while (BigInt.asIntN(bits, number) !== number) bits += 8;
  return Buffer.from(
    BigInt.asUintN(bits, number)
      .toString(16)
      .padStart(bits / 4, "0"),
    "hex",
  );
}

/** Gives the hash that follows `seed` when the first `length` bytes are added. */
type Mix<Hash> = (seed: Hash, bytes: Buffer, length: number) => Hash;
type Step<Hash> = (seed: Hash, value: never) => Hash;

const scratch = Buffer.alloc(4096);

/** Each NaN has the same hash, and so have both zeros. */
const canonical = (x: number): number => (Number.isNaN(x) ? Number.NaN : x + 0);

function presentStep<Hash>(type: DataType, mix: Mix<Hash>): Step<Hash> {
  const ofBytes = (seed: Hash, bytes: Buffer): Hash => mix(seed, bytes, bytes.length);
  const ofInt = (seed: Hash, x: number | boolean): Hash => mix(seed, scratch, scratch.writeInt32LE(Number(x)));
  const ofLong = (seed: Hash, x: number | bigint): Hash => {
    if (typeof x === "bigint") return mix(seed, scratch, scratch.writeBigInt64LE(x));
    scratch.writeInt32LE(x | 0);
    return mix(seed, scratch, scratch.writeInt32LE(Math.floor(x / 2 ** 32), 4));
  };
  switch (type.kind) {
    case "string":
      return (seed, text: string) =>
        3 * text.length > scratch.length ? ofBytes(seed, Buffer.from(text)) : mix(seed, scratch, scratch.write(text));
    case "binary":
      return (seed, bytes: Uint8Array) => ofBytes(seed, Buffer.from(bytes));
    case "float":
      return (seed, x: number) => mix(seed, scratch, scratch.writeFloatLE(canonical(x)));
    case "double":
      return (seed, x: number) => mix(seed, scratch, scratch.writeDoubleLE(canonical(x)));
    case "long":
    case "timestamp":
    case "timestamp_ntz":
      return ofLong;
    case "decimal":
      return type.precision <= 18 ? ofLong : (seed, digits: string) => ofBytes(seed, shortestBytes(BigInt(digits)));
    case "interval":
      return countsMonths(type) ? ofInt : ofLong;
    case "array": {
      const step = stepFor(type.element, mix);
      return (seed, items: never[]) => items.reduce(step, seed);
    }
    case "map": {
      const [ofKey, ofValue] = [stepFor(type.key, mix), stepFor(type.value, mix)];
      return (seed, map: Map<never, never>) =>
        [...map].reduce((hash, [key, value]) => ofValue(ofKey(hash, key), value), seed);
    }
    case "struct": {
      const steps = type.fields.map(field => stepFor(field.type, mix));
      return (seed, row: Record<string, never>) =>
        type.fields.reduce((hash, { name }, i) => steps[i](hash, row[name]), seed);
    }
    default:
      return ofInt;
  }
}

/** A null adds nothing. */
function stepFor<Hash>(type: DataType, mix: Mix<Hash>): Step<Hash> {
  const step = presentStep(type, mix);
  return (seed, value) => (value === null ? seed : step(seed, value));
}

/**
 * Spark's Murmur3, or for a long result its xxHash64, seeded with 42. The settings are the values' types, but a time, an
 * interval or a decimal comes as its count of units.
 */
export function hashValues({ settings: types, returns }: Call<DataType[]>): RowFunction {
  function by<Hash>(mix: Mix<Hash>, seed: Hash): RowFunction {
    const steps = types.map(type => stepFor(type, mix));
    return (...values) => values.reduce((hash, value, i) => steps[i](hash, value), seed);
  }
  return returns.kind === "long" ? by(xxHash64, 42n) : by(murmur3, 42);
}
