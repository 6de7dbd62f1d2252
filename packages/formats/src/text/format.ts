import type { ListedFile, TextDecoding, TextOutput, TextSource } from "#plan";
import { column, type Field, STRING } from "#schema";
import { codecOf } from "../compression.ts";
import type { RangeReader, Readable, Writable } from "../format.ts";
import { inPlace } from "../reading.ts";
import { gzipExtension, streamedPart } from "../staged-part.ts";
import { readLines } from "./read-lines.ts";
import { textWriter } from "./write-text.ts";

/** Whether a line end can be found, and the line decoded, from the middle of a file. */
export const splitsAtLines = ({ encoding, lineSep }: TextDecoding, file: ListedFile): boolean =>
  !codecOf(file.path) && !lineSep && !/^(utf-16|iso-2022)/.test(encoding);

async function withFolders(source: TextSource, plain: RangeReader): Promise<RangeReader> {
  if (!source.folderColumns?.length) return plain;
  const { withFolderFields } = await import("./folder-rows.ts");
  return { read: open => withFolderFields(plain.read(open), open, source) };
}

const columnsOf = (): Field[] => [column("value", STRING)];

export const TEXT: Readable<TextSource> & Writable<TextOutput> = {
  canSplit: ({ decoding }, file) => splitsAtLines(decoding, file),
  reader: source => withFolders(source, { read: open => readLines(inPlace(open), source.decoding) }),
  columnsOf,
  extension: gzipExtension,
  openPart: (sink, task, name) => streamedPart(sink, task, name, output => textWriter(output, sink.lineSep)),
  copying: async (sink, fields, task) => (await import("../query/copy-lines.ts")).copyLines(sink, fields, task),
};

export const WHOLE_TEXT: Readable<TextSource> = {
  canSplit: () => false,
  async reader(source) {
    const { readWholeText } = await import("../whole-files.ts");
    return withFolders(source, { read: open => readWholeText(open, source.decoding) });
  },
  columnsOf,
  rowOf: pair => (pair as unknown[])[1],
};
