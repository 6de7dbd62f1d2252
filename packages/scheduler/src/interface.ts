import type {
  BlockId,
  BlockLocation,
  DriverMessage,
  EngineEvent,
  ErrorReport,
  ExecutorId,
  ExecutorInfo,
  JobId,
  NodeId,
  NodePartition,
  StageId,
  StageShape,
  Task,
  TaskId,
  TaskOutcome,
  WrittenBlock,
} from "#plan";
import type { Graph } from "./pipeline.ts";

export type ActionId = number;

export interface JobSpec {
  id: JobId;
  action: ActionId;
  graph: Graph;
  root: NodeId;
  partitions: number[];
  /**
   * What becomes of the results. `gathered` ones are held together and handed over when the job ends; `streamed` ones
   * are handed over as they are read; a `sample` only guides the choice of bounds, so it is right whatever it holds.
   */
  results: "gathered" | "streamed" | "sample";
  /** The `file:line` of its action. */
  callSite?: string;
}

export interface ResultId {
  job: JobId;
  partition: number;
  task: TaskId;
}

/** A fact for the scheduler. One that is late or repeated changes nothing. */
export type Input =
  | { type: "job-submitted"; job: JobSpec }
  | { type: "job-cancelled"; job: JobId }
  | { type: "executor-joined"; executor: ExecutorInfo }
  | { type: "executor-draining"; executor: ExecutorId }
  | { type: "executor-lost"; executor: ExecutorId; reason: string }
  | { type: "share"; executor: ExecutorId; cores: number }
  | { type: "outcome"; executor: ExecutorId; task: TaskId; outcome: TaskOutcome }
  | { type: "evicted"; executor: ExecutorId; blocks: BlockId[] }
  | { type: "replicated"; executor: ExecutorId; block: BlockId }
  /** A streamed job's first records are about to reach the user's code. */
  | { type: "stream-begun"; job: JobId }
  | ({ type: "result-read" } & ResultId)
  | ({ type: "result-lost"; message: string } & ResultId)
  | { type: "uncached"; node: NodeId }
  | { type: "shuffle-forgotten"; node: NodeId }
  | { type: "tick" };

/** The same object in every command about one stage. */
export interface StageSpec extends StageShape {
  id: StageId;
  /** That of the job which first needed the stage, and may have ended since. */
  graph: Graph;
  brief?: boolean;
}

export interface TaskFault {
  stage: StageId;
  partition: number;
  attempts: number;
  executor: ExecutorId;
  report: ErrorReport;
}

export type JobFailure =
  | { kind: "cancelled" }
  | ({ kind: "task" } & TaskFault)
  /** What the action has already handed over came from data that has since been recomputed differently. */
  | { kind: "data-changed" }
  /** A block of a node that is `cut` has gone. */
  | { kind: "lineage-needed" }
  | { kind: "checkpoint-lost"; lost: NodePartition }
  | { kind: "inputs-lost"; stage: StageId; attempts: number; message: string }
  | { kind: "results-too-large"; bytes: number; limitBytes: number }
  | { kind: "unschedulable"; reason: string };

export type Result = ResultId & ({ frames: Uint8Array } | { location: BlockLocation; written: WrittenBlock });

export type Command =
  | { type: "send"; executor: ExecutorId; message: DriverMessage }
  | { type: "send-stage"; executor: ExecutorId; stage: StageSpec }
  | { type: "launch"; executor: ExecutorId; stage: StageSpec; task: Omit<Task, "splits">; sources: NodePartition[] }
  /** It replaces any earlier result of the partition. One in a block is answered by `result-read` or `result-lost`. */
  | { type: "result"; result: Result }
  | { type: "job-ended"; job: JobId; failure?: JobFailure }
  | { type: "event"; event: EngineEvent };
