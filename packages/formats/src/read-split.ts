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

const inPlace = (open: OpenRange): OpenRange => ({ ...open, takesByteLines: open.task.takesByteLines });

/** Only plain text is read without loading more code. */
async function readerFor(source: FileSource): Promise<RangeReader> {
  if ((source.format === "text" || source.format === "wholeText") && source.folderColumns?.length) {
    const { withFolderFields } = await import("./text/folder-rows.ts");
    const plain = await readerFor({ ...source, folderColumns: [] });
    return { ...plain, read: open => withFolderFields(plain.read(open), open, source) };
  }
  const isSynchronous = isUncompressed;
  switch (source.format) {
    case "text":
      return {
        read: open => readLines(inPlace(open), source.decoding),
        isSynchronous,
      };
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
      return { read: open => readJson(inPlace(open), source), isSynchronous };
    }
    case "csv": {
      const { readCsv } = await import("./csv/read-csv.ts");
      return { read: open => readCsv(inPlace(open), source), isSynchronous };
    }
    case "parquet": {
      const { readParquet } = await import("./parquet/read-parquet.ts");
      return { read: open => readParquet(open, source), isSynchronous: () => false };
    }
  }
}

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
  const reader = await readerFor(source);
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

  const isSynchronous = accesses.every(access => access === LOCAL_ACCESS) && ranges.every(reader.isSynchronous);
  const read: SplitReader = (task, keepOneIn) => {
    const reading = readRanges(task, keepOneIn);
    return isSynchronous ? (reading as Iterable<unknown[]>) : awaitingBatches(reading);
  };
  return { read, isSynchronous };
}

export async function readSplit(source: FileSource, split: FileSplit, task: FileTask, keepOneIn = 1): Promise<Batches> {
  return (await prepareSplit(source, split, task)).read(task, keepOneIn);
}
