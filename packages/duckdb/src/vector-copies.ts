// A query's result as copies of its vectors' memory, for a writer that makes no values.

import bindings, { type Vector } from "@duckdb/node-bindings";
import type { DataType, Field } from "#schema";
import type { Connection } from "./engine.ts";
import { readChunks, validityOf } from "./from-engine.ts";
import { readBytes } from "./read-strings.ts";
import { fixedBytes, STRING_BYTES } from "./types.ts";

export interface VectorCopy {
  length: number;
  data: Uint8Array;
  /** For strings and bytes, which lie end to end: where each starts, and where the last ends. A null is empty. */
  offsets?: Int32Array;
  validity: Uint8Array | null;
}

export const isNullAt = (validity: Uint8Array | null, row: number): boolean =>
  validity !== null && (validity[row >> 3] & (1 << (row & 7))) === 0;

function copyOf(vector: Vector, type: DataType, length: number): VectorCopy {
  const validity = validityOf(vector, length);
  if (type.kind !== "string" && type.kind !== "binary") {
    return { length, validity, data: bindings.vector_get_data(vector, length * fixedBytes(type)) };
  }
  const rows = new Int32Array(length);
  for (let row = 0; row < length; row++) rows[row] = isNullAt(validity, row) ? -1 : row;
  const { values, offsets } = readBytes(bindings.vector_get_data(vector, length * STRING_BYTES), rows);
  return { length, validity, data: values, offsets };
}

/** No column may be nested or an interval. */
export async function* readVectors(
  connection: Connection,
  sql: string,
  columns: Field[],
): AsyncGenerator<VectorCopy[], void> {
  for await (const { vectors, count } of readChunks(connection, sql, columns)) {
    yield columns.map(({ type }, index) => copyOf(vectors[index], type, count));
  }
}
