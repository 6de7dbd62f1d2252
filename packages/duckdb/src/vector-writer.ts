import bindings, { type Vector } from "@duckdb/node-bindings";

/** `put` stores one value that is not null, and says whether it fitted. `finish` runs after the last. */
export interface Writer {
  put(row: number, value: unknown): boolean;
  /** Stores the usual values from a row on in a loop of its own, and gives the row of the first other. */
  putRun?(values: unknown[], from: number): number;
  data?: ArrayBufferView;
  finish?(): void;
}

/** Values that are laid out as a vector's are. */
export interface Packed {
  length: number;
  data?: Int8Array | Int32Array | Float64Array;
  validity?: Uint8Array;
  /** Strings, one after another and padded. Then `data` has only the length of each so far. */
  text?: Buffer;
  /** In place of all those, fills the vector itself. */
  fill?(vector: Vector): void;
}

export function setNull(known: Uint8Array | undefined, row: number, count: number): Uint8Array {
  const validity = known ?? new Uint8Array(Math.ceil(count / 64) * 8).fill(0xff);
  validity[row >> 3] &= ~(1 << (row & 7));
  return validity;
}

export function copyToVector(vector: Vector, data?: ArrayBufferView, validity?: Uint8Array): void {
  if (data) bindings.copy_data_to_vector(vector, 0, data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
  if (!validity) return;
  bindings.vector_ensure_validity_writable(vector);
  bindings.copy_data_to_vector_validity(vector, 0, validity.buffer as ArrayBuffer, 0, validity.length);
}
