// Arrow tables as users give and take them, and the batches in which they travel.

import { DuckDBDataChunk } from "@duckdb/node-api";
import bindings, { type Vector } from "@duckdb/node-bindings";
import { Column, type StructType, Table, tableFromIPC, tableToIPC } from "@uwdata/flechette";
import { describeRecord, HibanaError } from "#base";
import type { RowBatch } from "#plan";
import type { Field } from "#schema";
import { CHUNK_ROWS, type ChunkValues, writeChunk } from "../record-chunk.ts";
import { isObject } from "../to-engine.ts";
import { engineTypeOf } from "../types.ts";
import { type ApacheTable, fromApache } from "./apache.ts";
import { BatchBuilder } from "./batch-builder.ts";
import { type Piece, readPiece } from "./from-vectors.ts";
import { placesFrom } from "./layout.ts";
import { BATCH_ROWS } from "./read-batches.ts";
import { type ArrowOptions, type ArrowTable, EXACT } from "./table-types.ts";
import { matchFields, writeArray } from "./to-vectors.ts";
import { arrowField, sparkField } from "./types.ts";

const FORMAT = { format: "stream" } as const;

function decoded(ipc: Uint8Array, options?: ArrowOptions): Table {
  try {
    // Typed arrays must be aligned, and bytes that have travelled may not be.
    const table = tableFromIPC(ipc.byteOffset % 8 === 0 ? ipc : new Uint8Array(ipc), options);
    if (table.schema.version !== undefined) return table;
    throw new Error("they have no schema");
  } catch (error) {
    throw new HibanaError(
      `These bytes cannot be read as Arrow (${(error as Error).message}). Give a whole IPC stream or file.`,
    );
  }
}

/** A table of flechette's or of apache-arrow's, or IPC bytes, as one or more IPC streams. Anything else gives none. */
function streamsOf(given: unknown): Uint8Array[] {
  if (given instanceof Uint8Array) return [given];
  if (!isObject(given) || typeof given.getChildAt !== "function") return [];
  const table = Array.isArray(given.children)
    ? (given as unknown as Table)
    : fromApache(given as unknown as ApacheTable);
  // The writer takes the dictionaries of the first batch for those of all.
  const only = (batch: number): Table =>
    new Table(
      table.schema,
      table.children.map(({ data, type }) => new Column([data[batch]], type)),
    );
  const tables = table.children[0]?.data.map((_, batch) => only(batch)) ?? [];
  return (tables.length > 0 ? tables : [table]).map(each => tableToIPC(each, FORMAT)!);
}

const joinedTables = ([first, ...others]: Table[]): Table =>
  new Table(
    first.schema,
    first.children.map(
      ({ type }, index) =>
        new Column(
          [first, ...others].flatMap(table => table.children[index].data),
          type,
        ),
    ),
  );

/** There must be at least one. */
export const tableOf = (batches: Pick<RowBatch, "ipc">[], options?: ArrowOptions): ArrowTable =>
  joinedTables(batches.map(({ ipc }) => decoded(ipc!, options)));

export const emptyBatch = (columns: Field[]): Uint8Array => new BatchBuilder(columns).take();

/** The fields of a column of structs, none of which is null, as a table. */
export function tableOfStructs(batches: RowBatch[], index: number, column: Field): ArrowTable {
  const fields = (arrowField(column).type as StructType).children;
  const structs = batches.flatMap(({ ipc }) => decoded(ipc!).children[index].data);
  const childOf = (place: number): Column<unknown> =>
    new Column(
      structs.map(({ children }) => children[place]),
      fields[place].type,
    );
  return new Table(
    { fields },
    fields.map((_, place) => childOf(place)),
  );
}

/** What a user's function gave for `columns`: a table, or an object with an array for each column. */
export function batchesOf(method: string, given: unknown, columns: Field[]): RowBatch[] {
  const streams = streamsOf(given);
  if (streams.length === 0) return [batchOfArrays(method, given, columns)];
  return streams.map(ipc => {
    const { schema, children, numRows } = decoded(ipc);
    for (const [index, place] of matchFields(schema.fields, columns).entries()) {
      if (!columns[index].nullable && children[place].nullCount > 0)
        throw new HibanaError(`The column ${columns[index].name} is NOT NULL, but ${method}'s function gave a null.`);
    }
    return { rows: numRows, ipc, values: [] };
  });
}

function batchOfArrays(method: string, given: unknown, columns: Field[]): RowBatch {
  const entries = isObject(given) ? Object.entries(given as Record<string, unknown[]>) : [];
  const rows = entries[0]?.[1]?.length;
  if (rows === undefined || entries.some(([, values]) => typeof values !== "object" || values?.length !== rows)) {
    throw new HibanaError(
      `${method}'s function gave ${describeRecord(given)}. Give an Arrow table, or an object of arrays of one length.`,
    );
  }
  const places = matchFields(
    entries.map(([name]) => ({ name })),
    columns,
  );
  return { rows, values: places.map(place => Array.from(entries[place][1])) };
}

function* chunksOfTable(table: Table, values: unknown[][], columns: Field[]): Generator<ChunkValues, void> {
  const places = matchFields(table.schema.fields, columns.slice(0, columns.length - values.length));
  let done = 0;
  for (const [batch, { length: rows }] of table.children[0].data.entries()) {
    for (let from = 0; from < rows; from += CHUNK_ROWS) {
      const wanted = placesFrom(from, Math.min(CHUNK_ROWS, rows - from));
      const { length } = wanted;
      const copied: ChunkValues = places.map((place, index) => ({
        length,
        fill: (vector: Vector) =>
          writeArray(vector, columns[index].type, table.children[place].data[batch], wanted, columns[index]),
      }));
      yield [...copied, ...values.map(own => own.slice(done, done + length))];
      done += length;
    }
  }
}

/** The rows of batches, a chunk at a time. A column of a chunk is copied only if it is written. */
export function* chunksOf(batches: Iterable<RowBatch>, columns: Field[]): Generator<ChunkValues, void> {
  for (const { rows, ipc, values } of batches) {
    if (ipc && values.length < columns.length) yield* chunksOfTable(decoded(ipc, EXACT), values, columns);
    else
      for (let from = 0; from < rows; from += CHUNK_ROWS) yield values.map(own => own.slice(from, from + CHUNK_ROWS));
  }
}

function* throughVectors(
  chunks: Iterable<ChunkValues>,
  columns: Field[],
): Generator<{ pieces: Piece[]; length: number }, void> {
  const chunk = DuckDBDataChunk.create(columns.map(({ type }) => engineTypeOf(type)));
  for (const values of chunks) {
    const { length } = values[0];
    const all = placesFrom(0, length);
    writeChunk(chunk, columns, values);
    const pieces = columns.map(({ type }, index) =>
      readPiece(bindings.data_chunk_get_vector(chunk.chunk, index), type, length, all),
    );
    chunk.reset();
    yield { pieces, length };
  }
}

/** Rows that are at hand, as an IPC stream of one batch. */
export function batchOfRows(columns: Field[], rows: unknown[][]): Uint8Array {
  const values = columns.map((_, index) => rows.map(row => row[index]));
  const builder = new BatchBuilder(columns);
  for (const { pieces, length } of throughVectors(chunksOf([{ rows: rows.length, values }], columns), columns))
    builder.add(pieces, 0, length);
  return builder.take();
}

/**
 * The rows of tables with the same columns, cut as `parallelize` would cut them. Each partition gets the same number
 * of batches. Going through a vector checks every value, and leaves only the types that Spark writes.
 */
export function dealtOut(
  given: unknown[],
  maxPartitions: number,
): { columns: Field[]; rows: number; partitions: number; batches: RowBatch[] } {
  const tables = given.flatMap(streamsOf).map(ipc => decoded(ipc, EXACT));
  const columns = tables[0].schema.fields.map(sparkField);
  if (columns.length === 0) throw new HibanaError("An Arrow table needs at least one column to be a DataFrame.");
  const rows = tables.reduce((sum, { numRows }) => sum + numRows, 0);
  const partitions = Math.max(1, Math.min(rows, maxPartitions));
  const count = partitions * Math.ceil(rows / partitions / BATCH_ROWS);
  const edge = (index: number): number => Math.floor((index * rows) / count);
  const builder = new BatchBuilder(columns);
  const batches: RowBatch[] = [];
  for (const table of tables) {
    for (const { pieces, length } of throughVectors(chunksOfTable(table, [], columns), columns)) {
      for (let from = 0; from < length; ) {
        const size = edge(batches.length + 1) - edge(batches.length);
        const to = Math.min(length, from + size - builder.rows);
        builder.add(pieces, from, to);
        from = to;
        if (builder.rows === size) batches.push({ rows: size, ipc: builder.take(), values: [] });
      }
    }
  }
  return { columns, rows, partitions, batches };
}
