import type { BinaryFileSource, ListedFile, ObjectSource, TextOutput } from "#plan";
import { codecOf } from "../compression.ts";
import type { Readable, Writable } from "../format.ts";
import { gzipExtension, streamedPart } from "../staged-part.ts";

const isUncompressed = (_: unknown, file: ListedFile): boolean => !codecOf(file.path);

export const BINARY: Readable<unknown> = {
  ignoresExtension: true,
  canSplit: () => false,
  reader: async () => ({ read: (await import("../whole-files.ts")).readBinaryFile, isSynchronous: () => true }),
};

export const BINARY_ROWS: Readable<BinaryFileSource> = {
  ...BINARY,
  async reader(source) {
    const { readFileRow } = await import("./file-rows.ts");
    return { read: open => readFileRow(open, source), isSynchronous: () => true };
  },
  columnsOf: ({ columns }) => columns,
  narrowed: (source, columns) => ({ ...source, columns }),
};

export const BINARY_RECORDS: Readable<{ recordBytes: number }> = {
  canSplit: isUncompressed,
  async reader({ recordBytes }) {
    const { readBinaryRecords } = await import("./fixed-records.ts");
    return { read: open => readBinaryRecords(open, recordBytes) };
  },
};

export const OBJECT: Readable<ObjectSource> & Writable<TextOutput> = {
  hasHeader: true,
  canSplit: isUncompressed,
  async reader(source) {
    const { readObjects } = await import("./object-file.ts");
    return { read: open => readObjects(open, source) };
  },
  extension: gzipExtension,
  async openPart(sink, task, name) {
    const { objectWriter } = await import("./object-file.ts");
    return streamedPart(sink, task, name, output => objectWriter(task.classes, output));
  },
};
