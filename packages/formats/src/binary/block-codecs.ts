// What Avro and SequenceFiles share. Each compresses its blocks one by one, with a codec that the file's header names.

import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { ListedFile } from "#plan";
import { type InputFile, LOCAL_ACCESS } from "#storage";
import { DECOMPRESSORS } from "../decoding.ts";
import type { Waiting } from "../reading.ts";

export interface BlockCodec {
  expand(bytes: Buffer): Buffer | Promise<Buffer>;
  /** Set if `expand` gives a promise. */
  waits?: boolean;
}

/** For a compression that has only a streaming decoder. */
export const streamedCodec = (name: "bzip2" | "zstd"): BlockCodec => ({
  expand: bytes => buffer(DECOMPRESSORS[name](Readable.from([bytes]))),
  waits: true,
});

/** Whether the codec of a local file is synchronous. A fault in its header is left for the reading to report. */
export function expandsAtOnce(
  file: ListedFile,
  readHeader: (input: InputFile, file: ListedFile) => Waiting<{ codec?: BlockCodec }>,
): boolean {
  const input = LOCAL_ACCESS.open(file);
  try {
    const { done, value } = readHeader(input, file).next();
    return done === true && !value.codec?.waits;
  } catch {
    return true;
  } finally {
    input.close();
  }
}
