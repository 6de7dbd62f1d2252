// fzstd decodes a frame but does not verify its checksum, so the frames are walked here (RFC 8878, section 3.1).
import { Decompress } from "fzstd";
import xxhash from "xxhash-wasm";
import { type ByteReader, readerOf } from "#storage";
import { awaiting, fill } from "./reading.ts";

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a50;
const SKIP_BYTES = 2 ** 16;
const RLE_BLOCK = 1;

const hashing = xxhash();

async function take(reader: ByteReader, count: number, mayEnd = false): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(count);
  const filled = await awaiting(fill(reader, bytes));
  if (filled < count && !(mayEnd && filled === 0)) throw new Error("unexpected end of file");
  return bytes.subarray(0, filled);
}

/** The size of the header's window, dictionary and content size fields. */
function fieldBytes(descriptor: number): number {
  const isSingleSegment = (descriptor >> 5) & 1;
  return 1 - isSingleSegment + [0, 1, 2, 4][descriptor & 3] + [isSingleSegment, 2, 4, 8][descriptor >> 6];
}

async function* expandFrame(reader: ByteReader, magic: Buffer): AsyncGenerator<Uint8Array> {
  const hash = (await hashing).create64();
  const blocks: Uint8Array[] = [];
  const stream = new Decompress(block => {
    hash.update(block);
    blocks.push(Buffer.from(block));
  });
  const descriptor = await take(reader, 1);
  stream.push(Buffer.concat([magic, descriptor, await take(reader, fieldBytes(descriptor[0]))]));
  for (let isLast = false; !isLast; ) {
    yield* blocks.splice(0);
    const header = await take(reader, 3);
    const bits = header.readUIntLE(0, 3);
    isLast = (bits & 1) === 1;
    stream.push(Buffer.concat([header, await take(reader, ((bits >> 1) & 3) === RLE_BLOCK ? 1 : bits >> 3)]));
  }
  const checksum = await take(reader, descriptor[0] & 4 ? 4 : 0);
  stream.push(checksum, true);
  if (checksum.length > 0 && BigInt(checksum.readUInt32LE()) !== BigInt.asUintN(32, hash.digest())) {
    throw new Error("its checksum is wrong");
  }
  yield* blocks;
}

export async function* expandFrames(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = readerOf(chunks);
  try {
    for (let magic = await take(reader, 4, true); magic.length > 0; magic = await take(reader, 4, true)) {
      if (magic.readUInt32LE() === FRAME_MAGIC) yield* expandFrame(reader, magic);
      else if ((magic.readUInt32LE() & ~15) !== SKIPPABLE_MAGIC) throw new Error("a frame is unknown");
      else {
        let left = (await take(reader, 4)).readUInt32LE();
        while (left > 0) left -= (await take(reader, Math.min(left, SKIP_BYTES))).length;
      }
    }
  } finally {
    reader.close();
  }
}
