import type { NodeId } from "#plan";
import { endJob } from "./jobs.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Attempt, Piece, State } from "./state.ts";
import { dropPiece } from "./storage.ts";
import { redo } from "./work.ts";

/** Stands for every node, since the ancestors of one that is `cut` are not known. */
const ANY = Symbol("any");

/** Something computed through a pipeline, which `undo` discards where `isStale` says so. */
interface Consumer {
  pipeline: Pipeline;
  undo(isStale: (partition: number, from?: NodeId) => boolean): void;
}

/**
 * Some pieces have been recomputed with other records than before. Discards everything that was made from the old
 * ones, however far downstream, so that no answer mixes the two. Returns whether the attempt that made the new records
 * still stands: it may itself have read something that was made from the old.
 */
export function rollBack(state: State, changed: Piece[], maker: Attempt): boolean {
  /** Any partition of a shuffle may differ when one map output does. */
  const changes = new Map<NodeId, Set<number> | "all">();
  const unvisited = new Set<NodeId | typeof ANY>();
  let oldestChanged = Number.POSITIVE_INFINITY;

  function noteChange({ of, partition }: Piece): void {
    const known = changes.get(of.node) ?? new Set<number>();
    if (of.kind === "shuffle") {
      if (!of.consumed) return;
      of.consumed = false;
    }
    changes.set(of.node, of.kind === "shuffle" || known === "all" ? "all" : known.add(partition));
    oldestChanged = Math.min(oldestChanged, of.node);
    unvisited.add(of.node).add(ANY);
  }

  function reads(pipeline: Pipeline, partition: number, from: NodeId = pipeline.root.id): boolean {
    let found = false;
    const visit: Parameters<Pipeline["walk"]>[1] = ({ id, cut }, index) => {
      // A local checkpoint stays as it is, whatever becomes of its ancestors.
      if (state.caches.get(id)?.irreplaceable) return false;
      const change = changes.get(id);
      found ||= change === "all" || change?.has(index) === true;
      // A piece that is still known answers for its own ancestors. Otherwise any older node may be among them.
      found ||= cut === true && oldestChanged < id && !state.caches.get(id)?.pieces.has(index);
      return !found;
    };
    pipeline.walk(partition, visit, pipeline.nodes.get(from));
    return found;
  }

  for (const piece of changed) noteChange(piece);
  if (unvisited.size === 0) return true;
  const consumers = indexConsumers(state, noteChange);
  for (const node of unvisited) {
    unvisited.delete(node);
    for (const { pipeline, undo } of consumers.get(node) ?? []) {
      undo((partition, from) => reads(pipeline, partition, from));
    }
  }
  for (const job of state.jobs.values()) if (job.action.spoiled) endJob(state, job, { kind: "data-changed" });
  return ![...maker.cached, ...maker.shuffles].some(({ node, partition }) =>
    reads(maker.stage.pipeline, partition, node),
  );
}

/** Lists under each node all that may have been computed from it without a shuffle in between. */
function indexConsumers(state: State, discarded: (piece: Piece) => void): Map<NodeId | typeof ANY, Consumer[]> {
  const index = new Map<NodeId | typeof ANY, Consumer[]>();
  function add(pipeline: Pipeline, undo: Consumer["undo"]): void {
    const isCut = [...pipeline.nodes.values()].some(({ cut }) => cut);
    for (const node of [...pipeline.nodes.keys(), ...(isCut ? ([ANY] as const) : [])]) {
      if (!index.has(node)) index.set(node, []);
      index.get(node)!.push({ pipeline, undo });
    }
  }

  for (const stored of [...state.shuffles.values(), ...state.caches.values()]) {
    if (!stored.pipeline) continue;
    add(stored.pipeline, isStale => {
      for (const piece of stored.pieces.values()) {
        if (piece.digest === undefined) continue;
        if (!isStale(piece.partition, stored.kind === "cache" ? stored.node : undefined)) continue;
        piece.digest = undefined;
        dropPiece(state, piece, "released");
        discarded(piece);
      }
    });
  }
  for (const stage of state.stages) {
    add(stage.pipeline, isStale => {
      for (const { partition, state: progress } of stage.works.values()) {
        const begun = progress === "running" || progress === "done";
        if (begun && isStale(partition)) redo(state, stage, partition, "its input was recomputed differently");
      }
    });
  }
  for (const action of state.actions.values()) {
    for (const { pipeline, partitions } of action.handedOver) {
      add(pipeline, isStale => {
        action.spoiled ||= partitions.some(partition => isStale(partition));
      });
    }
  }
  return index;
}
