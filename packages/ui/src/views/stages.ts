import { type RunningTask, TASK_COLUMN, TASK_STATUSES } from "#plan";
import { byMeasure, type StageState } from "../model/state.ts";
import { findingsOf } from "./findings.ts";
import { summarizeStage } from "./jobs.ts";
import type { StageView, TasksView, TaskView } from "./shapes.ts";
import { percentilesOf, rowOffsets } from "./statistics.ts";
import type { Subject } from "./subject.ts";
import { timelineOf } from "./timeline.ts";

export interface TaskQuery {
  sort: keyof typeof TASK_COLUMN;
  descending: boolean;
  offset: number;
  limit: number;
}

export function stageView(subject: Subject, stage: StageState): StageView {
  return {
    ...subject.head,
    stage: summarizeStage(subject, stage),
    sampling: stage.sampling,
    percentiles: percentilesOf(stage),
    timeline: timelineOf(subject, stage),
    troubles: stage.troubles,
    compilerNotes: stage.compilerNotes ?? [],
    accumulators: Object.entries(stage.accumulators).map(([key, { name, total }]) => {
      const id = Number(key);
      return { id, name, total, value: subject.state.accumulators[id]?.value };
    }),
    findings: findingsOf(subject, [stage]),
  };
}

function endedTask({ state }: Subject, stage: StageState, at: number): TaskView {
  const cell = (column: keyof typeof TASK_COLUMN): number => stage.rows[at + TASK_COLUMN[column]];
  const task = cell("task");
  return {
    task,
    partition: cell("partition"),
    attempt: cell("attempt"),
    executor: state.executors[cell("executor")]?.id ?? "unknown",
    status: TASK_STATUSES[cell("status")],
    speculative: cell("speculative") === 1,
    startedMs: state.sessionMs + cell("startMs"),
    ...byMeasure(cell),
    accumulators: Object.fromEntries(Object.entries(stage.accumulators).map(([id, { byTask }]) => [id, byTask[task]])),
  };
}

function runningTask({ untilMs }: Subject, { stage: _stage, ...task }: RunningTask): TaskView {
  const measures = { ...byMeasure(() => 0), durationMs: untilMs - task.startedMs };
  return { ...task, status: "running", speculative: false, ...measures, accumulators: {} };
}

/** Running tasks come first, whatever the order of the rest. */
export function tasksView(
  subject: Subject,
  stage: StageState,
  { sort, descending, offset, limit }: TaskQuery,
): TasksView {
  const { rows } = stage;
  const column = TASK_COLUMN[sort];
  const sign = descending ? -1 : 1;
  const ended = rowOffsets(stage).sort((a, b) => sign * (rows[a + column] - rows[b + column]));
  const all = [...subject.runningIn(stage.id), ...ended];
  const page = all.slice(offset, offset + limit);
  return {
    total: all.length,
    tasks: page.map(task => (typeof task === "number" ? endedTask(subject, stage, task) : runningTask(subject, task))),
  };
}
