// DuckDB keeps each string in 16 bytes: its length, then its own bytes if they are at most 12, or else a pointer.
import { isAscii } from "node:buffer";
import bindings, { type Vector } from "@duckdb/node-bindings";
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
      if (!byPage.has(key)) byPage.set(key, { row, start, end: start, bytes: undefined, ascii: undefined });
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
