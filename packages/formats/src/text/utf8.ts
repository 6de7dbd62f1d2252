// Every text format reads UTF-8 bytes, whatever the file holds.
import { HibanaError, type ListedFile, type TextDecoding } from "#plan";
import type { ByteReader, InputFile } from "#storage";
import { codecOf } from "../compression.ts";
import { type Waiting, wait } from "../reading.ts";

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

/** How many bytes at the start of a file are a byte order mark. Refuses UTF-16, which can pass for UTF-8 with NULs. */
export function checkStart(bytes: Buffer, path: string, decoding: TextDecoding): number {
  const head = bytes.toString("latin1", 0, 8);
  if (decoding.onInvalid === "error") {
    const order = /^(\xff\xfe|([^\0]\0){4})/.test(head) ? "le" : /^(\xfe\xff|(\0[^\0]){4})/.test(head) ? "be" : "";
    if (order) throw new HibanaError(`${path} is UTF-16, not UTF-8. Read it with { encoding: "utf-16${order}" }.`);
    if (head.startsWith("\x1f\x8b")) throw new HibanaError(`${path} is compressed. Give it the extension .gz.`);
  }
  return head.startsWith("\xef\xbb\xbf") ? 3 : 0;
}
