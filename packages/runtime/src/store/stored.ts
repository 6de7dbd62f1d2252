import fs from "node:fs";
import { describeRecord, HibanaError } from "#base";
import {
  type ClassRegistry,
  type Extent,
  type Frame,
  isPair,
  openFrame,
  readBlockPart,
  readFrames,
  type Shape,
} from "#records";

/** What reading frames needs of a task. */
export interface ReadingTask {
  readonly classes: ClassRegistry;
  readonly restDue: boolean;
  rest(): Promise<void>;
  defer(cleanUp: () => unknown): () => void;
}

/** Encoded records that can be read any number of times. */
export interface Stored {
  /** The size of the frames, which depends only on the records. */
  readonly bytes: number;
  /** Gives what `use` makes of each frame's bytes, which are valid only until the next is asked for. */
  read<T>(use: (frame: Buffer) => T): IterableIterator<T>;
}

export const totalLength = (extents: Extent[]): number => extents.reduce((sum, { length }) => sum + length, 0);

export function extentsOf(path: string, part: number): Extent[] {
  const fd = fs.openSync(path, "r");
  try {
    return readBlockPart(fd, part);
  } finally {
    fs.closeSync(fd);
  }
}

/** The frames in one part of a block file, or in some extents of any file. */
export function* framesInFile(task: ReadingTask, path: string, where: number | Extent[]): Generator<Buffer, void> {
  const fd = fs.openSync(path, "r");
  let open = true;
  const close = (): void => {
    if (open) fs.closeSync(fd);
    open = false;
  };
  // A reader may be dropped half way, and then `finally` never runs.
  const undefer = task.defer(close);
  try {
    yield* readFrames(fd, typeof where === "number" ? readBlockPart(fd, where) : where);
  } finally {
    undefer();
    close();
  }
}

/** One part of a file that the task itself has written. */
export function storedPart(task: ReadingTask, path: string, part: number): Stored {
  const extents = extentsOf(path, part);
  return {
    bytes: totalLength(extents),
    *read(use) {
      for (const frame of framesInFile(task, path, extents)) yield use(frame);
    },
  };
}

export function storedInMemory(frames: Buffer[]): Stored {
  return {
    bytes: frames.reduce((sum, frame) => sum + frame.length, 0),
    *read(use) {
      for (const frame of frames) yield use(frame);
    },
  };
}

/** With `keep`, a frame stays readable after the next is opened. */
export function framesOf(task: ReadingTask, stored: Stored, keep: boolean): Iterable<Frame> {
  return stored.read(bytes => openFrame(bytes, task.classes, keep));
}

export interface PairFrame extends Frame {
  key(row: number): unknown;
  value(row: number): unknown;
}

/** The kind of a frame's keys or values, if it was decoded from bytes, and for a kind that has one column that column. */
export function halfOf({ stored }: PairFrame, half: "key" | "value"): { kind?: Shape["kind"]; column?: unknown } {
  const index = half === "key" ? 0 : -1;
  return stored && isPair(stored.shape)
    ? { kind: stored.shape.items.at(index)!.kind, column: stored.columns.at(index) }
    : {};
}

export function notAPair(record: unknown, operation: string): HibanaError {
  return new HibanaError(
    `${operation} needs [key, value] pairs, but met ${describeRecord(record)}. Make pairs first, with map or keyBy.`,
  );
}

/** Rows made on request from a key and a value. `layout` names the code that makes them. */
export function pairFrame(
  layout: string,
  length: number,
  key: PairFrame["key"],
  value: PairFrame["value"],
  columnar?: Frame["columnar"],
): PairFrame {
  return { length, layout, at: row => [key(row), value(row)], key, value, columnar, weight: length };
}

export function addPairs(frames: Iterable<PairFrame>, to: { addPair(key: unknown, value: unknown): void }): void {
  for (const frame of frames) for (let row = 0; row < frame.length; row++) to.addPair(frame.key(row), frame.value(row));
}

export interface SizedFrame extends PairFrame {
  bytes: number;
}

function checkedPairs(frame: Frame, operation: string): PairFrame {
  const half = (index: number) => (row: number) => {
    const record = frame.at(row);
    if (!Array.isArray(record) || record.length !== 2) throw notAPair(record, operation);
    return record[index];
  };
  return pairFrame("checked", frame.length, half(0), half(1));
}

/** As `framesOf`, for the records of a pair operation. */
export function pairFramesOf(
  task: ReadingTask,
  stored: Stored,
  keep: boolean,
  operation: string,
): IterableIterator<SizedFrame> {
  return stored.read(bytes => {
    const frame = openFrame(bytes, task.classes, keep);
    const { length, layout, at, key, value, stored, columnar } = frame.key
      ? (frame as PairFrame)
      : checkedPairs(frame, operation);
    return { length, layout, at, key, value, stored, columnar, bytes: bytes.length };
  });
}
