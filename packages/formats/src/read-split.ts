import type { FileSource, FileSplit } from "#plan";
import { accessToRead, type FileAccess, LOCAL_ACCESS } from "#storage";
import { codecOf } from "./compression.ts";
import { readableOf } from "./format-table.ts";
import { awaitingBatches, type Reading } from "./reading.ts";
import type { FileTask } from "./task.ts";
import { rangeOfText } from "./text/utf8.ts";

type Batches = Iterable<unknown[]> | AsyncIterable<unknown[]>;

/**
 * Gives the records of a split, in batches, from their start each time. With `keepOneIn` above 1 it may skip all but
 * about one chunk in that many, and then has an empty batch for each chunk that it skipped.
 */
export type SplitReader = (task: FileTask, keepOneIn?: number) => Batches;

/** The batches are synchronous wherever they can be. */
export async function prepareSplit(
  source: FileSource,
  { ranges }: FileSplit,
  { callDriver }: FileTask,
): Promise<{ read: SplitReader; isSynchronous: boolean }> {
  const reader = await readableOf(source).reader(source);
  const accesses: FileAccess[] = [];
  for (const range of ranges) accesses.push(await accessToRead(range, callDriver));

  function* readRanges(task: FileTask, keepOneIn = 1): Reading {
    for (const [index, range] of ranges.entries()) {
      const input = accesses[index].open(range);
      try {
        const given = { range, input, task, keepOneIn };
        const open = "decoding" in source ? yield* rangeOfText(given) : given;
        if (open) yield* reader.read(open);
      } finally {
        input.close();
      }
    }
  }

  const isSynchronous =
    accesses.every(access => access === LOCAL_ACCESS) &&
    ranges.every(reader.isSynchronous ?? (({ path }) => !codecOf(path)));
  const read: SplitReader = (task, keepOneIn) => {
    const reading = readRanges(task, keepOneIn);
    return isSynchronous ? (reading as Iterable<unknown[]>) : awaitingBatches(reading);
  };
  return { read, isSynchronous };
}

export async function readSplit(source: FileSource, split: FileSplit, task: FileTask, keepOneIn = 1): Promise<Batches> {
  return (await prepareSplit(source, split, task)).read(task, keepOneIn);
}
