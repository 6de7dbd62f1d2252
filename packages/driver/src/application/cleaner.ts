import type { BlobId, NodeId } from "#plan";
import type { Engine } from "../engine/index.ts";
import { collectGarbage } from "./heap.ts";

const AFTER_WORK_MS = 5_000;
const WHILE_IDLE_MS = 60_000;
/** The collections that are asked for take at most this share of a core, however large its heap. */
const MAX_COLLECTING_SHARE = 0.01;

/** What one object on the driver keeps stored on executors. It must not refer back to that object. */
export interface Holdings {
  blobs: BlobId[];
  shuffles: Set<NodeId>;
  caches: Set<NodeId>;
}

/**
 * Drops shuffles, caches and blobs once the program can no longer reach what owns them. A few small objects can stand
 * for gigabytes on disk and never fill the heap, so it also asks for a garbage collection now and then.
 */
export class Cleaner {
  readonly #registry: FinalizationRegistry<Holdings>;
  #owners = 0;
  #collectingMs = 0;
  #timer?: NodeJS.Timeout;
  #isSoon = false;
  #stopped = false;

  constructor(engine: Engine) {
    this.#registry = new FinalizationRegistry(({ blobs, shuffles, caches }) => {
      this.#owners--;
      if (this.#stopped) return;
      for (const node of caches) engine.uncache(node);
      for (const node of shuffles) engine.forgetShuffle(node);
      for (const blob of blobs) engine.blobs.release(blob);
    });
  }

  /** An empty list, whose entries are dropped when `owner` has been collected. */
  holdingsOf(owner: object): Holdings {
    const holdings: Holdings = { blobs: [], shuffles: new Set(), caches: new Set() };
    this.#registry.register(owner, holdings);
    this.#owners++;
    return holdings;
  }

  actionEnded(): void {
    if (!this.#isSoon) this.#collectIn(AFTER_WORK_MS);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #collectIn(delayMs: number): void {
    clearTimeout(this.#timer);
    this.#isSoon = false;
    if (this.#stopped || this.#owners === 0) return;
    this.#isSoon = delayMs === AFTER_WORK_MS;
    const collect = (): void => {
      const before = process.cpuUsage();
      collectGarbage();
      this.#collectingMs = process.cpuUsage(before).user / 1000;
      this.#collectIn(WHILE_IDLE_MS);
    };
    this.#timer = setTimeout(collect, Math.max(delayMs, this.#collectingMs / MAX_COLLECTING_SHARE)).unref();
  }
}
