import { endingOf } from "./failures.ts";
import { blameExecutors } from "./health.ts";
import type { JobFailure, JobSpec } from "./interface.ts";
import { Ledger } from "./ledger.ts";
import { Pipeline, shuffledParent } from "./pipeline.ts";
import { createStage, endStage, jobsNeeding, passOnStages } from "./stages.ts";
import type { Job, Stage, State } from "./state.ts";
import { noteCaches, sweepShuffles } from "./storage.ts";
import { releaseResult } from "./work.ts";

export function createJob(state: State, spec: JobSpec): Job {
  const action = state.actions.get(spec.action) ?? {
    id: spec.action,
    jobs: new Set(),
    ledger: new Ledger(),
    handedOver: [],
    spoiled: false,
  };
  state.actions.set(action.id, action);
  noteCaches(state, spec.graph);
  // A job and its last stage refer to each other.
  const job = {
    spec,
    action,
    stages: new Set(),
    runnable: new Set(),
    running: 0,
    lastTask: -1,
    resultBytes: 0,
    unread: 0,
    copies: 0,
    starvationReported: false,
  } satisfies Omit<Job, "last"> as Job;
  job.last = createStage(state, job, spec.graph, spec.root, spec.partitions);
  state.jobs.set(spec.id, job);
  action.jobs.add(job);
  if (action.spoiled) endJob(state, job, { kind: "data-changed" });
  return job;
}

export function reportSkippedStages(state: State, { spec: { id, graph }, last }: Job): void {
  if (!state.report || !last.live) return;
  for (const node of graph.values()) {
    const root = shuffledParent(node);
    if (root === undefined || state.shuffles.get(node.id)?.stage) continue;
    const nodes = [...new Pipeline(graph, root).nodes.keys()];
    state.report({ type: "stage-skipped", job: id, root, nodes, shuffle: node.id });
  }
}

/** From now on, a change in what the job read spoils its action. */
export function handOver({ action, last, spec }: Job): void {
  action.handedOver.push({ pipeline: last.pipeline, partitions: spec.partitions });
}

export function finishIfDone(state: State, job: Job): void {
  if (!job.last.live || job.last.remaining > 0 || job.unread > 0 || job.copies > 0) return;
  if (job.spec.results !== "sample") handOver(job);
  blameExecutors(state, job.last);
  endJob(state, job);
}

export function endJob(state: State, job: Job, failure?: JobFailure, culprit?: Stage): void {
  if (!state.jobs.delete(job.spec.id)) return;
  job.action.jobs.delete(job);
  const ending = endingOf(failure);
  if (job.unread > 0) for (const work of job.last.works.values()) releaseResult(state, job.last, work);
  endStage(state, job.last, ending, culprit);
  passOnStages(state, job);
  state.turns.delete(job);
  state.report?.({ type: "job-ended", job: job.spec.id, ...ending });
  state.commands.push({ type: "job-ended", job: job.spec.id, failure });
  sweepShuffles(state);
}

export function failStage(state: State, stage: Stage, failure: JobFailure): void {
  for (const job of jobsNeeding(stage)) endJob(state, job, failure, stage);
}

/** Long enough for a cluster's executors to connect, so that an ordinary start says nothing. */
const STARVATION_MS = 3000;

/** Says why a job that has had no executor for a while is waiting, or fails it if waiting cannot help. */
export function explainStarvation(state: State, job: Job): void {
  if (state.usable.length > 0 || job.running > 0 || job.last.remaining === 0) {
    job.starvedSinceMs = undefined;
    job.starvationReported = false;
    return;
  }
  job.starvedSinceMs ??= state.nowMs;
  if (job.starvationReported || state.nowMs - job.starvedSinceMs < STARVATION_MS) return;
  job.starvationReported = true;
  const executors = [...state.executors.values()];
  const cpus = state.settings["spark.task.cpus"];
  if (executors.length > 0 && executors.every(({ cores }) => cores < cpus)) {
    const reason = `spark.task.cpus is ${cpus}, but no executor has that many cores. Lower it, or use larger executors.`;
    endJob(state, job, { kind: "unschedulable", reason });
    return;
  }
  const cause = executors.length === 0 ? "The application has no executors" : "Every executor is shutting down";
  const reason = `${cause}. The job will go on when one joins: start one with "hibana executor".`;
  state.report?.({ type: "job-waiting", job: job.spec.id, reason });
}
