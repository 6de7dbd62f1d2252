import { TASK_STATUSES } from "#plan";
import { type JobState, noTasks, type StageState } from "../model/state.ts";
import { findingsOf } from "./findings.ts";
import { partRunBy, queryOfJob } from "./query-parts.ts";
import type { ApplicationView, JobSummary, JobView, Progress, StageSummary } from "./shapes.ts";
import type { Subject } from "./subject.ts";

const MAX_FINDINGS = 6;

function stagesOf({ state }: Subject, job: JobState): StageState[] {
  return [...new Set(job.stages)].flatMap(id => state.stages[id] ?? []);
}

function progressOf(subject: Subject, stages: StageState[]): Progress {
  const progress = { wanted: 0, running: 0, ...noTasks() };
  for (const stage of stages) {
    progress.wanted += stage.wanted;
    if (stage.status === "running") progress.running += subject.runningIn(stage.id).length;
    for (const status of TASK_STATUSES) progress[status] += stage.tasks[status];
  }
  return progress;
}

export function summarizeStage(subject: Subject, stage: StageState): StageSummary {
  const { id, jobs, outline, recomputed, grewFor, totals, firstTaskMs } = stage;
  const action = outline.writes === undefined ? subject.state.jobs[jobs[0]] : undefined;
  const { label, callSite } = action ?? outline.operators.at(-1)!;
  // Its time counts from its first task, not from when it began to wait for its parents.
  const startedMs = firstTaskMs ?? stage.endedMs ?? subject.untilMs;
  const timing = subject.timing({ ...stage, startedMs }, firstTaskMs === undefined);
  const tasks = progressOf(subject, [stage]);
  const ran = partRunBy(subject.state, id);
  return {
    id,
    jobs,
    query: ran?.query.id,
    label: ran?.part.title ?? label,
    callSite,
    ...timing,
    tasks,
    totals,
    recomputed,
    grewFor,
    outline,
  };
}

export function summarizeJob(subject: Subject, job: JobState): JobSummary {
  const { id, label, callSite, description, group, waitsFor } = job;
  const stages = stagesOf(subject, job);
  return {
    id,
    query: queryOfJob(subject.state, id),
    label,
    callSite,
    description,
    group,
    ...subject.timing(job, waitsFor !== undefined),
    waitsFor,
    stages: stages.length,
    skippedStages: job.skipped.count,
    tasks: progressOf(subject, stages),
  };
}

export function applicationView(subject: Subject): ApplicationView {
  const { state, running } = subject;
  // A loop makes the same finding at each pass, and the latest stands for them all.
  const findings = new Map(
    findingsOf(subject, Object.values(state.stages)).map(finding => {
      const { callSite } = summarizeStage(subject, state.stages[finding.stage]);
      return [finding.kind === "repeated" ? finding.title : `${finding.kind} ${callSite}`, finding];
    }),
  );
  return {
    ...subject.head,
    jobs: Object.values(state.jobs).map(job => summarizeJob(subject, job)),
    forgottenJobs: state.forgottenJobs,
    executors: Object.values(state.executors).map(executor => ({
      ...executor,
      running: running.filter(task => task.executor === executor.id).length,
    })),
    accumulators: Object.values(state.accumulators),
    findings: [...findings.values()].sort((a, b) => b.stage - a.stage).slice(0, MAX_FINDINGS),
  };
}

export function jobView(subject: Subject, job: JobState, sourceCanCancel: boolean): JobView {
  const stages = stagesOf(subject, job);
  const isDuring = (timeMs = 0): boolean => timeMs >= job.startedMs && timeMs <= (job.endedMs ?? Infinity);
  return {
    ...subject.head,
    job: summarizeJob(subject, job),
    error: job.error,
    canCancel: sourceCanCancel && subject.isLive && job.status === "running",
    stages: stages.map(stage => summarizeStage(subject, stage)),
    skipped: job.skipped.nearest,
    lostExecutors: Object.values(subject.state.executors).filter(({ lostMs }) => isDuring(lostMs)),
    findings: findingsOf(subject, stages).slice(-MAX_FINDINGS),
  };
}
