import { splitLines } from "./split-lines.ts";

/** A batch of lines that are still UTF-8, for a compiled loop to read in place. It is valid until the next is asked for. */
export class ByteLines {
  readonly bytes: Buffer;
  /** Set by whoever has found the lines, which spares the reader counting them. */
  count: number | undefined;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  records(): unknown[] {
    const lines = splitLines(this.bytes);
    this.count = lines.length;
    return lines;
  }
}
