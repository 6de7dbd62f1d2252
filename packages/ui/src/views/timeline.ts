import { TASK_COLUMN, TASK_STATUSES } from "#plan";
import type { StageState } from "../model/state.ts";
import type { Timeline, TimelineBar } from "./shapes.ts";
import { rowOffsets } from "./statistics.ts";
import type { Subject } from "./subject.ts";

/** About as many bars as a browser draws at once without delay. */
const BAR_BUDGET = 3000;
/** Rows are rounded, so a task may seem to start just before the one that it follows has ended. */
const ROUNDING_MS = 0.25;

/** Puts each bar in the first lane that is free, and joins neighbours that together are shorter than `grainMs`. */
function pack(tasks: TimelineBar[], cores: number, grainMs: number): { lanes: number; bars: TimelineBar[] } {
  const lastInLane: TimelineBar[] = [];
  const bars: TimelineBar[] = [];
  for (const task of tasks.sort((a, b) => a.startMs - b.startMs || a.endMs - b.endMs)) {
    let free = lastInLane.findIndex(({ endMs }) => endMs <= task.startMs + ROUNDING_MS);
    // News of a task can come late, but no more of them ran at once than there are cores.
    if (free < 0 && lastInLane.length >= cores) {
      free = lastInLane.reduce((first, { endMs }, lane) => (endMs < lastInLane[first].endMs ? lane : first), 0);
      task.startMs = Math.min(lastInLane[free].endMs, task.endMs);
    }
    const last = lastInLane[free];
    if (last?.status === task.status && task.endMs - last.startMs < grainMs) {
      last.endMs = Math.max(last.endMs, task.endMs);
      last.tasks++;
    } else {
      task.lane = free < 0 ? lastInLane.length : free;
      bars.push((lastInLane[task.lane] = task));
    }
  }
  return { lanes: lastInLane.length, bars };
}

export function timelineOf(subject: Subject, stage: StageState): Timeline {
  const { executors, sessionMs } = subject.state;
  const { rows } = stage;
  const byExecutor = new Map<string, TimelineBar[]>();
  const span = { startMs: stage.firstTaskMs ?? stage.startedMs, endMs: stage.endedMs ?? subject.untilMs };
  const add = (executor: string, bar: TimelineBar): void => {
    span.endMs = Math.max(span.endMs, bar.endMs);
    if (!byExecutor.get(executor)?.push(bar)) byExecutor.set(executor, [bar]);
  };
  const offsets = rowOffsets(stage);
  for (const at of offsets) {
    const startMs = sessionMs + rows[at + TASK_COLUMN.startMs];
    add(executors[rows[at + TASK_COLUMN.executor]]?.id ?? "unknown", {
      lane: 0,
      startMs,
      endMs: startMs + rows[at + TASK_COLUMN.durationMs],
      status: TASK_STATUSES[rows[at + TASK_COLUMN.status]],
      tasks: 1,
      partition: rows[at + TASK_COLUMN.partition],
    });
  }
  for (const { executor, startedMs, partition } of subject.runningIn(stage.id)) {
    add(executor, { lane: 0, startMs: startedMs, endMs: subject.untilMs, status: "running", tasks: 1, partition });
  }
  const lanes = Math.max(stage.cores, byExecutor.size);
  const grainMs = offsets.length > BAR_BUDGET ? ((span.endMs - span.startMs) * Math.max(lanes, 8)) / BAR_BUDGET : 0;
  const byId = new Map(Object.values(executors).map(executor => [executor.id, executor]));
  const tracks = [...byExecutor.keys()].sort().map(id => {
    const { lostMs, cores = Infinity } = byId.get(id) ?? {};
    return { id, lostMs, ...pack(byExecutor.get(id)!, cores, grainMs) };
  });
  return { ...span, executors: tracks };
}
