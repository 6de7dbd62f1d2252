// Batches of rows as a table.
import { type ChunkValues, loadArrow } from "#duckdb";
import type { RowBatch, SqlInput } from "#plan";
import type { Place } from "../parts.ts";
import type { SqlContext } from "./context.ts";
import { streamOnce } from "./records.ts";

/** The SQL of a table that can be read once. */
export async function streamBatches(
  context: SqlContext,
  { columns, positions }: SqlInput & { kind: "records" },
  parents: Place[],
): Promise<string> {
  const { chunksOf } = await loadArrow();
  const partitions: Iterable<unknown>[] = [];
  for (const parent of parents) partitions.push(await context.iterate(parent, false));
  function* all(): Generator<ChunkValues, void> {
    for (const batches of partitions) yield* chunksOf(batches as Iterable<RowBatch>, columns);
  }
  const chunks = all();
  const read = positions.map(position => columns[position]);
  return streamOnce(context, read, () => {
    const { value } = chunks.next();
    return value ? positions.map(position => value[position]) : undefined;
  });
}
