import fs from "node:fs";
import { readBlockPart } from "#records";
import type { FetchItem } from "../contract.ts";

/** An answer holds, for each item in order, its length as a double and then its bytes. */
export const HEADER_BYTES = 8;
/** The length of an item that is not there, or is damaged. */
export const MISSING = -1;

const CHUNK_BYTES = 2 ** 19;
const FIRST_CHUNK_BYTES = 2 ** 14;

interface Range {
  offset: number;
  length: number;
}

interface OpenItem {
  fd: number;
  ranges: Range[];
}

/** Opens one part of a block file, or with no part a whole file. The open file outlasts an eviction. */
function open(path: string | undefined, part: number | undefined): OpenItem | undefined {
  if (path === undefined) return undefined;
  let fd: number | undefined;
  try {
    fd = fs.openSync(path, "r");
    const { size } = fs.fstatSync(fd);
    const ranges = part === undefined ? [{ offset: 0, length: size }] : readBlockPart(fd, part);
    if (ranges.every(range => range.offset + range.length <= size)) return { fd, ranges };
  } catch {
    // Whatever the reason, the reader's remedy is to have the block made again.
  }
  if (fd !== undefined) fs.closeSync(fd);
}

const totalLength = (ranges: Range[]): number => ranges.reduce((sum, range) => sum + range.length, 0);

function readExactly(fd: number, into: Buffer, start: number, length: number, position: number): void {
  if (fs.readSync(fd, into, start, length, position) < length) throw new Error("A block was cut short as it was read");
}

/** The answer to a fetch. Small items share a chunk, and nothing is read before the last chunk has been taken. */
export function* serveItems(
  items: FetchItem[],
  pathOf: (item: FetchItem) => string | undefined,
): Generator<Uint8Array> {
  let chunk = Buffer.allocUnsafe(FIRST_CHUNK_BYTES);
  let used = 0;
  const takeChunk = (): Buffer => {
    const full = chunk.subarray(0, used);
    chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    used = 0;
    return full;
  };
  for (const item of items) {
    if (used + HEADER_BYTES > chunk.length) yield takeChunk();
    const file = open(pathOf(item), item.kind === "part" ? item.part : undefined);
    used = chunk.writeDoubleLE(file ? totalLength(file.ranges) : MISSING, used);
    if (!file) continue;
    try {
      for (const { offset, length } of file.ranges) {
        for (let done = 0; done < length; ) {
          if (used === chunk.length) yield takeChunk();
          const count = Math.min(length - done, chunk.length - used);
          readExactly(file.fd, chunk, used, count, offset + done);
          used += count;
          done += count;
        }
      }
    } finally {
      fs.closeSync(file.fd);
    }
  }
  yield chunk.subarray(0, used);
}

/** Up to `length` bytes of a result block's frames, or nothing if the block is gone or damaged. */
export function readResultPiece(path: string, offset: number, length: number): Uint8Array | undefined {
  const file = open(path, 0);
  if (!file) return undefined;
  try {
    const piece = Buffer.allocUnsafe(Math.max(0, Math.min(length, totalLength(file.ranges) - offset)));
    let skip = offset;
    let used = 0;
    for (const range of file.ranges) {
      const count = Math.min(range.length - skip, piece.length - used);
      if (count > 0) {
        readExactly(file.fd, piece, used, count, range.offset + skip);
        used += count;
      }
      skip = Math.max(0, skip - range.length);
    }
    return piece;
  } catch {
    return undefined;
  } finally {
    fs.closeSync(file.fd);
  }
}
