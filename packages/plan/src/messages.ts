import type { Settings } from "#settings";
import type { BlobId, BlockId, BlockLocation, ExecutorId, MapOutput } from "./blocks.ts";
import type { CachePolicy, NodeId } from "./graph.ts";
import type { ConsoleText, ErrorReport, StageId, StagePlan, Task, TaskId, TaskOutcome } from "./tasks.ts";

export interface ExecutorInfo {
  id: ExecutorId;
  /** The `host:port` at which peers fetch its blocks. Empty in local mode. */
  address: string;
  cores: number;
  memoryBytes: number;
}

/** The executor's own variables that every task sees. They describe the machine, its network and its user. */
export const BASIC_VARIABLE: RegExp =
  /^(PATH|NODE_PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|TEMP|TMP|(LD|DYLD)_LIBRARY_PATH|NODE_EXTRA_CA_CERTS|(HTTPS|NO)_PROXY|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE)$/i;

export interface ApplicationSpec {
  id: string;
  name: string;
  settings: Settings;
  /** The variables that tasks see. The values are secrets. */
  env: Record<string, string>;
  /** The driver's, for executors on other machines. */
  region?: { timeZone: string; locale: string };
}

/** From a driver to an executor. Messages arrive once and in order, or the executor is lost. */
export type DriverMessage =
  /** Always first. */
  | { type: "open"; application: ApplicationSpec }
  /** What has changed since the last such message. Fetches from an executor that has left are aborted. */
  | { type: "peers"; joined: ExecutorInfo[]; left?: ExecutorId }
  | { type: "stage"; stage: StagePlan }
  | { type: "drop-stage"; stage: StageId }
  /** In map order. Sent before the first task that names this version; it replaces the one before for later tasks. */
  | { type: "map-outputs"; shuffle: NodeId; version: number; outputs: MapOutput[] }
  | { type: "drop-shuffle"; shuffle: NodeId }
  /** An executor queues the tasks for which it has no free core. Each gets exactly one `outcome`. */
  | { type: "launch"; task: Task }
  | { type: "kill"; task: TaskId }
  /** Withdraws a task if it has not started. */
  | { type: "recall"; task: TaskId }
  | { type: "drop-blocks"; blocks: BlockId[] }
  /** Copy a peer's cached block under the same name, and answer with `replicated`, or else `evicted`. */
  | { type: "replicate"; from: BlockLocation; policy: CachePolicy }
  /** A piece of a blob: an answer to `need-blob`, or sent unasked before a stage when the blob is small. */
  | { type: "blob"; blob: BlobId; bytes: Uint8Array; last: boolean }
  /** The other answer to `need-blob`. */
  | { type: "blob-at"; blob: BlobId; executor: ExecutorId }
  | { type: "blob-gone"; blob: BlobId; reason: string }
  | { type: "drop-blobs"; blobs: BlobId[] }
  /** Asks for a piece of a result block's frames, which `result-piece` answers. A short piece is the last. */
  | { type: "read-result"; request: number; block: BlockId; offset: number; length: number }
  | { type: "reply"; call: number; value?: unknown; error?: ErrorReport };

/** From an executor to a driver. */
export type ExecutorMessage =
  | { type: "outcome"; task: TaskId; outcome: TaskOutcome }
  /** How many cores the application can expect here, now that others have come or gone. */
  | { type: "share"; cores: number }
  /** `fromDriver` is set once a peer has failed to give it. */
  | { type: "need-blob"; blob: BlobId; fromDriver: boolean }
  | { type: "has-blob"; blob: BlobId }
  | { type: "evicted"; blocks: BlockId[] }
  | { type: "replicated"; block: BlockId }
  /** No bytes means that the block is gone. */
  | { type: "result-piece"; request: number; bytes?: Uint8Array }
  | ({ type: "console" } & ConsoleText)
  /** A task asks something of the driver, such as a part of a file or a turn under a rate limit. */
  | { type: "call"; call: number; task: TaskId; method: string; argument: unknown };

export interface BackendListener {
  executorJoined(executor: ExecutorInfo): void;
  /** It finishes what it runs and still serves blocks, but takes no more tasks. */
  executorDraining(executor: ExecutorId): void;
  /** Final: nothing more comes from this identity. */
  executorLost(executor: ExecutorId, reason: string): void;
  received(executor: ExecutorId, messages: ExecutorMessage[]): void;
  /** The application cannot go on: it was killed, or refused. */
  ended(error: Error): void;
  /** Someone has pressed Cancel on the job's page. */
  cancelRequested(job: number): void;
}

/** A driver's way to its executors: in the same process, or over gRPC. */
export interface Backend {
  /** Resolves once the executors that are there now have joined. */
  start(application: ApplicationSpec, listener: BackendListener): Promise<void>;
  send(executor: ExecutorId, messages: DriverMessage[]): void;
  /** Only a busy backend keeps the process alive, so a script that never calls `stop()` still exits. */
  setBusy(busy: boolean): void;
  /** Lets a draining executor go. */
  release?(executor: ExecutorId): void;
  stop(): Promise<void>;
}
