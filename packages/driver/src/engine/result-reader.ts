import type { BlockLocation, ExecutorId } from "#plan";
import { checkFrames, DamagedBlockError, wholeFramesLength } from "#records";
import type { Outbox } from "./outbox.ts";

const PIECE_BYTES = 1024 * 1024;
/** Enough to fill a fast link, and few enough to leave room on it for outcomes. */
const PIECES_IN_FLIGHT = 16;

interface Request {
  from: BlockLocation;
  offset: number;
  length: number;
  isWanted(): boolean;
  settle(bytes: Uint8Array | undefined): void;
}

/** Reads the results that were too large to come with their outcomes. What is missing or bad is a `DamagedBlockError`. */
export class ResultReader {
  readonly #outbox: Outbox;
  readonly #waiting = new Set<Request>();
  readonly #sent = new Map<number, Request>();
  #nextRequest = 0;

  constructor(outbox: Outbox) {
    this.#outbox = outbox;
  }

  async readAll(from: BlockLocation, bytes: number, isWanted: () => boolean): Promise<Uint8Array> {
    const frames = Buffer.allocUnsafeSlow(bytes);
    await this.#fill(frames, from, 0, isWanted);
    checkFrames(frames);
    return frames;
  }

  /** Yields a few whole frames at a time. */
  async *readInTurn(from: BlockLocation, bytes: number): AsyncGenerator<Uint8Array, void> {
    let rest: Uint8Array = new Uint8Array();
    for (let offset = 0; offset < bytes; ) {
      // Doubling keeps the copying linear when one frame is many pieces long.
      const length = Math.min(bytes - offset, Math.max(PIECE_BYTES, rest.length));
      const buffer = Buffer.allocUnsafeSlow(rest.length + length);
      buffer.set(rest);
      await this.#fill(buffer.subarray(rest.length), from, offset, () => true);
      offset += length;
      const frames = buffer.subarray(0, offset === bytes ? buffer.length : wholeFramesLength(buffer));
      checkFrames(frames);
      rest = buffer.subarray(frames.length);
      yield frames;
    }
  }

  received(request: number, bytes: Uint8Array | undefined): void {
    this.#sent.get(request)?.settle(bytes);
    this.#sent.delete(request);
    this.#sendWaiting();
  }

  executorLost(executor: ExecutorId): void {
    for (const [id, { from }] of this.#sent) if (from.executor === executor) this.received(id, undefined);
  }

  #fill(target: Uint8Array, from: BlockLocation, offset: number, isWanted: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      let missing = target.length;
      if (missing === 0) resolve();
      for (let start = 0; start < target.length; start += PIECE_BYTES) {
        const length = Math.min(PIECE_BYTES, target.length - start);
        const settle = (piece: Uint8Array | undefined): void => {
          if (piece?.length !== length)
            return reject(new DamagedBlockError(`block ${from.block} is gone or cut short`));
          target.set(piece, start);
          if ((missing -= length) === 0) resolve();
        };
        this.#waiting.add({ from, offset: offset + start, length, isWanted, settle });
      }
      this.#sendWaiting();
    });
  }

  #sendWaiting(): void {
    for (const next of this.#waiting) {
      if (this.#sent.size >= PIECES_IN_FLIGHT) return;
      this.#waiting.delete(next);
      const { from, offset, length } = next;
      if (next.isWanted() && this.#outbox.has(from.executor)) {
        const request = this.#nextRequest++;
        this.#sent.set(request, next);
        this.#outbox.send(from.executor, { type: "read-result", request, block: from.block, offset, length });
      } else {
        next.settle(undefined);
      }
    }
  }
}
