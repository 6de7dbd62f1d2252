import { setImmediate } from "node:timers/promises";
import type { BlobId, ExecutorId } from "#plan";
import { reportOf } from "./errors.ts";
import type { Outbox } from "./outbox.ts";
import type { BlobSource } from "./types.ts";

/** Up to this size, sending a blob that no task turns out to need costs less than the round trip of asking for it. */
const PUSH_BYTES = 128 * 1024;
/** How much one stage may carry. */
const CARRY_BYTES = 16 * 1024;
const PIECE_BYTES = 1024 * 1024;
/** How many executors copy from one peer at once. The number that have a blob then grows geometrically. */
const COPIES_PER_PEER = 3;
/** How long an executor waits for its turn at a peer, in case a copy ahead of it has stalled. */
const TURN_WAIT_MS = 10_000;

const DRIVER = Symbol("driver");

interface Blob {
  readonly id: BlobId;
  /** Whether a slot may forget it and load it again at any time, with nothing to show for that. */
  readonly isCode: boolean;
  references: number;
  source: BlobSource | Promise<Uint8Array>;
  /** Why it can no longer be had. */
  gone?: string;
  readonly spread: Spread;
}

/** Which executors have a blob, or soon will. */
class Spread {
  readonly holders = new Set<ExecutorId>();
  readonly receivingFrom = new Map<ExecutorId, ExecutorId | typeof DRIVER>();
  readonly waiting = new Map<ExecutorId, NodeJS.Timeout>();

  forget(executor: ExecutorId): void {
    this.holders.delete(executor);
    this.receivingFrom.delete(executor);
    clearTimeout(this.waiting.get(executor));
    this.waiting.delete(executor);
  }

  freePeer(): ExecutorId | undefined {
    const copies = new Map<unknown, number>();
    for (const source of this.receivingFrom.values()) copies.set(source, (copies.get(source) ?? 0) + 1);
    for (const holder of this.holders) if ((copies.get(holder) ?? 0) < COPIES_PER_PEER) return holder;
    return undefined;
  }
}

/** Bytes that tasks need from the driver. A large blob leaves the driver once, and executors pass it on. */
export class BlobStore {
  readonly #outbox: Outbox;
  readonly #blobs = new Map<BlobId, Blob>();

  constructor(outbox: Outbox) {
    this.#outbox = outbox;
  }

  /** Each call needs its own `release`. One id must always stand for the same bytes. */
  add(id: BlobId, source: BlobSource, isCode = false): void {
    if (!this.retain(id)) this.#blobs.set(id, { id, isCode, references: 1, source, spread: new Spread() });
  }

  /** Takes another reference to the blob, if there is one. */
  retain(id: BlobId): boolean {
    const blob = this.#blobs.get(id);
    if (blob) blob.references++;
    return blob !== undefined;
  }

  release(id: BlobId): void {
    const blob = this.#blobs.get(id);
    if (!blob || --blob.references > 0) return;
    this.#blobs.delete(id);
    this.#withdraw(blob);
  }

  /** Deletes the executors' copies. They are sent again when they are next needed. */
  unpersist(id: BlobId): void {
    const blob = this.#blobs.get(id);
    if (blob) this.#withdraw(blob);
  }

  /** Deletes every copy. A task that needs the blob fails with `reason`. */
  destroy(id: BlobId, reason: string): void {
    const blob = this.#blobs.get(id);
    if (!blob) return;
    blob.gone = reason;
    blob.source = new Uint8Array();
    this.#withdraw(blob);
  }

  /** The bytes of as many of the blobs as can go with a stage. */
  carry(ids: BlobId[]): Record<BlobId, Uint8Array> {
    const carried: Record<BlobId, Uint8Array> = {};
    let room = CARRY_BYTES;
    for (const id of new Set(ids)) {
      const blob = this.#blobs.get(id);
      if (!blob?.isCode || !(blob.source instanceof Uint8Array) || blob.source.length > room) continue;
      carried[id] = blob.source;
      room -= blob.source.length;
    }
    return carried;
  }

  /** Sends the executor those of the blobs that are small, unless it has them. */
  push(executor: ExecutorId, ids: BlobId[]): void {
    for (const id of ids) {
      const blob = this.#blobs.get(id);
      if (!blob || blob.gone || !(blob.source instanceof Uint8Array) || blob.source.length > PUSH_BYTES) continue;
      if (blob.spread.holders.has(executor) || blob.spread.receivingFrom.has(executor)) continue;
      blob.spread.holders.add(executor);
      this.#outbox.send(executor, { type: "blob", blob: id, bytes: blob.source, last: true });
    }
  }

  needed(executor: ExecutorId, id: BlobId, fromDriver: boolean): void {
    const blob = this.#blobs.get(id);
    if (!blob || blob.gone) {
      const reason = blob?.gone ?? `The driver no longer has ${id}, which this task needs.`;
      this.#outbox.send(executor, { type: "blob-gone", blob: id, reason });
      return;
    }
    const { spread } = blob;
    spread.forget(executor);
    if (fromDriver) void this.#upload(blob, executor);
    else spread.waiting.set(executor, setTimeout(() => this.needed(executor, id, true), TURN_WAIT_MS).unref());
    this.#serveWaiting(blob);
  }

  arrived(executor: ExecutorId, id: BlobId): void {
    const blob = this.#blobs.get(id);
    if (!blob || blob.gone) {
      // It was given up while it was on its way.
      this.#outbox.send(executor, { type: "drop-blobs", blobs: [id] });
      return;
    }
    blob.spread.forget(executor);
    blob.spread.holders.add(executor);
    this.#serveWaiting(blob);
  }

  executorLost(executor: ExecutorId): void {
    for (const blob of this.#blobs.values()) {
      blob.spread.forget(executor);
      this.#serveWaiting(blob);
    }
  }

  #serveWaiting(blob: Blob): void {
    const { spread } = blob;
    for (const executor of spread.waiting.keys()) {
      const peer = spread.freePeer();
      if (peer === undefined && spread.holders.size + spread.receivingFrom.size > 0) return;
      spread.forget(executor);
      if (peer === undefined) void this.#upload(blob, executor);
      else {
        spread.receivingFrom.set(executor, peer);
        this.#outbox.send(executor, { type: "blob-at", blob: blob.id, executor: peer });
      }
    }
  }

  async #upload(blob: Blob, executor: ExecutorId): Promise<void> {
    const { id, spread } = blob;
    spread.receivingFrom.set(executor, DRIVER);
    const { source } = blob;
    try {
      if (typeof source === "function") blob.source = (async () => source())();
      const bytes = await (blob.source as Uint8Array | Promise<Uint8Array>);
      for (let start = 0; this.#outbox.has(executor); start += PIECE_BYTES) {
        const last = start + PIECE_BYTES >= bytes.length;
        this.#outbox.send(executor, {
          type: "blob",
          blob: id,
          bytes: bytes.subarray(start, start + PIECE_BYTES),
          last,
        });
        if (last) return;
        await setImmediate();
      }
    } catch (error) {
      if (typeof source === "function" && !blob.gone) blob.source = source;
      spread.forget(executor);
      this.#outbox.send(executor, { type: "blob-gone", blob: id, reason: reportOf(error).message });
      this.#serveWaiting(blob);
    }
  }

  #withdraw(blob: Blob): void {
    const { id, spread } = blob;
    for (const executor of spread.holders) this.#outbox.send(executor, { type: "drop-blobs", blobs: [id] });
    spread.holders.clear();
    for (const executor of [...spread.waiting.keys()]) {
      spread.forget(executor);
      this.needed(executor, id, false);
    }
  }
}
