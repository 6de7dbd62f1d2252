import type { GraphNode, NodePartition, TaskSuccess } from "#plan";
import { nodeSite, resultSite, writerSite } from "./ledger.ts";
import type { Attempt, State } from "./state.ts";
import { cacheOf } from "./storage.ts";

/** The node under which a task reports what its sink added. */
const SINK = -1;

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
