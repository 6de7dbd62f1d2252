import { setTimeout } from "node:timers/promises";
import type { NodeId } from "#plan";
import type { Caller } from "./types.ts";

export interface RateRequest {
  node: NodeId;
  ratePerSecond: number;
  count: number;
}

/** Timers fire a little late. Making up this much keeps the rate, and making up more would be a burst. */
const CATCH_UP_MS = 2;
/** A long wait is cut up, so that it ends soon after its task does. */
const MAX_SLEEP_MS = 250;

interface Pace {
  /** When the next call may start. */
  nextMs: number;
  /** Settles when everyone in line has had a turn. */
  line: Promise<void>;
  waiting: number;
}

/** Keeps one pace for all the tasks of a `mapAsync`, wherever they run. */
export class RateLimiter {
  readonly #paces = new Map<NodeId, Pace>();

  /** Resolves when `count` more calls may start. */
  turn({ node, ratePerSecond, count }: RateRequest, { signal }: Caller): Promise<void> {
    const pace = this.#paces.get(node) ?? this.#startPace(node);
    pace.waiting++;
    pace.line = pace.line.then(async () => {
      for (let waitMs: number; !signal.aborted && (waitMs = pace.nextMs - performance.now()) > 0; ) {
        await setTimeout(Math.min(waitMs, MAX_SLEEP_MS), undefined, { ref: false });
      }
      const startMs = Math.max(pace.nextMs, performance.now() - CATCH_UP_MS);
      if (!signal.aborted) pace.nextMs = startMs + (count * 1000) / ratePerSecond;
      pace.waiting--;
    });
    return pace.line;
  }

  #startPace(node: NodeId): Pace {
    const nowMs = performance.now();
    for (const [other, { waiting, nextMs }] of this.#paces)
      if (waiting === 0 && nextMs < nowMs) this.#paces.delete(other);
    const pace = { nextMs: nowMs, line: Promise.resolve(), waiting: 0 };
    this.#paces.set(node, pace);
    return pace;
  }
}
