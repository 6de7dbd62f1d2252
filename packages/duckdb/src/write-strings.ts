// A call into the addon for each string costs more than the rest of a row, and so does a loop over its characters. So a
// vector's strings are encoded as one. Short ones are copied from that by the word, and long ones are pointed at their
// own part of DuckDB's copy, which lasts as long as the vector.
import bindings, { type Vector } from "@duckdb/node-bindings";
import { checkWellFormed } from "#base";
import { INLINE_BYTES, STRING_BYTES, WORD } from "./types.ts";
import type { Writer } from "./vector-writer.ts";

/** A longer string is worth a call of its own, and so the joined text stays far below the limit on a string's length. */
const MAX_JOINED_LENGTH = 1024;
const MAX_JOINED_TOTAL = 2 ** 24;

/** For each length up to `INLINE_BYTES`, the bits of three words that hold text. DuckDB needs the others to be zero. */
const INLINE_MASKS = new Int32Array(
  Uint8Array.from({ length: (INLINE_BYTES + 1) * INLINE_BYTES }, (_, i) =>
    i % INLINE_BYTES < Math.floor(i / INLINE_BYTES) ? 0xff : 0,
  ).buffer,
);

function assign(vector: Vector, row: number, value: string | Uint8Array): void {
  if (typeof value === "string") checkWellFormed(value);
  bindings.vector_assign_string_element_len(vector, row, Buffer.from(value));
}

/** Gives the halves of the address of the vector's own copy of more than `INLINE_BYTES`. */
function keptBy(vector: Vector, bytes: Buffer): Uint32Array {
  bindings.vector_assign_string_element_len(vector, 0, bytes);
  const entry = bindings.vector_get_data(vector, STRING_BYTES);
  return new Uint32Array(entry.buffer, entry.byteOffset + 8, 2).slice();
}

/** `words` has the length of each text already. Rows with no text are left empty. */
function putJoined(vector: Vector, words: Int32Array, texts: string[]): void {
  const joined = texts.join("");
  const size = Buffer.byteLength(joined);
  if (size !== joined.length) {
    texts.forEach((text, row) => {
      checkWellFormed(text);
      words[4 * row] = Buffer.byteLength(text);
    });
  }
  // The words of the last text may reach past its end.
  const bytes = Buffer.allocUnsafe(size + INLINE_BYTES);
  bytes.write(joined, size === joined.length ? "latin1" : "utf8");
  pointAtTexts(vector, words, bytes);
}

/** `words` has the length of each text, and `bytes` all of them in a row, followed by `INLINE_BYTES` of any kind. */
export function pointAtTexts(vector: Vector, words: Int32Array, bytes: Buffer): void {
  const size = bytes.length - INLINE_BYTES;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let address: Uint32Array | undefined;
  for (let at = 0, start = 0; at < words.length; start += words[at], at += 4) {
    const length = words[at];
    if (length <= INLINE_BYTES) {
      words[at + 1] = view.getInt32(start, true) & INLINE_MASKS[3 * length];
      words[at + 2] = view.getInt32(start + 4, true) & INLINE_MASKS[3 * length + 1];
      words[at + 3] = view.getInt32(start + 8, true) & INLINE_MASKS[3 * length + 2];
    } else {
      address ??= keptBy(vector, bytes.subarray(0, size));
      words[at + 1] = view.getInt32(start, true);
      words[at + 2] = address[0] + start;
      words[at + 3] = address[0] + start < WORD ? address[1] : address[1] + 1;
    }
  }
}

export function bytesWriter(vector: Vector, kind: "string" | "binary", count: number): Writer {
  const words = new Int32Array((count * STRING_BYTES) / 4);
  const texts = new Array<string>(count);
  const others: [number, string | Uint8Array][] = [];
  let joinedLength = 0;

  function putStrings(values: unknown[], from: number): number {
    let [row, total] = [from, joinedLength];
    for (; row < values.length; row++) {
      const text = values[row];
      if (typeof text !== "string") break;
      if (text.length > MAX_JOINED_LENGTH || total > MAX_JOINED_TOTAL) {
        others.push([row, text]);
      } else {
        texts[row] = text;
        total += words[4 * row] = text.length;
      }
    }
    joinedLength = total;
    return row;
  }

  return {
    putRun: kind === "string" ? putStrings : undefined,
    put: (row, value) => kind === "binary" && value instanceof Uint8Array && others.push([row, value]) > 0,
    finish() {
      if (joinedLength > 0) putJoined(vector, words, texts);
      bindings.copy_data_to_vector(vector, 0, words.buffer, 0, words.byteLength);
      for (const [row, value] of others) assign(vector, row, value);
    },
  };
}
