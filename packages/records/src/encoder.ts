import { type Appender, appenderFor, type Columns } from "./append-template.ts";
import type { ClassRegistry } from "./classes.ts";
import { decodeRecords, openFrame } from "./decoder.ts";
import { buildFrame, type Frame, type Section } from "./frame.ts";
import { NONE, type Shape, widen } from "./shape.ts";

export const MAX_FRAME_ROWS = 4096;

/** Small enough that a frame's text is an ordinary young string for V8, and stays in the processor's cache. */
const FRAME_BYTES = 96 * 1024;

const FITS_NOTHING: Appender = {
  shape: NONE,
  shapeBytes: Buffer.alloc(0),
  createColumns: () => ({ all: [] }),
  append: () => -1,
  appendPair: () => -1,
};

function frameOf(rows: number, { shapeBytes }: Appender, columns: Columns, allocate: (size: number) => Buffer): Buffer {
  const sections: Section[] = [{ data: shapeBytes, length: shapeBytes.length }];
  for (const column of columns.all) column.collect(sections);
  return buildFrame(rows, sections, allocate);
}

/** The records that have been added to some columns. */
export const rowsIn = (rows: number, appender: Appender, columns: Columns, classes: ClassRegistry): unknown[] =>
  decodeRecords(frameOf(rows, appender, columns, Buffer.allocUnsafe), classes);

/**
 * Turns records into frames. A record is copied before `add` returns, so the caller may change or reuse it.
 * Where frames are cut depends only on the records, so equal records give equal bytes.
 */
export class RecordEncoder {
  readonly #classes: ClassRegistry;
  readonly #onFrame: (frame: Buffer) => void;
  readonly #allocate: (size: number) => Buffer;
  readonly #frameBytes: number;
  /** A compiled loop that was made for this appender adds to the columns itself, and then calls `added`. */
  appender: Appender = FITS_NOTHING;
  columns: Columns = { all: [] };
  #rows = 0;
  #bytes = 0;

  constructor(
    classes: ClassRegistry,
    onFrame: (frame: Buffer) => void,
    frameBytes: number = FRAME_BYTES,
    allocate: (size: number) => Buffer = Buffer.allocUnsafe,
  ) {
    this.#allocate = allocate;
    this.#classes = classes;
    this.#onFrame = onFrame;
    this.#frameBytes = Math.min(frameBytes, FRAME_BYTES);
  }

  add(record: unknown): void {
    const bytes = this.appender.append(this.columns, record);
    this.added(bytes >= 0 ? bytes : this.#addMisfit(record));
  }

  /** As `add([key, value])`, without making the pair. */
  addPair(key: unknown, value: unknown): void {
    const bytes = this.appender.appendPair(this.columns, key, value);
    this.added(bytes >= 0 ? bytes : this.#addMisfit([key, value]));
  }

  added(bytes: number): void {
    this.#bytes += bytes;
    if (++this.#rows === MAX_FRAME_ROWS || this.#bytes >= this.#frameBytes) this.flush();
  }

  /** Widens the shape and writes the frame's rows again, so that most frames of a block have the same one. */
  #addMisfit(record: unknown): number {
    const records = this.#rows > 0 ? rowsIn(this.#rows, this.appender, this.columns, this.#classes) : [];
    records.push(record);
    this.#bytes = 0;
    const bytes = this.#restart(widen(this.appender.shape, record, this.#classes), records);
    // A getter can give another kind of value each time that it is read.
    return bytes >= 0 ? bytes : this.#restart({ kind: "any" }, records);
  }

  #restart(shape: Shape, records: unknown[]): number {
    this.appender = appenderFor(shape);
    this.columns = this.appender.createColumns(this.#classes);
    let total = 0;
    for (const record of records) {
      const bytes = this.appender.append(this.columns, record);
      if (bytes < 0) return -1;
      total += bytes;
    }
    return total;
  }

  /** Ends the present frame, if it has any rows. */
  flush(): void {
    if (this.#rows === 0) return;
    const frame = frameOf(this.#rows, this.appender, this.columns, this.#allocate);
    for (const column of this.columns.all) column.clear();
    this.#rows = 0;
    this.#bytes = 0;
    this.#onFrame(frame);
  }
}

export function encodeRecords(records: Iterable<unknown>, classes: ClassRegistry): Buffer {
  const frames: Buffer[] = [];
  const encoder = new RecordEncoder(classes, frame => frames.push(frame));
  for (const record of records) encoder.add(record);
  encoder.flush();
  return frames.length === 1 ? frames[0] : Buffer.concat(frames);
}

/** The same rows under a shape that fits them all. */
export function reshaped(frame: Frame, shape: Shape, classes: ClassRegistry): Frame {
  const appender = appenderFor(shape);
  const columns = appender.createColumns(classes);
  for (let row = 0; row < frame.length; row++) appender.append(columns, frame.at(row));
  return openFrame(frameOf(frame.length, appender, columns, Buffer.allocUnsafe), classes, true);
}
