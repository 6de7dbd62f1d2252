import type { TaskSuccess } from "#plan";
import type { ResultId } from "./interface.ts";
import { endJob, finishIfDone } from "./jobs.ts";
import { chargeFailure } from "./retries.ts";
import type { Attempt, Job, State, Work } from "./state.ts";
import { redo, releaseResult } from "./work.ts";

export function acceptResult(state: State, { id, stage, work, executor }: Attempt, outcome: TaskSuccess): void {
  const { job } = stage;
  const { output, result: frames = new Uint8Array() } = outcome;
  const bytes = output?.bytes ?? frames.length;
  work.result = { task: id, bytes, executor, unread: output?.block };
  job.resultBytes += bytes;
  if (output) job.unread++;

  const limitBytes = state.settings["spark.driver.maxResultSize"];
  if (limitBytes > 0 && job.resultBytes > limitBytes && job.spec.results !== "streamed") {
    endJob(state, job, { kind: "results-too-large", bytes: job.resultBytes, limitBytes });
    return;
  }
  const { partition } = work;
  const result = output
    ? {
        job: job.spec.id,
        partition,
        task: id,
        location: { executor: executor.id, block: output.block },
        written: output,
      }
    : { job: job.spec.id, partition, task: id, frames };
  state.commands.push({ type: "result", result });
  finishIfDone(state, job);
}

function unreadResult(state: State, id: ResultId): { job: Job; work: Work } | undefined {
  const job = state.jobs.get(id.job);
  const work = job?.last.works.get(id.partition);
  return job && work?.result?.unread && work.result.task === id.task ? { job, work } : undefined;
}

export function resultRead(state: State, id: ResultId): void {
  const found = unreadResult(state, id);
  if (!found) return;
  releaseResult(state, found.job.last, found.work);
  finishIfDone(state, found.job);
}

export function resultLost(state: State, id: ResultId, message: string): void {
  const found = unreadResult(state, id);
  if (!found) return;
  const { job, work } = found;
  const { executor } = work.result!;
  redo(state, job.last, work.partition, "its result was lost");
  const report = { name: "Error", message: `The task's result could not be read: ${message}` };
  if (state.isAlive(executor)) chargeFailure(state, job.last, work, executor, report, true);
}
