import type { ByteReader } from "#storage";
import { codecOf } from "../compression.ts";
import { fill, type OpenRange, readBytes, type Waiting, wait } from "../reading.ts";

const WINDOW_BYTES = 2 ** 17;
const SEARCH_BYTES = 2 ** 18;

/** The next bytes of a file, `buffer[position..end]`, for parsing in place. */
export class ByteWindow {
  buffer: Buffer = Buffer.alloc(0);
  position = 0;
  end = 0;
  readonly #reader: ByteReader;

  constructor(reader: ByteReader) {
    this.#reader = reader;
  }

  /** A compressed file is opened whole. */
  static *open({ input, range }: OpenRange, start: number, end: number): Waiting<ByteWindow> {
    if (!codecOf(range.path)) return new ByteWindow(input.range(start, end));
    const { decompressed } = yield* wait(import("../decoding.ts"));
    return new ByteWindow(decompressed(input.range(start, end), range.path));
  }

  get available(): number {
    return this.end - this.position;
  }

  /** Makes `count` bytes available, unless the file ends first. It may overwrite the bytes before `position`. */
  *need(count: number): Waiting<boolean> {
    // It grows by steps, so that a damaged length does not reserve gigabytes.
    while (this.available < count) {
      const kept = this.buffer.subarray(this.position, this.end);
      if (this.buffer.length < count) {
        this.buffer = Buffer.allocUnsafeSlow(Math.max(WINDOW_BYTES, Math.min(count, 4 * this.buffer.length)));
      }
      kept.copy(this.buffer);
      this.position = 0;
      this.end = yield* fill(this.#reader, this.buffer, kept.length);
      if (this.end < this.buffer.length) break;
    }
    return this.available >= count;
  }

  take(count: number): Buffer {
    return this.buffer.subarray(this.position, (this.position += count));
  }

  close(): void {
    this.#reader.close();
  }
}

/** Where a marker next begins, or else the size of the file. */
export function* findMarker({ input, range }: OpenRange, marker: Buffer, position: number): Waiting<number> {
  for (let from = position; from < range.size; from += SEARCH_BYTES) {
    const bytes = yield* readBytes(input, from, Math.min(range.size, from + SEARCH_BYTES + marker.length - 1));
    const index = bytes.indexOf(marker);
    if (index >= 0) return from + index;
  }
  return range.size;
}
