// All that is known of one application. It is plain JSON, so that an event log can be rewritten as a copy of it.
import type {
  CachedRdd,
  CompilerNote,
  ErrorReport,
  ExecutorInfo,
  HotKey,
  JobId,
  JobLabels,
  Outcome,
  RunningTask,
  SettingShown,
  ShownValue,
  StageId,
  StageOutline,
  TaskAttempt,
  TaskId,
  TaskStatus,
} from "#plan";
import type { QueryState } from "./queries.ts";

/** What is measured of each task that succeeds. */
export const MEASURES = [
  "durationMs",
  "runMs",
  "records",
  "inputBytes",
  "shuffleReadBytes",
  "outputBytes",
  "spilledBytes",
] as const;

export type Measure = (typeof MEASURES)[number];

export type Measures = Record<Measure, number>;

export type TaskCounts = Record<TaskStatus, number>;

export interface Span {
  status: "running" | Outcome;
  startedMs: number;
  endedMs?: number;
}

export interface ExecutorState extends ExecutorInfo {
  state: "alive" | "draining" | "lost";
  reason?: string;
  lostMs?: number;
  tasks: TaskCounts;
  busyMs: number;
}

export interface JobState extends Span, JobLabels {
  id: JobId;
  stages: StageId[];
  skipped: { count: number; nearest: StageOutline[] };
  waitsFor?: string;
  error?: ErrorReport;
}

/** The attempts that ended with one error. */
export interface Trouble {
  status: "failed" | "lost";
  error: ErrorReport;
  count: number;
  examples: TaskAttempt[];
  /** The last lines of the first of them. */
  printed?: string;
}

export interface StageAccumulator {
  name: string;
  /** Null unless every task added a number. */
  total: number | null;
  /** Only of the tasks in the stage's sample. */
  byTask: Record<TaskId, ShownValue>;
}

export interface StageState extends Span {
  id: StageId;
  jobs: JobId[];
  outline: StageOutline;
  recomputed: boolean;
  /** How many tasks must succeed. */
  wanted: number;
  /** How many successes were lost, so that their tasks had to run again. */
  redone?: number;
  /** Why one of those numbers last rose. */
  grewFor?: string;
  /** The application's cores when it was submitted. */
  cores: number;
  firstTaskMs?: number;
  /** These three cover every task, whether or not its row is kept. */
  tasks: TaskCounts;
  totals: Measures;
  largest: Record<Measure, { value: number; partition: number }>;
  /** Rows of `TASK_COLUMN`, end to end, for one task in `sampling`. */
  rows: number[];
  sampling: number;
  troubles: Trouble[];
  accumulators: Record<number, StageAccumulator>;
  /** Those of the slowest task that had any. */
  hotKeys?: { partition: number; runMs: number; keys: HotKey[] };
  compilerNotes?: CompilerNote[];
}

export interface LogLine {
  timeMs: number;
  kind: "info" | "warning" | "stdout" | "stderr";
  executor?: string;
  task?: TaskId;
  stage?: StageId;
  partition?: number;
  text: string;
}

export interface ApplicationState {
  sessionMs: number;
  sequence: number;
  updatedMs: number;
  /** Whether a batch of events never came. */
  incomplete: boolean;
  master: string;
  version: string;
  settings: SettingShown[];
  /** By the numbers that rows use. */
  executors: Record<number, ExecutorState>;
  nextExecutor: number;
  jobs: Record<JobId, JobState>;
  forgottenJobs: number;
  stages: Record<StageId, StageState>;
  running: RunningTask[];
  queries: Record<number, QueryState>;
  caches: Record<number, CachedRdd>;
  accumulators: Record<number, { name: string; value: ShownValue }>;
  log: LogLine[];
  forgottenLines: number;
  /** What ended the driver. */
  error?: ErrorReport;
}

export const noTasks = (): TaskCounts => ({ succeeded: 0, failed: 0, lost: 0, killed: 0 });

export function byMeasure<T>(value: (measure: Measure) => T): Record<Measure, T> {
  return Object.fromEntries(MEASURES.map(measure => [measure, value(measure)])) as Record<Measure, T>;
}

export function emptyState(sessionMs: number): ApplicationState {
  return {
    sessionMs,
    sequence: 0,
    updatedMs: sessionMs,
    incomplete: false,
    master: "",
    version: "",
    settings: [],
    executors: {},
    nextExecutor: 0,
    jobs: {},
    forgottenJobs: 0,
    stages: {},
    running: [],
    queries: {},
    caches: {},
    accumulators: {},
    log: [],
    forgottenLines: 0,
  };
}
