// Turns a compressed file, or text in another encoding, into plain bytes as they are read.
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { HibanaError, type TextDecoding } from "#plan";
import { type ByteReader, chunksOf, readerOf } from "#storage";
import { type Codec, codecOf } from "./compression.ts";
import { invalidTextError } from "./text/utf8.ts";

type Chunks = AsyncIterable<Uint8Array>;

const DECOMPRESSORS: Record<string, (chunks: Chunks) => Chunks> = {
  gzip: chunks => pipeline(Readable.from(chunks), createGunzip({ chunkSize: 2 ** 18 }), () => {}),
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
    throw new HibanaError(
      `${path} is cut short or is not ${codec} data (${(error as Error).message}). Fetch it again, or correct its extension.`,
    );
  }
}

export function decompressed(reader: ByteReader, path: string): ByteReader {
  const codec = codecOf(path);
  return codec ? readerOf(decompress(reader, path, codec)) : reader;
}

async function* transcode(reader: ByteReader, path: string, { encoding, onInvalid }: TextDecoding): Chunks {
  const decoder = new TextDecoder(encoding, { fatal: onInvalid === "error", ignoreBOM: true });
  const decode = (chunk?: Buffer): Buffer => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw invalidTextError(path, encoding);
    }
  };
  for await (const chunk of chunksOf(reader)) yield decode(chunk);
  yield decode();
}

/** Gives UTF-8. */
export function decodedText(reader: ByteReader, path: string, decoding: TextDecoding): ByteReader {
  const bytes = decompressed(reader, path);
  return decoding.encoding === "utf-8" ? bytes : readerOf(transcode(bytes, path, decoding));
}
