// An RDD's records as a table. DuckDB asks for a chunk at a time, so nothing is stored and a limit stops the RDD early.

import { type DuckDBDataChunk, DuckDBTableFunction, INTEGER } from "@duckdb/node-api";
import { engineTypeOf, RecordChunk, strayKeyCheck, writeChunk } from "#duckdb";
import { ROW_NUMBER, type SqlInput } from "#plan";
import { FULL, type PartitionIterator } from "../loop/pull.ts";
import type { Place } from "../parts.ts";
import type { SqlContext } from "./context.ts";

interface Reader {
  types: ReturnType<typeof engineTypeOf>[];
  /** Gives whether a scan may begin. Only one may, unless each goes on where the last one paused. */
  start(): boolean;
  /** Leaves the chunk empty at the end. */
  fill(chunk: DuckDBDataChunk): void;
}

const FUNCTION = "hibana_records";

/** Their number is not known. Claiming many keeps them on the streaming side of a join. */
const CLAIMED_ROWS = 10_000_000;

/** Kinds whose values are objects, which the code upstream might change before a chunk of them is written. */
const MUTABLE_KINDS = ["array", "map", "struct", "binary", "date", "timestamp", "timestamp_ntz", "interval"];

const readers = new Map<number, Reader>();
let readersMade = 0;

/** It is registered with the database for good. */
const tableFunction = (): DuckDBTableFunction =>
  DuckDBTableFunction.create({
    name: FUNCTION,
    parameterTypes: [INTEGER],
    bindFunction(info) {
      const reader = readers.get(info.getParameter(0) as number)!;
      for (const [index, type] of reader.types.entries()) info.addResultColumn(`c${index}`, type);
      info.setCardinality(CLAIMED_ROWS, false);
      info.setBindData({ id: info.getParameter(0) });
    },
    initFunction(info) {
      const reader = readers.get((info.getBindData() as { id: number }).id)!;
      if (!reader.start()) info.setError("The query's plan reads an RDD's partition twice.");
    },
    mainFunction(info, chunk) {
      try {
        readers.get((info.getBindData() as { id: number }).id)!.fill(chunk);
      } catch {
        info.setError("An RDD failed.");
      }
    },
  });

/** The SQL of a table that can be read once. What goes wrong with a record becomes the task's error, as it was thrown. */
export async function streamRecords(
  context: SqlContext,
  { columns, positions, isInferred }: SqlInput & { kind: "records" },
  parents: Place[],
): Promise<string> {
  const { task, connection, carried } = context;
  const read = positions.map(position => columns[position] ?? ROW_NUMBER);
  const keeps = read.some(({ type }) => MUTABLE_KINDS.includes(type.kind));
  const partitions: PartitionIterator[] = [];
  for (const parent of parents) partitions.push(await context.iterate(parent, keeps));

  const records = new RecordChunk(columns);
  const checkKeys = isInferred ? strayKeyCheck(columns) : undefined;
  function add(record: unknown): typeof FULL | undefined {
    checkKeys?.(record);
    return records.add(record) ? FULL : undefined;
  }
  const sink = { form: { takes: "records", keeps }, key: `table ${keeps}`, target: { add } } as const;
  function fill(chunk: DuckDBDataChunk): void {
    if (carried?.pauses()) return;
    try {
      while (partitions.length > 0 && !partitions[0].fill(sink)) partitions.shift();
      const values = records.take();
      const numbers = carried?.hold(columns, values);
      writeChunk(
        chunk,
        read,
        positions.map(position => values[position] ?? numbers),
      );
    } catch (thrown) {
      task.upstreamError ??= { thrown };
      throw thrown;
    }
  }

  let scans = 0;
  const start = (): boolean => scans++ === 0 || carried !== undefined;
  const id = readersMade++;
  if (id === 0) connection.registerTableFunction(tableFunction());
  readers.set(id, { types: read.map(({ type }) => engineTypeOf(type)), start, fill });
  context.defer(() => readers.delete(id));
  return `${FUNCTION}(${id})`;
}
