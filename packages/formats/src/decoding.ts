// Turns a compressed file into plain bytes as they are read.
import { createRequire } from "node:module";
import type { Duplex } from "node:stream";
import { createGunzip, createInflate } from "node:zlib";
import { HibanaError } from "#base";
import { type ByteReader, chunksOf, readerOf } from "#storage";
import { type Codec, codecOf } from "./compression.ts";
import { inflateAll } from "./inflate.ts";

type Chunks = AsyncIterable<Uint8Array>;

const require = createRequire(import.meta.url);

/** The bzip2 library expands all that it is given at once, so it is given little at a time. */
const FEED_BYTES = 2 ** 13;

function* slices(chunk: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < chunk.length; start += FEED_BYTES) yield chunk.subarray(start, start + FEED_BYTES);
}

async function* unzstd(chunks: Chunks): Chunks {
  yield* (await import("./zstd.ts")).expandFrames(chunks);
}

async function* unbzip2(chunks: Chunks): Chunks {
  const stream: Duplex = require("unbzip2-stream")();
  const blocks: Uint8Array[] = [];
  // The stream is synchronous, so with no listener for them its errors are thrown from `write` and `end`.
  stream.on("data", block => blocks.push(block));
  for await (const chunk of chunks) {
    for (const slice of slices(chunk)) {
      stream.write(slice);
      yield* blocks.splice(0);
    }
  }
  stream.end();
  yield* blocks;
}

/** The library lacks an old form of bzip2's blocks, which Hadoop still writes for very repetitive data. */
export function refuseRandomised({ message }: Error, path: string): void {
  if (message !== "unsupported obsolete version") return;
  throw new HibanaError(
    `${path} has bzip2's "randomised" blocks, which hibana cannot read. Compress it again, with gzip or the bzip2 program.`,
  );
}

/** Snappy's bare blocks, which formats frame in their own ways. */
export const snappy = (): { compress(bytes: Buffer): Buffer; uncompress(bytes: Buffer, maxLength?: number): Buffer } =>
  require("snappyjs");

export const DECOMPRESSORS: Record<Codec, (chunks: Chunks) => Chunks> = {
  gzip: chunks => inflateAll(createGunzip({ chunkSize: 2 ** 18 }), chunks),
  deflate: chunks => inflateAll(createInflate({ chunkSize: 2 ** 18 }), chunks),
  zstd: unzstd,
  bzip2: unbzip2,
};

async function* decompress(reader: ByteReader, path: string, codec: Codec): Chunks {
  let readFailure: unknown;
  async function* compressed(): Chunks {
    try {
      yield* chunksOf(reader);
    } catch (error) {
      throw (readFailure = error);
    }
  }
  try {
    yield* DECOMPRESSORS[codec](compressed());
  } catch (error) {
    if (error === readFailure) throw error;
    if (error instanceof HibanaError) throw new HibanaError(`${path} ${error.message}`);
    refuseRandomised(error as Error, path);
    throw new HibanaError(
      `${path} is cut short, damaged or not ${codec} data (${(error as Error).message}). Fetch it again, or correct its extension.`,
    );
  }
}

export function decompressed(reader: ByteReader, path: string): ByteReader {
  const codec = codecOf(path);
  return codec ? readerOf(decompress(reader, path, codec)) : reader;
}
