// DuckDB's vectors, copied into Arrow's layout.
import bindings, { type Vector } from "@duckdb/node-bindings";
import { HibanaError } from "#base";
import { countsMonths, countsTime, type DataType, type IntervalType } from "#schema";
import { validityOf } from "../from-engine.ts";
import { readBytes } from "../read-strings.ts";
import { decimalBytes } from "../types.ts";
import {
  ARROW_DECIMAL_BYTES,
  DAY_MICROS,
  entryOf,
  gathered,
  itemsOf,
  NONE,
  PLAIN_BYTES,
  type Places,
  viewOf,
  withoutNulls,
} from "./layout.ts";

/** An Arrow array in which nothing is packed into bits yet, so that it can be cut anywhere. */
export interface Piece {
  /** Only tells which values are null. */
  places: Places;
  values?: Uint8Array;
  offsets?: Int32Array;
  children?: Piece[];
}

const INTERVAL_BYTES = 16;

function fitted(amount: bigint): bigint {
  if (BigInt.asIntN(64, amount) === amount) return amount;
  throw new HibanaError("An interval is too long for Arrow. Cast it to a string.");
}

function intervals(data: Uint8Array, type: IntervalType, places: Places): Uint8Array {
  if (!countsTime(type)) return gathered(data, places, INTERVAL_BYTES, 4);
  const whole = gathered(data, places, INTERVAL_BYTES);
  const parts = viewOf(whole);
  for (let i = 0, at = 0; i < places.length; i++, at += INTERVAL_BYTES) {
    const micros = parts.getBigInt64(at + 8, true);
    if (countsMonths(type)) parts.setBigInt64(at + 8, fitted(micros * 1000n), true);
    else parts.setBigInt64(8 * i, fitted(BigInt(parts.getInt32(at + 4, true)) * DAY_MICROS + micros), true);
  }
  return countsMonths(type) ? whole : whole.subarray(0, 8 * places.length);
}

/** `size` is the vector's. Only the values at `wanted` are touched, since others may never have been written. */
export function readPiece(vector: Vector, type: DataType, size: number, wanted: Places): Piece {
  const places = withoutNulls(wanted, size > 0 ? validityOf(vector, size) : null);
  const data = (bytes: number): Uint8Array =>
    size > 0 ? bindings.vector_get_data(vector, size * bytes) : new Uint8Array(0);
  switch (type.kind) {
    case "null":
      return { places: new Int32Array(places.length).fill(NONE) };
    case "boolean":
      return { places, values: gathered(data(1), places, 1) };
    case "decimal": {
      const bytes = decimalBytes(type.precision);
      return { places, values: gathered(data(bytes), places, bytes, ARROW_DECIMAL_BYTES) };
    }
    case "interval":
      return { places, values: intervals(data(INTERVAL_BYTES), type, places) };
    case "variant":
    case "string":
    case "binary":
      return { places, ...readBytes(data(16), places) };
    case "array":
    case "map": {
      const entries = viewOf(data(16));
      const { items, offsets } = itemsOf(
        places,
        place => entries.getInt32(16 * place, true),
        place => entries.getInt32(16 * place + 8, true),
      );
      const [child, childSize] = [bindings.list_vector_get_child(vector), bindings.list_vector_get_size(vector)];
      const element = type.kind === "map" ? entryOf(type) : type.element;
      return { places, offsets, children: [readPiece(child, element, childSize, items)] };
    }
    case "struct": {
      const children = type.fields.map((field, index) =>
        readPiece(bindings.struct_vector_get_child(vector, index), field.type, size, places),
      );
      return { places, children };
    }
    default: {
      const bytes = PLAIN_BYTES[type.kind]!;
      return { places, values: gathered(data(bytes), places, bytes) };
    }
  }
}

export const sizeOf = ({ values, offsets, children = [] }: Piece): number =>
  children.reduce((sum, child) => sum + sizeOf(child), (values?.length ?? 0) + (offsets?.byteLength ?? 0));
