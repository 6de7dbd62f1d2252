// Finds lines among bytes. A line ends with LF, CRLF or a lone CR, and belongs to the range in which it begins.
import { constants } from "node:buffer";
import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import type { ByteReader, InputFile } from "#storage";
import { fill, readBytes, type Waiting } from "../reading.ts";

export const LF = 10;
export const CR = 13;
const CTRL_Z = 26;

/** Small enough that a chunk's text is a young object and stays in the processor's cache. */
export const CHUNK_BYTES: number = 48 * 1024;

const FIRST_PROBE_BYTES = 4096;
const MAX_PROBE_BYTES = 2 ** 23;

/** Where the first line that begins at or after `position` begins, or the size of the file. */
export function* nextLineStart(input: InputFile, file: ListedFile, position: number): Waiting<number> {
  if (position === 0) return 0;
  let from = position - 1;
  for (let size = FIRST_PROBE_BYTES; from + 1 < file.size; size = Math.min(size * 8, MAX_PROBE_BYTES)) {
    const bytes = yield* readBytes(input, from, Math.min(from + size, file.size));
    // The last byte is left for the next probe, which can see what follows it.
    for (let i = 0; i < bytes.length - 1; i++) {
      if (bytes[i] === LF || (bytes[i] === CR && bytes[i + 1] !== LF)) return from + i + 1;
    }
    from += bytes.length - 1;
  }
  return file.size;
}

interface Chunking {
  chunkBytes?: number;
  /** Whether to leave out the Ctrl-Z with which DOS programs, and Windows' `copy a+b`, end a file. */
  dropsEndMark?: boolean;
}

/** Reads bytes in chunks that end where a line does. */
export class LineChunks {
  readonly #reader: ByteReader;
  readonly #path: string;
  readonly #lineSep?: Buffer;
  readonly #dropsEndMark: boolean;
  #buffer: Buffer;
  #given = 0;
  #filled = 0;

  constructor(
    reader: ByteReader,
    path: string,
    lineSep?: string,
    { chunkBytes = CHUNK_BYTES, dropsEndMark = false }: Chunking = {},
  ) {
    this.#dropsEndMark = dropsEndMark && !lineSep?.endsWith("\x1a");
    this.#lineSep = lineSep === undefined ? undefined : Buffer.from(lineSep);
    this.#reader = reader;
    this.#path = path;
    this.#buffer = Buffer.allocUnsafe(chunkBytes);
  }

  /** The chunk is valid until the next call, and empty at the end. */
  *next(): Waiting<Buffer> {
    this.#buffer.copyWithin(0, this.#given, this.#filled);
    this.#filled -= this.#given;
    for (;;) {
      const buffer = this.#buffer;
      this.#filled = yield* fill(this.#reader, buffer, this.#filled);
      const isLast = this.#filled < buffer.length;
      while (isLast && this.#dropsEndMark && buffer[this.#filled - 1] === CTRL_Z) this.#filled--;
      this.#given = isLast ? this.#filled : this.#endOfLines(buffer);
      if (this.#given > 0 || this.#filled === 0) return buffer.subarray(0, this.#given);
      this.#grow();
    }
  }

  #endOfLines(buffer: Buffer): number {
    const lineSep = this.#lineSep;
    // A CR in the last byte may be half of a CRLF.
    if (!lineSep) return buffer.lastIndexOf(LF) + 1 || buffer.subarray(0, -1).lastIndexOf(CR) + 1;
    // From the start, since a separator such as || may overlap itself.
    let end = 0;
    for (let at = buffer.indexOf(lineSep); at >= 0; at = buffer.indexOf(lineSep, end)) end = at + lineSep.length;
    return end;
  }

  #grow(): void {
    if (this.#buffer.length >= constants.MAX_STRING_LENGTH) {
      throw new HibanaError(
        `${this.#path} has a line of over 512 MB, which no string can hold. Read it with sc.binaryRecords, or add line ends.`,
      );
    }
    this.#buffer = Buffer.concat([this.#buffer], Math.min(this.#buffer.length * 2, constants.MAX_STRING_LENGTH));
  }
}

/** Counts the line ends in a chunk of whole lines. */
export function countLines(bytes: Buffer, lineSep?: string): number {
  if (lineSep) return bytes.toString().split(lineSep).length - 1;
  let count = 0;
  for (let i = 0; i < bytes.length; i++) if (bytes[i] === LF || (bytes[i] === CR && bytes[i + 1] !== LF)) count++;
  return count;
}

/** How many lines end before `position`, which is the start of one. Slow: it is for the message of an error. */
export function* linesBefore(input: InputFile, file: ListedFile, position: number): Waiting<number> {
  const reader = input.range(0, position);
  try {
    const chunks = new LineChunks(reader, file.path);
    let count = 0;
    for (let chunk = yield* chunks.next(); chunk.length > 0; chunk = yield* chunks.next()) count += countLines(chunk);
    return count;
  } finally {
    reader.close();
  }
}
