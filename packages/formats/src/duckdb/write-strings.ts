// A call into the addon for each string costs more than the rest of a row. So a vector's long strings are given to
// DuckDB as one, and each row is then pointed at its own part of that copy, which lasts as long as the vector.
import bindings, { type Vector } from "@duckdb/node-bindings";
import { checkWellFormed } from "../text/write-text.ts";
import type { Writer } from "./to-engine.ts";
import { INLINE_BYTES, STRING_BYTES, WORD } from "./types.ts";

/** A longer string is worth a call of its own, and so the joined text stays far below the limit on a string's length. */
const MAX_JOINED_LENGTH = 1024;
const MAX_JOINED_STRINGS = 2 ** 14;

function putInline(data: Uint8Array, at: number, text: string): boolean {
  let bits = 0;
  for (let i = 0; i < text.length; i++) bits |= data[at + 4 + i] = text.charCodeAt(i);
  data[at] = text.length;
  return bits < 128;
}

function assign(vector: Vector, row: number, value: string | Uint8Array): void {
  if (typeof value === "string") checkWellFormed(value);
  bindings.vector_assign_string_element_len(vector, row, Buffer.from(value));
}

/** Every text is longer than `INLINE_BYTES`. */
function putJoined(vector: Vector, data: Uint8Array, rows: number[], texts: string[]): void {
  const joined = texts.join("");
  const bytes = Buffer.from(joined);
  const isAscii = bytes.length === joined.length;
  if (!isAscii) for (const text of texts) checkWellFormed(text);
  bindings.vector_assign_string_element_len(vector, rows[0], bytes);
  const copy = bindings.vector_get_data(vector, (rows[0] + 1) * STRING_BYTES);
  const [, , low, high] = new Uint32Array(copy.buffer, copy.byteOffset + rows[0] * STRING_BYTES, 4);

  const words = new Uint32Array(data.buffer);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let i = 0, start = 0; i < rows.length; i++) {
    const length = isAscii ? texts[i].length : Buffer.byteLength(texts[i]);
    const at = 4 * rows[i];
    words[at] = length;
    words[at + 1] = view.getUint32(start, true);
    words[at + 2] = low + start;
    words[at + 3] = low + start < WORD ? high : high + 1;
    start += length;
  }
}

export function bytesWriter(vector: Vector, kind: "string" | "binary", count: number): Writer {
  const data = new Uint8Array(count * STRING_BYTES);
  const rows: number[] = [];
  const texts: string[] = [];
  const others: [number, string | Uint8Array][] = [];

  function putStrings(values: unknown[], from: number): number {
    for (let row = from; row < values.length; row++) {
      const text = values[row];
      if (typeof text !== "string") return row;
      if (text.length > INLINE_BYTES && text.length <= MAX_JOINED_LENGTH && rows.length < MAX_JOINED_STRINGS) {
        rows.push(row);
        texts.push(text);
      } else if (text.length > INLINE_BYTES || !putInline(data, row * STRING_BYTES, text)) others.push([row, text]);
    }
    return values.length;
  }

  return {
    putRun: kind === "string" ? putStrings : undefined,
    put: (row, value) => kind === "binary" && value instanceof Uint8Array && others.push([row, value]) > 0,
    finish() {
      if (rows.length > 0) putJoined(vector, data, rows, texts);
      bindings.copy_data_to_vector(vector, 0, data.buffer, 0, data.length);
      for (const [row, value] of others) assign(vector, row, value);
    },
  };
}
