// The compression of a SequenceFile's values and blocks, by the name of Hadoop's codec.

import { unzipSync } from "node:zlib";
import { type BlockCodec, streamedCodec } from "../binary/block-codecs.ts";
import { snappy } from "../decoding.ts";

/** Hadoop frames Snappy as blocks of `size | (length | piece)…`. */
function unsnappy(bytes: Buffer): Buffer {
  const { uncompress } = snappy();
  const pieces: Buffer[] = [];
  for (let position = 0; position < bytes.length; ) {
    let remaining = bytes.readUInt32BE(position);
    for (position += 4; remaining > 0; remaining -= pieces.at(-1)!.length) {
      const end = position + 4 + bytes.readUInt32BE(position);
      pieces.push(uncompress(bytes.subarray(position + 4, end), remaining));
      position = end;
    }
  }
  return Buffer.concat(pieces);
}

export const BLOCK_CODECS: ReadonlyMap<string, BlockCodec> = new Map<string, BlockCodec>([
  ["DefaultCodec", { expand: unzipSync }],
  ["DeflateCodec", { expand: unzipSync }],
  ["GzipCodec", { expand: unzipSync }],
  ["SnappyCodec", { expand: unsnappy }],
  ["BZip2Codec", streamedCodec("bzip2")],
  ["ZStandardCodec", streamedCodec("zstd")],
]);
