import type { ExecutorId } from "./blocks.ts";
import type { CachePolicy, NodeId } from "./graph.ts";
import type { ExecutorInfo } from "./messages.ts";
import type { Operator } from "./operators.ts";
import type {
  AccumulatorUpdate,
  ConsoleText,
  ErrorReport,
  NodePartition,
  StageId,
  TaskId,
  TaskMetrics,
} from "./tasks.ts";

export type JobId = number;

/** What the user called a job, and where it came from. */
export interface JobLabels {
  /** The action, such as `collect`. */
  label: string;
  callSite?: string;
  description?: string;
  group?: string;
}

export interface NodeSummary {
  id: NodeId;
  kind: Operator["kind"];
  label: string;
  callSite?: string;
  name?: string;
  partitions: number;
  parents: NodeId[];
  /** Whether it reads its parent through a shuffle. */
  shuffled: boolean;
  cache?: CachePolicy;
}

/** A stage's nodes, which the `job-started` event describes. */
export interface StageShape {
  root: NodeId;
  nodes: NodeId[];
  /** The shuffle that it writes. A job's last stage has none. */
  shuffle?: NodeId;
}

interface TaskPlace {
  task: TaskId;
  stage: StageId;
  partition: number;
  attempt: number;
  executor: ExecutorId;
  speculative: boolean;
}

export type Ending = { status: "succeeded" } | { status: "failed" | "cancelled"; error: ErrorReport };

export type TaskEnding =
  | {
      status: "succeeded";
      metrics: TaskMetrics;
      /** The size of its map output or its result. */
      outputBytes: number;
      accumulators: AccumulatorUpdate[];
    }
  | { status: "failed"; error: ErrorReport }
  /** It was thought to have started, but its executor handed it back. */
  | { status: "withdrawn" }
  /** Its executor or its input was lost, or its work was no longer wanted. */
  | { status: "lost" | "killed"; reason: string };

export type EventBody =
  | { type: "executor-joined"; executor: ExecutorInfo }
  | { type: "executor-draining"; executor: ExecutorId }
  | { type: "executor-set-aside"; executor: ExecutorId; reason: string; untilMs: number }
  | { type: "executor-lost"; executor: ExecutorId; reason: string }
  | ({ type: "job-started"; job: JobId; root: NodeId; nodes: NodeSummary[] } & JobLabels)
  /** No task of the job can start. It waits no longer once one does. */
  | { type: "job-waiting"; job: JobId; reason: string }
  | ({ type: "job-ended"; job: JobId } & Ending)
  /** The stage has work to do, though it may have to wait for its parents. Each run of a map stage has a new id. */
  | ({ type: "stage-submitted"; stage: StageId; job: JobId; tasks: number; recomputed: boolean } & StageShape)
  /** Another job waits for a stage that was already submitted. */
  | { type: "stage-shared"; stage: StageId; job: JobId }
  /** The job needs no run of this map stage: its output, or a cache after it, is there. */
  | ({ type: "stage-skipped"; job: JobId } & StageShape)
  /** Work of a running stage was lost or went out of date, so it has `tasks` more to run. `again` if it had run them already. */
  | { type: "stage-grew"; stage: StageId; tasks: number; again: boolean; reason: string }
  | ({ type: "stage-ended"; stage: StageId } & Ending)
  | ({ type: "task-started" } & TaskPlace)
  | ({ type: "task-ended"; startedMs: number } & TaskPlace & TaskEnding)
  /** A task wrote to its console. */
  | ({ type: "printed"; executor: ExecutorId } & ConsoleText)
  | ({ type: "block-cached"; executor: ExecutorId; bytes: number; records: number } & NodePartition)
  | ({ type: "block-dropped"; executor: ExecutorId; cause: "evicted" | "lost" | "released" } & NodePartition);

/** One fact about an application, as plain data. `timeMs` counts from the Unix epoch. */
export type EngineEvent = EventBody & { timeMs: number };
