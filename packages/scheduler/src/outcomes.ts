import type { TaskEnding, TaskOutcome, TaskSuccess, WrittenBlock } from "#plan";
import { countAccumulators } from "./accumulators.ts";
import { killAttempts, removeAttempt, requeue } from "./attempts.ts";
import { isStranded, rememberStage } from "./brief-stages.ts";
import { lostRace } from "./cache-races.ts";
import { blameExecutors, noteSuccess } from "./health.ts";
import { replicate } from "./replication.ts";
import { acceptResult } from "./results.ts";
import { chargeFailure, recoverInput } from "./retries.ts";
import { rollBack } from "./rollback.ts";
import { noteDuration } from "./speculation.ts";
import { endStage, unpark } from "./stages.ts";
import type { Attempt, Piece, State } from "./state.ts";
import { store } from "./storage.ts";

function endingOf({ killedFor }: Attempt, outcome: TaskOutcome): TaskEnding {
  if (killedFor) return { status: "killed", reason: killedFor };
  switch (outcome.status) {
    case "succeeded": {
      const { metrics, accumulators, output, result } = outcome;
      return { status: "succeeded", metrics, accumulators, outputBytes: output?.bytes ?? result?.length ?? 0 };
    }
    case "failed":
      return { status: "failed", error: outcome.error };
    case "input-lost":
      return { status: "lost", reason: outcome.message };
    case "withdrawn":
      return { status: "withdrawn" };
  }
}

function discard(state: State, { executor }: Attempt, { output, cached }: TaskSuccess): void {
  const blocks = [...cached, ...(output ? [output] : [])].map(({ block }) => block);
  if (blocks.length > 0) state.send(executor, { type: "drop-blocks", blocks });
}

/** The lost pieces that the attempt has remade with other records. */
function changedPieces(state: State, { stage, work }: Attempt, { output, cached }: TaskSuccess): Piece[] {
  const changed: Piece[] = [];
  const compare = (piece: Piece | undefined, { digest, records }: WrittenBlock): void => {
    if (piece?.digest === undefined || piece.block) return;
    if (piece.digest !== digest || piece.records !== records) changed.push(piece);
  };
  for (const written of cached) compare(state.caches.get(written.node)?.pieces.get(written.partition), written);
  if (stage.shuffle) compare(stage.shuffle.pieces.get(work.partition), output!);
  return changed;
}

function storeCached(state: State, attempt: Attempt, { cached }: TaskSuccess): void {
  for (const written of cached) {
    const cache = state.caches.get(written.node);
    if (cache && !cache.pieces.get(written.partition)?.block) {
      replicate(state, store(state, cache, written.partition, written, attempt), attempt.stage.job);
    } else {
      state.send(attempt.executor, { type: "drop-blocks", blocks: [written.block] });
    }
  }
}

function succeed(state: State, attempt: Attempt, outcome: TaskSuccess): void {
  const { stage, work, executor } = attempt;
  killAttempts(state, work, "another attempt has succeeded");
  // The attempt made the new records, so the rollback must not take it for a reader of the old ones.
  work.state = "unchecked";
  const changed = changedPieces(state, attempt, outcome);
  const stands = !lostRace(state, outcome) && (changed.length === 0 || rollBack(state, changed, attempt));
  if (!stands || !stage.live) {
    discard(state, attempt, outcome);
    if (stage.live) state.recheck(stage, work);
    return;
  }

  work.state = "done";
  if (--stage.remaining < stage.leastRemaining) {
    stage.leastRemaining = stage.remaining;
    stage.recoveries = 0;
  }
  noteSuccess(stage, executor);
  noteDuration(state, stage, outcome.metrics.runMs, state.nowMs - attempt.sinceMs);
  if (stage.remaining === 0) rememberStage(state, stage);
  countAccumulators(state, attempt, outcome);
  storeCached(state, attempt, outcome);
  if (!stage.shuffle) {
    acceptResult(state, attempt, outcome);
    return;
  }
  store(state, stage.shuffle, work.partition, outcome.output!, attempt);
  stage.works.delete(work.partition);
  stage.written.add(work.partition);
  if (stage.remaining > 0) return;
  blameExecutors(state, stage);
  unpark(state, stage);
  endStage(state, stage, { status: "succeeded" });
}

export function handleOutcome(state: State, attempt: Attempt, outcome: TaskOutcome): void {
  const { stage, work, executor } = attempt;
  const stranded = isStranded(attempt);
  if (stranded && outcome.status !== "withdrawn") {
    if (outcome.status === "succeeded") discard(state, attempt, outcome);
    handleOutcome(state, attempt, { status: "withdrawn" });
    return;
  }
  removeAttempt(state, attempt, outcome.status !== "withdrawn", () => endingOf(attempt, outcome));
  if (attempt.killedFor) {
    if (outcome.status === "succeeded") discard(state, attempt, outcome);
    return;
  }
  switch (outcome.status) {
    case "succeeded":
      return succeed(state, attempt, outcome);
    case "failed":
      return chargeFailure(state, stage, work, executor, outcome.error, outcome.retryable);
    case "input-lost":
      return recoverInput(state, attempt, outcome);
    case "withdrawn":
      // It never ran, so the next attempt takes its number.
      if ((attempt.recalled || stranded) && attempt.number === work.launches - 1) work.launches--;
      return requeue(state, stage, work);
  }
}
