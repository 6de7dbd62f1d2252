import type { AccumulatorUpdate, GraphNode, NodePartition, TaskSuccess } from "#plan";
import type { Attempt, State } from "./state.ts";
import { cacheOf } from "./storage.ts";

/** The node under which a task reports what its sink added. */
const SINK = -1;

/** Where additions were made. A shuffle's writer comes just before its node, and a job's sink just after its root. */
type Site = number;
const writerSite = (shuffle: number): Site => shuffle * 3;
const nodeSite = (node: number): Site => node * 3 + 1;
const resultSite = (root: number): Site => root * 3 + 2;

/** What the latest computation of each partition, at each site, added to an action's accumulators. */
export class Ledger {
  readonly #sites = new Map<Site, Map<number, AccumulatorUpdate[]>>();

  get isEmpty(): boolean {
    return this.#sites.size === 0;
  }

  clear(site: Site, partition: number): void {
    this.#sites.get(site)?.delete(partition);
  }

  set(site: Site, update: AccumulatorUpdate): void {
    const partitions = this.#sites.get(site) ?? new Map<number, AccumulatorUpdate[]>();
    const others = partitions.get(update.partition)?.filter(({ accumulator }) => accumulator !== update.accumulator);
    this.#sites.set(site, partitions.set(update.partition, [...(others ?? []), update]));
  }

  inOrder(): AccumulatorUpdate[] {
    const byKey = <T>(map: Map<number, T>): T[] => [...map].sort(([a], [b]) => a - b).map(([, value]) => value);
    return byKey(this.#sites).flatMap(byKey).flat();
  }
}

const keyOf = ({ node, partition }: NodePartition): string => `${node}/${partition}`;

/**
 * Enters a successful attempt's additions, leaving out what a run with no failure would not have computed again: a map
 * output or a cached partition that an earlier action made. Must be called before the attempt's blocks are stored.
 */
export function countAccumulators(state: State, attempt: Attempt, outcome: TaskSuccess): void {
  const { pipeline, shuffle, job } = attempt.stage;
  const { ledger, id: action } = job.action;
  const { partition } = attempt.work;
  if (outcome.accumulators.length === 0 && ledger.isEmpty) return;
  if ((shuffle?.pieces.get(partition)?.countedBy ?? action) !== action) return;

  const read = new Set(attempt.cached.map(keyOf));
  const computed = new Set<string>();
  const visit = (node: GraphNode, index: number): boolean => {
    const key = keyOf({ node: node.id, partition: index });
    if (read.has(key) || (cacheOf(state, node)?.pieces.get(index)?.countedBy ?? action) !== action) return false;
    computed.add(key);
    ledger.clear(nodeSite(node.id), index);
    return true;
  };
  const sink = shuffle ? writerSite(shuffle.node) : resultSite(pipeline.root.id);
  // A sample adds nothing, but for what it leaves in a cache: the pass that counts will not compute that again.
  const isSample = !shuffle && job.spec.results === "sample";
  if (isSample)
    for (const block of outcome.cached) pipeline.walk(block.partition, visit, pipeline.nodes.get(block.node));
  else {
    pipeline.walk(partition, visit);
    ledger.clear(sink, partition);
  }
  for (const update of outcome.accumulators) {
    if (computed.has(keyOf(update))) ledger.set(nodeSite(update.node), update);
    else if (update.node === SINK && !isSample) ledger.set(sink, update);
  }
}
