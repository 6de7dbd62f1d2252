// A batch of flat rows as DuckDB's vectors, with no JavaScript value in between. See records/src/flat-rows.ts.
import { FLAT_BATCH_ROWS, type FlatBatch, type FlatColumn } from "#records";
import type { Field } from "#schema";
import { INLINE_BYTES, WORD } from "./types.ts";
import { type Packed, setNull } from "./vector-writer.ts";

/** Memory that is used for batch after batch stays in the processor's cache. */
export type Spares = Int32Array[];

/** The same values with one for each row, whatever stands in the rows that have none. */
function spread<T extends Int32Array | Float64Array>(values: T, { indexes }: FlatColumn, count: number): T {
  if (!indexes) return values.subarray(0, count) as T;
  const all = new (values.constructor as new (length: number) => T)(count);
  for (let row = 0; row < count; row++) if (indexes[row] >= 0) all[row] = values[indexes[row]];
  return all;
}

function longsOfInts(ints: Int32Array, words: Int32Array): Int32Array {
  for (let row = 0; row < ints.length; row++) words[2 * row + 1] = (words[2 * row] = ints[row]) >> 31;
  return words;
}

function longsOfDoubles(doubles: Float64Array, words: Int32Array): Int32Array | undefined {
  for (let row = 0; row < doubles.length; row++) {
    if (!Number.isSafeInteger(doubles[row])) return undefined;
    words[2 * row] = doubles[row];
    words[2 * row + 1] = Math.floor(doubles[row] / WORD);
  }
  return words;
}

function stringEntries({ indexes, ints: ends }: FlatColumn, count: number, words: Int32Array): Int32Array {
  for (let row = 0; row < count; row++) {
    const index = indexes ? indexes[row] : row;
    words[4 * row] = index >= 0 ? ends[index + 1] - ends[index] : 0;
  }
  return words;
}

function dataOf(column: FlatColumn, { type }: Field, count: number, spare: Int32Array): Packed["data"] | undefined {
  const ints = (): Int32Array => spread(column.ints, column, count);
  const doubles = (): Float64Array => spread(column.doubles, column, count);
  switch (`${column.kind} as ${type.kind}`) {
    case "boolean as boolean":
      return new Int8Array(ints());
    case "int as integer":
      return ints();
    case "int as long":
      return longsOfInts(ints(), spare.subarray(0, 2 * count));
    case "int as double":
      return new Float64Array(ints());
    case "double as long":
      return longsOfDoubles(doubles(), spare.subarray(0, 2 * count));
    case "double as double":
      return doubles();
    case "string as string":
      return stringEntries(column, count, spare.subarray(0, 4 * count));
  }
}

function packed(
  column: FlatColumn | undefined,
  field: Field,
  count: number,
  spare: Int32Array,
): Packed | unknown[] | undefined {
  if (!column || column.kind === "none") return new Array(count).fill(null);
  const data = dataOf(column, field, count, spare);
  const { indexes, kind, bytes, characters } = column;
  let validity: Uint8Array | undefined;
  for (let row = 0; indexes && row < count; row++) if (indexes[row] < 0) validity = setNull(validity, row, count);
  if (!data || (validity && !field.nullable)) return undefined;
  return {
    length: count,
    data,
    validity,
    text: kind === "string" ? bytes.subarray(0, characters + INLINE_BYTES) : undefined,
  };
}

/**
 * The columns at `positions` of a table whose rows are the batch's, valid for as long as the batch is.
 * Gives nothing if a value would have to be converted with care, or refused.
 */
export function flatChunk(
  batch: FlatBatch,
  fields: Field[],
  positions: number[],
  spares: Spares,
): (Packed | unknown[])[] | undefined {
  const isNamed = batch.form === "object";
  if (!isNamed && batch.columns.length !== fields.length) return undefined;
  const chunk = positions.map(position => {
    const field = fields[position];
    return packed(
      batch.columns[isNamed ? batch.names.indexOf(field.name) : position],
      field,
      batch.length,
      (spares[position] ??= new Int32Array(4 * FLAT_BATCH_ROWS)),
    );
  });
  return chunk.every(column => column !== undefined) ? chunk : undefined;
}

/** Whether every field of the batch's rows has a column. */
export const namesAreKnown = ({ names }: FlatBatch, fields: Field[]): boolean =>
  names.every(name => fields.some(field => field.name === name));
