// A reader is written once, as a generator that yields its batches and, where it would await, the promise.
// Over a local file it meets no promise, and so runs as an ordinary synchronous iterator.
import type { FileRange } from "#plan";
import type { ByteReader, InputFile } from "#storage";
import type { FileTask } from "./task.ts";

export const MAX_BATCH_RECORDS = 2048;

/** Work that may have to wait, to be run with `yield*`. */
export type Waiting<Result> = Generator<Promise<unknown>, Result, unknown>;

export type Reading<Batch = unknown[]> = Generator<Batch | Promise<unknown>, void, unknown>;

/** One range of one open file. */
export interface OpenRange {
  range: FileRange;
  input: InputFile;
  task: FileTask;
  /** Above 1, the reader may skip all but one chunk in this many, and yields an empty batch for each that it skips. */
  keepOneIn: number;
  /** Whether a batch of lines may be `ByteLines` in place of an array. */
  takesByteLines?: boolean;
}

export const inPlace = (open: OpenRange): OpenRange => ({ ...open, takesByteLines: open.task.takesByteLines });

export function* inBatches(records: unknown[]): Generator<unknown[], void, unknown> {
  if (records.length > 0 && records.length <= MAX_BATCH_RECORDS) return void (yield records);
  for (let i = 0; i < records.length; i += MAX_BATCH_RECORDS) yield records.slice(i, i + MAX_BATCH_RECORDS);
}

export function* wait<T>(value: T | Promise<T>): Waiting<T> {
  return value instanceof Promise ? ((yield value) as T) : value;
}

/** Fills `buffer` from `offset` on, and gives the length filled, which is short only at the end. */
export function* fill(reader: ByteReader, buffer: Buffer, offset = 0): Waiting<number> {
  let filled = offset;
  while (filled < buffer.length) {
    const count = yield* wait(reader.read(buffer, filled));
    if (count === 0) break;
    filled += count;
  }
  return filled;
}

export function* readBytes(input: InputFile, start: number, end: number): Waiting<Buffer> {
  const reader = input.range(start, end);
  try {
    const buffer = Buffer.allocUnsafe(end - start);
    return buffer.subarray(0, yield* fill(reader, buffer));
  } finally {
    reader.close();
  }
}

export async function* awaitingBatches<Batch, Result>(
  reading: Generator<Batch | Promise<unknown>, Result, unknown>,
): AsyncGenerator<Batch, Result> {
  try {
    let step = reading.next();
    while (!step.done) {
      if (step.value instanceof Promise) {
        step = await step.value.then(
          value => reading.next(value),
          error => reading.throw(error),
        );
      } else {
        yield step.value;
        step = reading.next();
      }
    }
    return step.value;
  } finally {
    reading.return(undefined as Result);
  }
}

export async function awaiting<Result>(work: Waiting<Result>): Promise<Result> {
  return (await awaitingBatches<never, Result>(work).next()).value;
}

/** Takes a reader's batches, and passes its promises on. */
export function* forEachBatch(reading: Reading, use: (batch: unknown[]) => void): Waiting<void> {
  try {
    for (let step = reading.next(); !step.done; ) {
      if (step.value instanceof Promise) {
        step = reading.next(yield step.value);
      } else {
        use(step.value);
        step = reading.next();
      }
    }
  } finally {
    reading.return();
  }
}
