import type { BlockId, ExecutorInfo } from "#plan";
import { refreshSlots, removeAttempt, requeue } from "./attempts.ts";
import { refreshUsable } from "./health.ts";
import { failStage } from "./jobs.ts";
import { copyEnded, replicate } from "./replication.ts";
import { unpark } from "./stages.ts";
import type { Attempt, Executor, State } from "./state.ts";
import { dropCopy } from "./storage.ts";

/** Nothing tells a task that kills executors from a bystander, so the limit is one that no bystander should meet. */
const DEATH_LIMIT = 8;

export function setShare(state: State, executor: Executor, cores: number): void {
  executor.slots = Math.max(1, Math.floor(cores / state.settings["spark.task.cpus"]));
  refreshSlots(state, executor);
}

export function addExecutor(state: State, info: ExecutorInfo): void {
  if (state.executors.has(info.id)) return;
  const executor: Executor = {
    id: info.id,
    cores: info.cores,
    slots: 0,
    draining: false,
    usable: false,
    blame: 0,
    running: new Set(),
    queued: new Set(),
    pieces: new Set(),
    incoming: new Map(),
    tables: new Map(),
  };
  state.executors.set(info.id, executor);
  state.report?.({ type: "executor-joined", executor: info });
  setShare(state, executor, info.cores);
  refreshUsable(state);
  // In a rolling restart, those that are leaving may have had nowhere to hand their blocks.
  if (state.usable.length > 1) return;
  for (const { draining, pieces } of state.executors.values())
    if (draining) for (const piece of pieces) replicate(state, piece);
}

export function drainExecutor(state: State, executor: Executor): void {
  if (executor.draining) return;
  executor.draining = true;
  state.report?.({ type: "executor-draining", executor: executor.id });
  refreshUsable(state);
  for (const piece of executor.pieces) replicate(state, piece);
}

function abandon(state: State, attempt: Attempt, reason: string): void {
  const { stage, work, executor } = attempt;
  const suspect = executor.running.has(attempt) && !executor.draining && !attempt.killedFor;
  removeAttempt(state, attempt, false, () => ({ status: "lost", reason: `its executor was lost: ${reason}` }));
  if (suspect && ++work.deaths >= DEATH_LIMIT) {
    const message = `${work.deaths} executors were lost while they ran this task, the last because: ${reason}`;
    failStage(state, stage, {
      kind: "task",
      stage: stage.spec.id,
      partition: work.partition,
      attempts: work.deaths,
      executor: executor.id,
      report: { name: "Error", message },
    });
  }
  requeue(state, stage, work);
}

export function loseExecutor(state: State, executor: Executor, reason: string): void {
  state.executors.delete(executor.id);
  executor.usable = false;
  refreshSlots(state, executor);
  refreshUsable(state);
  state.report?.({ type: "executor-lost", executor: executor.id, reason });
  for (const attempt of [...executor.running, ...executor.queued]) abandon(state, attempt, reason);
  for (const piece of executor.pieces) {
    dropCopy(state, piece, executor, "lost");
    replicate(state, piece);
  }
  for (const block of executor.incoming.keys()) {
    copyEnded(state, executor, block, false);
    const piece = state.blocks.get(block);
    if (piece) replicate(state, piece);
  }
  // Work that waits for one parent may now need another as well, which had better start at once.
  for (const stage of state.stages) unpark(state, stage);
}

export function evict(state: State, executor: Executor, block: BlockId): void {
  copyEnded(state, executor, block, false);
  const piece = state.blocks.get(block);
  if (piece) dropCopy(state, piece, executor, "evicted");
}
