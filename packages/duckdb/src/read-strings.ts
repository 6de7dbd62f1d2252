// DuckDB keeps each string in 16 bytes: its length, then its own bytes if they are at most 12, or else a pointer.

import { isAscii } from "node:buffer";
import bindings, { type Vector } from "@duckdb/node-bindings";
import { HibanaError } from "#base";
import { TEXT_PADDING, TextRanges } from "#records";
import { INLINE_BYTES, STRING_BYTES, WORD } from "./types.ts";

const PAGE_BITS = 12;
const IN_PAGE = 2 ** PAGE_BITS - 1;

/** The memory from the first to the last of the strings that begin in one page. All of it is therefore mapped. */
interface Span {
  /** The row whose pointer is the lowest. */
  row: number;
  /** Both count from the start of the page. */
  start: number;
  end: number;
  bytes?: Buffer;
  ascii?: string;
  view?: DataView;
}

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** The halves of a pointer stay apart, since V8 is much faster with 32-bit integers. */
function spansOf(words: Int32Array, isValid: ((row: number) => boolean) | undefined, count: number): Span[] {
  const spans = new Array<Span>(count);
  const byPage = new Map<number, Span>();
  let page = -1;
  let high = 0;
  let span!: Span;
  for (let row = 0; row < count; row++) {
    const length = words[4 * row];
    if (length <= INLINE_BYTES || (isValid && !isValid(row))) continue;
    const low = words[4 * row + 2];
    const start = low & IN_PAGE;
    if (low >>> PAGE_BITS !== page || words[4 * row + 3] !== high) {
      page = low >>> PAGE_BITS;
      high = words[4 * row + 3];
      const key = high * (WORD / 2 ** PAGE_BITS) + page;
      if (!byPage.has(key))
        byPage.set(key, { row, start, end: start, bytes: undefined, ascii: undefined, view: undefined });
      span = byPage.get(key)!;
    }
    if (start < span.start) {
      span.row = row;
      span.start = start;
    }
    if (start + length > span.end) span.end = start + length;
    spans[row] = span;
  }
  return spans;
}

/** The memory from a row's pointer on. */
const fetched = (data: Uint8Array, row: number, size: number): Uint8Array =>
  bindings.get_data_from_pointer(data.buffer as ArrayBuffer, data.byteOffset + row * STRING_BYTES + 8, size);

/** Past these, making each string is no slower. */
const MAX_RUNS = 64;
const MAX_RUN_BYTES = 2 ** 20;

/**
 * The strings of a vector that has no null, without making them: ranges of a copy of the vector, followed by copies of
 * the runs of memory in which the longer ones lie end to end. Gives nothing unless they are ASCII, and in few runs.
 */
export function readAscii(vector: Vector, count: number): TextRanges | undefined {
  const data = bindings.vector_get_data(vector, count * STRING_BYTES);
  const words = new Int32Array(data.buffer, data.byteOffset, count * 4);
  const ranges = new Int32Array(2 * count);
  const runRows: number[] = [];
  let [size, inlineBits, nextLow, high] = [count * STRING_BYTES, 0, 0, 0];
  for (let row = 0; row < count; row++) {
    const length = words[4 * row];
    if (length <= INLINE_BYTES) {
      inlineBits |= words[4 * row + 1] | words[4 * row + 2] | words[4 * row + 3];
      ranges[2 * row + 1] = (ranges[2 * row] = row * STRING_BYTES + 4) + length;
      continue;
    }
    const low = words[4 * row + 2];
    if (low !== nextLow || words[4 * row + 3] !== high || runRows.length === 0) runRows.push(row);
    high = words[4 * row + 3];
    nextLow = low + length;
    // The next address lies past a multiple of 2³².
    if (low < 0 && nextLow >= 0) high++;
    ranges[2 * row] = size;
    ranges[2 * row + 1] = size += length;
  }
  if ((inlineBits & 0x80808080) !== 0 || runRows.length > MAX_RUNS || size > MAX_RUN_BYTES) return undefined;
  const bytes = Buffer.allocUnsafe(size + TEXT_PADDING);
  bytes.set(data);
  for (const [run, row] of runRows.entries()) {
    const end = run + 1 < runRows.length ? ranges[2 * runRows[run + 1]] : size;
    bytes.set(fetched(data, row, end - ranges[2 * row]), ranges[2 * row]);
  }
  return isAscii(bytes.subarray(data.length, size)) ? new TextRanges(ranges, bytes) : undefined;
}

/** A call into the addon costs more than the rest of a row, so strings that lie together are fetched together. */
export function readStrings(
  vector: Vector,
  isValid: ((row: number) => boolean) | undefined,
  count: number,
  isText: boolean,
): unknown[] {
  const data = asBuffer(bindings.vector_get_data(vector, count * STRING_BYTES));
  const words = new Int32Array(data.buffer, data.byteOffset, count * 4);
  const spans = spansOf(words, isValid, count);
  const inline = data.toString("latin1");
  const values = new Array(count);
  const decode = (bytes: Buffer, start: number, end: number): unknown =>
    isText ? bytes.toString("utf8", start, end) : Buffer.from(bytes.subarray(start, end));

  for (let row = 0; row < count; row++) {
    const length = words[4 * row];
    if (isValid && !isValid(row)) {
      values[row] = null;
    } else if (length <= INLINE_BYTES) {
      const start = row * STRING_BYTES + 4;
      const isPlain = isText && ((words[4 * row + 1] | words[4 * row + 2] | words[4 * row + 3]) & 0x80808080) === 0;
      values[row] = isPlain ? inline.slice(start, start + length) : decode(data, start, start + length);
    } else {
      const span = spans[row];
      if (!span.bytes) {
        span.bytes = asBuffer(fetched(data, span.row, span.end - span.start));
        if (isText && isAscii(span.bytes)) span.ascii = span.bytes.toString("latin1");
      }
      const start = (words[4 * row + 2] & IN_PAGE) - span.start;
      values[row] = span.ascii?.slice(start, start + length) ?? decode(span.bytes, start, start + length);
    }
  }
  return values;
}

/** Past this, one call copies a string sooner than a loop over its words. */
const MAX_LOOPED_BYTES = 128;

/** The strings at some rows of a vector's `data`, end to end. A negative row gives an empty one. */
export function readBytes(data: Uint8Array, rows: Int32Array): { values: Uint8Array; offsets: Int32Array } {
  const count = data.length / STRING_BYTES;
  const words = new Int32Array(data.buffer, data.byteOffset, count * 4);
  const isWanted = new Uint8Array(count);
  const offsets = new Int32Array(rows.length + 1);
  let size = 0;
  for (let i = 0; i < rows.length; i++) {
    if (rows[i] >= 0) {
      isWanted[rows[i]] = 1;
      size += words[4 * rows[i]];
    }
    offsets[i + 1] = size;
  }
  if (size >= 2 ** 31) throw new HibanaError("Two thousand rows of a column hold over 2 GB. Make its values shorter.");
  const spans = spansOf(words, row => isWanted[row] === 1, count);
  // A short string is copied as three whole words, and the next one overwrites what is too much.
  const values = new Uint8Array(size + INLINE_BYTES);
  const target = new DataView(values.buffer);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row < 0) continue;
    const at = offsets[i];
    const length = words[4 * row];
    if (length <= INLINE_BYTES) {
      for (let word = 0; word < 3; word++) target.setInt32(at + 4 * word, words[4 * row + 1 + word], true);
      continue;
    }
    const span = spans[row];
    const bytes = (span.bytes ??= asBuffer(fetched(data, span.row, span.end - span.start)));
    const start = (words[4 * row + 2] & IN_PAGE) - span.start;
    if (length > MAX_LOOPED_BYTES) bytes.copy(values, at, start, start + length);
    else {
      const source = (span.view ??= new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
      for (let done = 0; done < length - 4; done += 4)
        target.setInt32(at + done, source.getInt32(start + done, true), true);
      target.setInt32(at + length - 4, source.getInt32(start + length - 4, true), true);
    }
  }
  return { values: values.subarray(0, size), offsets };
}
