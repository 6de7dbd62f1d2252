import type { RunningTask } from "../task.ts";
import { addPairs, type PairFrame, pairFrame, pairFramesOf, type Stored } from "./stored.ts";
import { Spool } from "./writers.ts";

/** Each run being merged holds a file and a read buffer. */
const MAX_OPEN_RUNS = 64;
const BATCH_ROWS = 256;

export interface RunOrder {
  /** What a pair is ordered by, given its key. */
  sortKey(key: unknown): unknown;
  compare(a: unknown, b: unknown): number;
}

/** Writes pairs that are in order to a file. */
export function writeRun(task: RunningTask, frames: Iterable<PairFrame>): Stored {
  const spool = new Spool(task, 0);
  addPairs(frames, spool.encoder);
  return spool.stored();
}

interface Cursor {
  run: number;
  frames: Iterator<PairFrame, void>;
  frame: PairFrame;
  row: number;
  sortKey: unknown;
}

/** Merges runs of pairs that are each in order. Among equal keys, earlier runs come first. */
export function mergeRuns(task: RunningTask, runs: Stored[], order: RunOrder): Iterable<PairFrame> {
  if (runs.length <= MAX_OPEN_RUNS) return merge(task, runs, order);
  const longer: Stored[] = [];
  for (let start = 0; start < runs.length; start += MAX_OPEN_RUNS) {
    longer.push(writeRun(task, merge(task, runs.slice(start, start + MAX_OPEN_RUNS), order)));
  }
  return mergeRuns(task, longer, order);
}

function* merge(task: RunningTask, runs: Stored[], { sortKey, compare }: RunOrder): Generator<PairFrame, void> {
  const before = (a: Cursor, b: Cursor): number => compare(a.sortKey, b.sortKey) || a.run - b.run;
  const heap: Cursor[] = [];
  runs.forEach((stored, run) => {
    const frames = pairFramesOf(task, stored, false, "merge");
    const frame = frames.next().value;
    if (frame) heap.push({ run, frames, frame, row: 0, sortKey: sortKey(frame.key(0)) });
  });
  heap.sort(before);
  while (heap.length > 0) {
    const keys: unknown[] = [];
    const values: unknown[] = [];
    // A batch also ends with any frame, so that large records make small batches.
    for (let frameEnded = false; !frameEnded && keys.length < BATCH_ROWS; ) {
      const least = heap[0];
      keys.push(least.frame.key(least.row));
      values.push(least.frame.value(least.row));
      frameEnded = ++least.row === least.frame.length;
      const frame = frameEnded ? least.frames.next().value : least.frame;
      if (frame) {
        if (frameEnded) Object.assign(least, { frame, row: 0 });
        least.sortKey = sortKey(frame.key(least.row));
      } else {
        heap[0] = heap.at(-1)!;
        heap.pop();
      }
      sinkFirst(heap, before);
    }
    yield pairFrame(
      "merged",
      keys.length,
      row => keys[row],
      row => values[row],
    );
  }
}

function sinkFirst<T>(heap: T[], before: (a: T, b: T) => number): void {
  for (let parent = 0, child = 1; child < heap.length; parent = child, child = 2 * child + 1) {
    if (child + 1 < heap.length && before(heap[child + 1], heap[child]) < 0) child++;
    const item = heap[parent];
    if (before(item, heap[child]) < 0) return;
    heap[parent] = heap[child];
    heap[child] = item;
  }
}
