// Two tasks may need a partition that is to be cached and is not there yet. The first to be launched is the other's *rival*,
// and the other waits for it. If both do compute it, and differently, the one that reports second is run again.
import type { TaskSuccess } from "#plan";
import type { Attempt, CacheSlot, Stage, State, Work } from "./state.ts";

/** The rival may have long since cached the partition and gone on to something slow, so cores idle for only so long. */
const PATIENCE_MS = 3000;

/** Parks the work if another task is computing a partition that it would cache too, so that it is computed once. */
export function yieldToRival(state: State, stage: Stage, work: Work, toCache: readonly CacheSlot[]): boolean {
  if (work.impatient || work.attempts.length > 0) return false;
  for (const { cache, partition } of toCache) {
    const rival = cache.makers.get(partition);
    if (!rival || rival.killedFor) continue;
    work.state = "parked";
    if (!state.waitingForCache.has(rival)) state.waitingForCache.set(rival, { sinceMs: state.nowMs, parked: [] });
    state.waitingForCache.get(rival)!.parked.push([stage, work]);
    return true;
  }
  return false;
}

export function beginCaching(attempt: Attempt): void {
  for (const { cache, partition } of attempt.toCache) cache.makers.set(partition, attempt);
}

function releaseWaiting(state: State, rival: Attempt): void {
  for (const [stage, work] of state.waitingForCache.get(rival)?.parked ?? [])
    if (stage.live) state.recheck(stage, work);
  state.waitingForCache.delete(rival);
}

export function endCaching(state: State, attempt: Attempt): void {
  if (attempt.toCache.length === 0) return;
  for (const { cache, partition } of attempt.toCache) {
    if (cache.makers.get(partition) === attempt) cache.makers.delete(partition);
  }
  releaseWaiting(state, attempt);
}

export function stopWaitingForSlowRivals(state: State): void {
  if (state.idle.size === 0) return;
  for (const [rival, { sinceMs, parked }] of state.waitingForCache) {
    if (state.nowMs - sinceMs < PATIENCE_MS) continue;
    for (const [, work] of parked) work.impatient = true;
    releaseWaiting(state, rival);
  }
}

/** Whether the task made its own version of a cached partition, unlike the one that all other tasks will read. */
export function lostRace(state: State, { cached }: TaskSuccess): boolean {
  return cached.some(({ node, partition, digest }) => {
    const piece = state.caches.get(node)?.pieces.get(partition);
    return piece?.block !== undefined && piece.digest !== digest;
  });
}
