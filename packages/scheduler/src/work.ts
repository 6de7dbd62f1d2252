import { killAttempts } from "./attempts.ts";
import { NONE, type Stage, type State, type Work } from "./state.ts";

export function addWork(state: State, stage: Stage, partition: number): void {
  const work: Work = {
    partition,
    state: "unchecked",
    attempts: NONE,
    launches: stage.shuffle?.pieces.get(partition)?.launches ?? 0,
    failedAtMs: 0,
    deaths: 0,
  };
  stage.works.set(partition, work);
  stage.remaining++;
  state.recheck(stage, work);
}

/** Deletes the block in which a result waits, if it does. */
export function releaseResult(state: State, stage: Stage, { result }: Work): void {
  if (result?.unread === undefined) return;
  state.send(result.executor, { type: "drop-blocks", blocks: [result.unread] });
  result.unread = undefined;
  stage.job.unread--;
}

/** Has a live stage compute a partition afresh, whatever has been done for it so far. */
export function redo(state: State, stage: Stage, partition: number, reason: string): void {
  const work = stage.works.get(partition);
  if (!work || work.state === "done") {
    const again = work !== undefined || stage.written.has(partition);
    state.report?.({ type: "stage-grew", stage: stage.spec.id, tasks: 1, again, reason });
  }
  if (!work) addWork(state, stage, partition);
  else if (work.state === "running") {
    killAttempts(state, work, reason);
    stage.stragglers.delete(work);
    state.recheck(stage, work);
  } else if (work.state === "done") {
    releaseResult(state, stage, work);
    stage.job.resultBytes -= work.result?.bytes ?? 0;
    work.result = undefined;
    stage.remaining++;
    state.recheck(stage, work);
  }
}
