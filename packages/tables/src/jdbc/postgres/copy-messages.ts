// The server sends each row of a COPY as a message: a letter, a length and the row. A client library would make objects
// for every one, so they are taken straight from the socket's bytes, and only the other messages are passed on to it.

import { CHUNK_ROWS, MAX_CHUNK_BYTES, type Packed } from "#duckdb";
import type { Field } from "#schema";
import { COPY_HEADER, decodeRows } from "./copy-format.ts";

const COPY_DATA = "d".charCodeAt(0);
const READY_FOR_QUERY = "Z".charCodeAt(0);
const PREFIX_BYTES = 5;

export class CopyMessages {
  /** Whether the server has said all that it will about the statement. */
  isOver = false;
  readonly #wire: Field[];
  readonly #passOn: (message: Buffer) => void;
  readonly #cursors = new Int32Array(CHUNK_ROWS);
  #rows = 0;
  #bytes = Buffer.allocUnsafe(2 ** 18);
  /** Where the rows that are not yet decoded begin, where the next message begins, and where the bytes end. */
  #start = 0;
  #next = 0;
  #end = 0;
  #headerBytes = COPY_HEADER.length;

  constructor(wire: Field[], passOn: (message: Buffer) => void) {
    this.#wire = wire;
    this.#passOn = passOn;
  }

  /** Where chunks are cut depends only on the rows, and not on how the network delivers them. */
  *add(received: Buffer): Generator<Packed[], void> {
    if (this.#end + received.length > this.#bytes.length) this.#makeRoom(received.length);
    this.#end += received.copy(this.#bytes, this.#end);
    while (this.#findRows() && this.#rows > 0) {
      const chunk = decodeRows(this.#bytes, this.#cursors.subarray(0, this.#rows), this.#wire);
      this.#rows = 0;
      this.#start = this.#next;
      yield chunk;
    }
  }

  /** Gives whether a chunk is complete. */
  #findRows(): boolean {
    const bytes = this.#bytes;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    while (this.#next + PREFIX_BYTES <= this.#end) {
      const at = this.#next;
      const end = at + 1 + view.getInt32(at + 1);
      if (end > this.#end) break;
      this.#next = end;
      if (bytes[at] !== COPY_DATA) {
        this.isOver ||= bytes[at] === READY_FOR_QUERY;
        this.#passOn(Buffer.from(bytes.subarray(at, end)));
        continue;
      }
      const row = at + PREFIX_BYTES + this.#headerBytes;
      this.#headerBytes = 0;
      if (view.getInt16(row) >= 0) this.#cursors[this.#rows++] = row + 2;
      if (this.#rows === CHUNK_ROWS || end - this.#start >= MAX_CHUNK_BYTES) return true;
    }
    return this.isOver;
  }

  #makeRoom(more: number): void {
    const [old, start] = [this.#bytes, this.#start];
    const needed = this.#end - start + more;
    if (2 * needed > old.length) this.#bytes = Buffer.allocUnsafe(4 * needed);
    old.copy(this.#bytes, 0, start, this.#end);
    for (let row = 0; row < this.#rows; row++) this.#cursors[row] -= start;
    this.#start = 0;
    this.#next -= start;
    this.#end -= start;
  }
}
