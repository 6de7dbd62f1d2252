// A query's rows as Arrow record batches.
import type { BatchLayout, RowBatch } from "#plan";
import { column, type Field, INT } from "#schema";
import type { Connection } from "../engine.ts";
import { readChunks, readColumn } from "../from-engine.ts";
import { BatchBuilder } from "./batch-builder.ts";
import { readPiece, sizeOf } from "./from-vectors.ts";
import { placesFrom } from "./layout.ts";

/** A batch ends once it has passed either. */
export const BATCH_ROWS = 10_000;
const BATCH_BYTES = 4 * 2 ** 20;

/** Adds a column that says which key is the first to differ from the row before. JavaScript's values are too coarse to tell. */
function withChangedKey(sql: string, columns: number, keys: number): string {
  const tests = Array.from({ length: keys }, (_, key) => {
    const value = `#${columns - keys + key + 1}`;
    return `WHEN ${value} IS DISTINCT FROM lag(${value}) OVER () THEN ${key}`;
  });
  return `SELECT *, CASE ${tests.join(" ")} END FROM (${sql})`;
}

/** Streams the rows of a query, whose columns are cast to `columns` by position. It gives no empty batch. */
export async function* readBatches(
  connection: Connection,
  sql: string,
  columns: Field[],
  { valueColumns = 0, keyColumns = 0, batchRows = BATCH_ROWS }: BatchLayout,
): AsyncGenerator<RowBatch[], void> {
  const inArrow = columns.slice(0, columns.length - valueColumns);
  const asValues = columns.slice(inArrow.length);
  const builder = new BatchBuilder(inArrow);
  const hasArrow = inArrow.length > 0 || valueColumns === 0;
  let values = asValues.map((): unknown[] => []);
  let bytes = 0;
  let changedKey = keyColumns > 0 ? 0 : undefined;
  function take(): RowBatch {
    const batch = { rows: builder.rows, ipc: hasArrow ? builder.take() : builder.clear(), values, changedKey };
    [values, bytes, changedKey] = [asValues.map(() => []), 0, undefined];
    return batch;
  }

  const chunks =
    keyColumns > 0
      ? readChunks(connection, withChangedKey(sql, columns.length, keyColumns), [...columns, column("changed", INT)])
      : readChunks(connection, sql, columns);
  for await (const { vectors, count } of chunks) {
    const all = placesFrom(0, count);
    const pieces = inArrow.map(({ type }, index) => readPiece(vectors[index], type, count, all));
    const made = asValues.map(({ type }, index) => readColumn(vectors[inArrow.length + index], type, count));
    const changes = keyColumns > 0 ? (readColumn(vectors[columns.length], INT, count) as (number | null)[]) : undefined;
    const rowBytes = pieces.reduce((sum, piece) => sum + sizeOf(piece), 1) / count;
    const batches: RowBatch[] = [];
    for (let from = 0, to: number; from < count; from = to) {
      if (changes && changes[from] !== null) {
        if (builder.rows > 0) batches.push(take());
        changedKey ??= changes[from]!;
      }
      const last = Math.min(count, from + Math.ceil(BATCH_BYTES / rowBytes));
      for (to = changes ? from + 1 : last; to < last && changes![to] === null; ) to++;
      builder.add(pieces, from, to);
      for (const [index, own] of made.entries()) values[index].push(...own.slice(from, to));
      bytes += rowBytes * (to - from);
      if (builder.rows >= batchRows || bytes >= BATCH_BYTES) batches.push(take());
    }
    if (batches.length > 0) yield batches;
  }
  if (builder.rows > 0) yield [take()];
}
