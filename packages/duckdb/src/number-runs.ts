// Each stores values from a row on while they are of its type, and gives the row at which it stopped.
// They are separate loops so that each sees one kind of array, which makes them several times faster than a shared one.
import { WORD } from "./types.ts";

export function putBooleans(data: Int8Array, values: unknown[], from: number): number {
  for (let row = from; row < values.length; row++) {
    const value = values[row];
    if (typeof value !== "boolean") return row;
    data[row] = value ? 1 : 0;
  }
  return values.length;
}

export function putInts(data: Int32Array, values: unknown[], from: number): number {
  for (let row = from; row < values.length; row++) {
    const value = values[row];
    if (typeof value !== "number" || (value | 0) !== value) return row;
    data[row] = value;
  }
  return values.length;
}

export function putDoubles(data: Float64Array, values: unknown[], from: number): number {
  for (let row = from; row < values.length; row++) {
    const value = values[row];
    if (typeof value !== "number") return row;
    data[row] = value;
  }
  return values.length;
}

export function putLongs(data: Int32Array, values: unknown[], from: number): number {
  for (let row = from; row < values.length; row++) {
    const value = values[row];
    if (typeof value !== "number" || !Number.isSafeInteger(value)) return row;
    data[2 * row] = value;
    data[2 * row + 1] = Math.floor(value / WORD);
  }
  return values.length;
}
