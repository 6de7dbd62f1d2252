import type {
  AccumulatorUpdate,
  BlobId,
  ExecutorId,
  JobLabels,
  NodeId,
  PlanNode,
  ResultSink,
  SetUpPlan,
  Split,
  TaskId,
} from "#plan";

export interface JobRequest extends JobLabels {
  /** The root and all that it descends from, in any order. They must not change while the job runs. */
  nodes: PlanNode[];
  root: NodeId;
  /** Distinct partitions of the root. */
  partitions: number[];
  sink: ResultSink;
  sinkBlobs: BlobId[];
  classes: BlobId[];
  setUp?: SetUpPlan;
  files: Record<string, BlobId>;
  /** Asked at each launch, of every node that has no dependencies and is not `stored`. */
  splitOf(node: NodeId, partition: number): Split;
  /** Aborting it kills the job's tasks, and the job rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Hears of each result as it arrives. After a recovery it may hear of a partition again: the later result wins. */
  onResult?(result: PartitionResult): void;
}

export interface PartitionResult {
  partition: number;
  /** The attempt that made it. */
  task: TaskId;
  frames: Uint8Array;
}

/** Spans the jobs of one action, which must all see the same data and count each partition once. */
export interface Action {
  /** Resolves to the frames of each requested partition, in the request's order, each from the attempt that won. */
  runJob(request: JobRequest): Promise<Uint8Array[]>;
  /**
   * Runs a job of one partition and yields its records a batch at a time, however large it is.
   * After a loss it resumes at the next record.
   */
  streamJob<T>(request: JobRequest, decode: (frames: Uint8Array) => T[]): AsyncGenerator<T[], void>;
  /**
   * Must be called once, whether the action succeeded or not. Cancels any job that still runs, and gives one update
   * for each accumulator, node and partition, ordered by node and then by partition.
   */
  end(): AccumulatorUpdate[];
}

/** A function is called when an executor first needs the bytes. */
export type BlobSource = Uint8Array | (() => Uint8Array | Promise<Uint8Array>);

export interface Caller {
  task: TaskId;
  executor: ExecutorId;
  /** Aborted when the task ends, however it does. */
  signal: AbortSignal;
}

/** What it returns or throws is the reply. */
export type CallHandler = (argument: never, caller: Caller) => unknown;
