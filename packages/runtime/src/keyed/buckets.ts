// How combine, group and join handle more than fits in memory. Pairs are numbered and dealt into buckets by key; each
// bucket is processed alone; and the results are merged by number. So the output, and its order, are exactly those of a
// run that did not spill.
import { hashKey, mixBits } from "#records";
import { mergeRuns, type RunOrder } from "../store/merge-runs.ts";
import { addPairs, type PairFrame, pairFrame, pairFramesOf, type Stored, storedPart } from "../store/stored.ts";
import { PartitionedWriter, Spool } from "../store/writers.ts";
import type { RunningTask } from "../task.ts";

const MAX_BUCKETS = 512;

/** A value in a bucket, with its place in the input. */
export type Numbered<T = unknown> = [number: number, value: T];

export class Buckets {
  readonly count: number;
  /** The number of the next pair. */
  added = 0;
  readonly #task: RunningTask;
  readonly #salt: number;
  readonly #path: string;
  readonly #writer: PartitionedWriter;

  /** `level` counts how often these keys have been dealt before, so that each deal uses another hash. */
  constructor(task: RunningTask, count: number, level: number, firstNumber = 0) {
    const { path, writer } = task.createScratch(count);
    this.count = count;
    this.added = firstNumber;
    this.#task = task;
    this.#salt = mixBits(level + 1);
    this.#path = path;
    this.#writer = new PartitionedWriter(writer, count, task.classes);
  }

  addPair(key: unknown, value: unknown): void {
    const bucket = (mixBits(hashKey(key) ^ this.#salt) & 0x7fffffff) % this.count;
    this.#writer.part(bucket).addPair(key, [this.added++, value]);
  }

  finish(): Stored[] {
    this.#writer.finish();
    return Array.from({ length: this.count }, (_, bucket) => storedPart(this.#task, this.#path, bucket));
  }
}

/** Enough buckets for each to take half of the budget, if all of them would take `bytes` in memory. */
export function bucketsFor(task: RunningTask, bytes: number): number {
  return Math.min(MAX_BUCKETS, Math.max(2, Math.ceil((2 * bytes) / task.memory.budgetBytes)));
}

/** Deals each side into `count` buckets, numbering the pairs of all sides in one sequence. */
export function dealSides(
  task: RunningTask,
  sides: Stored[],
  count: number,
  level: number,
  operation: string,
): Stored[][] {
  let firstNumber = 0;
  return sides.map(side => {
    const buckets = new Buckets(task, count, level, firstNumber);
    addPairs(pairFramesOf(task, side, false, operation), buckets);
    firstNumber = buckets.added;
    return buckets.finish();
  });
}

/** Stores the results of a bucket. `unnumber` gives the number of each, which must not fall, and its plain value. */
export function numberedRun<T>(
  task: RunningTask,
  results: Iterable<PairFrame>,
  unnumber: (value: T) => Numbered,
): Stored {
  const spool = new Spool(task, 0);
  for (const frame of results) {
    for (let row = 0; row < frame.length; row++) {
      const [number, value] = unnumber(frame.value(row) as T);
      spool.encoder.addPair([number, frame.key(row)], value);
    }
  }
  return spool.stored();
}

const BY_NUMBER: RunOrder = { sortKey: key => (key as Numbered)[0], compare: (a, b) => (a as number) - (b as number) };

export function* mergeNumberedRuns(task: RunningTask, runs: Stored[]): Generator<PairFrame, void> {
  for (const frame of mergeRuns(task, runs, BY_NUMBER)) {
    yield pairFrame("unnumbered", frame.length, row => (frame.key(row) as Numbered)[1], frame.value);
  }
}
