import { type ErrorReport, TASK_STATUSES } from "#plan";
import { type JobState, noTasks, type StageState } from "../model/state.ts";
import { findingsOf } from "./findings.ts";
import { partRunBy, queryOfJob, withSteps } from "./query-parts.ts";
import type { ApplicationView, Finding, JobSummary, JobView, Progress, StageSummary } from "./shapes.ts";
import type { Subject } from "./subject.ts";

const MAX_FAILURE_LENGTH = 300;

export const firstLineOf = (error: ErrorReport | undefined): string | undefined =>
  error?.message.split("\n", 1)[0].slice(0, MAX_FAILURE_LENGTH);

function stagesOf({ state }: Subject, job: JobState): StageState[] {
  return [...new Set(job.stages)].flatMap(id => state.stages[id] ?? []);
}

function progressOf(subject: Subject, stages: StageState[]): Progress {
  const progress = { wanted: 0, running: 0, redone: 0, ...noTasks() };
  for (const stage of stages) {
    progress.wanted += stage.wanted;
    if (stage.status === "running") progress.running += subject.runningIn(stage.id).length;
    const redone = stage.redone ?? 0;
    const tasks = { ...stage.tasks, succeeded: Math.max(0, Math.min(stage.wanted, stage.tasks.succeeded - redone)) };
    progress.redone += redone;
    for (const status of TASK_STATUSES) progress[status] += tasks[status];
  }
  return progress;
}

export function summarizeStage(subject: Subject, stage: StageState): StageSummary {
  const { id, jobs, outline, grewFor, totals, firstTaskMs } = stage;
  const action = outline.writes === undefined ? subject.state.jobs[jobs[0]] : undefined;
  const { label, callSite } = action ?? outline.operators.at(-1)!;
  // Its time counts from its first task, not from when it began to wait for its parents.
  const startedMs = firstTaskMs ?? stage.endedMs ?? subject.untilMs;
  const timing = subject.timing({ ...stage, startedMs }, firstTaskMs === undefined);
  const tasks = progressOf(subject, [stage]);
  const recomputed = stage.recomputed || tasks.redone > 0;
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
    outline: ran ? withSteps(outline, ran.part) : outline,
  };
}

export function summarizeJob(subject: Subject, job: JobState): JobSummary {
  const { id, label, callSite, description, group } = job;
  const waitsFor = subject.isLive ? job.waitsFor : undefined;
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
    failure: firstLineOf(job.error),
    stages: stages.length,
    skippedStages: job.skipped.count,
    tasks: progressOf(subject, stages),
  };
}

export function applicationView(subject: Subject): ApplicationView {
  const { state, running } = subject;
  // A loop makes the same finding at each pass, and the worst stands for them all.
  const findings = new Map<string, Finding>();
  for (const finding of findingsOf(subject, Object.values(state.stages))) {
    const { label, callSite } = finding.operator ?? summarizeStage(subject, state.stages[finding.stage]);
    const key = `${finding.kind} ${label} ${callSite}`;
    if (!findings.has(key)) findings.set(key, finding);
  }
  const stateAtEnd = subject.head.application.state === "unfinished" ? "unknown" : "released";
  return {
    ...subject.head,
    jobs: Object.values(state.jobs).map(job => summarizeJob(subject, job)),
    forgottenJobs: state.forgottenJobs,
    executors: Object.entries(state.executors).map(([number, executor]) => ({
      ...executor,
      number: Number(number),
      state: subject.isLive || executor.state === "lost" ? executor.state : stateAtEnd,
      running: running.filter(task => task.executor === executor.id).length,
    })),
    accumulators: Object.entries(state.accumulators).map(([id, accumulator]) => ({ id: Number(id), ...accumulator })),
    findings: [...findings.values()],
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
    findings: findingsOf(subject, stages),
  };
}
