// Avro's object container file: a header with the schema, then blocks of records. A marker ends the header and each block.

import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import type { InputFile } from "#storage";
import { type BlockCodec, streamedCodec } from "../binary/block-codecs.ts";
import { snappy } from "../decoding.ts";
import { readBytes, type Waiting } from "../reading.ts";
import { fixedWire, LONG_WIRE, mapWire, primitiveWire, recordWire, type WireType } from "./wire.ts";

const MAGIC = Buffer.from("Obj\x01");
export const MARKER_BYTES = 16;

const FIRST_HEADER_BYTES = 2 ** 14;
const MAX_HEADER_BYTES = 2 ** 26;

const HEADER = recordWire([fixedWire(MAGIC.length), mapWire(primitiveWire("bytes")), fixedWire(MARKER_BYTES)]);

/** The number of records in a block, and of their bytes. */
export const BLOCK_START: WireType = recordWire([LONG_WIRE, LONG_WIRE]);

interface Codec extends BlockCodec {
  compress?(bytes: Buffer): Buffer;
}

const CHECKSUM_BYTES = 4;

const SNAPPY: Codec = {
  expand(bytes) {
    const plain = snappy().uncompress(bytes.subarray(0, -CHECKSUM_BYTES));
    if (crc32(plain) !== bytes.readUInt32BE(bytes.length - CHECKSUM_BYTES)) throw new Error("a checksum is wrong");
    return plain;
  },
  compress(plain) {
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    checksum.writeUInt32BE(crc32(plain));
    return Buffer.concat([snappy().compress(plain), checksum]);
  },
};

const CODECS = new Map<string, Codec>([
  ["null", { expand: bytes => bytes, compress: bytes => bytes }],
  ["deflate", { expand: inflateRawSync, compress: deflateRawSync }],
  ["snappy", SNAPPY],
  ["bzip2", streamedCodec("bzip2")],
  ["zstandard", streamedCodec("zstd")],
]);

export interface Header {
  schema: unknown;
  codec: Codec;
  marker: Buffer;
  /** Where the first block begins. */
  end: number;
  /** Whether Spark wrote it in a legacy mode, or before 3.0, when days before 1582 counted by the Julian calendar. */
  isJulian: boolean;
}

export const damageError = (path: string, why: string): HibanaError =>
  new HibanaError(`The Avro file ${path} is damaged: ${why}. Fetch it or write it again.`);

function headerOf(entries: { f0: string; f1: Buffer }[], path: string): Omit<Header, "marker" | "end"> {
  const properties = new Map(entries.map(({ f0, f1 }) => [f0, f1.toString()]));
  const name = properties.get("avro.codec") ?? "null";
  const codec = CODECS.get(name);
  if (!codec) {
    throw new HibanaError(
      `${path} is compressed with ${name}, which hibana cannot read. Write it with snappy, deflate, zstandard or bzip2.`,
    );
  }
  const sparkVersion = Number.parseFloat(properties.get("org.apache.spark.version") ?? "");
  const isJulian = properties.has("org.apache.spark.legacyDateTime") || sparkVersion < 3;
  try {
    return { schema: JSON.parse(properties.get("avro.schema") ?? ""), codec, isJulian };
  } catch {
    throw damageError(path, "its schema is not JSON");
  }
}

export function* readHeader(input: InputFile, { path, size }: ListedFile): Waiting<Header> {
  for (let length = FIRST_HEADER_BYTES; ; length *= 16) {
    const bytes = yield* readBytes(input, 0, Math.min(length, size));
    if (!bytes.subarray(0, MAGIC.length).equals(MAGIC)) {
      throw new HibanaError(`${path} is not an Avro data file. Leave it out, as with { pathGlobFilter: "*.avro" }.`);
    }
    const { value, offset } = HEADER.decode(bytes);
    if (offset >= 0) return { ...headerOf(value.f1, path), marker: Buffer.from(value.f2), end: offset };
    if (length >= Math.min(size, MAX_HEADER_BYTES)) throw damageError(path, "its header is cut short");
  }
}

export function headerBytes(schema: object, codec: string, marker: Buffer): Buffer {
  const properties = Object.entries({ "avro.schema": JSON.stringify(schema), "avro.codec": codec });
  return HEADER.toBuffer({
    f0: MAGIC,
    f1: properties.map(([f0, text]) => ({ f0, f1: Buffer.from(text) })),
    f2: marker,
  });
}

export function blockBytes(count: number, records: Buffer, codec: string, marker: Buffer): Buffer {
  const stored = CODECS.get(codec)!.compress!(records);
  return Buffer.concat([BLOCK_START.toBuffer({ f0: count, f1: stored.length }), stored, marker]);
}
