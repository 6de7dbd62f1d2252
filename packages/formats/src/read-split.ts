import type { FileRange, FileSource, FileSplit } from "#plan";
import { accessToRead, type FileAccess, LOCAL_ACCESS } from "#storage";
import { awaitingBatches, type OpenRange, type Reading } from "./reading.ts";
import type { FileTask } from "./task.ts";
import { readLines } from "./text/read-lines.ts";
import { isPlain } from "./text/utf8.ts";

interface RangeReader {
  read(open: OpenRange): Reading;
  /** Whether reading this range from a local disk never waits. */
  isSynchronous(range: FileRange): boolean;
}

async function readerFor(source: FileSource): Promise<RangeReader> {
  switch (source.format) {
    case "text":
      return { read: open => readLines(open, source.decoding), isSynchronous: file => isPlain(file, source.decoding) };
    default:
      throw new Error(`No reader for ${source.format}`);
  }
}

/**
 * The records of a split, in batches. The result is synchronous wherever it can be. With `keepOneIn` above 1 it may
 * skip all but about one chunk in that many, and then has an empty batch for each chunk that it skipped.
 */
export async function readSplit(
  source: FileSource,
  { ranges }: FileSplit,
  task: FileTask,
  keepOneIn = 1,
): Promise<Iterable<unknown[]> | AsyncIterable<unknown[]>> {
  const reader = await readerFor(source);
  const accesses: FileAccess[] = [];
  for (const range of ranges) accesses.push(await accessToRead(range, task.callDriver));

  function* readRanges(): Reading {
    for (const [index, range] of ranges.entries()) {
      const input = accesses[index].open(range);
      try {
        yield* reader.read({ range, input, task, keepOneIn });
      } finally {
        input.close();
      }
    }
  }

  const synchronous = accesses.every(access => access === LOCAL_ACCESS) && ranges.every(reader.isSynchronous);
  return synchronous ? (readRanges() as Iterable<unknown[]>) : awaitingBatches(readRanges());
}
