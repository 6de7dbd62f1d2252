// What /api/v1 answers, and so what the pages draw. Times are milliseconds since the Unix epoch.
import type {
  CachedRdd,
  CompilerNote,
  ErrorReport,
  ExecutorSummary,
  HotKey,
  JobId,
  JobLabels,
  SettingShown,
  ShownValue,
  StageId,
  StageOperator,
  StageOutline,
  TaskAttempt,
  TaskStatus,
} from "#plan";
import type { ExecutorState, LogLine, Measure, Measures, Span, TaskCounts, Trouble } from "../model/state.ts";
import type { ApplicationListing, Source } from "../source.ts";

export type { ApplicationListing, CompilerNote, Measure, Trouble };

export interface ClusterView {
  kind: Source["kind"];
  title: string;
  nowMs: number;
  executors: ExecutorSummary[];
  applications: ApplicationListing[];
}

/** The part of every answer about an application. */
export interface ApplicationHead {
  kind: Source["kind"];
  nowMs: number;
  application: ApplicationListing;
  /** Whether some of its events never came. */
  incomplete: boolean;
}

export interface Finding {
  kind: "skew" | "slow-task" | "spill" | "repeated" | "few-partitions" | "many-partitions";
  stage: StageId;
  /** The one that caused it, if one did. */
  operator?: StageOperator;
  hotKeys?: HotKey[];
  /** Roughly how much sooner the job could end. Findings are sorted by it. */
  costMs: number;
  title: string;
  /** The step of a query that is behind it. */
  step?: number;
  evidence: string;
  advice: string;
}

/** `succeeded` leaves out the `redone` successes, whose output was lost. */
export interface Progress extends TaskCounts {
  redone: number;
  wanted: number;
  running: number;
}

export interface Timing {
  /** `unfinished` if the application ended first. */
  status: Span["status"] | "waiting" | "unfinished";
  startedMs: number;
  durationMs: number;
}

export interface JobSummary extends JobLabels, Timing {
  id: JobId;
  query?: number;
  stages: number;
  skippedStages: number;
  tasks: Progress;
  waitsFor?: string;
  /** The first line of its error. */
  failure?: string;
}

export interface StageSummary extends Timing {
  id: StageId;
  query?: number;
  jobs: JobId[];
  /** Its last operator, or for a job's last stage the action. */
  label: string;
  callSite?: string;
  outline: StageOutline;
  recomputed: boolean;
  grewFor?: string;
  tasks: Progress;
  totals: Measures;
}

export interface ExecutorView extends Omit<ExecutorState, "state"> {
  /** Counts the joinings, since one id can join twice. */
  number: number;
  /** `released` when the application ended, or `unknown` if its log just stops. */
  state: ExecutorState["state"] | "released" | "unknown";
  running: number;
}

export interface ApplicationView extends ApplicationHead {
  jobs: JobSummary[];
  forgottenJobs: number;
  /** If it failed: what the driver threw, or else the error of its last job and the end of its output. */
  failure?: { error?: ErrorReport; job?: JobId; output?: string };
  executors: ExecutorView[];
  accumulators: { id: number; name: string; value: ShownValue }[];
  findings: Finding[];
}

export interface JobView extends ApplicationHead {
  job: JobSummary;
  error?: ErrorReport;
  canCancel: boolean;
  stages: StageSummary[];
  /** The last few of the stages whose output was there already. */
  skipped: StageOutline[];
  lostExecutors: ExecutorState[];
  findings: Finding[];
}

export interface Percentiles {
  min: number;
  p25: number;
  median: number;
  p75: number;
  p95: number;
  max: number;
}

/** One task, or neighbours too short to tell apart. */
export interface TimelineBar {
  lane: number;
  startMs: number;
  endMs: number;
  status: TaskStatus | "running";
  tasks: number;
  /** That of the first. */
  partition: number;
}

export interface Timeline {
  startMs: number;
  endMs: number;
  executors: { id: string; lanes: number; lostMs?: number; bars: TimelineBar[] }[];
}

export interface StageView extends ApplicationHead {
  stage: StageSummary;
  /** Percentiles, the timeline and the list of tasks come from one task in this many. */
  sampling: number;
  percentiles: Record<Measure, Percentiles> | null;
  timeline: Timeline;
  troubles: Trouble[];
  compilerNotes: CompilerNote[];
  accumulators: { id: number; name: string; total: number | null; value?: ShownValue }[];
  findings: Finding[];
}

export interface TaskView extends TaskAttempt, Measures {
  status: TaskStatus | "running";
  speculative: boolean;
  startedMs: number;
  /** By the accumulator's id. */
  accumulators: Record<number, ShownValue | undefined>;
}

export interface TasksView {
  total: number;
  tasks: TaskView[];
}

export interface StorageView extends ApplicationHead {
  rdds: CachedRdd[];
}

export interface LogsView extends ApplicationHead {
  lines: LogLine[];
  forgottenLines: number;
  driverOutput?: string;
  /** Where each of its lines starts within all that the driver has printed. */
  driverLineOffsets?: number[];
}

export interface SettingsView extends ApplicationHead {
  version: string;
  settings: SettingShown[];
}
