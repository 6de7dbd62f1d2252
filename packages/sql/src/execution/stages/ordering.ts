import { build, type ColumnOrder, type NodeOf, PlanColumn, type PlanExpression, type SelectClauses } from "#duckdb";
import type { SqlOutput } from "#plan";
import { arrayOf, BINARY, column, LONG } from "#schema";
import { Flow } from "./flow.ts";
import type { Staging } from "./staging.ts";

const SAMPLES_FOR_EACH_BUCKET = 100;
const MAX_SAMPLES = 200_000;

/** Up to this many rows, each partition keeps its best and one task merges them. */
export const MAX_TOP_ROWS = 1_000_000n;

/** How many times more partitions are read each time that a limit has not been reached. */
const LIMIT_GROWTH = 4;

const SAMPLE_OUTPUT: SqlOutput = {
  kind: "rows",
  shape: "array",
  columns: [column("rows", LONG), column("keys", arrayOf(BINARY))],
};

const namesOf = (keys: ColumnOrder[]): string => keys.map(({ key }) => key.label).join(", ");

/** Bytes that compare as the rows do. Without the empty string, DuckDB makes a number of keys that fit in one. */
function sortKey(keys: ColumnOrder[]): PlanExpression {
  const all = [...keys, { key: build.string(""), direction: "ASC NULLS FIRST" }];
  return build.call("create_sort_key", ...all.flatMap(({ key, direction }) => [key, build.string(direction)]));
}

/** The sort keys that cut the rows into runs of about equal length. */
async function boundsOf(staging: Staging, flow: Flow, keys: ColumnOrder[], buckets: number): Promise<Buffer[]> {
  const size = Math.ceil(Math.min(SAMPLES_FOR_EACH_BUCKET * buckets * 3, MAX_SAMPLES) / flow.partitions);
  const [key, rank] = [new PlanColumn("key"), new PlanColumn("rank")];
  const sampling = flow
    .select([
      { column: key, expression: sortKey(keys) },
      { column: rank, expression: build.call("hash", build.rowNumber()) },
    ])
    .select([
      { column: new PlanColumn("rows"), expression: build.call("count_star") },
      { column: new PlanColumn("keys"), expression: build.call("arg_min", key, rank, build.integer(size)) },
    ]);
  const lineage = staging.finish(sampling, SAMPLE_OUTPUT, `sample ${namesOf(keys)}`);
  const samples =
    (await staging.action?.collect<[number, Buffer[] | null]>({ of: lineage, purpose: `sample ${namesOf(keys)}` })) ??
    [];
  const weighted = samples
    .flatMap(([rows, sample]) => sample?.map(bytes => ({ bytes, weight: rows / sample.length })) ?? [])
    .sort((a, b) => Buffer.compare(a.bytes, b.bytes));
  const share = samples.reduce((sum, [rows]) => sum + rows, 0) / buckets;
  const bounds: Buffer[] = [];
  let seen = 0;
  for (const { bytes, weight } of weighted) {
    seen += weight;
    const isDue = bounds.length < buckets - 1 && seen >= share * (bounds.length + 1);
    if (isDue && !bounds.at(-1)?.equals(bytes)) bounds.push(bytes);
  }
  return bounds;
}

/** A binary search, written out. */
function bucketOf(key: PlanColumn, bounds: Buffer[], low = 0, high = bounds.length): PlanExpression {
  if (low === high) return build.integer(low);
  const middle = (low + high) >> 1;
  const [before, after] = [bucketOf(key, bounds, low, middle), bucketOf(key, bounds, middle + 1, high)];
  return build.operator("CASE", build.operator("<=", key, build.bytes(bounds[middle])), before, after);
}

/** A flow is read once for its sample and once for its rows, so it is stored first. */
export async function readableTwice(staging: Staging, flow: Flow): Promise<Flow> {
  return staging.read(await staging.keep(flow)).with({ hashing: undefined });
}

/** Shuffles a flow that can be read twice into ranges of its keys: as many as are `wanted`, if it has enough values. */
export async function inRanges(staging: Staging, flow: Flow, keys: ColumnOrder[], wanted: number): Promise<Flow> {
  const bounds = await boundsOf(staging, flow, keys, wanted);
  const buckets = staging.action ? bounds.length + 1 : wanted;
  const key = new PlanColumn("key");
  const keyed = flow.extended([{ column: key, expression: sortKey(keys) }]).with({ columns: flow.columns });
  const description = `by ranges of ${namesOf(keys)}`;
  const ranges = await staging.exchange(keyed, {
    kind: "computed",
    bucket: bucketOf(key, bounds),
    buckets,
    description,
  });
  return staging.read(ranges, buckets);
}

/** With `isCheap`, reading the input twice costs less than storing it. */
export async function sort(staging: Staging, keys: ColumnOrder[], input: Flow, isCheap: boolean): Promise<Flow> {
  const needsStoring = !staging.settled(input, []) && !(isCheap && input.facts.isRepeatable && !input.facts.wideBytes);
  const flow = needsStoring ? await readableTwice(staging, input) : input;
  const ranges = staging.settled(flow, []) ?? (await inRanges(staging, flow, keys, staging.bucketsFor(flow.bytes)));
  return ranges.select(ranges.columns, { orderBy: keys }, `sort by ${namesOf(keys)}`);
}

export async function top(staging: Staging, node: NodeOf<"limit">, keys: ColumnOrder[], input: Flow): Promise<Flow> {
  const rows = node.count! + node.offset;
  const best = (flow: Flow, limit: SelectClauses["limit"]): Flow =>
    flow.select(flow.columns, { orderBy: keys, limit }, `top ${rows} by ${namesOf(keys)}`);
  const candidates =
    staging.settled(input, []) ?? (await staging.gathered(best(input, { count: rows, offset: 0n }), Number(rows)));
  return best(candidates, { count: node.count, offset: node.offset });
}

/** Runs more and more of the first partitions, until they have given enough rows. */
async function firstRows(staging: Staging, input: Flow, rows: bigint): Promise<Flow> {
  const limited = input.select(input.columns, { limit: { count: rows, offset: 0n } }, `limit ${rows}`);
  const flows: Flow[] = [];
  for (let start = 0, found = 0; start === 0 || (start < input.partitions && found < rows); ) {
    const end = Math.min(input.partitions, start * LIMIT_GROWTH || 1);
    const exchange = await staging.exchange(limited, { kind: "gather" }, [start, end]);
    found += (await staging.measure(exchange))?.rows ?? Number.POSITIVE_INFINITY;
    flows.push(staging.read(exchange));
    start = end;
  }
  return new Flow(
    flows.flatMap(flow => flow.branches),
    flows[0].facts,
  ).whole();
}

export async function limit(staging: Staging, node: NodeOf<"limit">, input: Flow): Promise<Flow> {
  const { count, offset } = node;
  const flow =
    staging.settled(input, []) ??
    (await (count === undefined ? staging.groupedBy(input, []) : firstRows(staging, input, count + offset)));
  const step = count === undefined ? `skip ${offset}` : `limit ${count}`;
  return flow.select(flow.columns, { limit: { count, offset } }, step).with({ isFiltered: true });
}
