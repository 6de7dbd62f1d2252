// A blob file holds bytes that the driver sent, and then a seal:
//
//   bytes… | f64 their length | u32 CRC-32 of the blob's name and the bytes
//
// Executors pass the whole file on, so a reader finds damage wherever it was done.
import fs from "node:fs";
import { crc32 } from "node:zlib";
import { DamagedBlockError } from "./frame.ts";

const SEAL_BYTES = 12;
const CHUNK_BYTES = 2 ** 20;

/** Adds up a blob's bytes as they pass. */
export class BlobSeal {
  #length = 0;
  #checksum: number;

  constructor(name: string) {
    this.#checksum = crc32(name);
  }

  add(bytes: Uint8Array): void {
    this.#length += bytes.length;
    if (bytes.length > 0) this.#checksum = crc32(bytes, this.#checksum);
  }

  toBytes(): Buffer {
    const seal = Buffer.alloc(SEAL_BYTES);
    seal.writeUInt32LE(this.#checksum, seal.writeDoubleLE(this.#length));
    return seal;
  }
}

function withSeal<T>(path: string, use: (fd: number, length: number, seal: Buffer) => T): T {
  const fd = fs.openSync(path, "r");
  try {
    const length = fs.fstatSync(fd).size - SEAL_BYTES;
    const seal = Buffer.alloc(SEAL_BYTES);
    if (length >= 0) fs.readSync(fd, seal, 0, SEAL_BYTES, length);
    if (seal.readDoubleLE() !== length) throw new DamagedBlockError("the file is cut short");
    return use(fd, length, seal);
  } finally {
    fs.closeSync(fd);
  }
}

function readChunks(
  path: string,
  name: string,
  bufferFor: (length: number) => Buffer,
  use?: (chunk: Buffer) => void,
): Buffer {
  return withSeal(path, (fd, length, seal) => {
    const buffer = bufferFor(length);
    const found = new BlobSeal(name);
    for (let position = 0; position < length; position += CHUNK_BYTES) {
      const start = position % buffer.length;
      const chunk = buffer.subarray(start, start + Math.min(CHUNK_BYTES, length - position));
      found.add(chunk.subarray(0, fs.readSync(fd, chunk, 0, chunk.length, position)));
      use?.(chunk);
    }
    if (!found.toBytes().equals(seal)) throw new DamagedBlockError("its checksum is wrong");
    return buffer;
  });
}

/** The length of a blob that is whole. For one made of frames, which have checksums of their own. */
export function blobLength(path: string): number {
  return withSeal(path, (_, length) => length);
}

export function readBlob(path: string, name: string): Buffer {
  return readChunks(path, name, Buffer.allocUnsafeSlow);
}

/** Passes a blob to `use` in chunks that are valid during the call. If it was damaged, this throws after the last. */
export function scanBlob(path: string, name: string, use?: (chunk: Buffer) => void): void {
  readChunks(path, name, length => Buffer.allocUnsafe(Math.min(length, CHUNK_BYTES)), use);
}
