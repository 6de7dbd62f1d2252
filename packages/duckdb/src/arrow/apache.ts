// Tables of apache-arrow's as flechette's, by their public fields. Its own writer would do, but it silently writes wrong
// values when it is given a table from another copy of itself, as when one is imported and the other required.
import { type Batch, Column, type DataType, type Field, Table, Type } from "@uwdata/flechette";
import { sparkField } from "./types.ts";

interface ApacheField {
  name: string;
  type: ApacheType;
  nullable: boolean;
  metadata: Map<string, string>;
}

interface ApacheType extends Record<string, unknown> {
  typeId: number;
  children?: ApacheField[] | null;
  dictionary?: ApacheType;
  indices?: ApacheType;
}

/** In a slice, every buffer is cut already but those of bits, which begin at `offset`. */
interface ApacheData {
  length: number;
  offset: number;
  nullCount: number;
  nullBitmap: Uint8Array;
  values: Uint8Array;
  valueOffsets?: Int32Array;
  variadicBuffers?: Uint8Array[];
  children: ApacheData[];
  dictionary?: { data: ApacheData[] };
}

/** A `Table`, or a single `RecordBatch`. */
export interface ApacheTable {
  schema: { fields: ApacheField[] };
  batches?: { data: ApacheData }[];
  data: unknown;
}

const fieldOf = ({ name, type, nullable, metadata }: ApacheField): Field => ({
  name,
  type: typeOf(type),
  nullable,
  metadata,
});

function typeOf(type: ApacheType): DataType {
  const { typeId, id, bitWidth, precision, scale, unit, timezone, keysSorted, children, dictionary, indices } = type;
  return {
    typeId,
    id,
    bitWidth,
    precision,
    scale,
    unit,
    timezone,
    keysSorted,
    signed: type.isSigned,
    stride: type.listSize ?? type.byteWidth,
    ...(children && { children: children.map(fieldOf) }),
    ...(dictionary && { dictionary: typeOf(dictionary), indices: typeOf(indices!) }),
  } as DataType;
}

function bitsOf(bits: Uint8Array, { offset, length }: ApacheData): Uint8Array {
  const [first, shift] = [offset >> 3, offset & 7];
  return new Uint8Array(Math.ceil(length / 8)).map(
    (_, i) => (bits[first + i] >> shift) | (bits[first + i + 1] << (8 - shift)),
  );
}

/** As much of a `Batch` as flechette's writer reads. */
function batchOf(type: DataType, data: ApacheData): Batch<unknown> {
  const { length, nullCount } = data;
  const entriesOf = (own: DataType): Column<unknown> =>
    new Column(
      data.dictionary!.data.map(part => batchOf(own, part)),
      own,
    );
  return {
    type,
    length,
    nullCount,
    validity: nullCount > 0 && type.typeId !== Type.Null ? bitsOf(data.nullBitmap, data) : new Uint8Array(0),
    values: type.typeId === Type.Bool ? bitsOf(data.values, data) : data.values,
    offsets: data.valueOffsets,
    data: data.variadicBuffers,
    children: "children" in type ? type.children.map((field, i) => batchOf(field.type, data.children[i])) : undefined,
    dictionary: type.typeId === Type.Dictionary ? entriesOf(type.dictionary) : undefined,
  } as unknown as Batch<unknown>;
}

export function fromApache(table: ApacheTable): Table {
  const fields = table.schema.fields.map(fieldOf);
  // It refuses the types that are not carried over.
  fields.forEach(sparkField);
  const batches = (table.batches ?? [table]) as { data: ApacheData }[];
  const columnOf = ({ type }: Field, index: number): Column<unknown> =>
    new Column(
      batches.map(({ data }) => batchOf(type, data.children[index])),
      type,
    );
  return new Table({ fields }, fields.map(columnOf));
}
