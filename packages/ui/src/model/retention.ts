// Bounds an application's state. Ended jobs, queries and lines go oldest first. A stage's rows of tasks are thinned by
// halves, by a hash of the task's id, so that rows which arrive later can be sampled by the same rule.
import { TASK_COLUMN, TASK_ROW_LENGTH, type TaskId } from "#plan";
import type { ApplicationState, StageState } from "./state.ts";

/** How much of an application is remembered. Whatever is running is kept besides. */
export const LIMITS = {
  jobs: 1000,
  stages: 3000,
  queries: 200,
  taskRows: 200_000,
  logCharacters: 500_000,
  lostExecutors: 1000,
  accumulators: 200,
};

/** What a line costs beside its text. */
const LOG_LINE_CHARACTERS = 40;

/** Ids are hashed, because executors take them in turn: every second id could be all of one executor's. */
export function isSampled(task: TaskId, sampling: number): boolean {
  return Math.imul(task + 1, 0x9e3779b1) >>> 0 < 2 ** 32 / sampling;
}

function halveSample(stage: StageState): void {
  const sampling = (stage.sampling *= 2);
  const { rows } = stage;
  stage.rows = [];
  for (let at = 0; at < rows.length; at += TASK_ROW_LENGTH) {
    if (isSampled(rows[at + TASK_COLUMN.task], sampling)) stage.rows.push(...rows.slice(at, at + TASK_ROW_LENGTH));
  }
  for (const accumulator of Object.values(stage.accumulators)) {
    const kept = Object.entries(accumulator.byTask).filter(([task]) => isSampled(Number(task), sampling));
    accumulator.byTask = Object.fromEntries(kept);
  }
}

function thinRows(stages: StageState[], maxRows: number): void {
  let excess = stages.reduce((sum, { rows }) => sum + rows.length, 0) - maxRows * TASK_ROW_LENGTH;
  // The latest stages are the likeliest to be looked at, so age counts against a stage as size does.
  const weight = (index: number): number => stages[index].rows.length * (stages.length - index);
  while (excess > 0) {
    const stage =
      stages[stages.reduce((heaviest, _, index) => (weight(index) > weight(heaviest) ? index : heaviest), 0)];
    excess -= stage.rows.length;
    halveSample(stage);
    excess += stage.rows.length;
  }
}

function forgetJobs(state: ApplicationState, maxJobs: number, maxStages: number): void {
  const jobs = Object.values(state.jobs);
  let excessJobs = jobs.length - maxJobs;
  let excessStages = Object.keys(state.stages).length - maxStages;
  for (const job of jobs.slice(0, -1)) {
    if (excessJobs <= 0 && excessStages <= 0) break;
    if (job.status === "running") continue;
    delete state.jobs[job.id];
    state.forgottenJobs++;
    excessJobs--;
    for (const id of job.stages) {
      if (!state.stages[id] || state.stages[id].jobs.some(other => other in state.jobs)) continue;
      delete state.stages[id];
      excessStages--;
    }
  }
  if (excessStages <= 0) return;
  const ended = Object.values(state.stages).filter(({ status }) => status !== "running");
  for (const { id } of ended.slice(0, excessStages)) delete state.stages[id];
}

function keepLast<T>(entries: Record<number, T>, count: number, mayGo: (entry: T) => boolean = () => true): void {
  const candidates = Object.entries(entries).filter(([, entry]) => mayGo(entry));
  for (const [key] of candidates.slice(0, -count)) delete entries[Number(key)];
}

/** Brings the state within `share` of the limits. */
export function retain(state: ApplicationState, share = 1): void {
  const limit = (name: keyof typeof LIMITS): number => Math.ceil(LIMITS[name] * share);
  forgetJobs(state, limit("jobs"), limit("stages"));
  thinRows(Object.values(state.stages), limit("taskRows"));
  keepLast(state.executors, limit("lostExecutors"), executor => executor.state === "lost");
  keepLast(state.queries, limit("queries"), query => query.status !== "running");
  keepLast(state.accumulators, limit("accumulators"));
  let room = limit("logCharacters");
  const excess = state.log.findLastIndex(({ text }) => (room -= text.length + LOG_LINE_CHARACTERS) < 0) + 1;
  state.forgottenLines += state.log.splice(0, excess).length;
}
