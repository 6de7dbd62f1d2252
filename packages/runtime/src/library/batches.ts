// Steps of a query that DuckDB cannot run, as functions of a partition's `RowBatch`es. They know nothing of SQL, so any
// other way to turn batches into batches, such as a child process, can stand where they do.

import { describeRecord, HibanaError } from "#base";
import { loadArrow } from "#formats";
import type { RowBatch } from "#plan";
import type { DataType, Field } from "#schema";

type Batches = Iterable<RowBatch>;
type UsersFunction = (...inputs: unknown[]) => unknown;

/** As in PySpark, a function that is declared to give strings, which is the default, may give these too. */
export const asText = (result: unknown): unknown =>
  typeof result === "number" || typeof result === "bigint" || typeof result === "boolean" ? String(result) : result;

/** Whether it is a sequence of results. A table and bytes can be iterated too, but are one. */
const isSeveral = (given: unknown): given is AsyncIterable<unknown> =>
  typeof given === "object" &&
  given !== null &&
  (Symbol.iterator in given || Symbol.asyncIterator in given) &&
  !("getChildAt" in given || ArrayBuffer.isView(given));

async function* returned(method: string, given: unknown, columns: Field[]): AsyncGenerator<RowBatch, void> {
  const { batchesOf } = await loadArrow();
  for await (const table of isSeveral(given) ? given : [given]) yield* batchesOf(method, table, columns);
}

export async function* mapInArrow(
  f: UsersFunction,
  columns: Field[],
  _index: number,
  batches: Batches,
): AsyncGenerator<RowBatch, void> {
  const { tableOf } = await loadArrow();
  function* tables(): Generator<unknown, void> {
    for (const batch of batches) yield tableOf([batch]);
  }
  yield* returned("mapInArrow", await f(tables()), columns);
}

/** The columns are a struct for each side, then the keys, and last the number of the side that the row is from. */
export interface Grouping {
  sides: Field[];
  keys: number;
}

function* groupsOf(batches: Batches, { sides, keys }: Grouping): Generator<[unknown[], RowBatch[][]], void> {
  let group: [unknown[], RowBatch[][]] | undefined;
  for (const batch of batches) {
    if (!group || (batch.changedKey ?? keys) < keys) {
      if (group) yield group;
      group = [batch.values.slice(-keys - 1, -1).map(([key]) => key), sides.map(() => [])];
    }
    group[1][batch.values.at(-1)![0] as number].push(batch);
  }
  if (group) yield group;
}

export async function* applyInArrow(
  f: UsersFunction,
  grouping: Grouping,
  columns: Field[],
  _index: number,
  batches: Batches,
): AsyncGenerator<RowBatch, void> {
  const { tableOfStructs } = await loadArrow();
  for (const [key, sides] of groupsOf(batches, grouping)) {
    const tables = sides.map((own, side) => tableOfStructs(own, side, grouping.sides[side]));
    yield* returned("applyInArrow", await (f.length > tables.length ? f(key, ...tables) : f(...tables)), columns);
  }
}

export async function* flatMapGroups(
  f: UsersFunction,
  grouping: Grouping,
  _index: number,
  batches: Batches,
): AsyncGenerator<unknown, void> {
  for (const [key, sides] of groupsOf(batches, grouping)) {
    const rows = await f(key, ...sides.map((own, side) => own.flatMap(({ values }) => values[side])));
    if (!isSeveral(rows))
      throw new HibanaError(`flatMapGroups's function gave ${describeRecord(rows)}. Give an array of rows.`);
    yield* rows;
  }
}

/** Puts in the place of each batch's `values` one column, of what `f` gives for them. */
export async function* awaitEach(
  f: UsersFunction,
  { returns, concurrency }: { returns: DataType; concurrency: number },
  _index: number,
  batches: Batches,
): AsyncGenerator<RowBatch, void> {
  for (const batch of batches) {
    const results = new Array<unknown>(batch.rows);
    let next = 0;
    async function work(): Promise<void> {
      try {
        for (let row = next++; row < batch.rows; row = next++) {
          const result = await f(...batch.values.map(operands => operands[row]));
          results[row] = returns.kind === "string" ? asText(result) : result;
        }
      } finally {
        // After a failure, the others start nothing more.
        next = batch.rows;
      }
    }
    await Promise.all(Array.from({ length: Math.min(concurrency, batch.rows) }, work));
    yield { ...batch, values: [results] };
  }
}
