// The two ways in which Arrow's buffers may be compressed. Feather files have LZ4 by default.
import { createRequire } from "node:module";
import { CompressionType, getCompressionCodec, setCompressionCodec } from "@uwdata/flechette";

interface Lz4 {
  /** Gives where the output has reached. */
  decompressBlock(input: Uint8Array, output: Uint8Array, start: number, length: number, outputStart: number): number;
}

const LZ4_MAGIC = 0x184d2204;
const [HAS_BLOCK_CHECKSUMS, HAS_CONTENT_SIZE, IS_STORED] = [0x10, 0x08, 2 ** 31];

/** The library's own reader of frames misplaces the checksums of blocks, which Polars writes. */
function expandLz4(lz4: Lz4, bytes: Uint8Array, size: number): Uint8Array {
  const frame = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (frame.readUInt32LE() !== LZ4_MAGIC) throw new Error("a buffer is not LZ4");
  const [flags, output] = [frame[4], new Uint8Array(size)];
  let [at, written] = [flags & HAS_CONTENT_SIZE ? 15 : 7, 0];
  for (let head = frame.readUInt32LE(at); head !== 0; head = frame.readUInt32LE(at)) {
    const block = frame.subarray(at + 4, at + 4 + (head % IS_STORED));
    if (head >= IS_STORED) output.set(block, written);
    written = head >= IS_STORED ? written + block.length : lz4.decompressBlock(block, output, 0, block.length, written);
    at += 4 + block.length + (flags & HAS_BLOCK_CHECKSUMS ? 4 : 0);
  }
  if (written !== size) throw new Error("a buffer of LZ4 is damaged");
  return output;
}

/** From now on, this process reads compressed streams and files. */
export async function acceptCompression(): Promise<void> {
  const lz4: Lz4 = createRequire(import.meta.url)("lz4js");
  const zstd = new (await import("zstddec")).ZSTDDecoder();
  await zstd.init();
  const expandZstd = (bytes: Uint8Array, size: number): Uint8Array => {
    const output = zstd.decode(bytes, size);
    if (output.length !== size) throw new Error("a buffer of zstd is damaged");
    return output;
  };
  // The program shares flechette with hibana, and may have given it codecs of its own.
  // It stores a buffer plainly if `encode` does not shrink it.
  const offer = (type: 0 | 1, decode: (bytes: Uint8Array, size: number) => Uint8Array): void => {
    if (!getCompressionCodec(type)) setCompressionCodec(type, { decode, encode: bytes => bytes });
  };
  offer(CompressionType.LZ4_FRAME, (bytes, size) => expandLz4(lz4, bytes, size));
  offer(CompressionType.ZSTD, expandZstd);
}
