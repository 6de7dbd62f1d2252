// A table whose rows come from JavaScript. DuckDB asks for a chunk at a time, so nothing is stored, and a limit stops
// the source early.
//
// DuckDB's call must be answered at once, and an empty chunk would end the scan. So a source that is waiting for its
// bytes answers with one marked row, on which DuckDB's thread sleeps a little before it drops the row and asks again.

import { type DuckDBDataChunk, DuckDBTableFunction, INTEGER } from "@duckdb/node-api";
import { BOOLEAN, column, type Field } from "#schema";
import type { Connection } from "./engine.ts";
import { CHUNK_ROWS, type ChunkValues, writeChunk } from "./record-chunk.ts";
import { engineTypeOf } from "./types.ts";

export const NOT_YET: unique symbol = Symbol("not yet");

/** Gives the next chunk, or undefined at the end. */
export type TableScan = () => ChunkValues | typeof NOT_YET | undefined;

export interface RowSource {
  columns: Field[];
  /** An estimate, by which DuckDB chooses the side of a join to hold in memory. */
  rows: number;
  /** Whether a scan may give `NOT_YET`. */
  mayWait?: boolean;
  /** The zone whose days fill date columns. */
  timeZone?: string;
  /** Called for each scan in the query's plan, and again for each pass of a recursive one. */
  startScan(): TableScan;
  /** Hears what the source threw, since the query fails with only a text of DuckDB's. */
  onError(thrown: unknown): void;
}

const FUNCTION = "hibana_records";
const WAIT_MS = 1;
const WAITING = column("waiting", BOOLEAN);
const NONE_WAITING = new Int8Array(CHUNK_ROWS);

const sources = new Map<number, RowSource>();
let sourcesMade = 0;

function fill(chunk: DuckDBDataChunk, { columns, mayWait, timeZone }: RowSource, scan: TableScan): void {
  const values = scan();
  if (values === undefined) return;
  if (values === NOT_YET) {
    const nullable = columns.map(({ name, type }) => column(name, type));
    writeChunk(chunk, [...nullable, WAITING], [...columns.map(() => [null]), [true]]);
  } else if (mayWait) {
    const { length } = values[0];
    writeChunk(chunk, [...columns, WAITING], [...values, { length, data: NONE_WAITING.subarray(0, length) }], timeZone);
  } else writeChunk(chunk, columns, values, timeZone);
}

function guarded(
  info: { getBindData(): object | undefined; setError(text: string): void },
  work: (source: RowSource) => void,
): void {
  const source = sources.get((info.getBindData() as { id: number }).id);
  try {
    work(source!);
  } catch (thrown) {
    source?.onError(thrown);
    info.setError("The rows of a table could not be read.");
  }
}

/** It is registered with the database for good. */
const tableFunction = (): DuckDBTableFunction =>
  DuckDBTableFunction.create({
    name: FUNCTION,
    parameterTypes: [INTEGER],
    bindFunction(info) {
      const id = info.getParameter(0) as number;
      const { columns, rows, mayWait } = sources.get(id)!;
      for (const [index, { type }] of columns.entries()) info.addResultColumn(`c${index}`, engineTypeOf(type));
      if (mayWait) info.addResultColumn(WAITING.name, engineTypeOf(BOOLEAN));
      info.setCardinality(rows, false);
      info.setBindData({ id });
    },
    initFunction: info => guarded(info, source => info.setInitData({ scan: source.startScan() })),
    mainFunction: (info, chunk) =>
      guarded(info, source => fill(chunk, source, (info.getInitData() as { scan: TableScan }).scan)),
  });

/** Gives the SQL to put after FROM, whose columns are `c0` to `cN`. It can be read until `release` is called. */
export function streamTable(connection: Connection, source: RowSource): { sql: string; release(): void } {
  const id = sourcesMade++;
  if (id === 0) connection.registerTableFunction(tableFunction());
  sources.set(id, source);
  const call = `${FUNCTION}(${id})`;
  const isRow = `CASE WHEN ${WAITING.name} THEN sleep_ms(${WAIT_MS}) IS NOT NULL ELSE true END`;
  // No filter moves below an OFFSET, where it would see the marked rows.
  const sql = source.mayWait ? `(SELECT * EXCLUDE (${WAITING.name}) FROM ${call} WHERE ${isRow} OFFSET 0)` : call;
  return { sql, release: () => void sources.delete(id) };
}
