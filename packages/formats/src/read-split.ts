import type { FileRange, FileSource, FileSplit } from "#plan";
import { accessToRead, type FileAccess, LOCAL_ACCESS } from "#storage";
import { codecOf } from "./compression.ts";
import { awaitingBatches, type OpenRange, type Reading } from "./reading.ts";
import type { FileTask } from "./task.ts";
import { readLines } from "./text/read-lines.ts";
import { rangeOfText } from "./text/utf8.ts";

interface RangeReader {
  read(open: OpenRange): Reading;
  /** Whether reading this range from a local disk never waits. */
  isSynchronous(range: FileRange): boolean;
}

const isUncompressed = (file: FileRange): boolean => !codecOf(file.path);

/** Only plain text is read without loading more code. */
async function readerFor(source: FileSource): Promise<RangeReader> {
  const isSynchronous = isUncompressed;
  switch (source.format) {
    case "text":
      return { read: open => readLines(open, source.decoding), isSynchronous };
    case "wholeText": {
      const { readWholeText } = await import("./whole-files.ts");
      return { read: open => readWholeText(open, source.decoding), isSynchronous };
    }
    case "binary":
      return { read: (await import("./whole-files.ts")).readBinaryFile, isSynchronous: () => true };
    case "binaryRecords": {
      const { readBinaryRecords } = await import("./binary/fixed-records.ts");
      return { read: open => readBinaryRecords(open, source.recordBytes), isSynchronous };
    }
    case "object": {
      const { readObjects } = await import("./binary/object-file.ts");
      return { read: open => readObjects(open, source), isSynchronous };
    }
    case "sequence": {
      const { readSequence, readsAtOnce } = await import("./sequence/read-sequence.ts");
      return { read: readSequence, isSynchronous: readsAtOnce };
    }
    case "json": {
      const { readJson } = await import("./json/read-json.ts");
      return { read: open => readJson(open, source), isSynchronous };
    }
    case "csv": {
      const { readCsv } = await import("./csv/read-csv.ts");
      return { read: open => readCsv(open, source), isSynchronous };
    }
    case "parquet": {
      const { readParquet } = await import("./parquet/read-parquet.ts");
      return { read: open => readParquet(open, source), isSynchronous: () => false };
    }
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
        const given = { range, input, task, keepOneIn };
        const open = "decoding" in source ? yield* rangeOfText(given) : given;
        if (open) yield* reader.read(open);
      } finally {
        input.close();
      }
    }
  }

  const synchronous = accesses.every(access => access === LOCAL_ACCESS) && ranges.every(reader.isSynchronous);
  return synchronous ? (readRanges() as Iterable<unknown[]>) : awaitingBatches(readRanges());
}
