// Gives each row of a query a number that is the same whenever the query is read, for whatever is drawn from it.
//
// A number is a partition and a place in it, so both must depend on the query alone.
// - Rows that stream from a source lie where the source has them. They are numbered as they pass, at every reading.
// - Where other rows lie depends on measured sizes, on the executors' memory, and even on which columns are read. So
//   the first action numbers them, with all their columns, and keeps them in a shuffle that later actions read. What is
//   lost of it is computed again by the same stages. An order that nothing sets may change when DuckDB spills, so such
//   rows are sorted first.
// Both are planned for a fixed number of cores, so that a seed means the same on any cluster.
import { build, type ColumnOrder, PlanColumn, type PlanExpression } from "#duckdb";
import { type Origin, sourcesOf } from "../sources.ts";
import type { Flow, KeptRows } from "./flow.ts";
import type { Staging } from "./staging.ts";

const PLANNED_CORES = 8;

/** As in Spark. */
const IDS_IN_A_PARTITION = 2 ** 33;

const STREAMING_ORIGINS: Origin["kind"][] = ["records", "range", "files", "numbered"];

type Numbered = Origin & { kind: "numbered" };

/** Gives the flow of the origin's query, with at least the `needed` ones of its columns. */
export type PlanRows = (staging: Staging, needed: PlanColumn[]) => Promise<Flow>;

const { call, integer } = build;

function withNumbers(flow: Flow, [id, position]: PlanColumn[], partition: PlanExpression, rows?: number): Flow {
  const place = new PlanColumn("place");
  const index = build.cast(partition, "BIGINT");
  const times = (factor: number): PlanExpression => call("*", index, integer(factor));
  const firstId = times(IDS_IN_A_PARTITION);
  const { partitions } = flow;
  // Where an even cut of so many rows begins this partition.
  const firstPosition =
    rows === undefined
      ? firstId
      : call("+", times(Math.floor(rows / partitions)), call("//", times(rows % partitions), integer(partitions)));
  return flow
    .extended([{ column: place, expression: call("-", build.rowNumber(), integer(1)) }], "number the rows")
    .select([
      ...flow.columns,
      { column: id, expression: call("+", firstId, place) },
      { column: position, expression: call("+", firstPosition, place) },
    ]);
}

/** How many rows there are, if they are all those of a source that is cut evenly. */
function evenRows({ query, order }: Numbered): number | undefined {
  const origin = sourcesOf(query)[0]?.origin;
  return order === "source" && (origin?.kind === "range" || origin?.kind === "records") ? origin.rows : undefined;
}

/** A hash stands for the columns after the first, which keeps the keys short however wide the rows are. */
function inOrderOfValues(flow: Flow): Flow {
  const { columns } = flow;
  if (columns.length === 0) return flow;
  const hash = new PlanColumn("hash");
  const orderBy = [columns[0], hash].map((key): ColumnOrder => ({ key, direction: "ASC NULLS FIRST" }));
  return flow.extended([{ column: hash, expression: call("hash", ...columns) }]).select(columns, { orderBy });
}

async function keptRows(staging: Staging, origin: Numbered, columns: PlanColumn[], plan: PlanRows): Promise<KeptRows> {
  const flow = await plan(staging, columns.slice(0, -2));
  const ordered = origin.order === "arbitrary" ? inOrderOfValues(flow) : flow;
  return staging.keep(withNumbers(ordered, columns.slice(-2), build.partition()));
}

/** `columns` are those of the query, and then the id and the position. */
export async function numbered(
  outer: Staging,
  origin: Numbered,
  columns: PlanColumn[],
  needed: PlanColumn[],
  plan: PlanRows,
): Promise<Flow> {
  const staging = outer.forCores(PLANNED_CORES);
  const isInTurn = origin.order === "source" || origin.order === "streamed";
  if (isInTurn && sourcesOf(origin.query).every(source => STREAMING_ORIGINS.includes(source.origin.kind))) {
    const flow = await plan(staging, needed);
    return withNumbers(flow, columns.slice(-2), build.branchPartition(), evenRows(origin));
  }
  const { kept } = origin;
  const { timeZone, numberings } = staging;
  if (!kept.has(timeZone) && !numberings.has(origin)) numberings.set(origin, keptRows(staging, origin, columns, plan));
  const planned = kept.get(timeZone) ?? (await numberings.get(origin)!);
  // Of two actions that planned it at once, both read what the first kept.
  if (staging.action && !kept.has(timeZone)) kept.set(timeZone, planned);
  const exchange = kept.get(timeZone) ?? planned;
  const flow = staging.read(exchange, exchange.buckets);
  return flow.renamed(flow.columns, columns).with({ steps: ["read the numbered rows"] });
}
