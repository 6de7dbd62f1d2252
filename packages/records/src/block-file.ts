// A block file holds the frames of one or more parts, in the order in which they filled, and then an index:
//
//   frames… | extents, by part: (f64 offset, f64 length)… | for each part: f64 offset of its extents, u32 count, u32 CRC-32
//           | u32 number of parts | u32 magic
//
// A part's CRC covers its number and its extents, so an empty part is as surely empty as any other is whole.
import fs from "node:fs";
import { crc32 } from "node:zlib";
import type { ClassRegistry } from "./classes.ts";
import { RecordEncoder } from "./encoder.ts";
import { DamagedBlockError, FRAME_HEADER_BYTES, frameChecksum, frameLength, frameRows } from "./frame.ts";
import { mixBits } from "./keys.ts";

const MAGIC = 0x31626968;
const FOOTER_BYTES = 8;
const ENTRY_BYTES = 16;
const BUFFER_BYTES = 256 * 1024;

/** Enough to hold the whole index of most blocks. */
const TAIL_BYTES = 4096;

/** Buffers that no reader or writer is using. Fresh memory costs a page fault and a cache miss at every step. */
const spareBuffers: Buffer[] = [];
const MAX_SPARE_BUFFERS = 8;

const borrowBuffer = (): Buffer => spareBuffers.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES);

function returnBuffer(buffer: Buffer): void {
  if (spareBuffers.length < MAX_SPARE_BUFFERS) spareBuffers.push(buffer);
}

export interface Extent {
  offset: number;
  length: number;
}

export class BlockWriter {
  readonly #path: string;
  /** For each part, offsets and lengths in turn. */
  readonly #extents: (number[] | undefined)[];
  #fd: number | undefined;
  #pending: Buffer | undefined;
  #pendingBytes = 0;
  bytes = 0;
  records = 0;
  digest = 0;

  constructor(path: string, parts: number) {
    this.#path = path;
    this.#extents = new Array(parts).fill(undefined);
  }

  /** An encoder whose frames go to one part, and are built where they wait to be written. */
  encoder(part: number, classes: ClassRegistry, frameBytes?: number): RecordEncoder {
    return new RecordEncoder(
      classes,
      frame => this.add(part, frame),
      frameBytes,
      size => (size > BUFFER_BYTES ? Buffer.allocUnsafe(size) : this.#room(size)),
    );
  }

  add(part: number, frame: Buffer): void {
    const extents = (this.#extents[part] ??= []);
    const last = extents.length - 2;
    if (last >= 0 && extents[last] + extents[last + 1] === this.bytes) extents[last + 1] += frame.length;
    else extents.push(this.bytes, frame.length);
    this.bytes += frame.length;
    this.records += frameRows(frame);
    this.digest = mixBits(mixBits(this.digest + part) ^ frameChecksum(frame)) >>> 0;
    this.#append(frame);
  }

  #room(size: number): Buffer {
    if (this.#pendingBytes + size > BUFFER_BYTES) this.#flush();
    return (this.#pending ??= borrowBuffer()).subarray(this.#pendingBytes, this.#pendingBytes + size);
  }

  #append(bytes: Buffer): void {
    if (bytes.length > BUFFER_BYTES) {
      this.#flush();
      this.#write(bytes);
      return;
    }
    if (bytes.buffer !== this.#pending?.buffer) this.#room(bytes.length).set(bytes);
    this.#pendingBytes += bytes.length;
  }

  #flush(): void {
    if (this.#pending) this.#write(this.#pending.subarray(0, this.#pendingBytes));
    this.#pendingBytes = 0;
  }

  #write(bytes: Buffer): void {
    fs.writeFileSync((this.#fd ??= fs.openSync(this.#path, "wx", 0o600)), bytes);
  }

  /** In place of `finish`, copies of the frames of each part. There are none once any has gone to the file. */
  unwrittenParts(): Buffer[] | undefined {
    if (this.#fd !== undefined) return undefined;
    return this.#extents.map((extents = []) => {
      const runs: Buffer[] = [];
      for (let i = 0; i < extents.length; i += 2)
        runs.push(this.#pending!.subarray(extents[i], extents[i] + extents[i + 1]));
      return Buffer.concat(runs);
    });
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
    this.#append(index);
    this.#flush();
    this.close();
  }

  /** Lets go of the file, finished or not. */
  close(): void {
    if (this.#fd !== undefined) fs.closeSync(this.#fd);
    if (this.#pending) returnBuffer(this.#pending);
    this.#fd = this.#pending = undefined;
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

/** The frames in some extents of a file. Each is valid only until the next is asked for. */
export function* readFrames(fd: number, extents: Extent[]): Generator<Buffer, void> {
  const borrowed = borrowBuffer();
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
    returnBuffer(borrowed);
  }
}
