import type { GraphNode, NodeId, WrittenBlock } from "#plan";
import type { Graph } from "./pipeline.ts";
import { type Attempt, type Cache, type Executor, NONE, type Piece, type Shuffle, type State } from "./state.ts";
import { redo } from "./work.ts";

export type DropCause = "evicted" | "lost" | "released";

/** Learns from a job's snapshot which nodes are cached, and how. */
export function noteCaches(state: State, graph: Graph): void {
  for (const { id, partitions, cache: policy, irreplaceable = false } of graph.values()) {
    if (!policy && !irreplaceable) continue;
    const cache = state.caches.get(id);
    if (cache) {
      cache.policy = policy;
      cache.irreplaceable ||= irreplaceable;
    } else {
      const empty = { pieces: new Map(), makers: new Map(), missing: partitions };
      state.caches.set(id, { kind: "cache", node: id, policy, irreplaceable, ...empty });
    }
  }
}

export function shuffleOf(state: State, node: NodeId, parent: GraphNode): Shuffle {
  let shuffle = state.shuffles.get(node);
  if (!shuffle) {
    shuffle = {
      kind: "shuffle",
      node,
      pieces: new Map(),
      missing: parent.partitions,
      consumed: false,
      damage: new Map(),
    };
    state.shuffles.set(node, shuffle);
  }
  return shuffle;
}

export function cacheOf(state: State, node: GraphNode): Cache | undefined {
  return node.cache || node.irreplaceable ? state.caches.get(node.id) : undefined;
}

export function isIrreplaceable(piece: Piece): boolean {
  return piece.of.kind === "cache" && piece.of.irreplaceable;
}

/** Registers the block of a partition that has none. */
export function store(
  state: State,
  of: Shuffle | Cache,
  partition: number,
  { block, bytes, records, digest, parts }: WrittenBlock,
  attempt: Attempt,
): Piece {
  const piece: Piece = {
    of,
    partition,
    block,
    holders: NONE,
    copiers: NONE,
    bytes,
    records,
    digest,
    parts,
    madeBy: attempt.id,
    countedBy: of.pieces.get(partition)?.countedBy ?? attempt.stage.job.action.id,
    launches: attempt.work.launches,
  };
  of.pieces.set(partition, piece);
  of.missing--;
  of.pipeline = attempt.stage.pipeline;
  state.blocks.set(block, piece);
  addCopy(state, piece, attempt.executor);
  return piece;
}

export function addCopy(state: State, piece: Piece, executor: Executor): void {
  const { of, partition, bytes, records } = piece;
  piece.holders = piece.holders.length === 0 ? [executor] : [...piece.holders, executor];
  executor.pieces.add(piece);
  if (of.kind === "cache") {
    state.report?.({ type: "block-cached", node: of.node, partition, executor: executor.id, bytes, records });
  }
}

export function dropCopy(state: State, piece: Piece, executor: Executor, cause: DropCause): void {
  if (!executor.pieces.delete(piece)) return;
  const { of, partition } = piece;
  state.losses++;
  piece.holders = piece.holders.filter(holder => holder !== executor);
  if (cause !== "evicted" && !piece.parts) state.send(executor, { type: "drop-blocks", blocks: [piece.block!] });
  if (of.kind === "cache") {
    state.report?.({ type: "block-dropped", node: of.node, partition, executor: executor.id, cause });
  }
  if (piece.holders.length > 0) return;

  state.blocks.delete(piece.block!);
  piece.block = piece.parts = undefined;
  of.missing++;
  if (of.kind === "shuffle") {
    of.table = undefined;
    if (of.stage) redo(state, of.stage, partition, "a map output was lost");
  } else if (cause === "evicted") {
    // Eviction is no failure: the partition is now like one that was never cached.
    of.pieces.delete(partition);
  }
}

export function dropPiece(state: State, piece: Piece, cause: DropCause): void {
  for (const holder of piece.holders) dropCopy(state, piece, holder, cause);
}

export function uncache(state: State, node: NodeId): void {
  for (const piece of state.caches.get(node)?.pieces.values() ?? []) dropPiece(state, piece, "released");
  state.caches.delete(node);
}

/** Forgets the shuffles that were given up, but for those that a running job could still come to need. */
export function sweepShuffles(state: State): void {
  if (state.forgotten.size === 0) return;
  const graphs = [...new Set([...state.stages].map(stage => stage.spec.graph))];
  for (const node of state.forgotten) {
    if (graphs.some(graph => graph.has(node))) continue;
    state.forgotten.delete(node);
    for (const piece of state.shuffles.get(node)?.pieces.values() ?? []) dropPiece(state, piece, "released");
    state.shuffles.delete(node);
    for (const executor of state.executors.values()) {
      if (executor.tables.delete(node)) state.send(executor, { type: "drop-shuffle", shuffle: node });
    }
  }
}

/** Gives the executor the shuffle's table of outputs, unless it has it, and returns its version. */
export function shareTable(state: State, shuffle: Shuffle, executor: Executor): number {
  shuffle.table ??= {
    type: "map-outputs",
    shuffle: shuffle.node,
    version: state.nextTable++,
    outputs: Array.from({ length: shuffle.pieces.size }, (_, partition) => {
      const { holders, block, parts } = shuffle.pieces.get(partition)!;
      return { executor: holders[0].id, block: block!, ...(parts && { parts }) };
    }),
  };
  const { version } = shuffle.table;
  if (executor.tables.get(shuffle.node) !== version) {
    executor.tables.set(shuffle.node, version);
    state.send(executor, shuffle.table);
  }
  return version;
}
