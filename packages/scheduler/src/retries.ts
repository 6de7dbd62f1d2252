import type { ErrorReport, TaskFailure } from "#plan";
import { requeue } from "./attempts.ts";
import { noteFailure, setAside } from "./health.ts";
import { failStage } from "./jobs.ts";
import { replicate } from "./replication.ts";
import type { Attempt, Executor, Piece, Stage, State, Work } from "./state.ts";
import { dropCopy, isIrreplaceable } from "./storage.ts";

type InputLost = Extract<TaskFailure, { status: "input-lost" }>;

/** A task names only the first bad block that it meets, so after this many the executor's other ones are not tried. */
const DAMAGE_LIMIT = 3;
/** How long an executor that a peer could not reach is given no tasks, whose output nobody could read. */
const ISOLATION_MS = 20_000;

/** Counts a failure against the work, and has it tried again or fails its jobs. */
export function chargeFailure(
  state: State,
  stage: Stage,
  work: Work,
  executor: Executor,
  report: ErrorReport,
  retryable: boolean,
): void {
  noteFailure(state, stage, work, executor);
  const attempts = work.failedOn!.length;
  if (!retryable || attempts >= state.settings["spark.task.maxFailures"]) {
    const { partition } = work;
    failStage(state, stage, { kind: "task", stage: stage.spec.id, partition, attempts, executor: executor.id, report });
  } else if (work.state === "running" && work.attempts.length === 0) {
    work.state = "failed";
    stage.retries.add(work);
    state.markRunnable(stage);
  }
}

/** The holder's pieces that are taken to be as bad as this one. */
function presumedBad(piece: Piece, holder: Executor, unreachable: boolean): Piece[] {
  if (unreachable) return [...holder.pieces].filter(other => other === piece || !isIrreplaceable(other));
  if (piece.of.kind === "cache") return [piece];
  const { damage } = piece.of;
  damage.set(holder.id, (damage.get(holder.id) ?? 0) + 1);
  if (damage.get(holder.id)! < DAMAGE_LIMIT) return [piece];
  damage.delete(holder.id);
  return [...holder.pieces].filter(other => other.of === piece.of);
}

/**
 * A loss is charged to the stage only if the block was made after the last charge. So any number of reports of one
 * loss, or of blocks lost together, count once, and an input that is bad each time it is remade counts each time.
 */
function chargeStage(state: State, stage: Stage, piece: Piece, message: string): void {
  if (stage.recoveries > 0 && piece.madeBy < stage.recoveredFrom) return;
  stage.recoveredFrom = state.nextTask;
  if (++stage.recoveries < state.settings["spark.stage.maxConsecutiveAttempts"]) return;
  failStage(state, stage, { kind: "inputs-lost", stage: stage.spec.id, attempts: stage.recoveries, message });
}

export function recoverInput(state: State, attempt: Attempt, { from, unreachable, message }: InputLost): void {
  const { stage, work, executor } = attempt;
  const piece = state.blocks.get(from.block);
  const holder = piece?.holders.find(({ id }) => id === from.executor);
  const chargeTask = (cause: string): void =>
    chargeFailure(state, stage, work, executor, { name: "Error", message: cause }, true);
  if (!piece || !holder) {
    // The loss is known already, unless nothing has been lost since the launch: then a retry would read the same.
    if (attempt.losses === state.losses) chargeTask(message);
  } else if (unreachable && executor.asideUntilMs !== undefined && !executor.usable) {
    // An executor that others could not reach is no witness against them.
  } else if (unreachable && isIrreplaceable(piece) && piece.holders.length === 1) {
    // The only copy is not given up while its executor lives.
    chargeTask(`The only copy of a partition of a localCheckpoint() is out of reach. ${message}`);
  } else {
    if (unreachable)
      setAside(state, holder, `executor ${executor.id} could not fetch from it: ${message}`, ISOLATION_MS);
    for (const bad of presumedBad(piece, holder, unreachable)) {
      dropCopy(state, bad, holder, "lost");
      replicate(state, bad);
    }
    chargeStage(state, stage, piece, message);
  }
  requeue(state, stage, work);
}
