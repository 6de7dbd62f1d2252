// An RDD's records as a table.

import {
  type ChunkValues,
  flatChunk,
  namesAreKnown,
  RecordChunk,
  type Spares,
  strayKeyCheck,
  streamTable,
  type TableScan,
} from "#duckdb";
import type { SqlInput } from "#plan";
import { DECLINED, FlatRows } from "#records";
import type { Field } from "#schema";
import { flatPlan } from "../compiled/sink-plans.ts";
import { FULL, type PartitionIterator } from "../loop/pull.ts";
import type { Place } from "../parts.ts";
import type { SqlContext } from "./context.ts";

/** Their number is not known. Claiming many keeps them on the streaming side of a join. */
export const CLAIMED_ROWS = 10_000_000;

/** Kinds whose values are objects, which the code upstream might change before a chunk of them is written. */
const MUTABLE_KINDS = ["array", "map", "struct", "binary", "date", "timestamp", "timestamp_ntz", "interval"];

/** The SQL of a table that can be read once. What goes wrong with a record becomes the task's error, as it was thrown. */
export async function streamRecords(
  context: SqlContext,
  { columns, positions, isInferred }: SqlInput & { kind: "records" },
  parents: Place[],
): Promise<string> {
  const read = positions.map(position => columns[position]);
  const keeps = read.some(({ type }) => MUTABLE_KINDS.includes(type.kind));
  const partitions: PartitionIterator[] = [];
  for (const parent of parents) partitions.push(await context.iterate(parent, keeps));

  const records = new RecordChunk(columns);
  const checkKeys = isInferred ? strayKeyCheck(columns) : undefined;
  const spares: Spares = [];
  let flat: ChunkValues | undefined;
  const rows = new FlatRows({
    write(record) {
      checkKeys?.(record);
      return records.add(record) ? FULL : undefined;
    },
    writeFlat(batch) {
      flat = !isInferred || namesAreKnown(batch, columns) ? flatChunk(batch, columns, positions, spares) : undefined;
      return flat ? FULL : DECLINED;
    },
  });
  const form = { takes: "records", keeps } as const;
  const sink = { form, key: `table ${keeps}`, target: rows, plan: () => flatPlan(rows) };
  function nextChunk(): ChunkValues {
    flat = undefined;
    while (partitions.length > 0 && !partitions[0].fill(sink)) partitions.shift();
    if (partitions.length === 0) rows.flush();
    if (flat) return flat;
    const values = records.take();
    return positions.map(position => values[position]);
  }

  return streamOnce(context, read, nextChunk);
}

/** The SQL of a table of chunks that can be read once. */
export function streamOnce(context: SqlContext, columns: Field[], nextChunk: TableScan): string {
  const { task, connection, timeZone } = context;
  let scans = 0;
  function startScan(): TableScan {
    if (scans++ > 0) throw new Error("The query's plan reads an RDD's partition twice.");
    return nextChunk;
  }
  const { sql, release } = streamTable(connection, {
    columns,
    rows: CLAIMED_ROWS,
    timeZone,
    startScan,
    onError: thrown => void (task.upstreamError ??= { thrown }),
  });
  context.defer(release);
  return sql;
}
