// How a compiled loop hands rows to a writer of files or to DuckDB without making them. It fills an encoder's columns,
// and the writer takes a batch of those at a time.
//
// This is only a short cut. It serves rows of numbers, booleans, ASCII strings and nulls, and a writer may decline any
// batch. Those rows are then made after all, and they and all later ones go the ordinary way. So every conversion that
// needs care, and every error, stays in one place.
import { isAscii } from "node:buffer";
import { type Appender, appenderFor, type Columns } from "./append-template.ts";
import { NO_CLASSES } from "./classes.ts";
import { type Column, DoubleColumn, IntColumn, StringColumn } from "./columns.ts";
import { rowsIn } from "./encoder.ts";
import { NONE, type Shape, widen } from "./shape.ts";

/** Batches begin at multiples of this many rows, so a writer cuts its own in the same places either way. */
export const FLAT_BATCH_ROWS = 2048;

/** Longer strings are better left to Node's own routines. */
const MAX_BATCH_BYTES = 2 ** 20;

const FLAT_KINDS = ["none", "int", "double", "boolean", "string"] as const;

/** Every column has every member, so that V8 sees one kind of object. */
export interface FlatColumn {
  kind: (typeof FLAT_KINDS)[number];
  /** If values may be missing: the index of each row's value, or `NULL_ROW` or `UNDEFINED_ROW`. */
  indexes: Int32Array | undefined;
  /** Integers, or booleans as 0 and 1, or where each string begins and the last one ends. */
  ints: Int32Array;
  doubles: Float64Array;
  /** The strings. `TEXT_PADDING` more bytes can be read after them. */
  bytes: Buffer;
  view: DataView;
  characters: number;
}

/** It is valid until the next row is added. */
export interface FlatBatch {
  length: number;
  form: "object" | "array" | "value";
  /** Those of an object's fields. */
  names: string[];
  columns: FlatColumn[];
}

export const DECLINED: unique symbol = Symbol("declined");

/** What either method gives, but for `DECLINED`, is passed on to the loop. */
export interface FlatWriter {
  write(record: unknown): unknown;
  writeFlat(batch: FlatBatch): unknown;
}

const NOTHING = {
  indexes: undefined,
  ints: new Int32Array(0),
  doubles: new Float64Array(0),
  bytes: Buffer.alloc(0),
  view: new DataView(new ArrayBuffer(0)),
  characters: 0,
};

const fieldsOf = (shape: Shape): Shape[] => ("items" in shape ? shape.items : [shape]);
const kindOf = (field: Shape): FlatColumn["kind"] => (field.kind === "optional" ? field.item : field).kind as never;

const isFlat = (shape: Shape): boolean =>
  fieldsOf(shape).length > 0 && fieldsOf(shape).every(field => FLAT_KINDS.includes(kindOf(field)));

/** Gives nothing if a string is not ASCII. */
function batchOf(shape: Shape, all: Column[], length: number): FlatBatch | undefined {
  const columns: FlatColumn[] = [];
  let next = 0;
  for (const field of fieldsOf(shape)) {
    const column: FlatColumn = { kind: kindOf(field), ...NOTHING };
    if (field.kind === "optional") column.indexes = (all[next++] as IntColumn).data;
    const values = column.kind === "none" ? undefined : all[next++];
    if (values instanceof IntColumn) column.ints = values.data;
    else if (values instanceof DoubleColumn) column.doubles = values.data;
    else if (values instanceof StringColumn) {
      const text = values.latin1();
      if (!text || !isAscii(text.bytes.subarray(0, text.ends[values.length]))) return undefined;
      column.ints = text.ends;
      column.bytes = text.bytes;
      column.view = text.view;
      column.characters = text.ends[values.length];
    }
    columns.push(column);
  }
  if (shape.kind === "object") return { length, form: "object", names: shape.names, columns };
  return { length, form: shape.kind === "tuple" ? "array" : "value", names: [], columns };
}

/** Only the fields are looked at, since widening a shape would walk all of a nested record. */
function mayBeFlat(record: unknown): boolean {
  const isLeaf = (value: unknown): boolean => typeof value !== "object" || value === null;
  if (isLeaf(record)) return true;
  const prototype = Object.getPrototypeOf(record);
  return (prototype === Object.prototype || prototype === Array.prototype) && Object.values(record!).every(isLeaf);
}

export class FlatRows {
  /** `ordinary` until a compiled loop asks, `wanted` until the next batch begins, and `ended` for good. */
  state: "ordinary" | "wanted" | "flat" | "ended" = "ordinary";
  /** While `hasRoom`, a compiled loop that was made for this appender adds to the columns itself, and calls `added`. */
  appender: Appender | undefined;
  columns: Columns = { all: [] };
  /** A batch's last row comes through `add`, whose caller can be made to wait. */
  hasRoom = false;
  /** How many it has been given in all. */
  records = 0;
  readonly #writer: FlatWriter;
  #rows = 0;
  #plainRows = 0;
  #bytes = 0;

  constructor(writer: FlatWriter) {
    this.#writer = writer;
  }

  add(record: unknown): unknown {
    if (this.state === "wanted" && this.records > 0 && this.records % FLAT_BATCH_ROWS === 0) this.state = "flat";
    if (this.state === "flat") return this.#addFlat(record);
    this.records++;
    return this.#writer.write(record);
  }

  added(bytes: number): void {
    this.records++;
    this.#bytes += bytes;
    this.hasRoom = ++this.#rows < FLAT_BATCH_ROWS - 1 && this.#bytes < MAX_BATCH_BYTES;
  }

  #addFlat(record: unknown): unknown {
    const bytes = this.appender?.append(this.columns, record) ?? -1;
    if (bytes >= 0) this.added(bytes);
    else {
      const records = [...this.#take(), record];
      this.records++;
      if (!mayBeFlat(record) || !this.#restart(records)) return this.#end(records);
    }
    this.#plainRows++;
    if (this.#bytes >= MAX_BATCH_BYTES) return this.#end(this.#take());
    return this.#rows === FLAT_BATCH_ROWS ? this.flush() : undefined;
  }

  /** Holds the records again, in a shape that also fits the last. */
  #restart(records: unknown[]): boolean {
    const shape = widen(this.appender?.shape ?? NONE, records.at(-1), NO_CLASSES);
    if (!isFlat(shape)) return false;
    const appender = (this.appender = appenderFor(shape));
    this.columns = appender.createColumns(NO_CLASSES);
    for (const column of this.columns.all)
      if (column instanceof IntColumn || column instanceof DoubleColumn) column.makeRoom(FLAT_BATCH_ROWS);
    const sizes = records.map(record => appender.append(this.columns, record));
    if (sizes.includes(-1)) return false;
    this.records -= records.length;
    for (const bytes of sizes) this.added(bytes);
    return true;
  }

  /** Writes the rows that are held. To be called after the last. */
  flush(): unknown {
    if (this.#rows === 0) return undefined;
    const batch = batchOf(this.appender!.shape, this.columns.all, this.#rows);
    const verdict = batch ? this.#writer.writeFlat(batch) : DECLINED;
    if (verdict === DECLINED) return this.#end(this.#take());
    this.#clear();
    // The loop gets a few batches in which to take over. If it cannot, columns are a detour.
    if (this.#plainRows > 4 * FLAT_BATCH_ROWS + this.records / 4) this.#end([]);
    return verdict;
  }

  #take(): unknown[] {
    const records = this.#rows > 0 ? rowsIn(this.#rows, this.appender!, this.columns, NO_CLASSES) : [];
    this.#clear();
    return records;
  }

  #clear(): void {
    for (const column of this.columns.all) column.clear();
    this.#rows = this.#bytes = 0;
    this.hasRoom = true;
  }

  #end(records: unknown[]): unknown {
    this.state = "ended";
    this.appender = undefined;
    const verdicts = records.map(record => this.#writer.write(record)).filter(verdict => verdict !== undefined);
    return verdicts.length > 1 ? Promise.all(verdicts) : verdicts[0];
  }
}
