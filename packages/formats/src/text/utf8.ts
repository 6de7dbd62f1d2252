// Every text format reads UTF-8 bytes, whatever the file holds.
import { HibanaError } from "#base";
import type { ListedFile, TextDecoding } from "#plan";
import type { ByteReader, InputFile } from "#storage";
import { codecOf } from "../compression.ts";
import { readBytes, type Waiting, wait } from "../reading.ts";

/** Whether the file's own bytes are the UTF-8 text. */
export const isPlain = (file: ListedFile, decoding: TextDecoding): boolean =>
  decoding.encoding === "utf-8" && !codecOf(file.path);

export function* openUtf8(
  input: InputFile,
  file: ListedFile,
  decoding: TextDecoding,
  start: number,
  end: number,
): Waiting<ByteReader> {
  if (isPlain(file, decoding)) return input.range(start, end);
  const { decodedText } = yield* wait(import("../decoding.ts"));
  return decodedText(input.range(start, end), file.path, decoding);
}

const ENCODING_CURE =
  'Give its encoding, such as { encoding: "windows-1252" } or { encoding: "utf-16le" }, ' +
  'or replace such bytes with { onInvalid: "replace" }.';

export function invalidTextError(place: string, encoding: string): HibanaError {
  return new HibanaError(`${place} has bytes that are not valid ${encoding.toUpperCase()}. ${ENCODING_CURE}`);
}

const TAR_MAGIC_AT = 257;

const asUtf8 = (text: string): string => Buffer.from(text).toString("latin1");

/** How files that are not the text they were taken for begin, and what to say of each. */
const OTHER_KINDS = [
  ["\x1f\x8b", "compressed. Give it the extension .gz"],
  ["\x28\xb5\x2f\xfd", "compressed. Give it the extension .zst"],
  ["BZh91AY&", "compressed. Give it the extension .bz2"],
  ["\xfd7zXZ", "compressed with xz, which is not supported. Unpack it, or compress it with gzip or zstd"],
  ["PK\x03\x04", "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV"],
  ["\xd0\xcf\x11\xe0", "an Excel or other Office file. Save the sheet as CSV"],
  ["PAR1\x15", "Parquet. Read it with sc.parquetFile or spark.read.parquet"],
  ["SEQ\x06", "a SequenceFile. Read it with sc.sequenceFile"],
  ["hibanaOF", "an object file. Read it with sc.objectFile"],
  // Byte order marks, as they look once the wrong encoding has decoded them.
  [asUtf8("\ufffe"), 'UTF-16 in the other byte order. Read it as "utf-16be" in place of "utf-16le", or the reverse'],
  [asUtf8("\xef\xbb\xbf"), "UTF-8, by its byte order mark. Leave out the encoding"],
  [asUtf8("\xff\xfe"), 'UTF-16, by its byte order mark. Read it with { encoding: "utf-16le" }'],
];

/** How many bytes at the start of a file are a byte order mark. Refuses UTF-16, which can pass for UTF-8 with NULs. */
export function checkStart(bytes: Buffer, path: string, decoding: TextDecoding): number {
  const head = bytes.toString("latin1", 0, 8);
  if (decoding.onInvalid === "error") {
    const order = /^(\xff\xfe|([^\0]\0){4})/.test(head) ? "le" : /^(\xfe\xff|(\0[^\0]){4})/.test(head) ? "be" : "";
    if (order) throw new HibanaError(`${path} is UTF-16, not UTF-8. Read it with { encoding: "utf-16${order}" }.`);
    const other = OTHER_KINDS.find(([signature]) => head.startsWith(signature));
    if (other) throw new HibanaError(`${path} is ${other[1]}.`);
    if (/^ustar(\0| {2}\0)/.test(bytes.toString("latin1", TAR_MAGIC_AT, TAR_MAGIC_AT + 8))) {
      throw new HibanaError(`${path} is a tar archive. Unpack it, and read the files in it.`);
    }
  }
  return head.startsWith("\xef\xbb\xbf") ? 3 : 0;
}

/** For a range that has met a bad line: the start of the file may show the real cause, whichever task fails first. */
export function* checkStartOf(input: InputFile, file: ListedFile, decoding: TextDecoding): Waiting<void> {
  if (!isPlain(file, decoding)) return;
  checkStart(yield* readBytes(input, 0, Math.min(file.size, 2 * TAR_MAGIC_AT)), file.path, decoding);
}
