// A handle is one integer that names a row of a store: the number of its frame, and then `ROW_BITS` bits of its row there.
import {
  type ClassRegistry,
  isWideColumn,
  MAX_FRAME_ROWS,
  type Reader,
  readerOf,
  reshaped,
  type Shape,
  shiftedReader,
  unionOfShapes,
} from "#records";
import type { PairFrame } from "./stored.ts";

const ROW_BITS = Math.log2(MAX_FRAME_ROWS);
const ROW_MASK = MAX_FRAME_ROWS - 1;

/** What an open frame takes besides its columns. It also keeps the number of frames within a handle's bits. */
const FRAME_OVERHEAD_BYTES = 2500;

const NO_PAIRS: Shape = { kind: "tuple", items: [{ kind: "none" }, { kind: "none" }] };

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

  /** Reads a pair's halves by its handle, from data that has `first` entries before this. Nothing unless all are pairs. */
  columnar(first: number, classes: ClassRegistry): { key: Reader; value: Reader; data: unknown[] } | undefined {
    const shapes = new Set(this.frames.map(frame => frame.stored?.shape));
    if (shapes.has(undefined)) return undefined;
    const shape = [...(shapes as Set<Shape>)].reduce(unionOfShapes, NO_PAIRS);
    const others = [...shapes].filter(own => JSON.stringify(own) !== JSON.stringify(shape));
    const columns = this.frames.map(
      frame => (others.includes(frame.stored!.shape) ? reshaped(frame, shape, classes) : frame).stored!.columns,
    );
    const data = (columns[0] ?? []).map((_, index) => columns.map(own => own[index]));
    const { items } = shiftedReader(
      readerOf(shape, index => data[index].some(isWideColumn)),
      first,
    ) as Reader & { kind: "tuple" };
    const [key, value] = items.map((item): Reader => ({ kind: "stored", rowBits: ROW_BITS, item }));
    return { key, value, data };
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
