import { serialize } from "node:v8";
import { type Resolvers, withResolvers } from "#base";
import type { Frame, Frame__Input } from "./generated/hibana/Frame.ts";
import { CHUNK_BYTES } from "./services.ts";

/** How long either end keeps a link whose call has broken. For a relayed one, it counts only while the master is up. */
export const RESUME_WITHIN_MS = 4000;

/** The version in the header of V8's serialization. A Node cannot read batches of a later one. */
export const batchFormat = (): number => serialize(null)[1];

const ACKNOWLEDGE_EVERY_BYTES = CHUNK_BYTES;
const MAX_BACKLOG_BYTES = 16 * CHUNK_BYTES;

export interface Carrier {
  write(frame: Frame__Input, written: () => void): unknown;
}

interface Piece {
  bytes: Uint8Array;
  unfinished: boolean;
}

/** One end of the link that proto/link.proto describes: batches arrive once and in order, over any number of calls. */
export class Link {
  readonly #deliver: (batch: Buffer) => void;
  #carrier: Carrier | undefined;
  #writing = false;

  /** What the other end has not acknowledged. Its first piece has the number `acknowledged`. */
  readonly #backlog: Piece[] = [];
  #backlogBytes = 0;
  #acknowledged = 0;
  #nextToWrite = 0;
  #room: Resolvers | undefined;

  #receivedPieces = 0;
  #partialBatch: Buffer[] = [];
  #bytesToAcknowledge = 0;
  #holding = false;

  constructor(deliver: (batch: Buffer) => void) {
    this.#deliver = deliver;
  }

  get attached(): boolean {
    return this.#carrier !== undefined;
  }

  /** What the first frame of a new call must acknowledge. */
  get received(): number {
    return this.#receivedPieces;
  }

  /** Keeps `batch` until it is acknowledged. Returns a promise, which a sender should await, if much is waiting. */
  send(batch: Uint8Array): Promise<void> | undefined {
    let offset = 0;
    do {
      const bytes = batch.subarray(offset, (offset += CHUNK_BYTES));
      this.#backlog.push({ bytes, unfinished: offset < batch.length });
    } while (offset < batch.length);
    this.#backlogBytes += batch.length;
    this.#flush();
    if (this.#backlogBytes > MAX_BACKLOG_BYTES) this.#room ??= withResolvers();
    return this.#room?.promise;
  }

  /** Goes on over a new call, whose other end has said how many pieces it has. */
  attach(carrier: Carrier, receivedThere: number): void {
    if (receivedThere < this.#acknowledged)
      throw new Error("The other end of the link has forgotten what it received.");
    this.#release(receivedThere);
    this.#carrier = carrier;
    this.#writing = false;
    this.#nextToWrite = receivedThere;
    this.#flush();
  }

  detach(): void {
    this.#carrier = undefined;
  }

  /** Drops what is unsent, and wakes a sender that waits. */
  close(): void {
    this.detach();
    this.#release(this.#acknowledged + this.#backlog.length);
  }

  /** While held, nothing is acknowledged, so the other end's senders come to wait. */
  hold(holding: boolean): void {
    this.#holding = holding;
    this.#flush();
  }

  accept({ sequence, pieces, unfinished, acknowledged }: Frame): void {
    this.#release(acknowledged);
    if (pieces.length && sequence !== this.#receivedPieces) {
      throw new Error(`Piece ${sequence} of the link came in place of ${this.#receivedPieces}.`);
    }
    pieces.forEach((piece, index) => {
      this.#receivedPieces++;
      this.#bytesToAcknowledge += piece.length;
      this.#partialBatch.push(piece);
      if (unfinished && index === pieces.length - 1) return;
      const parts = this.#partialBatch;
      this.#partialBatch = [];
      this.#deliver(parts.length === 1 ? piece : Buffer.concat(parts));
    });
    this.#flush();
  }

  #release(acknowledged: number): void {
    const count = acknowledged - this.#acknowledged;
    if (count <= 0) return;
    if (count > this.#backlog.length) throw new Error("The other end of the link acknowledged what was never sent.");
    for (const { bytes } of this.#backlog.splice(0, count)) this.#backlogBytes -= bytes.length;
    this.#acknowledged = acknowledged;
    if (this.#backlogBytes > MAX_BACKLOG_BYTES) return;
    this.#room?.resolve();
    this.#room = undefined;
  }

  /** Writes one frame at a time, so that all the batches sent meanwhile share the next. */
  #flush(): void {
    const carrier = this.#carrier;
    const backlog = this.#backlog;
    const holding = this.#holding;
    if (!carrier || this.#writing) return;
    const pieces: Uint8Array[] = [];
    let [bytes, unfinished] = [0, false];
    for (let i = this.#nextToWrite - this.#acknowledged; i < backlog.length && bytes < CHUNK_BYTES; i++) {
      // An unfinished piece is a whole chunk, so it always ends its frame.
      pieces.push(backlog[i].bytes);
      bytes += backlog[i].bytes.length;
      unfinished = backlog[i].unfinished;
    }
    if (!pieces.length && (holding || this.#bytesToAcknowledge < ACKNOWLEDGE_EVERY_BYTES)) return;

    const frame = { sequence: this.#nextToWrite, pieces, unfinished, acknowledged: holding ? 0 : this.#receivedPieces };
    if (!holding) this.#bytesToAcknowledge = 0;
    this.#nextToWrite += pieces.length;
    this.#writing = true;
    carrier.write(frame, () => {
      if (this.#carrier !== carrier) return;
      this.#writing = false;
      this.#flush();
    });
  }
}
