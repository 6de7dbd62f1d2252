import type { Stage, State } from "./state.ts";

/** A copy of a task shorter than this would cost more than it could save. */
const MIN_STRAGGLER_MS = 100;
/** The median is taken over this many of the latest tasks. */
const TIMED_TASKS = 1001;
/** The weight of the latest task in a stage's moving mean. */
const SMOOTHING = 0.25;

export function noteDuration(state: State, stage: Stage, runMs: number, elapsedMs: number): void {
  stage.meanMs = stage.meanMs === undefined ? runMs : stage.meanMs + (runMs - stage.meanMs) * SMOOTHING;
  stage.totalMs += runMs;
  if (state.settings["spark.speculation"]) stage.durationsMs.push(elapsedMs);
}

/** Once most of a stage is done, offers a second attempt at each task that has run for much longer than the rest. */
export function findStragglers(state: State, stage: Stage): void {
  const { settings } = state;
  const done = stage.durationsMs.length;
  if (done < Math.max(1, Math.floor((done + stage.remaining) * settings["spark.speculation.quantile"]))) return;
  const sorted = stage.durationsMs.slice(-TIMED_TASKS).sort((a, b) => a - b);
  const limitMs = Math.max(MIN_STRAGGLER_MS, sorted[sorted.length >> 1] * settings["spark.speculation.multiplier"]);
  for (const attempt of stage.attempts) {
    const { work, executor, killedFor, sinceMs } = attempt;
    // One copy each, or copies that fail would use up the attempts of a task that is only slow.
    if (killedFor || attempt.copied || work.attempts.length > 1) continue;
    if (!executor.running.has(attempt) || state.nowMs - sinceMs <= limitMs) continue;
    stage.stragglers.add(work);
    state.markRunnable(stage);
  }
}
