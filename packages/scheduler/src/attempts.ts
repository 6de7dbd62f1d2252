import type { TaskEnding } from "#plan";
import { beginCaching, endCaching } from "./cache-races.ts";
import { type Attempt, type Executor, NONE, type Stage, type State, type Work } from "./state.ts";

function placeOf({ id, stage, work, number, executor, speculative }: Attempt) {
  return {
    task: id,
    stage: stage.spec.id,
    partition: work.partition,
    attempt: number,
    executor: executor.id,
    speculative,
  };
}

function markStarted(state: State, attempt: Attempt): void {
  if (attempt.executor.queued.delete(attempt)) state.queuedAttempts--;
  attempt.executor.running.add(attempt);
  attempt.job.running++;
  attempt.sinceMs = state.nowMs;
  state.report?.({ type: "task-started", ...placeOf(attempt) });
}

/** Executors do not say when a task starts. They start them in order as slots come free, and this mirrors that. */
export function refreshSlots(state: State, executor: Executor): void {
  for (const attempt of executor.queued) {
    if (executor.running.size >= executor.slots || !state.isAlive(executor)) break;
    markStarted(state, attempt);
  }
  if (executor.usable && executor.running.size < executor.slots) state.idle.add(executor);
  else state.idle.delete(executor);
  if (executor.usable) state.touched.add(executor);
  else state.touched.delete(executor);
}

export function addAttempt(state: State, attempt: Attempt): void {
  const { stage, work, executor } = attempt;
  work.state = "running";
  work.attempts = work.attempts.length === 0 ? [attempt] : [...work.attempts, attempt];
  stage.attempts.add(attempt);
  state.attempts.set(attempt.id, attempt);
  beginCaching(attempt);
  if (executor.running.size < executor.slots) markStarted(state, attempt);
  else {
    executor.queued.add(attempt);
    state.queuedAttempts++;
  }
  refreshSlots(state, executor);
}

/** Forgets an attempt that has reported, or never will. `ran` is false if it may not have started. */
export function removeAttempt(state: State, attempt: Attempt, ran: boolean, ending: () => TaskEnding): void {
  const { stage, work, executor } = attempt;
  if (ran && executor.queued.has(attempt)) markStarted(state, attempt);
  if (executor.running.delete(attempt)) {
    attempt.job.running--;
    state.report?.({ type: "task-ended", startedMs: attempt.sinceMs, ...placeOf(attempt), ...ending() });
  } else {
    executor.queued.delete(attempt);
    state.queuedAttempts--;
  }
  const others = work.attempts.filter(other => other !== attempt);
  work.attempts = others.length === 0 ? NONE : others;
  stage.attempts.delete(attempt);
  stage.stragglers.delete(work);
  state.attempts.delete(attempt.id);
  endCaching(state, attempt);
  refreshSlots(state, executor);
  // The stage may have been at its limit of tasks.
  state.markRunnable(stage);
}

/** A killed attempt keeps its slot until it reports. */
export function killAttempts(state: State, work: Work, reason: string): void {
  for (const attempt of work.attempts) {
    attempt.killedFor = reason;
    state.send(attempt.executor, { type: "kill", task: attempt.id });
  }
  work.attempts = NONE;
}

/** Takes back a queued attempt, unless it has started by the time that the executor hears of this. */
export function recall(state: State, attempt: Attempt): void {
  if (attempt.recalled || attempt.killedFor) return;
  attempt.recalled = true;
  state.send(attempt.executor, { type: "recall", task: attempt.id });
}

/** Puts work back in line, at no cost to it, unless another attempt is still at it. */
export function requeue(state: State, stage: Stage, work: Work): void {
  if (stage.live && work.state === "running" && work.attempts.length === 0) state.recheck(stage, work);
}
