import fs from "node:fs";
import { type Resolvers, withResolvers } from "#base";
import type { BlobId, ExecutorId, ExecutorMessage, TaskFailure } from "#plan";
import { BlobSeal, scanBlob } from "#records";
import { failed, failedToPrepare } from "../failures.ts";
import type { PeerReader } from "../transfer/peer-reader.ts";
import { storedPath } from "./files.ts";
import { IncomingFile } from "./incoming-file.ts";

type Arrival = TaskFailure | undefined;

interface IncomingBlob {
  file: IncomingFile;
  seal: BlobSeal;
}

/** One application's blobs on one executor. Each is asked for once, however many tasks wait for it. */
export class BlobStore {
  readonly folder: string;
  readonly #peers: PeerReader;
  readonly #tell: (message: ExecutorMessage) => void;
  readonly #onRemoved: (blob: BlobId) => void;
  readonly #present = new Set<BlobId>();
  /** Dropped, but still on disk for the tasks that hold them. */
  readonly #dropped = new Set<BlobId>();
  /** Found damaged here. They are asked of the driver, since a peer may have passed the damage on. */
  readonly #damaged = new Set<BlobId>();
  readonly #holders = new Map<BlobId, number>();
  readonly #awaited = new Map<BlobId, Resolvers<Arrival>>();
  /** What the driver is in the middle of sending. A failure stands in until the last piece has passed. */
  readonly #incoming = new Map<BlobId, IncomingBlob | TaskFailure>();

  constructor(
    folder: string,
    peers: PeerReader,
    tell: (message: ExecutorMessage) => void,
    onRemoved: (blob: BlobId) => void,
  ) {
    this.folder = folder;
    this.#peers = peers;
    this.#tell = tell;
    this.#onRemoved = onRemoved;
  }

  path(blob: BlobId): string {
    return storedPath(this.folder, blob);
  }

  has(blob: BlobId): boolean {
    return this.#present.has(blob);
  }

  /** Resolves when a blob that is not here has come, or with the reason that it will not. */
  request(blob: BlobId): Promise<Arrival> {
    let awaited = this.#awaited.get(blob);
    if (!awaited) {
      awaited = withResolvers<Arrival>();
      this.#awaited.set(blob, awaited);
      if (!this.#incoming.has(blob)) this.#tell({ type: "need-blob", blob, fromDriver: this.#damaged.has(blob) });
    }
    return awaited.promise;
  }

  receivePiece(blob: BlobId, bytes: Uint8Array, last: boolean): void {
    const path = this.path(blob);
    let incoming = this.#incoming.get(blob) ?? { file: new IncomingFile(this.folder), seal: new BlobSeal(blob) };
    if ("file" in incoming) {
      const { file, seal } = incoming;
      try {
        file.append(bytes);
        seal.add(bytes);
        if (last) {
          file.append(seal.toBytes());
          file.publish(path);
        }
      } catch (error) {
        file.discard();
        incoming = failedToPrepare(error);
      }
    }
    if (!last) {
      this.#incoming.set(blob, incoming);
      return;
    }
    this.#incoming.delete(blob);
    this.#settle(blob, "file" in incoming ? undefined : incoming);
  }

  async fetchFrom(executor: ExecutorId, blob: BlobId): Promise<void> {
    try {
      await this.#peers.copy(executor, { kind: "blob", name: blob, part: 0 }, this.path(blob));
      this.#settle(blob, undefined);
    } catch {
      if (this.#awaited.has(blob)) this.#tell({ type: "need-blob", blob, fromDriver: true });
    }
  }

  gone(blob: BlobId, reason: string): void {
    this.#abandon(blob);
    this.#settle(blob, failed({ name: "HibanaError", message: reason }, false));
  }

  /** Reads the blobs through. Those that are missing or damaged are asked for again when a task needs them. */
  verify(blobs: BlobId[]): void {
    for (const blob of blobs) {
      try {
        if (this.has(blob)) scanBlob(this.path(blob), blob);
      } catch {
        this.#present.delete(blob);
        this.#damaged.add(blob);
      }
    }
  }

  hold(blobs: BlobId[]): void {
    for (const blob of blobs) this.#holders.set(blob, (this.#holders.get(blob) ?? 0) + 1);
  }

  release(blobs: BlobId[]): void {
    for (const blob of blobs) {
      const holders = this.#holders.get(blob)! - 1;
      if (holders) this.#holders.set(blob, holders);
      else this.#holders.delete(blob);
      if (!holders && this.#dropped.delete(blob)) this.#remove(blob);
    }
  }

  drop(blob: BlobId): void {
    if (!this.#present.delete(blob) && !this.#damaged.delete(blob)) return;
    if (this.#holders.has(blob)) this.#dropped.add(blob);
    else this.#remove(blob);
  }

  close(): void {
    for (const blob of this.#incoming.keys()) this.#abandon(blob);
  }

  #abandon(blob: BlobId): void {
    const incoming = this.#incoming.get(blob);
    if (incoming && "file" in incoming) incoming.file.discard();
    this.#incoming.delete(blob);
  }

  #settle(blob: BlobId, arrival: Arrival): void {
    if (!arrival) {
      this.#present.add(blob);
      this.#dropped.delete(blob);
      this.#damaged.delete(blob);
      this.#tell({ type: "has-blob", blob });
    }
    this.#awaited.get(blob)?.resolve(arrival);
    this.#awaited.delete(blob);
  }

  #remove(blob: BlobId): void {
    // Not in the background, since the driver may send the same blob again at once.
    fs.rmSync(this.path(blob), { force: true });
    this.#onRemoved(blob);
  }
}
