import v8 from "node:v8";
import type { BlobId, ErrorReport, ExecutorId, LocalTask, StageId, StagePlan, TaskId, TaskOutcome } from "#plan";
import type { Settings } from "#settings";

/** A pipe for each direction, so that the slot can read through its event loop and write without it. */
export const TO_SLOT_FD = 3;
export const FROM_SLOT_FD = 4;

export interface SlotSetup {
  executorId: ExecutorId;
  settings: Settings;
  env: Record<string, string>;
  blocksDir: string;
  blobsDir: string;
  scratchDir: string;
  packagesDir: string;
  memoryBytes: number;
}

export type ToSlot =
  | { type: "open"; setup: SlotSetup }
  | { type: "stage"; stage: StagePlan }
  | { type: "drop-stage"; stage: StageId }
  | { type: "drop-blobs"; blobs: BlobId[] }
  /** Tasks to run in order. But for the first, none starts after `startBy` on the `monotonicMs` clock. */
  | { type: "run"; tasks: LocalTask[]; startBy: number }
  | { type: "abort"; task: TaskId }
  | { type: "reply"; call: number; value?: unknown; error?: ErrorReport }
  | { type: "close" };

export type FromSlot =
  /** Of the first task of the batch that has had none. */
  | { type: "outcome"; outcome: TaskOutcome }
  /** The rest of the batch with this deadline will not start. */
  | { type: "too-late"; startBy: number }
  | { type: "call"; call: number; task: TaskId; method: string; argument: unknown }
  /** The slot is about to exit. */
  | { type: "fatal"; error: ErrorReport; inTask: boolean };

const LENGTH_BYTES = 6;
const JSON_LENGTH_BYTES = 2;
/** The length of the whole message, then that of its JSON, which is 0 if V8 serialized it. */
const HEADER_BYTES = LENGTH_BYTES + JSON_LENGTH_BYTES;
const BLANK_HEADER = Buffer.alloc(HEADER_BYTES);
const NO_BYTES = new Uint8Array();

export function encodeMessage(message: unknown): Buffer {
  const serializer = new v8.DefaultSerializer();
  serializer.writeRawBytes(BLANK_HEADER);
  serializer.writeHeader();
  serializer.writeValue(message);
  const frame = serializer.releaseBuffer();
  frame.writeUIntLE(frame.length, 0, LENGTH_BYTES);
  return frame;
}

/** The commonest message. V8's serializer makes native objects that cost more than a tiny task, so JSON is used if it can be. */
export function encodeOutcome(outcome: TaskOutcome): Buffer {
  if (outcome.status !== "succeeded" || outcome.accumulators.length || outcome.cached.length) {
    return encodeMessage({ type: "outcome", outcome } satisfies FromSlot);
  }
  const result = outcome.result ?? NO_BYTES;
  const json = JSON.stringify({ ...outcome, result: outcome.result && true });
  const jsonBytes = Buffer.byteLength(json);
  const frame = Buffer.allocUnsafe(HEADER_BYTES + jsonBytes + result.length);
  frame.writeUIntLE(frame.length, 0, LENGTH_BYTES);
  frame.writeUIntLE(jsonBytes, LENGTH_BYTES, JSON_LENGTH_BYTES);
  frame.write(json, HEADER_BYTES);
  frame.set(result, HEADER_BYTES + jsonBytes);
  return frame;
}

function decodeMessage(bytes: Buffer, start: number, end: number): unknown {
  const body = start + HEADER_BYTES;
  const jsonEnd = body + bytes.readUIntLE(start + LENGTH_BYTES, JSON_LENGTH_BYTES);
  if (jsonEnd === body) return v8.deserialize(bytes.subarray(body, end));
  const outcome = JSON.parse(bytes.toString("utf8", body, jsonEnd));
  if (outcome.result) outcome.result = bytes.subarray(jsonEnd, end);
  return { type: "outcome", outcome } satisfies FromSlot;
}

/** Gives a function to call with each chunk of a stream of encoded messages, however the stream is cut. */
export function messageDecoder<Message>(onMessage: (message: Message) => void): (chunk: Buffer) => void {
  let held: Buffer[] = [];
  let heldBytes = 0;
  let neededBytes = LENGTH_BYTES;
  return chunk => {
    held.push(chunk);
    heldBytes += chunk.length;
    if (heldBytes < neededBytes) return;
    const bytes = held.length === 1 ? chunk : Buffer.concat(held);
    let start = 0;
    for (;;) {
      heldBytes = bytes.length - start;
      neededBytes = heldBytes < LENGTH_BYTES ? LENGTH_BYTES : bytes.readUIntLE(start, LENGTH_BYTES);
      if (heldBytes < neededBytes) break;
      onMessage(decodeMessage(bytes, start, start + neededBytes) as Message);
      start += neededBytes;
    }
    held = heldBytes ? [bytes.subarray(start)] : [];
  };
}
