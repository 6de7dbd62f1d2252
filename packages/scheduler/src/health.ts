// A failure may be the task's fault or the executor's, and only a success elsewhere tells which. So within a stage a
// failure is a *strike*, which makes that stage avoid the executor. If the stage then succeeds, its strikes become the
// executor's *blame*, and enough of that sets it aside for a while. Some executor always stays usable, if any is able.
import { recall, refreshSlots } from "./attempts.ts";
import type { Executor, Stage, State, Work } from "./state.ts";

const SET_ASIDE_MS = 60_000;
/** A stage avoids an executor on which this many of its partitions have failed in a row. */
const STRIKE_LIMIT = 3;
/** An executor is set aside once this many partitions in a row have failed there, and succeeded elsewhere. */
const BLAME_LIMIT = 6;
/** How long a last attempt, or a stage with nothing running, waits for a better executor that is busy. */
const PATIENCE_MS = 3000;

/** Works out again which executors may be given tasks. */
export function refreshUsable(state: State): void {
  const all = [...state.executors.values()];
  const able = all.filter(({ draining, cores }) => !draining && cores >= state.settings["spark.task.cpus"]);
  const trusted = able.filter(({ asideUntilMs }) => asideUntilMs === undefined);
  // Suspects may be unable to reach each other, but one alone can always read its own blocks.
  const leastSuspect = () => able.sort((a, b) => a.blame - b.blame || a.asideUntilMs! - b.asideUntilMs!).slice(0, 1);
  state.usable = trusted.length > 0 ? trusted : leastSuspect();
  const usable = new Set(state.usable);
  for (const executor of all) {
    if (executor.usable === usable.has(executor)) continue;
    executor.usable = !executor.usable;
    if (!executor.usable) for (const attempt of executor.queued) recall(state, attempt);
    refreshSlots(state, executor);
  }
}

export function setAside(state: State, executor: Executor, reason: string, forMs: number): void {
  executor.asideUntilMs = state.nowMs + forMs;
  state.report?.({ type: "executor-set-aside", executor: executor.id, reason, untilMs: executor.asideUntilMs });
  refreshUsable(state);
}

export function readmitExecutors(state: State): void {
  for (const executor of state.executors.values()) {
    if (executor.asideUntilMs === undefined || executor.asideUntilMs > state.nowMs) continue;
    executor.asideUntilMs = undefined;
    refreshUsable(state);
  }
}

export function noteFailure(state: State, stage: Stage, work: Work, executor: Executor): void {
  work.failedOn = [...(work.failedOn ?? []), executor];
  work.failedAtMs = stage.lastFailureMs = state.nowMs;
  stage.strikes.set(executor, (stage.strikes.get(executor) ?? new Set<number>()).add(work.partition));
}

export function noteSuccess(stage: Stage, executor: Executor): void {
  stage.strikes.delete(executor);
  executor.blame = 0;
}

/** Called when a stage has succeeded, which shows that its tasks were not at fault for their failures. */
export function blameExecutors(state: State, stage: Stage): void {
  for (const [executor, partitions] of stage.strikes) {
    executor.blame += partitions.size;
    if (executor.blame < BLAME_LIMIT || !state.isAlive(executor) || executor.asideUntilMs !== undefined) continue;
    setAside(state, executor, `its last ${executor.blame} tasks failed there and succeeded elsewhere`, SET_ASIDE_MS);
  }
}

function isStruck(stage: Stage, executor: Executor): boolean {
  return (stage.strikes.get(executor)?.size ?? 0) >= STRIKE_LIMIT;
}

/** Whether the stage had better leave the executor idle. */
export function stageAvoids(state: State, stage: Stage, executor: Executor): boolean {
  if (!isStruck(stage, executor) || state.usable.every(other => isStruck(stage, other))) return false;
  return state.nowMs - stage.lastFailureMs < (stage.attempts.size > 0 ? SET_ASIDE_MS : PATIENCE_MS);
}

/**
 * How well the executor suits a retry. It is a `fallback` when the work has failed there and another executor is
 * untried but busy: waiting for that one could take for ever, so only a last attempt does, and not for long.
 */
export function retryFit(state: State, stage: Stage, work: Work, executor: Executor): "good" | "fallback" | "bad" {
  const failedOn = work.failedOn!;
  if (!failedOn.includes(executor)) return "good";
  const untried = state.usable.filter(other => !failedOn.includes(other) && !isStruck(stage, other));
  if (untried.length === 0) return "good";
  if (untried.some(other => state.idle.has(other))) return "bad";
  const isLast = failedOn.length + 1 >= state.settings["spark.task.maxFailures"];
  return isLast && state.nowMs - work.failedAtMs < PATIENCE_MS ? "bad" : "fallback";
}
