// The steps of a DataFrame that SQL has no words for. Each takes the flow of a query, whose columns are `c0` to `cN`.
import { StorageLevel } from "#driver";
import { build, type ColumnOrder, PlanColumn } from "#duckdb";
import type { OrderKey, Query, Repartitioning } from "../contract.ts";
import type { CacheState, Origin } from "../sources.ts";
import { Flow, type Stored } from "./flow.ts";
import { inRanges, readableTwice } from "./ordering.ts";
import type { Staging } from "./staging.ts";

/** Gives the flow of the origin's query, with a further column for each key. A key is SQL over `c0` to `cN`. */
export type PlanInput = (keys?: Map<PlanColumn, string>) => Promise<Flow>;

/** The flow, and the column that holds each key. */
async function withKeys(
  plan: PlanInput,
  columns: PlanColumn[],
  keys: { sql: string; label: string }[],
): Promise<[Flow, PlanColumn[]]> {
  const own = new Map(columns.map((column, index) => [`c${index}`, column]));
  const held = keys.map(({ sql, label }) => own.get(sql) ?? new PlanColumn(label));
  const computed = held.flatMap((column, at) => (own.has(keys[at].sql) ? [] : [[column, keys[at].sql] as const]));
  return [await plan(new Map(computed)), held];
}

async function withOrder(plan: PlanInput, columns: PlanColumn[], keys: OrderKey[]): Promise<[Flow, ColumnOrder[]]> {
  const [flow, held] = await withKeys(plan, columns, keys);
  return [flow, keys.map(({ direction }, index) => ({ key: held[index], direction }))];
}

function reading({ input, values }: Stored, partitions: number, columns: PlanColumn[], step: string): Flow {
  // What is not in the cache yet would be computed again by every task that read all of it.
  return Flow.reading({ ...input }, values, partitions, { columns, steps: [step], isRepeatable: false });
}

async function cached(
  staging: Staging,
  cache: CacheState,
  columns: PlanColumn[],
  plan: () => Promise<Flow>,
): Promise<Flow> {
  if (cache.level === StorageLevel.NONE && !cache.checkpoint) return plan();
  let { stored } = cache;
  if (!stored) {
    // Both sides of a join may ask for it at once.
    if (!staging.caches.has(cache))
      staging.caches.set(
        cache,
        plan().then(flow => staging.store(flow, "cache")),
      );
    stored = await staging.caches.get(cache)!;
    if (staging.action) stored = cache.stored ??= stored;
  }
  const from = stored.input.from as Stored["input"]["from"] & { kind: "lineage" };
  from.lineage.storageLevel = cache.level;
  from.lineage.name = cache.name ?? null;
  if (cache.checkpoint) from.lineage.checkpoint ??= { ...cache.checkpoint };
  return reading(
    stored,
    from.count,
    columns,
    cache.checkpoint ? "read the checkpoint" : `read the cache${cache.name ? ` of ${cache.name}` : ""}`,
  );
}

async function ranged(staging: Staging, plan: PlanInput, columns: PlanColumn[], how: Repartitioning): Promise<Flow> {
  const [flow, keys] = await withOrder(plan, columns, how.ranges!);
  const keyed = await readableTwice(staging, flow);
  return (await inRanges(staging, keyed, keys, how.partitions ?? staging.bucketsFor(keyed.bytes))).narrowed(columns);
}

async function repartitioned(
  staging: Staging,
  plan: PlanInput,
  columns: PlanColumn[],
  { partitions, keys: given = [] }: Repartitioning,
): Promise<Flow> {
  const [flow, keys] = await withKeys(
    plan,
    columns,
    given.map(sql => ({ sql, label: "an expression" })),
  );
  const buckets = partitions ?? staging.bucketsFor(flow.bytes);
  const inTurn = build.call("%", build.call("+", build.rowNumber(), build.partition()), build.integer(buckets));
  const exchange = await staging.exchange(
    flow.with({ columns }),
    keys.length > 0
      ? { kind: "hash", keys, columns: keys.map(key => columns.filter(column => column === key)), buckets }
      : { kind: "computed", bucket: inTurn, buckets, description: "evenly" },
  );
  await staging.measure(exchange);
  return staging.read(exchange, partitions);
}

async function coalesced(staging: Staging, flow: Flow, partitions: number): Promise<Flow> {
  if (flow.partitions <= partitions) return flow;
  if (partitions === 1 && flow.facts.isRepeatable) return flow.whole();
  const stored = await staging.store(flow, "coalesce");
  return reading(stored, partitions, flow.columns, `coalesce stage ${staging.stages.length}`);
}

/** `columns` are those of the origin's query. */
export async function barrier(
  staging: Staging,
  origin: Exclude<Extract<Origin, { query: Query }>, { kind: "numbered" | "shared" | "recursive" | "chain" }>,
  columns: PlanColumn[],
  plan: PlanInput,
): Promise<Flow> {
  switch (origin.kind) {
    case "cache": {
      const flow = await cached(staging, origin.cache, columns, plan);
      // Letting go of a checkpoint's sources frees their shuffles and caches.
      if (origin.cache.checkpoint && origin.cache.stored) origin.query = { ...origin.query, uses: [] };
      return flow;
    }
    case "repartition":
      return (origin.how.ranges ? ranged : repartitioned)(staging, plan, columns, origin.how);
    case "coalesce":
      return coalesced(staging, await plan(), origin.partitions);
    case "sortWithinPartitions": {
      const [flow, orderBy] = await withOrder(plan, columns, origin.keys);
      return flow.select(columns, { orderBy }, "sort each partition");
    }
  }
}
