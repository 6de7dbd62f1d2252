import { KEY_BATCH, type KeyTable, type StringReader } from "#records";
import { RowStore } from "../store/row-store.ts";
import { halfOf, type PairFrame, type SizedFrame } from "../store/stored.ts";
import { KeySample } from "./key-sample.ts";

/** A row's key number, and its handle both unsorted and sorted. */
const BYTES_PER_ROW = 12;

/** Integers and short texts go straight from their column. */
function stageKeys(table: KeyTable, frame: PairFrame, start: number, end: number): void {
  const { sought } = table;
  const { kind, column } = halfOf(frame, "key");
  if (kind === "int") {
    for (let row = start; row < end; row++) sought.addInt((column as Int32Array)[row]);
  } else if (kind === "string" && (column as StringReader).openBytes()) {
    const { view, ends } = column as StringReader;
    for (let row = start; row < end; row++)
      sought.addText(view, ends[row], ends[row + 1]) || table.stage(frame.key(row));
  } else {
    for (let row = start; row < end; row++) table.stage(frame.key(row));
  }
}

/** Gives each pair of a frame the row of its key in the table, or -1 for a key that is absent and not inserted. */
export function keyRowsOf(table: KeyTable, frame: PairFrame, insert: boolean): Int32Array {
  const keyRows = new Int32Array(frame.length);
  for (let start = 0; start < frame.length; start += KEY_BATCH) {
    const end = Math.min(frame.length, start + KEY_BATCH);
    stageKeys(table, frame, start, end);
    table.resolve(insert);
    keyRows.set(table.rows.subarray(0, end - start), start);
  }
  return keyRows;
}

/** The rows of one input, arranged by key. Several inputs may share a table. */
export class Grouping {
  readonly store: RowStore = new RowStore();
  /** After `arrange`: the handles of the key in row `k` of the table are from `starts[k]` up to `starts[k + 1]`. */
  starts: Int32Array = new Int32Array(0);
  handles: Int32Array = new Int32Array(0);
  encodedBytes = 0;
  readonly sample: KeySample = new KeySample();
  readonly #table: KeyTable;
  readonly #keyRows: Int32Array[] = [];

  constructor(table: KeyTable) {
    this.#table = table;
  }

  /** What it takes in memory, less the table. */
  get bytes(): number {
    return this.encodedBytes + this.store.overheadBytes + this.store.rows * BYTES_PER_ROW;
  }

  add(frame: SizedFrame): void {
    this.store.add(frame);
    this.encodedBytes += frame.bytes;
    const keyRows = keyRowsOf(this.#table, frame, true);
    this.#keyRows.push(keyRows);
    this.sample.add(keyRows);
  }

  /** A counting sort, so each key's rows stay in the order in which they came. */
  arrange(): void {
    // Counted two places up, so that filling moves each start down into its own place.
    const starts = new Int32Array(this.#table.size + 2);
    for (const keyRows of this.#keyRows) for (let i = 0; i < keyRows.length; i++) starts[keyRows[i] + 2]++;
    for (let i = 2; i < starts.length; i++) starts[i] += starts[i - 1];
    const unsorted = this.store.handles();
    const handles = new Int32Array(unsorted.length);
    let next = 0;
    for (const keyRows of this.#keyRows.splice(0)) {
      for (let i = 0; i < keyRows.length; i++) handles[starts[keyRows[i] + 1]++] = unsorted[next++];
    }
    this.starts = starts;
    this.handles = handles;
  }

  values(keyRow: number): unknown[] {
    return this.store.values(this.handles, this.starts[keyRow], this.starts[keyRow + 1]);
  }
}
