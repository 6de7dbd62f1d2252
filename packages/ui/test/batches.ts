// Batches of events made by hand, for what would take a real job too long.
import { TASK_COLUMN } from "#plan";
import { applyBatch } from "../src/model/apply.ts";
import { emptyState } from "../src/model/state.ts";
import { Subject } from "../src/views/subject.ts";

const SESSION_MS = 1_000_000;

export const operator = (node: number, label: string, more = {}) => {
  return { node, label, callSite: `job.ts:${node}`, persisted: false, role: "computed", ...more };
};

/** Gives a function that makes the next job: one stage, with a task for each of `tasks`, run one after another. */
export function jobMaker(cores = 4) {
  let id = 0;
  let task = 0;
  let clockMs = 0;
  return (tasks: Record<string, number>[], operators = [operator(id, "map")]): any => {
    const at = (body: object) => ({ ...body, timeMs: SESSION_MS + clockMs });
    const outline = { operators, omittedOperators: 0, partitions: tasks.length, reads: [] };
    const events = [
      ...(id === 0 ? [at({ type: "executor-joined", executor: { id: "a", address: "", cores, memoryBytes: 1 } })] : []),
      at({ type: "job-started", job: id, label: "count" }),
      at({ type: "stage-submitted", stage: id, job: id, tasks: tasks.length, recomputed: false, outline }),
    ];
    const rows = tasks.flatMap((figures, partition) => {
      const row = { stage: id, task: task++, partition, startMs: clockMs, durationMs: figures.runMs, ...figures };
      clockMs += row.durationMs;
      return Object.keys(TASK_COLUMN).map(column => row[column] ?? 0);
    });
    events.push(at({ type: "stage-ended", stage: id, status: "succeeded" }));
    events.push(at({ type: "job-ended", job: id, status: "succeeded" }));
    return at({ sessionMs: SESSION_MS, sequence: ++id, events, tasks: rows, executors: ["a"], running: [] });
  };
}

export const times = (count: number, figures: Record<string, number>) => Array(count).fill(figures);

export function stateAfter(batches: any[]) {
  const state = emptyState(SESSION_MS);
  for (const batch of batches) applyBatch(state, batch);
  return state;
}

export const subjectOf = (state: any, applicationState = "finished") =>
  new Subject({ stateOf: () => state } as any, { id: "app", state: applicationState } as any);
