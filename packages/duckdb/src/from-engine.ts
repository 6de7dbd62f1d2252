// DuckDB's vectors as JavaScript values, read straight from their memory: its own converters make a bigint of every
// long and an object of every date, and round decimals.

import type { DuckDBDataChunk, DuckDBResult } from "@duckdb/node-api";
import bindings, { type Vector } from "@duckdb/node-bindings";
import { type Frame, type FrameColumn, framesFromColumns, rowsFromColumns, type TextRanges } from "#records";
import { column, type DataType, decimalValue, type Field, narrowed, variantJson } from "#schema";
import type { Connection } from "./engine.ts";
import { readAscii, readStrings } from "./read-strings.ts";
import { sweepAfter } from "./sweep.ts";
import { DAY_MS, decimalBytes, engineTypeOf, type Interval, NUMBER_ARRAYS, WORD } from "./types.ts";

type Shape = "object" | "array";
type ValueAt = (row: number) => unknown;

/** Below these, a decimal's digits and its power of ten are exact as numbers, and so their quotient rounds rightly. */
const EXACT_DIGITS = 1e15;
const EXACT_SCALE = 22;

function wordsOf(vector: Vector, bytes: number): Int32Array {
  const data = bindings.vector_get_data(vector, bytes);
  return new Int32Array(data.buffer, data.byteOffset, bytes / 4);
}

function numbersOf(vector: Vector, kind: keyof typeof NUMBER_ARRAYS, count: number): ArrayLike<number> {
  const data = bindings.vector_get_data(vector, count * NUMBER_ARRAYS[kind].BYTES_PER_ELEMENT);
  return new NUMBER_ARRAYS[kind](data.buffer as ArrayBuffer, data.byteOffset, count);
}

const bigLongAt = (words: Int32Array, at: number): bigint => (BigInt(words[at + 1]) << 32n) + BigInt(words[at] >>> 0);

function longAt(words: Int32Array, at: number): number | bigint {
  if (words[at + 1] === words[at] >> 31) return words[at];
  const value = words[at + 1] * WORD + (words[at] >>> 0);
  return Number.isSafeInteger(value) ? value : bigLongAt(words, at);
}

function digitsOf(vector: Vector, precision: number, count: number): (row: number) => number | bigint {
  const bytes = decimalBytes(precision);
  if (bytes <= 4) {
    const digits = numbersOf(vector, bytes === 2 ? "short" : "integer", count);
    return row => digits[row];
  }
  const words = wordsOf(vector, count * bytes);
  if (bytes === 8) return row => longAt(words, 2 * row);
  return row =>
    longAt(words, 4 * row + 2) === words[4 * row + 1] >> 31
      ? longAt(words, 4 * row)
      : (bigLongAt(words, 4 * row + 2) << 64n) + BigInt.asUintN(64, bigLongAt(words, 4 * row));
}

export function validityOf(vector: Vector, count: number): Uint8Array | null {
  const validity: Uint8Array | null = bindings.vector_get_validity(vector, Math.ceil(count / 64) * 8);
  // A reader often leaves a mask in which every row is valid.
  for (let i = 0; validity && 8 * i < count; i++) if (validity[i] !== 0xff) return validity;
  return null;
}

/** Reads each list by itself, since the items between lists may never have been written. */
function listReader(vector: Vector, element: DataType, count: number, isValid: (row: number) => boolean) {
  const words = wordsOf(vector, count * 16);
  const used = new Uint8Array(bindings.list_vector_get_size(vector));
  for (let row = 0; row < count; row++)
    if (isValid(row)) used.fill(1, words[4 * row], words[4 * row] + words[4 * row + 2]);
  const items = readColumn(bindings.list_vector_get_child(vector), element, used.length, item => used[item] === 1);
  return (row: number): unknown[] => items.slice(words[4 * row], words[4 * row] + words[4 * row + 2]);
}

function readerOf(vector: Vector, type: DataType, count: number, isValid: (row: number) => boolean): ValueAt {
  switch (type.kind) {
    case "null":
      return () => null;
    case "boolean": {
      const bytes = numbersOf(vector, "byte", count);
      return row => bytes[row] !== 0;
    }
    case "byte":
    case "short":
    case "integer":
    case "float":
    case "double": {
      const numbers = numbersOf(vector, type.kind, count);
      return row => numbers[row];
    }
    case "long": {
      const words = wordsOf(vector, count * 8);
      return row => longAt(words, 2 * row);
    }
    case "decimal": {
      const digitsAt = digitsOf(vector, type.precision, count);
      const unit = type.scale <= EXACT_SCALE ? Number(`1e${type.scale}`) : undefined;
      return row => {
        const digits = digitsAt(row);
        const isExact = unit && typeof digits === "number" && Math.abs(digits) < EXACT_DIGITS;
        return isExact ? digits / unit : decimalValue(BigInt(digits), type.scale);
      };
    }
    case "string":
    case "binary": {
      const values = readStrings(vector, isValid, count, type.kind === "string");
      return row => values[row];
    }
    case "variant": {
      const values = readStrings(vector, isValid, count, true);
      return row => variantJson(values[row] as string);
    }
    case "date": {
      const days = numbersOf(vector, "integer", count);
      return row => new Date(days[row] * DAY_MS);
    }
    case "timestamp":
    case "timestamp_ntz": {
      const words = wordsOf(vector, count * 8);
      return row => {
        const micros = longAt(words, 2 * row);
        if (typeof micros === "bigint") return new Date(Number((micros < 0n ? micros - 999n : micros) / 1000n));
        return new Date((micros - (((micros % 1000) + 1000) % 1000)) / 1000);
      };
    }
    case "interval": {
      const words = wordsOf(vector, count * 16);
      return (row): Interval => ({
        months: words[4 * row],
        days: words[4 * row + 1],
        microseconds: narrowed(bigLongAt(words, 4 * row + 2)),
      });
    }
    case "array":
      return listReader(vector, type.element, count, isValid);
    case "map": {
      const fields = [type.key, type.value].map((half, index) => column(String(index), half));
      const entriesAt = listReader(vector, { kind: "struct", fields }, count, isValid);
      return row => new Map((entriesAt(row) as [unknown, unknown][]).map(entry => [entry[0], entry[1]]));
    }
    case "struct": {
      const fields = type.fields.map((field, index) =>
        readColumn(bindings.struct_vector_get_child(vector, index), field.type, count, isValid),
      );
      const objects = rowsFromColumns(type.fields, "object")(fields, count);
      return row => objects[row];
    }
  }
}

/** The first `count` values of a vector, which must be of `engineTypeOf(type)`. Rows that are not `wanted` give null. */
export function readColumn(
  vector: Vector,
  type: DataType,
  count: number,
  wanted?: (row: number) => boolean,
): unknown[] {
  if (count === 0) return [];
  const validity = validityOf(vector, count);
  const isValid = (row: number): boolean =>
    (!validity || (validity[row >> 3] & (1 << (row & 7))) !== 0) && (!wanted || wanted(row));
  if (type.kind === "string") return readStrings(vector, validity || wanted ? isValid : undefined, count, true);
  if (type.kind === "long" && !validity && !wanted) return readLongs(wordsOf(vector, count * 8), count);
  const valueAt = readerOf(vector, type, count, isValid);
  const values = new Array(count);
  if (validity || wanted) for (let row = 0; row < count; row++) values[row] = isValid(row) ? valueAt(row) : null;
  else for (let row = 0; row < count; row++) values[row] = valueAt(row);
  return values;
}

function readLongs(words: Int32Array, count: number): unknown[] {
  const values = new Array(count);
  for (let row = 0; row < count; row++) values[row] = longAt(words, 2 * row);
  return values;
}

/** Narrows them in place. */
function smallLongs(words: Int32Array, count: number): Int32Array | undefined {
  for (let row = 0; row < count; row++)
    if ((words[row] = words[2 * row]) >> 31 !== words[2 * row + 1]) return undefined;
  return words.subarray(0, count);
}

/** A copy of a vector that has no null, if its values need not be made. */
function plainColumn(vector: Vector, { kind }: DataType, count: number): FrameColumn | undefined {
  switch (kind) {
    case "boolean":
      return { kind, values: new Int32Array(numbersOf(vector, "byte", count)) };
    case "byte":
    case "short":
      return { kind: "int", values: new Int32Array(numbersOf(vector, kind, count)) };
    case "float":
      return { kind: "double", values: new Float64Array(numbersOf(vector, kind, count)) };
    // The addon gives a copy of a vector's memory.
    case "integer":
      return { kind: "int", values: numbersOf(vector, kind, count) as Int32Array };
    case "double":
      return { kind, values: numbersOf(vector, kind, count) as Float64Array };
    case "long": {
      const values = smallLongs(wordsOf(vector, count * 8), count);
      return values && { kind: "int", values };
    }
    case "string": {
      const values = readAscii(vector, count);
      return values && { kind: "ranges", values };
    }
  }
}

/** `readColumn`, by a shorter way for numbers and ASCII. Numbers may come in a typed array. */
export function readOperands(vector: Vector, type: DataType, count: number): ArrayLike<unknown> {
  const validity = validityOf(vector, count);
  // A null string's pointer may lead anywhere.
  const isSafe = type.kind === "string" ? !validity : type.kind !== "boolean";
  const plain = isSafe && plainColumn(vector, type, count);
  if (!plain) return readColumn(vector, type, count);
  if (plain.kind === "ranges") return asciiStrings(plain.values, count);
  if (!validity) return plain.values;
  const values = new Array(count);
  for (let row = 0; row < count; row++) values[row] = validity[row >> 3] & (1 << (row & 7)) ? plain.values[row] : null;
  return values;
}

function asciiStrings(texts: TextRanges, count: number): string[] {
  const { ranges } = texts;
  const strings = new Array<string>(count);
  for (let row = 0; row < count; row++) strings[row] = texts.slice(ranges[2 * row], ranges[2 * row + 1]);
  return strings;
}

/** DuckDB makes the next chunk while this one is used, so that neither thread waits for the other to wake. */
async function* chunksAhead(result: DuckDBResult): AsyncGenerator<DuckDBDataChunk, void> {
  const fetch = (): Promise<DuckDBDataChunk | null> => {
    const fetching = result.fetchChunk();
    fetching.catch(() => {});
    return fetching;
  };
  let next = fetch();
  try {
    for (let chunk = await next; chunk?.rowCount; chunk = await next) {
      next = fetch();
      yield chunk;
    }
  } finally {
    await next.catch(() => {});
  }
}

/** How far DuckDB runs ahead of the reader. */
const BYTES_AHEAD = 2 ** 21;

let openResults = 0;

/** Whether some query of this process has rows still to give. */
export const isStreamingRows = (): boolean => openResults > 0;

/**
 * Streams the vectors of a query, whose columns are cast to `columns` by position. Each lasts until the next is asked
 * for. The connection is busy meanwhile.
 */
export async function* readChunks(
  connection: Connection,
  sql: string,
  columns: Field[],
): AsyncGenerator<{ vectors: Vector[]; count: number }, void> {
  const casts = columns.map(({ type }, index) => `CAST(#${index + 1} AS ${engineTypeOf(type)})`);
  await connection.run(`SET max_streaming_buffer_size = '${BYTES_AHEAD}B'`);
  const statement = await connection.prepare(`SELECT ${casts.join() || 1} FROM (${sql})`);
  openResults++;
  try {
    for await (const chunk of chunksAhead(await statement.stream())) {
      const vectors = columns.map((_, index) => bindings.data_chunk_get_vector(chunk.chunk, index));
      yield { vectors, count: chunk.rowCount };
      // The collector knows nothing of the memory behind a chunk.
      chunk.reset();
      sweepAfter(columns.length);
    }
  } finally {
    openResults--;
    statement.destroySync();
  }
}

/** `readChunks`, as frames of rows. */
export async function* readRows(
  connection: Connection,
  sql: string,
  columns: Field[],
  shape: Shape,
): AsyncGenerator<Frame, void> {
  const frameOf = framesFromColumns(
    columns.map(({ name }) => name),
    shape,
  );
  // A column that has once needed its values made is likely to again, and the frames' layout then settles.
  const arePlain = columns.map(() => true);
  for await (const { vectors, count } of readChunks(connection, sql, columns)) {
    const values = columns.map(({ type }, index): FrameColumn => {
      const vector = vectors[index];
      const plain = arePlain[index] && !validityOf(vector, count) && plainColumn(vector, type, count);
      arePlain[index] = Boolean(plain);
      return plain || { kind: "item", values: readColumn(vector, type, count) };
    });
    yield frameOf(values, count);
  }
}

/**
 * Runs a statement that answers with one row, and gives its first values. Unlike the client library, it keeps a byte
 * order mark at the start of a string.
 */
export async function answerTo(connection: Connection, sql: string, types: DataType[]): Promise<unknown[]> {
  const { chunk } = (await (await connection.run(sql)).fetchChunk())!;
  return types.map((type, index) => readColumn(bindings.data_chunk_get_vector(chunk, index), type, 1)[0]);
}
