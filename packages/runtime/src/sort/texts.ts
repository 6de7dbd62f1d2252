import { copyText, isWideColumn, type StringReader, TEXT_PADDING } from "#records";
import type { Arena } from "../store/arena.ts";
import type { RowStore } from "../store/row-store.ts";
import { halfOf } from "../store/stored.ts";

const CACHE_LINE_BYTES = 64;

/** Up to here, a loop over a string's words costs less than a call that copies it. */
const SHORT_STRING = 32;

/** The keys or the values of some pairs, which are all Latin-1 strings in an arena. */
export class Texts {
  /** The start and the end of each row's string. */
  readonly ranges: Int32Array;
  readonly view: DataView;
  /** Keeps the reads that warm the cache from being optimised away. */
  touched = 0;
  readonly #arena: Arena;

  constructor(ranges: Int32Array, arena: Arena) {
    this.ranges = ranges;
    this.view = new DataView(arena.memory.buffer);
    this.#arena = arena;
  }

  /** The strings of some rows. They are gathered after the frames and cut from one text, which stays in the cache. */
  strings(rows: Int32Array): string[] {
    const { ranges, view } = this;
    const { memory, bytes: first } = this.#arena;
    const size = this.#warm(rows);
    if (first + size + TEXT_PADDING > memory.length)
      return Array.from(rows, row => memory.toString("latin1", ranges[2 * row], ranges[2 * row + 1]));
    for (let i = 0, at = first; i < rows.length; i++) {
      const start = ranges[2 * rows[i]];
      const end = ranges[2 * rows[i] + 1];
      if (end - start > SHORT_STRING) memory.copyWithin(at, start, end);
      else copyText(view, at, view, start, end);
      at += end - start;
    }
    const text = memory.toString("latin1", first, first + size);
    const strings = new Array<string>(rows.length);
    for (let i = 0, at = 0; i < rows.length; i++)
      strings[i] = text.slice(at, (at += ranges[2 * rows[i] + 1] - ranges[2 * rows[i]]));
    return strings;
  }

  /** A loop that does little else lets the cache misses of scattered rows overlap. Gives the strings' total size. */
  #warm(rows: Int32Array): number {
    const { ranges, view } = this;
    let size = 0;
    let touched = 0;
    for (let i = 0; i < rows.length; i++) {
      const start = ranges[2 * rows[i]];
      const end = ranges[2 * rows[i] + 1];
      size += end - start;
      touched ^= view.getUint8(start) ^ view.getUint8(Math.min(start + CACHE_LINE_BYTES, end)) ^ view.getUint8(end);
    }
    this.touched = touched;
    return size;
  }
}

function addRanges({ ends, view: { byteOffset } }: StringReader, ranges: Int32Array, firstRow: number): void {
  for (let row = 0; row < ends.length - 1; row++) {
    ranges[2 * (firstRow + row)] = byteOffset + ends[row];
    ranges[2 * (firstRow + row) + 1] = byteOffset + ends[row + 1];
  }
}

/** For a store whose frames were read from the arena. Gives nothing unless that half of every pair is a Latin-1 string. */
export function textsOf(store: RowStore, half: "key" | "value", arena: Arena): Texts | undefined {
  const halves = store.frames.map(frame => halfOf(frame, half));
  if (halves.some(({ kind, column }) => kind !== "string" || isWideColumn(column))) return undefined;
  const ranges = new Int32Array(2 * store.rows);
  let row = 0;
  for (const [index, { column }] of halves.entries()) {
    addRanges(column as StringReader, ranges, row);
    row += store.frames[index].length;
  }
  return new Texts(ranges, arena);
}
