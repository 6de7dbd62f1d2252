// A block file holds the frames of one or more parts, in the order in which they filled, and then an index:
//
//   frames… | extents, by part: (f64 offset, f64 length)… | for each part: f64 offset of its extents, u32 count, u32 CRC-32
//           | u32 number of parts | u32 magic
//
// A part's CRC covers its number and its extents, so an empty part is as surely empty as any other is whole.
import fs from "node:fs";
import { crc32 } from "node:zlib";
import { DamagedBlockError, FRAME_HEADER_BYTES, frameChecksum, frameLength, frameRows } from "./frame.ts";
import { mixBits } from "./keys.ts";

const MAGIC = 0x31626968;
const FOOTER_BYTES = 8;
const ENTRY_BYTES = 16;
const WRITE_BYTES = 512 * 1024;
const READ_BYTES = 256 * 1024;

/** Enough to hold the whole index of most blocks. */
const TAIL_BYTES = 4096;

export interface Extent {
  offset: number;
  length: number;
}

export class BlockWriter {
  readonly #path: string;
  /** For each part, offsets and lengths in turn. */
  readonly #extents: (number[] | undefined)[];
  #fd: number | undefined;
  #pending: Buffer[] = [];
  #pendingBytes = 0;
  bytes = 0;
  records = 0;
  digest = 0;

  constructor(path: string, parts: number) {
    this.#path = path;
    this.#extents = new Array(parts).fill(undefined);
  }

  add(part: number, frame: Buffer): void {
    const extents = (this.#extents[part] ??= []);
    const last = extents.length - 2;
    if (last >= 0 && extents[last] + extents[last + 1] === this.bytes) extents[last + 1] += frame.length;
    else extents.push(this.bytes, frame.length);
    this.bytes += frame.length;
    this.records += frameRows(frame);
    this.digest = mixBits(mixBits(this.digest + part) ^ frameChecksum(frame)) >>> 0;
    this.#pending.push(frame);
    this.#pendingBytes += frame.length;
    if (this.#pendingBytes >= WRITE_BYTES) this.#write();
  }

  #write(): void {
    this.#fd ??= fs.openSync(this.#path, "wx", 0o600);
    const written = fs.writevSync(this.#fd, this.#pending);
    // A write is cut short by a full disk, which only the next one reports.
    if (written < this.#pendingBytes) fs.writeFileSync(this.#fd, Buffer.concat(this.#pending).subarray(written));
    this.#pending = [];
    this.#pendingBytes = 0;
  }

  finish(): void {
    const parts = this.#extents.length;
    const listBytes = this.#extents.reduce((sum, extents) => sum + 8 * (extents?.length ?? 0), 0);
    const index = Buffer.allocUnsafe(listBytes + parts * ENTRY_BYTES + FOOTER_BYTES);
    let end = 0;
    this.#extents.forEach((extents = [], part) => {
      const start = end;
      for (const number of extents) end = index.writeDoubleLE(number, end);
      const entry = listBytes + part * ENTRY_BYTES;
      index.writeDoubleLE(this.bytes + start, entry);
      index.writeUInt32LE(extents.length / 2, entry + 8);
      index.writeUInt32LE(partChecksum(index.subarray(start, end), part, parts), entry + 12);
    });
    index.writeUInt32LE(parts, index.length - 8);
    index.writeUInt32LE(MAGIC, index.length - 4);
    this.#pending.push(index);
    this.#pendingBytes += index.length;
    this.#write();
    this.close();
  }

  /** Lets go of the file, finished or not. */
  close(): void {
    if (this.#fd !== undefined) fs.closeSync(this.#fd);
    this.#fd = undefined;
  }
}

function partChecksum(extents: Buffer, part: number, parts: number): number {
  const seed = mixBits(mixBits(parts) + part + 1) >>> 0;
  return extents.length === 0 ? seed : crc32(extents, seed);
}

function fill(fd: number, buffer: Buffer, start: number, length: number, position: number): Buffer {
  if (fs.readSync(fd, buffer, start, length, position) < length) throw new DamagedBlockError("the file is cut short");
  return buffer;
}

/** Where one part of a block file lies. Those bytes, joined, are its frames. */
export function readBlockPart(fd: number, part: number): Extent[] {
  const { size } = fs.fstatSync(fd);
  const tailStart = Math.max(0, size - TAIL_BYTES);
  const tail = fill(fd, Buffer.allocUnsafe(size - tailStart), 0, size - tailStart, tailStart);
  const read = (offset: number, length: number): Buffer => {
    if (!(Number.isInteger(offset) && offset >= 0 && offset + length <= size))
      throw new DamagedBlockError("its index is wrong");
    if (offset >= tailStart) return tail.subarray(offset - tailStart, offset - tailStart + length);
    return fill(fd, Buffer.allocUnsafe(length), 0, length, offset);
  };
  const footer = read(size - FOOTER_BYTES, FOOTER_BYTES);
  const parts = footer.readUInt32LE(0);
  if (footer.readUInt32LE(4) !== MAGIC || part >= parts) throw new DamagedBlockError("its index is missing");
  const entry = read(size - FOOTER_BYTES - (parts - part) * ENTRY_BYTES, ENTRY_BYTES);
  const list = read(entry.readDoubleLE(0), 16 * entry.readUInt32LE(8));
  if (partChecksum(list, part, parts) !== entry.readUInt32LE(12)) throw new DamagedBlockError("its index is wrong");
  const extents: Extent[] = [];
  for (let i = 0; i < list.length; i += 16)
    extents.push({ offset: list.readDoubleLE(i), length: list.readDoubleLE(i + 8) });
  return extents;
}

/** Read buffers that no reader is using. */
const spareBuffers: Buffer[] = [];
const MAX_SPARE_BUFFERS = 8;

/** The frames in some extents of a file. Each is valid only until the next is asked for. */
export function* readFrames(fd: number, extents: Extent[]): Generator<Buffer, void> {
  const borrowed = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(READ_BYTES);
  let buffer = borrowed;
  try {
    for (const extent of extents) {
      let position = extent.offset;
      let unread = extent.length;
      let start = 0;
      let end = 0;
      while (start < end || unread > 0) {
        const needed = end - start >= FRAME_HEADER_BYTES ? frameLength(buffer, start) : FRAME_HEADER_BYTES;
        if (needed <= end - start) {
          yield buffer.subarray(start, (start += needed));
          continue;
        }
        if (needed > end - start + unread) throw new DamagedBlockError("the last frame is cut short");
        const next = needed > buffer.length ? Buffer.allocUnsafeSlow(needed) : buffer;
        end = buffer.copy(next, 0, start, end);
        start = 0;
        buffer = next;
        const length = Math.min(unread, buffer.length - end);
        fill(fd, buffer, end, length, position);
        position += length;
        unread -= length;
        end += length;
      }
    }
  } finally {
    if (spareBuffers.length < MAX_SPARE_BUFFERS) spareBuffers.push(borrowed);
  }
}
