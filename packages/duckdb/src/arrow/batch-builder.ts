import {
  type Field as ArrowField,
  type Batch,
  Column,
  type DataType,
  nullType,
  Table,
  Type,
  tableToIPC,
} from "@uwdata/flechette";
import type { Field } from "#schema";
import type { Piece } from "./from-vectors.ts";
import { NONE } from "./layout.ts";
import { arrowField } from "./types.ts";

interface Slice {
  piece: Piece;
  from: number;
  to: number;
}

const NO_BYTES = new Uint8Array(0);

function validityOf(slices: Slice[], length: number): { validity: Uint8Array; nullCount: number } {
  const validity = new Uint8Array(Math.ceil(length / 8)).fill(0xff);
  let [row, nullCount] = [0, 0];
  for (const { piece, from, to } of slices) {
    for (let at = from; at < to; at++, row++) {
      if (piece.places[at] !== NONE) continue;
      validity[row >> 3] &= ~(1 << (row & 7));
      nullCount++;
    }
  }
  return { validity: nullCount > 0 ? validity : NO_BYTES, nullCount };
}

function offsetsOf(slices: Slice[], length: number): Int32Array {
  const offsets = new Int32Array(length + 1);
  let row = 0;
  for (const { piece, from, to } of slices) {
    const shift = offsets[row] - piece.offsets![from];
    for (let at = from + 1; at <= to; at++) offsets[++row] = piece.offsets![at] + shift;
  }
  return offsets;
}

function packed(flags: Uint8Array): Uint8Array {
  const bits = new Uint8Array(Math.ceil(flags.length / 8));
  for (let i = 0; i < flags.length; i++) if (flags[i]) bits[i >> 3] |= 1 << (i & 7);
  return bits;
}

/** Where a row begins among a piece's bytes or items. */
function edgeOf({ places, values, offsets }: Piece, row: number): number {
  if (offsets) return offsets[row];
  return values && row > 0 ? (row * values.length) / places.length : row;
}

/** As much of a `Batch` as flechette's writer reads. */
function joined(type: DataType, slices: Slice[]): Batch<unknown> {
  const length = slices.reduce((sum, { from, to }) => sum + to - from, 0);
  const inner = slices.map(({ piece, from, to }) => ({ piece, from: edgeOf(piece, from), to: edgeOf(piece, to) }));
  const values = Buffer.concat(inner.map(({ piece, from, to }) => piece.values?.subarray(from, to) ?? NO_BYTES));
  const childOf = (field: ArrowField, index: number): Batch<unknown> =>
    joined(
      field.type,
      inner.map(slice => ({ ...slice, piece: slice.piece.children![index] })),
    );
  return {
    type,
    length,
    ...validityOf(slices, length),
    values: type.typeId === Type.Bool ? packed(values) : values,
    offsets: "offsets" in type ? offsetsOf(slices, length) : undefined,
    children: "children" in type ? type.children.map(childOf) : undefined,
  } as unknown as Batch<unknown>;
}

/** Gathers runs of rows into Arrow record batches. */
export class BatchBuilder {
  rows = 0;
  readonly #fields: ArrowField[];
  #runs: { pieces: Piece[]; from: number; to: number }[] = [];

  constructor(columns: Field[]) {
    this.#fields = columns.map(arrowField);
  }

  /** Takes a piece for each column. */
  add(pieces: Piece[], from: number, to: number): void {
    this.#runs.push({ pieces, from, to });
    this.rows += to - from;
  }

  clear(): undefined {
    [this.#runs, this.rows] = [[], 0];
  }

  /** Gives the rows so far as a whole IPC stream of one batch, and starts afresh. */
  take(): Uint8Array {
    const columns = this.#fields.map(({ type }, index) => {
      const slices = this.#runs.map(({ pieces, from, to }) => ({ piece: pieces[index], from, to }));
      return new Column([joined(type, slices)]);
    });
    // The writer takes a batch's length from its first column. One of nulls has no bytes, and the schema leaves it out.
    if (columns.length === 0)
      columns.push(new Column([{ type: nullType(), length: this.rows, nullCount: 0 } as never]));
    this.clear();
    return tableToIPC(new Table({ fields: this.#fields }, columns), { format: "stream" })!;
  }
}
