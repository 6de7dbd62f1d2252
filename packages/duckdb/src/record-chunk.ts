import type { DuckDBDataChunk } from "@duckdb/node-api";
import bindings from "@duckdb/node-bindings";
import { describeRecord, HibanaError } from "#base";
import { CodeCache, compileTemplate, FLAT_BATCH_ROWS } from "#records";
import type { DataType, Field } from "#schema";
import { sweepAfter } from "./sweep.ts";
import { fieldOf, isObject, type Refusal, writeColumn } from "./to-engine.ts";
import { copyToVector, type Packed } from "./vector-writer.ts";
import { pointAtTexts } from "./write-strings.ts";

export const CHUNK_ROWS: number = FLAT_BATCH_ROWS;

/** Wide rows end a chunk before it has its full number. */
export const MAX_CHUNK_BYTES: number = 2 ** 22;

type Splitter = (record: unknown, columns: unknown[][], row: number) => void;

let splitters: CodeCache<Splitter> | undefined;

/** Compiled for the keys, since a property that is read by a variable is several times slower. */
function splitterOf(keys: (string | number)[]): Splitter {
  const stores = keys.map((key, index) => {
    const literal = JSON.stringify(key);
    return `columns[${index}][row] = ${key in Object.prototype ? `fieldOf(record, ${literal})` : `record[${literal}]`};`;
  });
  const body = `return (record, columns, row) => { ${stores.join(" ")} };`;
  return (splitters ??= new CodeCache()).get(body, () => compileTemplate("columns", body, { fieldOf }));
}

/** A class such as decimal.js's may print as a number, and `pg` gives a bigint as text. */
function cureFor(value: unknown, { kind }: DataType): string {
  const name = isObject(value) ? Object.getPrototypeOf(value)?.constructor?.name : undefined;
  if (name && name !== "Object") return `It is of the class ${name}: convert it first, or pass a type that fits it.`;
  if (typeof value === "string" && kind === "long") return "Text must be a plain integer of at most 64 bits.";
  return "Pass a schema that fits every row, or convert the value first.";
}

export const refusalOf =
  ({ name }: Field): Refusal =>
  (value, expected) =>
    new HibanaError(
      `The column ${name} cannot hold ${describeRecord(value)}, which is no ${expected.kind}. ${cureFor(value, expected)}`,
    );

function checkRequired({ name, nullable }: Field, values: unknown[]): void {
  if (!nullable && values.some(value => value === null || value === undefined)) {
    throw new HibanaError(`The column ${name} is NOT NULL, but a row has no value for it.`);
  }
}

/** An array for each column, of at most `CHUNK_ROWS` values. */
export type ChunkValues = (unknown[] | Packed)[];

export function writeChunk(chunk: DuckDBDataChunk, columns: Field[], values: ChunkValues, timeZone?: string): void {
  sweepAfter(columns.length);
  chunk.rowCount = values[0].length;
  for (const [index, column] of columns.entries()) {
    const [vector, own] = [bindings.data_chunk_get_vector(chunk.chunk, index), values[index]];
    if (!Array.isArray(own)) {
      own.fill?.(vector);
      if (own.text) pointAtTexts(vector, own.data as Int32Array, own.text);
      copyToVector(vector, own.data, own.validity);
    } else {
      checkRequired(column, own);
      writeColumn(vector, column.type, own, refusalOf(column), timeZone);
    }
  }
}

/** Takes records apart into columns, until there are enough for a chunk. */
export class RecordChunk {
  readonly #columns: Field[];
  readonly #splitObject: Splitter;
  readonly #splitArray: Splitter;
  #values: unknown[][] = [];
  #rows = 0;

  constructor(columns: Field[]) {
    this.#columns = columns;
    this.#splitObject = splitterOf(columns.map(({ name }) => name));
    this.#splitArray = splitterOf(columns.map((_, index) => index));
    this.take();
  }

  /** A record is an array (by position), an object (by name) or, for one column, a bare value. Gives whether it is full. */
  add(record: unknown): boolean {
    const values = this.#values;
    if (Array.isArray(record) && record.length === values.length) this.#splitArray(record, values, this.#rows);
    else if (isObject(record)) this.#splitObject(record, values, this.#rows);
    else if (values.length === 1 && !Array.isArray(record)) values[0][this.#rows] = record;
    else {
      throw new HibanaError(
        `The record ${describeRecord(record)} is no row of the columns ${this.#columns.map(({ name }) => name).join(", ")}. ` +
          `Give an object, or an array of ${values.length} values, or pass a schema that fits.`,
      );
    }
    return ++this.#rows === CHUNK_ROWS;
  }

  /** Gives the columns so far, and starts afresh. */
  take(): unknown[][] {
    const values = this.#values;
    for (const column of values) column.length = this.#rows;
    this.#values = this.#columns.map(() => new Array(CHUNK_ROWS));
    this.#rows = 0;
    return values;
  }
}
