// Every text format reads UTF-8 bytes, whatever the file holds.
import { HibanaError } from "#base";
import type { ListedFile, TextDecoding } from "#plan";
import type { ByteReader, InputFile } from "#storage";
import { codecOf } from "../compression.ts";
import { fill, type OpenRange, readBytes, type Waiting, wait } from "../reading.ts";
import { MARK_BYTES, markedEncoding, startingWith, transcoded } from "./encodings.ts";

/** Whether the file's own bytes are the UTF-8 text, unless a byte order mark says otherwise. */
export const isPlain = (file: ListedFile, decoding: TextDecoding): boolean =>
  decoding.encoding === "utf-8" && !codecOf(file.path);

function* markOf(input: InputFile, file: ListedFile): Waiting<string | undefined> {
  return markedEncoding(yield* readBytes(input, 0, Math.min(file.size, MARK_BYTES)));
}

/** UTF-16 cannot be cut at line ends, and the driver has not seen its mark. So a file's first range reads it all. */
export function* rangeOfText(open: OpenRange): Waiting<OpenRange | undefined> {
  const { input, range } = open;
  const isWhole = range.start === 0 && range.end === range.size && open.keepOneIn === 1;
  if (isWhole || !(yield* markOf(input, range))?.startsWith("utf-16")) return open;
  return range.start === 0 ? { ...open, range: { ...range, end: range.size }, keepOneIn: 1 } : undefined;
}

export function* openUtf8(
  input: InputFile,
  file: ListedFile,
  decoding: TextDecoding,
  start: number,
  end: number,
): Waiting<ByteReader> {
  const decompressing = codecOf(file.path) && (yield* wait(import("../decoding.ts")));
  let mark = start > 0 && decoding.encoding !== "utf-8" ? yield* markOf(input, file) : undefined;
  let reader = input.range(start, end);
  if (decompressing) reader = decompressing.decompressed(reader, file.path);
  if (start === 0) {
    const head = Buffer.alloc(MARK_BYTES);
    try {
      reader = startingWith(head.subarray(0, yield* fill(reader, head)), reader);
    } catch (error) {
      reader.close();
      throw error;
    }
    mark = markedEncoding(head);
  }
  const encoding = mark ?? decoding.encoding;
  if (encoding === "utf-8") return reader;
  return transcoded(reader, { ...decoding, encoding }, () => invalidTextError(file.path, encoding));
}

const ENCODING_CURE =
  'Give its encoding, such as { encoding: "windows-1252" } or { encoding: "utf-16le" }, ' +
  'or replace such bytes with { onInvalid: "replace" }.';

export function invalidTextError(place: string, encoding: string): HibanaError {
  return new HibanaError(`${place} has bytes that are not valid ${encoding.toUpperCase()}. ${ENCODING_CURE}`);
}

const TAR_MAGIC_AT = 257;

/** How files that are not the text they were taken for begin, and what to say of each. */
const OTHER_KINDS = [
  ["\x1f\x8b", "compressed. Give it the extension .gz"],
  ["\x28\xb5\x2f\xfd", "compressed. Give it the extension .zst"],
  ["BZh91AY&", "compressed. Give it the extension .bz2"],
  ["\xfd7zXZ", "compressed with xz, which is not supported. Unpack it, or compress it with gzip or zstd"],
  ["PK\x03\x04", "a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV"],
  ["\xd0\xcf\x11\xe0", "an Excel or other Office file. Save the sheet as CSV"],
  ["PAR1\x15", "Parquet. Read it with sc.parquetFile or spark.read.parquet"],
  ["Obj\x01", 'Avro. Read it with spark.read.format("avro")'],
  ["SEQ\x06", "a SequenceFile. Read it with sc.sequenceFile"],
  ["hibanaOF", "an object file. Read it with sc.objectFile"],
  // The mark of little-endian UTF-32 begins as that of UTF-16 does, and has been decoded as that.
  ...["\xef\xbb\xbf\0", "\0\0\xfe\xff"].map(mark => [mark, "UTF-32, which is not supported. Save it as UTF-8"]),
];

/** How many bytes at the start of a file are a byte order mark. Refuses UTF-16 with no mark, which can pass for UTF-8 with NULs. */
export function checkStart(bytes: Buffer, path: string, decoding: TextDecoding): number {
  const head = bytes.toString("latin1", 0, 8);
  if (decoding.onInvalid === "error") {
    const order = /^([^\0]\0){4}/.test(head) ? "le" : /^(\0[^\0]){4}/.test(head) ? "be" : "";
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
