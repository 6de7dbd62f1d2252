// The scheduler's events in the form in which they leave the driver: JSON that needs nothing else to be understood.
// Fields that are marked "Since version 2" are absent from older event logs.

import type { ExecutorId } from "./blocks.ts";
import type { CompilerNote } from "./compilation.ts";
import type { JobId, JobLabels, NodeSummary } from "./events.ts";
import type { CachePolicy, NodeId } from "./graph.ts";
import type { ExecutorInfo } from "./messages.ts";
import type { QueryEvent } from "./queries.ts";
import type { ConsoleText, ErrorReport, HotKey, StageId, TaskId } from "./tasks.ts";

/** One of the user's operators within a stage. */
export interface StageOperator {
  node: NodeId;
  /** Its last primitive. Since version 2. */
  kind?: NodeSummary["kind"];
  label: string;
  callSite?: string;
  /** What `setName` was given. */
  name?: string;
  persisted: boolean;
  /** `bypassed` if all that needs it is read from a cache. */
  role: "computed" | "from-cache" | "bypassed";
}

export interface StageOutline {
  /** From first to last. */
  operators: StageOperator[];
  /** How many operators are left out. The last ones are kept, and the first to read a shuffle. */
  omittedOperators: number;
  partitions: number;
  /** The shuffles that it reads, and the one that it writes. */
  reads: NodeId[];
  writes?: NodeId;
}

export interface CachedRdd {
  node: NodeId;
  label: string;
  callSite?: string;
  name?: string;
  policy?: CachePolicy;
  partitions: number;
  cachedPartitions: number;
  /** With each partition counted once, whatever its copies. Since version 2. */
  records?: number;
  evictions: number;
  executors: { executor: ExecutorId; blocks: number; bytes: number; records: number }[];
}

export interface TaskAttempt {
  task: TaskId;
  partition: number;
  attempt: number;
  executor: ExecutorId;
}

export type RunningTask = TaskAttempt & { stage: StageId; startedMs: number };

export type Outcome = "succeeded" | "failed" | "cancelled";

/** A number as it is, and anything else as short text. */
export type ShownValue = number | string;

export type RecordedBody =
  /** Secrets are hidden already. */
  | { type: "application-started"; master: string; version: string; settings: SettingShown[] }
  /** What was thrown and ended the driver. */
  | { type: "application-failed"; error: ErrorReport }
  | { type: "executor-joined"; executor: ExecutorInfo }
  | { type: "executor-draining"; executor: ExecutorId }
  | { type: "executor-set-aside" | "executor-lost"; executor: ExecutorId; reason: string }
  | ({ type: "job-started"; job: JobId } & JobLabels)
  | { type: "job-waiting"; job: JobId; reason: string }
  | { type: "job-ended"; job: JobId; status: Outcome; error?: ErrorReport }
  | { type: "stage-submitted"; stage: StageId; job: JobId; tasks: number; recomputed: boolean; outline: StageOutline }
  | { type: "stage-shared"; stage: StageId; job: JobId }
  | { type: "stages-skipped"; job: JobId; count: number; nearest: StageOutline[] }
  /** `again` is since version 2. */
  | { type: "stage-grew"; stage: StageId; tasks: number; again?: boolean; reason: string }
  /** All of the stage's notes so far. */
  | { type: "stage-compiled"; stage: StageId; notes: CompilerNote[] }
  | { type: "stage-ended"; stage: StageId; status: Outcome }
  /** The stack is in terms of the user's source files. */
  | ({ type: "task-troubled"; stage: StageId; status: "failed" | "lost"; error: ErrorReport } & TaskAttempt)
  | { type: "keys-sampled"; stage: StageId; partition: number; runMs: number; keys: HotKey[] }
  | {
      type: "tasks-accumulated";
      stage: StageId;
      accumulator: number;
      name: string;
      values: [TaskId, ShownValue][];
      /** Of all the stage's tasks so far, or null if it is no number. Since version 2. */
      total?: number | null;
    }
  | { type: "accumulator-changed"; accumulator: number; name: string; value: ShownValue }
  | { type: "cache-changed"; rdd: CachedRdd }
  | QueryEvent
  /** `info` tells of lines that were left out. */
  | ({ type: "printed"; executor: ExecutorId; stream: ConsoleText["stream"] | "info" } & Omit<ConsoleText, "stream">);

export type RecordedEvent = RecordedBody & { timeMs: number };

export interface SettingShown {
  key: string;
  value: string;
  given: boolean;
}

export const TASK_STATUSES = ["succeeded", "failed", "lost", "killed"] as const;

export type TaskStatus = (typeof TASK_STATUSES)[number];

/** Where each fact lies in a task's row. Tasks are by far the most numerous events, so they travel as bare numbers. */
export const TASK_COLUMN = {
  stage: 0,
  task: 1,
  partition: 2,
  attempt: 3,
  /** An index into a list of executors. */
  executor: 4,
  /** An index into `TASK_STATUSES`. */
  status: 5,
  speculative: 6,
  /** Counted from the start of the session. */
  startMs: 7,
  durationMs: 8,
  runMs: 9,
  inputBytes: 10,
  shuffleReadBytes: 11,
  outputBytes: 12,
  spilledBytes: 13,
  records: 14,
} as const;

export const TASK_ROW_LENGTH: number = Object.keys(TASK_COLUMN).length;

export interface EventBatch {
  /** When the session started, which tells it from another of the same application. */
  sessionMs: number;
  /** Counts from 1 within a session. */
  sequence: number;
  timeMs: number;
  events: RecordedEvent[];
  /** The rows of the tasks that have ended, end to end, and the executors that they refer to. */
  tasks: number[];
  executors: ExecutorId[];
  /** Every task that runs now. */
  running: RunningTask[];
}

/** A batch as it is sent and stored: one line of JSON. */
export interface EncodedBatch {
  sequence: number;
  json: string;
}
