// The driver hears of short tasks late and in bunches, so it cannot time them. A task that succeeds says when it ended,
// on its machine's clock. The least delay with which such news has come tells how that clock stands to the driver's.
import { type EngineEvent, type EventBatch, type ExecutorId, TASK_STATUSES, type TaskMetrics } from "#plan";

export type EndedTask = Exclude<Extract<EngineEvent, { type: "task-ended" }>, { status: "withdrawn" }>;

/** How fast two machines' clocks may part. */
const DRIFT = 1e-4;

const NO_METRICS: TaskMetrics = { runMs: 0, inputBytes: 0, shuffleReadBytes: 0, spilledBytes: 0, records: 0 };

export const toTenths = (ms: number): number => Math.round(ms * 10) / 10;

/** Makes the rows of the tasks that have ended. */
export class TaskRows {
  readonly #sessionMs: number;
  readonly #clocks = new Map<ExecutorId, { behindMs: number; atMs: number }>();
  readonly #ended: EndedTask[] = [];

  constructor(sessionMs: number) {
    this.#sessionMs = sessionMs;
  }

  get count(): number {
    return this.#ended.length;
  }

  add(task: EndedTask): void {
    this.#ended.push(task);
    if (task.status !== "succeeded" || task.metrics.endedMs === undefined) return;
    const { executor, timeMs, metrics } = task;
    const last = this.#clocks.get(executor);
    const knownMs = last ? last.behindMs + DRIFT * (timeMs - last.atMs) : Infinity;
    this.#clocks.set(executor, { behindMs: Math.min(knownMs, timeMs - metrics.endedMs!), atMs: timeMs });
  }

  take(): Pick<EventBatch, "tasks" | "executors"> {
    const executors = new Map<ExecutorId, number>();
    const tasks: number[] = [];
    for (const task of this.#ended.splice(0)) {
      if (!executors.has(task.executor)) executors.set(task.executor, executors.size);
      const succeeded = task.status === "succeeded";
      const metrics = succeeded ? task.metrics : NO_METRICS;
      const { runMs, endedMs, idleMs = Infinity } = metrics;
      const endMs = endedMs === undefined ? task.timeMs : endedMs + this.#clocks.get(task.executor)!.behindMs;
      // It waited for its input or its slot since the driver took it to have started, but not while that slot was busy.
      const waitedMs = Math.max(0, Math.min(idleMs, endMs - runMs - task.startedMs));
      // In the order of TASK_COLUMN.
      tasks.push(
        task.stage,
        task.task,
        task.partition,
        task.attempt,
        executors.get(task.executor)!,
        TASK_STATUSES.indexOf(task.status),
        Number(task.speculative),
        toTenths(endMs - runMs - waitedMs - this.#sessionMs),
        toTenths(waitedMs + runMs),
        toTenths(runMs),
        metrics.inputBytes,
        metrics.shuffleReadBytes,
        succeeded ? task.outputBytes : 0,
        metrics.spilledBytes,
        metrics.records,
      );
    }
    return { tasks, executors: [...executors.keys()] };
  }
}
