import { MAX_FRAME_ROWS } from "#records";
import type { PairFrame } from "./stored.ts";

const ROW_BITS = Math.log2(MAX_FRAME_ROWS);
const ROW_MASK = MAX_FRAME_ROWS - 1;

/** What an open frame takes besides its columns. It also keeps the number of frames within a handle's bits. */
const FRAME_OVERHEAD_BYTES = 2500;

/** Pairs held in memory, still encoded. Grouping, joining and sorting move their handles, and not the records. */
export class RowStore {
  readonly frames: PairFrame[] = [];
  rows = 0;
  /** Keeps the reads that warm the cache from being optimised away. */
  touched = 0;

  add(frame: PairFrame): void {
    this.frames.push(frame);
    this.rows += frame.length;
  }

  get overheadBytes(): number {
    return this.frames.length * FRAME_OVERHEAD_BYTES;
  }

  /** The handle of each row, in the order in which they were added. */
  handles(): Int32Array {
    const handles = new Int32Array(this.rows);
    let next = 0;
    this.frames.forEach(({ length }, index) => {
      for (let row = 0; row < length; row++) handles[next++] = (index << ROW_BITS) | row;
    });
    return handles;
  }

  key(handle: number): unknown {
    return this.frames[handle >> ROW_BITS].key(handle & ROW_MASK);
  }

  /** Decodes values in one go, so that the cache misses of scattered rows overlap. */
  values(handles: Int32Array, start: number, end: number): unknown[] {
    const values = new Array(end - start);
    for (let i = start; i < end; i++) values[i - start] = this.value(handles[i]);
    // A string is a slice of its frame's text, which nothing has read yet.
    let touched = 0;
    for (let i = 0; i < values.length && typeof values[i] === "string"; i++) {
      const text: string = values[i];
      if (text !== "") touched ^= text.charCodeAt(0) ^ text.charCodeAt(text.length - 1);
    }
    this.touched = touched;
    return values;
  }

  value(handle: number): unknown {
    return this.frames[handle >> ROW_BITS].value(handle & ROW_MASK);
  }
}
