// A batch, as compiled loops read it.
import { isUtf8 } from "node:buffer";
import { Chunk, type Source } from "#compiler";
import { ByteLines } from "#formats";
import type { Reader } from "#records";
import type { Batch } from "../loop/segment.ts";
import { Stream } from "../loop/streams.ts";

/** Rows that one loop can read. */
export interface Stretch {
  /** Absent if the rows must be parsed first. */
  source?: Source;
  /** Equal for equal sources. */
  key: string;
  end: number;
}

export interface Input {
  length: number;
  data: unknown;
  /** Whether `plain` parses the rows, so that a loop of another kind may take them. A bad one ends the input. */
  parses?: boolean;
  /** The stretch that begins at a row, for rising rows. To be asked for again after any other code has run. */
  stretchAt(row: number): Stretch;
  /** Some rows, for the plain loop. */
  plain(start: number, end: number): Batch;
}

const keys = new WeakMap<Reader, string>();
const ITEMS: Reader = { kind: "item", at: 0 };

function columnsInput(reader: Reader, data: unknown[], length: number, plain: Input["plain"]): Input {
  if (!keys.has(reader)) keys.set(reader, JSON.stringify(reader));
  const stretch: Stretch = { source: { kind: "columns", reader }, key: keys.get(reader)!, end: length };
  return { length, data, stretchAt: () => stretch, plain };
}

const ASCII_LINES = { source: { kind: "lines", isAscii: true }, key: "ascii" } as const;
const OTHER_LINES = { source: { kind: "lines", isAscii: false }, key: "utf-8" } as const;

/** Past this share of lines that are not ASCII, a chunk of CSV or JSON is parsed whole. */
const MAX_SHARE_OF_OTHER_LINES = 0.3;

function linesInput(batch: ByteLines): Input | undefined {
  const chunk = Chunk.only;
  if (!chunk.load(batch.bytes) || !(chunk.isAscii || isUtf8(batch.bytes))) return undefined;
  const length = (batch.count = chunk.lines);
  let { generation } = chunk;
  // While this loop waits, another of the same task may read a file of its own.
  const loaded = (): Chunk => {
    if (generation !== chunk.generation) chunk.load(batch.bytes);
    ({ generation } = chunk);
    return chunk;
  };
  const { format } = batch;
  if (format && chunk.otherLineCount > MAX_SHARE_OF_OTHER_LINES * length) return undefined;
  const ascii: Stretch = {
    ...(format ? { source: { kind: "formatted", format }, key: format.key } : ASCII_LINES),
    end: 0,
  };
  const other: Stretch = { ...(format ? { key: "" } : OTHER_LINES), end: 0 };
  const offsetOf = (row: number): number => (row < length ? loaded().lineStarts[row] : batch.bytes.length);
  let next = 0;
  const input: Input = {
    length,
    data: undefined,
    parses: format !== undefined,
    stretchAt(row) {
      const { otherLines } = loaded();
      while (otherLines[next] < row) next++;
      const isAscii = otherLines[next] > row;
      if (isAscii) ascii.end = otherLines[next];
      else if (other.end <= row) {
        other.end = row + 1;
        for (let at = next + 1; other.end < length && otherLines[at] === other.end; at++) other.end++;
      }
      return isAscii ? ascii : other;
    },
    plain(start, end) {
      if (!format)
        return end - start === length
          ? batch
          : Array.from({ length: end - start }, (_, i) => loaded().decodedLine(start + i));
      const records = batch.recordsBetween(offsetOf(start), offsetOf(end));
      if (batch.failure) input.length = 0;
      return records;
    },
  };
  return input;
}

export function inputOf(batch: Batch): Input | undefined {
  if (batch instanceof Stream) return undefined;
  if (batch instanceof ByteLines) return linesInput(batch) ?? (batch.format && inputOf(batch.records()));
  if (Array.isArray(batch)) return columnsInput(ITEMS, [batch], batch.length, (start, end) => batch.slice(start, end));
  const { length, at, key, value } = batch;
  const plain = (start: number, end: number): Batch => {
    if (end - start === length) return batch;
    const from =
      (read: (row: number) => unknown) =>
      (row: number): unknown =>
        read(start + row);
    return {
      length: end - start,
      layout: key ? "some pairs" : "some rows",
      at: from(at),
      key: key && from(key),
      value: value && from(value),
    };
  };
  const columnar = batch.columnar?.();
  return columnar && columnsInput(columnar.reader, columnar.data, length, plain);
}
