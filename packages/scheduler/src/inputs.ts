import type { NodePartition } from "#plan";
import type { JobFailure } from "./interface.ts";
import { failStage } from "./jobs.ts";
import { shuffledParent } from "./pipeline.ts";
import { awaitShuffle, numberStages } from "./stages.ts";
import type { CacheSlot, Executor, Piece, Shuffle, Stage, State, Work } from "./state.ts";
import { cacheOf, shuffleOf } from "./storage.ts";

/** Where the computation of one partition starts from. */
export interface Inputs {
  cached: Piece[];
  shuffles: { shuffle: Shuffle; partition: number }[];
  sources: NodePartition[];
  /** What it will cache on the way. */
  toCache: CacheSlot[];
}

/**
 * Finds what the work would read now. If a shuffle among that is incomplete, parks the work behind the stage that will
 * complete it and returns nothing. This is the only way in which a map stage comes to run, the first time or after a
 * loss, so nothing above a surviving cache or shuffle is ever computed. A `promised` shuffle counts as complete.
 */
export function claimInputs(state: State, stage: Stage, work: Work, promised?: Shuffle): Inputs | undefined {
  const inputs: Inputs = { cached: [], shuffles: [], sources: [], toCache: [] };
  let failure: JobFailure | undefined;
  stage.pipeline.walk(work.partition, (node, partition) => {
    const cache = cacheOf(state, node);
    const piece = cache?.pieces.get(partition);
    if (cache && !piece?.block) inputs.toCache.push({ cache, partition });
    const parent = shuffledParent(node);
    if (piece?.block) inputs.cached.push(piece);
    else if (node.irreplaceable) failure = { kind: "checkpoint-lost", lost: { node: node.id, partition } };
    else if (node.cut) failure ??= { kind: "lineage-needed" };
    else if (node.dependencies.length === 0) inputs.sources.push({ node: node.id, partition });
    else if (parent === undefined) return true;
    else inputs.shuffles.push({ shuffle: shuffleOf(state, node.id, stage.spec.graph.get(parent)!), partition });
    return false;
  });
  if (failure) {
    failStage(state, stage, failure);
    return undefined;
  }
  let parking: Work[] | undefined;
  for (const { shuffle } of inputs.shuffles)
    if (shuffle.missing > 0 && shuffle !== promised) parking = awaitShuffle(state, stage, shuffle);
  if (!parking) return inputs;
  // Work that wanted a speculative copy goes on without one.
  if (work.attempts.length > 0) return undefined;
  work.state = "parked";
  parking.push(work);
  return undefined;
}

function preferredExecutors({ cached }: Inputs): Executor[] {
  if (cached.length === 0) return [];
  const largest = cached.reduce((a, b) => (b.bytes > a.bytes ? b : a));
  return largest.holders.filter(holder => holder.usable);
}

/** Makes all unchecked work ready or parked, creating the stages that it needs, and those that they need. */
export function settle(state: State): void {
  for (const stage of state.unsettled) {
    state.unsettled.delete(stage);
    for (const work of stage.unchecked.splice(0)) {
      const inputs = stage.live && claimInputs(state, stage, work);
      if (inputs) stage.ready.add(work, preferredExecutors(inputs), state.nowMs);
    }
    state.markRunnable(stage);
  }
  numberStages(state);
}
