import type { EncodedBatch, ExecutorId, ExecutorInfo, JobId } from "#plan";
import type { ConnectionSettings, Settings } from "#settings";

export interface ThreadOptions {
  masterAddress: string;
  connection: ConnectionSettings;
  route: Settings["hibana.driver.route"];
  application: { id: string; name: string };
  /** The thread sets it to 1 when it has said its goodbyes, which an exiting process cannot wait for otherwise. */
  farewell: Int32Array;
}

export type ToThread =
  | { type: "send"; executor: ExecutorId; batch: Uint8Array }
  /** The main thread has dealt with this many more bytes of batches. */
  | { type: "consumed"; bytes: number }
  /** No job needs this draining executor. */
  | { type: "release"; executor: ExecutorId }
  | { type: "events"; batch: EncodedBatch }
  | { type: "stop"; exitCode: number };

export type FromThread =
  /** The executors that were there at first have joined. */
  | { type: "ready" }
  | { type: "ui"; url: string }
  | { type: "joined"; executor: ExecutorInfo }
  | { type: "draining"; executor: ExecutorId }
  | { type: "lost"; executor: ExecutorId; reason: string }
  | { type: "batch"; executor: ExecutorId; batch: Uint8Array }
  | { type: "cancel"; job: JobId }
  | { type: "warning"; message: string }
  | { type: "ended"; message: string }
  | { type: "stopped" };

/** A view is copied to another thread with all of the buffer behind it, unless it owns that and can be moved. */
export function movable(batch: Uint8Array): ArrayBuffer[] {
  const ownsBuffer = batch.byteLength === batch.buffer.byteLength && batch.byteLength > Buffer.poolSize;
  return ownsBuffer ? [batch.buffer as ArrayBuffer] : [];
}
