// The steps of a DataFrame that SQL has no words for. Each takes the flow of a query, whose columns are `c0` to `cN`.
import { StorageLevel } from "#driver";
import { PlanColumn } from "#duckdb";
import type { Query, Repartitioning, Sampling } from "../contract.ts";
import type { CacheState, Origin } from "../sources.ts";
import { Flow, type Stored } from "./flow.ts";
import { inRanges, readableTwice } from "./ordering.ts";
import type { Staging } from "./staging.ts";

/** Numbers the rows of a partition as they stream past. */
const POSITION = "row_number() OVER ()";

/** The front's keys call the columns `c0` to `cN`. */
const withFrontNames = (flow: Flow): Flow =>
  flow.select(["*", ...flow.columns.map((column, index) => `${column} AS c${index}`)], "", flow.columns);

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
  if (cache.level === StorageLevel.NONE) return plan();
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
  return reading(stored, from.count, columns, "read the cache");
}

async function ranged(staging: Staging, flow: Flow, { partitions, ranges = [] }: Repartitioning): Promise<Flow> {
  const keys = ranges.map(({ label, direction }) => ({ column: new PlanColumn(label), direction }));
  const items = [...flow.columns, ...ranges.map(({ sql }, index) => `${sql} AS ${keys[index].column}`)];
  const columns = [...flow.columns, ...keys.map(({ column }) => column)];
  const keyed = await readableTwice(staging, withFrontNames(flow).select(items, "", columns));
  return (await inRanges(staging, keyed, keys, partitions ?? staging.bucketsFor(keyed.bytes))).narrowed(flow.columns);
}

async function repartitioned(staging: Staging, flow: Flow, { partitions, keys = [] }: Repartitioning): Promise<Flow> {
  const buckets = partitions ?? staging.bucketsFor(flow.bytes);
  const columns = keys.map(key => flow.columns.filter((_, index) => key === `c${index}`));
  const exchange = await staging.exchange(
    withFrontNames(flow),
    keys.length > 0
      ? { kind: "hash", keys, columns, buckets }
      : { kind: "computed", bucket: `(${POSITION} + hibana_partition()) % ${buckets}`, buckets, description: "evenly" },
  );
  await staging.measure(exchange);
  return staging.read(exchange, partitions);
}

/** How many copies of a row to give, for a `draw` from 0 to 1: a Poisson number of them, with replacement. */
function copies(draw: PlanColumn, mean: number): string {
  const steps: string[] = [];
  const last = Math.ceil(mean + 10 * Math.sqrt(mean) + 10);
  for (let count = 0, logChance = -mean, total = 0; count < last; logChance += Math.log(mean / ++count)) {
    total += Math.exp(logChance);
    if (total > 1e-18) steps.push(`WHEN ${draw} < ${total.toExponential()} THEN ${count}`);
  }
  return `CASE ${steps.join(" ")} ELSE ${last} END`;
}

function sampled(flow: Flow, { fraction, withReplacement, seed }: Sampling): Flow {
  const { columns } = flow;
  const draw = new PlanColumn("draw");
  const chance = `(hash(hash(hash('${seed}', hibana_partition()), ${POSITION})) >> 11) / ${2 ** 53}`;
  const drawn = flow.select([...columns, `${chance} AS ${draw}`], "", [...columns, draw], `sample ${fraction}`);
  if (!withReplacement) return drawn.select(columns, `WHERE ${draw} < ${fraction.toExponential()}`, columns);
  return drawn
    .select([...columns, `unnest(range(${copies(draw, fraction)}))`], "", columns)
    .select(columns, "", columns);
}

/** `plan` gives the flow of the origin's query, with `columns`. */
export async function barrier(
  staging: Staging,
  origin: Extract<Origin, { query: Query }>,
  columns: PlanColumn[],
  plan: () => Promise<Flow>,
): Promise<Flow> {
  if (origin.kind === "cache") return cached(staging, origin.cache, columns, plan);
  const flow = await plan();
  switch (origin.kind) {
    case "repartition":
      return (origin.how.ranges ? ranged : repartitioned)(staging, flow, origin.how);
    case "coalesce":
      if (flow.partitions <= origin.partitions) return flow;
      if (origin.partitions === 1 && flow.facts.isRepeatable) return flow.whole();
      return reading(
        await staging.store(flow, "coalesce"),
        origin.partitions,
        columns,
        `coalesce stage ${staging.stages.length}`,
      );
    case "sortWithinPartitions":
      return withFrontNames(flow).select(columns, `ORDER BY ${origin.keys.join()}`, columns, "sort each partition");
    case "sample":
      return sampled(flow, origin.how);
  }
}
