import type { BlobId, BlockLocation, InputPiece, WrittenBlock } from "./blocks.ts";
import type { LoopReport } from "./compilation.ts";
import type { NodeId } from "./graph.ts";
import type { PlanNode, Sink, Split } from "./operators.ts";
import type { TaskProfile } from "./profiles.ts";

export type StageId = number;

/** Names one attempt, and is never used again within an application. */
export type TaskId = number;

/** How a slot is to be set up before a task. Each `state` is a shipment of what the program had changed in packages. */
export interface SetUpPlan {
  /** The functions given to `sc.setup`, in order. A slot calls each once. */
  calls: { id: number; fn: BlobId; state: BlobId | undefined }[];
  state: BlobId | undefined;
  /**
   * The set-up that tasks do themselves, in the functions of one shipment or in a resource. It cannot be taken back, so
   * a slot that may have done it runs only stages that have its mark.
   */
  marks: { name: string; shipment?: BlobId }[];
  /** These shipments, and all that they need. */
  blobs: BlobId[];
}

/** Sent to an executor once, before its first task of the stage. */
export interface StagePlan {
  id: StageId;
  root: NodeId;
  /** The nodes that a task may compute or read. Nothing above a shuffle is here. */
  nodes: PlanNode[];
  sink: Sink;
  /** Every blob that the nodes and the sink need. */
  blobs: BlobId[];
  /** Shipments that define the classes whose instances may be among the records. */
  classes: BlobId[];
  setUp?: SetUpPlan;
  /** The blob behind each name given to `addFile`. */
  files: Record<string, BlobId>;
  /** Its tasks are expected to take less time than the messages and files that they would cost. */
  brief?: boolean;
  /** Those of its blobs that come with it, and are not kept in files. They are small shipments, named by their content. */
  carried?: Record<BlobId, Uint8Array>;
}

export interface NodePartition {
  node: NodeId;
  partition: number;
}

interface TaskIdentity {
  id: TaskId;
  stage: StageId;
  partition: number;
  /** How many attempts at this partition came before. */
  attempt: number;
  /** One for each source partition that the task reaches. */
  splits: (NodePartition & { split: Split })[];
}

/** What a task wrote to its console, in whole lines. Between tasks, a slot's output is no task's. */
export interface ConsoleText {
  stream: "stdout" | "stderr";
  text: string;
  task?: TaskId;
  stage?: StageId;
  partition?: number;
}

/** A task as the driver sends it. */
export interface Task extends TaskIdentity {
  /** Cached partitions to read, not compute. */
  cached: (NodePartition & { location: BlockLocation })[];
  /** Shuffle partitions to read, each from one version of the shuffle's table of map outputs. */
  shuffles: (NodePartition & { version: number })[];
  /**
   * Partitions of one more shuffle, whose map tasks, listed in map order, have just been launched on the same executor.
   * This task waits for them there, and is withdrawn unless they all succeed.
   */
  follows?: { node: NodeId; partitions: number[]; tasks: TaskId[] };
}

/** A task as a slot gets it, once the executor has fetched what was elsewhere. */
export interface LocalTask extends TaskIdentity {
  /** The cached and shuffle partitions. A shuffle's pieces are in map order. */
  inputs: (NodePartition & { cached?: boolean; pieces: InputPiece[] })[];
}

/** A key that holds much of a join's or a group's input. */
export interface HotKey {
  /** As it would be printed. */
  key: string;
  /** Estimated from a sample. */
  records: number;
}

/** No finding is about a quicker task, so its keys are of no interest. */
export const LEAST_MS_FOR_HOT_KEYS = 200;

export interface TaskMetrics {
  runMs: number;
  /** On a clock that the slots of one executor share. */
  endedMs?: number;
  /** How long before it started the slot's last task had ended. */
  idleMs?: number;
  inputBytes: number;
  shuffleReadBytes: number;
  spilledBytes: number;
  /** Records that reached the sink. */
  records: number;
  loops?: LoopReport[];
  profiles?: TaskProfile[];
  hotKeys?: HotKey[];
}

/** What one partition of one node added to an accumulator. The sink's own additions have node -1. */
export interface AccumulatorUpdate extends NodePartition {
  accumulator: number;
  /** Frames that hold one record. */
  value: Uint8Array;
}

export interface TaskSuccess {
  status: "succeeded";
  /** A map task's output, or a result too large to send with the outcome. */
  output?: WrittenBlock;
  /** The frames of a small result. */
  result?: Uint8Array;
  cached: (NodePartition & WrittenBlock)[];
  accumulators: AccumulatorUpdate[];
  metrics: TaskMetrics;
}

export interface ErrorReport {
  name: string;
  message: string;
  /** In the coordinates of the driver's scripts, before any source map. */
  stack?: string;
  code?: string;
  /** A frame that holds the error itself, with its class and those of its fields that can travel. */
  thrown?: Uint8Array;
}

export type TaskFailure =
  /** The task threw, or its slot died under it. `damaged` is for the executor: files that it can mend are to blame. */
  | { status: "failed"; error: ErrorReport; retryable: boolean; damaged?: boolean }
  /** A shuffle or cache block of `node` could not be fetched, or was damaged. */
  | { status: "input-lost"; node: NodeId; from: BlockLocation; unreachable: boolean; message: string }
  /** Killed on request, or handed back unstarted. Not the task's fault. */
  | { status: "withdrawn" };

export type TaskOutcome = TaskSuccess | TaskFailure;
