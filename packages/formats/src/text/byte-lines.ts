import type { LineFormat } from "#plan";
import { splitLines } from "./split-lines.ts";

/** Adds the records of the whole lines in a range of bytes, and throws at a bad one. */
export type RangeParser = (from: number, to: number, records: unknown[]) => void;

/** A batch of lines that are still UTF-8, for a compiled loop to read in place. It is valid until the next is asked for. */
export class ByteLines {
  readonly bytes: Buffer;
  /** Absent if the lines themselves are the records. */
  readonly format: LineFormat | undefined;
  /** Set by whoever has found the lines, which spares the reader counting them. */
  count: number | undefined;
  /** The batch ends at a bad line. Only its reader can say which line of the file that was, and so it throws this. */
  failure: { error: unknown } | undefined;
  readonly #parse: RangeParser | undefined;

  constructor(bytes: Buffer, format?: LineFormat, parse?: RangeParser) {
    this.bytes = bytes;
    this.format = format;
    this.#parse = parse;
  }

  records(): unknown[] {
    if (this.#parse) return this.recordsBetween(0, this.bytes.length);
    const lines = splitLines(this.bytes);
    this.count = lines.length;
    return lines;
  }

  /** For a batch with a format. */
  recordsBetween(from: number, to: number): unknown[] {
    const records: unknown[] = [];
    try {
      this.#parse!(from, to, records);
    } catch (error) {
      this.failure = { error };
    }
    return records;
  }
}
