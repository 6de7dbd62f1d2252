// DuckDB keeps each string in 16 bytes: its length, then its own bytes if they are at most 12, or else a pointer.
import { isAscii } from "node:buffer";
import bindings, { type Vector } from "@duckdb/node-bindings";
import { INLINE_BYTES, STRING_BYTES, WORD } from "./types.ts";

const PAGE_BYTES = 4096;

/** The memory from the first to the last of the strings that begin in one page. All of it is therefore mapped. */
interface Span {
  /** The row whose pointer is the lowest. */
  row: number;
  start: number;
  length: number;
  bytes?: Buffer;
  ascii?: string;
}

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

const addressAt = (words: Uint32Array, row: number): number => words[4 * row + 3] * WORD + words[4 * row + 2];

function spansOf(words: Uint32Array, isValid: ((row: number) => boolean) | undefined, count: number): Span[] {
  const spans = new Array<Span>(count);
  const byPage = new Map<number, Span>();
  let lastPage = -1;
  let span!: Span;
  for (let row = 0; row < count; row++) {
    if (words[4 * row] <= INLINE_BYTES || (isValid && !isValid(row))) continue;
    const start = addressAt(words, row);
    // Where pointers carry a tag in their top byte, they are too large to compare, and each is a span of its own.
    if (!Number.isSafeInteger(start)) {
      spans[row] = { row, start, bytes: undefined, length: words[4 * row], ascii: undefined };
      continue;
    }
    const page = Math.floor(start / PAGE_BYTES);
    if (page !== lastPage) {
      if (!byPage.has(page)) byPage.set(page, { row, start, bytes: undefined, length: 0, ascii: undefined });
      span = byPage.get((lastPage = page))!;
    }
    if (start < span.start) {
      span.row = row;
      span.length += span.start - start;
      span.start = start;
    }
    span.length = Math.max(span.length, start - span.start + words[4 * row]);
    spans[row] = span;
  }
  return spans;
}

/** A call into the addon costs more than the rest of a row, so strings that lie together are fetched together. */
export function readStrings(
  vector: Vector,
  isValid: ((row: number) => boolean) | undefined,
  count: number,
  isText: boolean,
): unknown[] {
  const data = asBuffer(bindings.vector_get_data(vector, count * STRING_BYTES));
  const words = new Uint32Array(data.buffer, data.byteOffset, count * 4);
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
        const pointerOffset = data.byteOffset + span.row * STRING_BYTES + 8;
        span.bytes = asBuffer(bindings.get_data_from_pointer(data.buffer as ArrayBuffer, pointerOffset, span.length));
        if (isText && isAscii(span.bytes)) span.ascii = span.bytes.toString("latin1");
      }
      const start = (addressAt(words, row) - span.start) | 0;
      values[row] = span.ascii?.slice(start, start + length) ?? decode(span.bytes, start, start + length);
    }
  }
  return values;
}
