import type { DriverMessage, ExecutorId, ExecutorInfo, ExecutorMessage } from "#plan";

/** The part of pino's logger that the core uses. */
export type ExecutorLog = Record<"debug" | "info" | "warn" | "error", (fields: object, message: string) => void>;

export interface FetchItem {
  /**
   * One part of a block, a whole block file, a blob, or where the application's blocks are on the peer's disk
   * (which has an empty name).
   */
  kind: "part" | "block" | "blob" | "disk";
  name: string;
  /** 0 unless the kind is "part". */
  part: number;
}

/** What one executor asks of another. The answer is a stream of bytes that only the core reads. */
export interface FetchRequest {
  application: string;
  items: FetchItem[];
}

export interface Peers {
  /** Yields what the peer's `serve(request)` yields, cut anywhere. Throws if the peer cannot be reached, or on abort. */
  fetch(peer: ExecutorInfo, request: FetchRequest, signal: AbortSignal): AsyncIterable<Uint8Array>;
}

export interface ExecutorOptions {
  id: ExecutorId;
  cores: number;
  /** For this process, its slots and its memory-level blocks together. */
  memoryBytes: number;
  /** The executor makes a private folder in here, and clears those of dead executors. Several may share it. */
  workDir: string;
  peers: Peers;
  log: ExecutorLog;
  /** Set when the executor lives in its one driver's process, and so needs no spare slots for later applications. */
  embedded?: boolean;
}

/** While a promise that it returned is pending, tasks that print are made to wait. It must not reject. */
export type SendToDriver = (messages: ExecutorMessage[]) => void | Promise<void>;

/** One driver's link to an executor. */
export interface Attachment {
  /** Throws if the driver breaks the protocol, after which the caller should close the link. */
  receive(messages: DriverMessage[]): void;
  /** Ends the application here. Resolves when its slots and files are gone. */
  close(): Promise<void>;
}

export interface ApplicationStatus {
  id: string;
  runningTasks: number;
  queuedTasks: number;
  coresInUse: number;
}

export interface ExecutorStatus {
  draining: boolean;
  coresInUse: number;
  /** The process ids of the slots, spares included. */
  slots: number[];
  /** Memory-level blocks. */
  cachedBytes: number;
  cacheBudgetBytes: number;
  applications: ApplicationStatus[];
}
