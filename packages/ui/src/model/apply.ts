// Folds a batch of events into an application's state. It reads no clock and no file, so a log gives the same state
// whether it is followed live or read later. Counts and totals take in every task, and only rows are sampled.
import { stripVTControlCharacters } from "node:util";
import { plural } from "#base";
import { type EventBatch, type RecordedEvent, TASK_COLUMN, TASK_ROW_LENGTH, TASK_STATUSES } from "#plan";
import { applyQueryEvent } from "./queries.ts";
import { isSampled } from "./retention.ts";
import { type ApplicationState, byMeasure, type ExecutorState, type LogLine, MEASURES, noTasks } from "./state.ts";

type EventOf<Type> = Extract<RecordedEvent, { type: Type }>;

const MAX_TROUBLES = 20;
const MAX_EXAMPLES = 20;
const LAST_LINES = 10;
const MAX_LAST_CHARACTERS = 2000;
/** How far back in the log a failed task's lines are looked for. */
const SEARCHED_LINES = 10_000;

function executorOf(state: ApplicationState, id: string): ExecutorState | undefined {
  return Object.values(state.executors).findLast(executor => executor.id === id);
}

function submitStage(state: ApplicationState, event: EventOf<"stage-submitted">): void {
  const usable = Object.values(state.executors).filter(executor => executor.state === "alive");
  state.jobs[event.job]?.stages.push(event.stage);
  state.stages[event.stage] = {
    id: event.stage,
    jobs: [event.job],
    status: "running",
    startedMs: event.timeMs,
    outline: event.outline,
    recomputed: event.recomputed,
    wanted: event.tasks,
    cores: usable.reduce((sum, { cores }) => sum + cores, 0),
    tasks: noTasks(),
    totals: byMeasure(() => 0),
    largest: byMeasure(() => ({ value: 0, partition: 0 })),
    rows: [],
    sampling: 1,
    troubles: [],
    accumulators: {},
  };
}

function noteTrouble(state: ApplicationState, event: EventOf<"task-troubled">): void {
  const { stage, status, error, task, partition, attempt, executor } = event;
  const troubles = state.stages[stage]?.troubles ?? [];
  let trouble = troubles.find(other => other.error.message === error.message && other.error.stack === error.stack);
  if (!trouble) {
    // The last place goes to the latest error, which is the one that ends a stage.
    troubles.splice(MAX_TROUBLES - 1);
    const lines = state.log.slice(-SEARCHED_LINES).filter(line => line.task === task);
    const printed =
      lines
        .slice(-LAST_LINES)
        .map(({ text }) => text)
        .join("\n")
        .slice(-MAX_LAST_CHARACTERS) || undefined;
    troubles.push((trouble = { status, error, count: 0, examples: [], printed }));
  }
  if (trouble.count++ < MAX_EXAMPLES) trouble.examples.push({ task, partition, attempt, executor });
}

function accumulate(
  state: ApplicationState,
  { stage: id, accumulator, name, values, total }: EventOf<"tasks-accumulated">,
): void {
  const stage = state.stages[id];
  if (!stage) return;
  const added = (stage.accumulators[accumulator] ??= { name, total: 0, byTask: {} });
  for (const [task, value] of values) {
    added.total = typeof value === "number" && added.total !== null ? added.total + value : null;
    if (isSampled(task, stage.sampling)) added.byTask[task] = value;
  }
  if (total !== undefined) added.total = total;
}

/** An event may name a job or stage that has been forgotten, or whose start was in a batch that never came. */
function applyEvent(state: ApplicationState, event: RecordedEvent): void {
  const { timeMs } = event;
  const log = (kind: LogLine["kind"], text: string, executor?: string): void =>
    void state.log.push({ timeMs, kind, text, executor });
  const change = <T extends object>(subject: T | undefined, changes: Partial<T>): void =>
    void (subject && Object.assign(subject, changes));
  switch (event.type) {
    case "application-started":
      return change(state, { master: event.master, version: event.version, settings: event.settings });
    case "application-failed":
      state.error = event.error;
      return log("warning", `The program failed: ${event.error.message}`);
    case "executor-joined":
      state.executors[state.nextExecutor++] = { ...event.executor, state: "alive", tasks: noTasks(), busyMs: 0 };
      return log("info", `Joined with ${plural(event.executor.cores, "core")}`, event.executor.id);
    case "executor-draining":
      change(executorOf(state, event.executor), { state: "draining" });
      return log("info", "Is shutting down, and takes no more tasks", event.executor);
    case "executor-set-aside":
      return log("warning", `Gets no tasks for now: ${event.reason}`, event.executor);
    case "executor-lost":
      change(executorOf(state, event.executor), { state: "lost", reason: event.reason, lostMs: timeMs });
      return log("warning", `Was lost: ${event.reason}`, event.executor);
    case "job-started": {
      const { job: id, label, callSite, description, group } = event;
      const skipped = { count: 0, nearest: [] };
      state.jobs[id] = {
        id,
        label,
        callSite,
        description,
        group,
        status: "running",
        startedMs: timeMs,
        stages: [],
        skipped,
      };
      return log("info", `Job ${id} started: ${label}${callSite ? ` at ${callSite}` : ""}`);
    }
    case "job-waiting":
      change(state.jobs[event.job], { waitsFor: event.reason });
      return log("warning", `Job ${event.job} is waiting: ${event.reason}`);
    case "job-ended": {
      const { job, status, error } = event;
      change(state.jobs[job], { status, error, endedMs: timeMs, waitsFor: undefined });
      return error ? log("warning", `Job ${job} failed: ${error.message}`) : log("info", `Job ${job} ${status}`);
    }
    case "stage-submitted":
      return submitStage(state, event);
    case "stage-shared":
      state.stages[event.stage]?.jobs.push(event.job);
      return void state.jobs[event.job]?.stages.push(event.stage);
    case "stages-skipped":
      return change(state.jobs[event.job], { skipped: { count: event.count, nearest: event.nearest } });
    case "stage-grew": {
      const stage = state.stages[event.stage];
      if (!stage) return;
      if (event.again ?? stage.wanted >= stage.outline.partitions) stage.redone = (stage.redone ?? 0) + event.tasks;
      else stage.wanted += event.tasks;
      return change(stage, { grewFor: event.reason });
    }
    case "keys-sampled": {
      const { stage, partition, runMs, keys } = event;
      if (runMs < (state.stages[stage]?.hotKeys?.runMs ?? 0)) return;
      return change(state.stages[stage], { hotKeys: { partition, runMs, keys } });
    }
    case "stage-compiled":
      return change(state.stages[event.stage], { compilerNotes: event.notes });
    case "stage-ended":
      return change(state.stages[event.stage], { status: event.status, endedMs: timeMs });
    case "task-troubled": {
      noteTrouble(state, event);
      const { partition, stage, status, error, executor } = event;
      const ending = status === "lost" ? "was lost" : "failed";
      const text = `Partition ${partition} of stage ${stage} ${ending}: ${error.message}`;
      return void state.log.push({ timeMs, kind: "warning", text, executor, stage, partition });
    }
    case "tasks-accumulated":
      return accumulate(state, event);
    case "accumulator-changed":
      state.accumulators[event.accumulator] = { name: event.name, value: event.value };
      return;
    case "cache-changed":
      if (event.rdd.cachedPartitions > 0) state.caches[event.rdd.node] = event.rdd;
      else delete state.caches[event.rdd.node];
      return;
    case "query-started":
    case "query-changed":
      return applyQueryEvent(state.queries, event);
    case "printed": {
      const { stream: kind, executor, task, stage, partition } = event;
      for (const text of stripVTControlCharacters(event.text)
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)) {
        state.log.push({ timeMs, kind, text, executor, task, stage, partition });
      }
      return;
    }
    default:
      event satisfies never;
  }
}

function applyTasks(state: ApplicationState, { tasks, executors }: EventBatch): void {
  const numberOf = new Map(Object.entries(state.executors).map(([number, { id }]) => [id, Number(number)]));
  for (let at = 0; at < tasks.length; at += TASK_ROW_LENGTH) {
    const row = tasks.slice(at, at + TASK_ROW_LENGTH);
    const status = TASK_STATUSES[row[TASK_COLUMN.status]];
    row[TASK_COLUMN.executor] = numberOf.get(executors[row[TASK_COLUMN.executor]]) ?? -1;
    const executor = state.executors[row[TASK_COLUMN.executor]];
    if (executor) {
      executor.tasks[status]++;
      executor.busyMs += row[TASK_COLUMN.durationMs];
    }
    const stage = state.stages[row[TASK_COLUMN.stage]];
    if (!stage) continue;
    stage.tasks[status]++;
    stage.firstTaskMs = Math.min(stage.firstTaskMs ?? Infinity, state.sessionMs + row[TASK_COLUMN.startMs]);
    if (isSampled(row[TASK_COLUMN.task], stage.sampling)) stage.rows.push(...row);
    if (status !== "succeeded") continue;
    for (const measure of MEASURES) {
      const value = row[TASK_COLUMN[measure]];
      stage.totals[measure] += value;
      if (value > stage.largest[measure].value)
        stage.largest[measure] = { value, partition: row[TASK_COLUMN.partition] };
    }
  }
}

export function applyBatch(state: ApplicationState, batch: EventBatch): void {
  if (batch.sequence !== state.sequence + 1) state.incomplete = true;
  state.sequence = batch.sequence;
  state.updatedMs = batch.timeMs;
  state.running = batch.running;
  for (const event of batch.events) applyEvent(state, event);
  applyTasks(state, batch);
  for (const { stage: id, startedMs } of batch.running) {
    const stage = state.stages[id];
    if (stage) stage.firstTaskMs = Math.min(stage.firstTaskMs ?? Infinity, startedMs);
  }
  for (const job of Object.values(state.jobs)) {
    if (job.waitsFor && job.stages.some(id => batch.running.some(({ stage }) => stage === id)))
      job.waitsFor = undefined;
  }
}
