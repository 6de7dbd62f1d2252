import crypto from "node:crypto";
import zlib from "node:zlib";
import type { Maybe } from "./builtin.ts";

export function sha2(bytes: Maybe<Uint8Array>, bits: Maybe<number>): Maybe<string> {
  if (bytes === null || bits === null || ![0, 224, 256, 384, 512].includes(bits)) return null;
  return crypto.hash(`sha${bits || 256}`, bytes as Buffer);
}

export function crc32(bytes: Maybe<Uint8Array>): Maybe<number> {
  return bytes && zlib.crc32(bytes);
}

export function murmur3(seed: number, bytes: Buffer): number {
  const rotate = (x: number, bits: number): number => (x << bits) | (x >>> (32 - bits));
  const mix = (hash: number, word: number): number =>
    (Math.imul(rotate(hash ^ Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593), 13), 5) + 0xe6546b64) | 0;
  let [hash, at] = [seed, 0];
  for (; at + 4 <= bytes.length; at += 4) hash = mix(hash, bytes.readInt32LE(at));
  for (; at < bytes.length; at++) hash = mix(hash, bytes.readInt8(at));
  hash ^= bytes.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

function xxHash64(seed: bigint, bytes: Buffer): bigint {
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
  if (bytes.length >= 32) {
    let lanes = [seed + P1 + P2, seed + P2, seed, seed - P1];
    for (; at + 32 <= bytes.length; at += 32)
      lanes = lanes.map((lane, i) => round(lane, bytes.readBigUInt64LE(at + 8 * i)));
    hash = rotate(lanes[0], 1n) + rotate(lanes[1], 7n) + rotate(lanes[2], 12n) + rotate(lanes[3], 18n);
    for (const lane of lanes) hash = (hash ^ round(0n, lane)) * P1 + P4;
  }
  hash += BigInt(bytes.length);
  for (; at + 8 <= bytes.length; at += 8) hash = rotate(hash ^ round(0n, bytes.readBigUInt64LE(at)), 27n) * P1 + P4;
  for (; at + 4 <= bytes.length; at += 4) hash = rotate(hash ^ (BigInt(bytes.readUInt32LE(at)) * P1), 23n) * P2 + P3;
  for (; at < bytes.length; at++) hash = rotate(hash ^ (BigInt(bytes[at]) * P5), 11n) * P1;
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

/**
 * Spark's Murmur3, or with `isWide` its xxHash64, seeded with 42.
 * Each value is a comma, a letter for its type, and its digits or its bytes in hexadecimal.
 */
export function hashPieces(pieces: string, isWide: boolean): number | bigint {
  const values = pieces
    .split(",")
    .slice(1)
    .map(piece => {
      const [kind, text] = [piece[0], piece.slice(1)];
      if (kind === "n") return shortestBytes(BigInt(text));
      const bytes = kind === "b" ? Buffer.from(text, "hex") : Buffer.alloc(kind === "i" || kind === "f" ? 4 : 8);
      if (kind === "i") bytes.writeInt32LE(Number(text));
      if (kind === "l") bytes.writeBigInt64LE(BigInt(text));
      if (kind === "f") bytes.writeFloatLE(Number(text.replace("inf", "Infinity")) + 0);
      if (kind === "d") bytes.writeDoubleLE(Number(text.replace("inf", "Infinity")) + 0);
      return bytes;
    });

  return isWide ? values.reduce(xxHash64, 42n) : values.reduce(murmur3, 42);
}
