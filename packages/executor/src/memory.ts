import fs from "node:fs";
import os from "node:os";

export const MB: number = 2 ** 20;

/** Set aside for a daemon's own heap and network buffers. */
const DAEMON_BYTES = 128 * MB;
const CACHE_FRACTION = 0.3;
/** Of a slot's share. The rest is for the young generation, buffers and Node itself. */
const HEAP_FRACTION = 0.75;
/** Of a slot's share. The rest of the heap is for garbage and the user's own data. */
const SPILL_FRACTION = 0.5;
const MIN_SLOT_BYTES = 96 * MB;
const MAX_SEMI_SPACE_MB = 32;

export interface SlotMemory {
  shareBytes: number;
  heapMb: number;
  semiSpaceMb: number;
  /** What a task's tables and buffers may take before they spill. */
  spillBytes: number;
}

/** How an executor's memory is divided. */
export class MemoryPlan {
  readonly cacheBytes: number;
  readonly #usableBytes: number;
  readonly #cores: number;

  constructor(totalBytes: number, cores: number, embedded: boolean) {
    this.#usableBytes = totalBytes - (embedded ? 0 : Math.min(DAEMON_BYTES, totalBytes / 4));
    this.cacheBytes = Math.floor(this.#usableBytes * CACHE_FRACTION);
    this.#cores = cores;
  }

  /** For tasks that take `cpus` cores each. */
  slot(cpus: number): SlotMemory {
    const shareBytes = Math.max(MIN_SLOT_BYTES, (this.#usableBytes * cpus) / this.#cores);
    return {
      shareBytes,
      heapMb: Math.floor((shareBytes * HEAP_FRACTION) / MB),
      semiSpaceMb: Math.min(MAX_SEMI_SPACE_MB, 2 ** Math.floor(Math.log2(shareBytes / 16 / MB))),
      spillBytes: Math.floor(shareBytes * SPILL_FRACTION),
    };
  }
}

/** The machine's memory, or the container's limit if that is less. */
export function availableMemoryBytes(): number {
  return Math.min(os.totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

/** A container is there for the executor alone. A machine has other work too. */
export function defaultMemoryBytes(): number {
  const available = availableMemoryBytes();
  return Math.floor(available * (available < os.totalmem() ? 0.8 : 0.5));
}

/** A field of a process's status. Undefined where there is no /proc. */
export function statusField(pid: number | undefined, name: "RssAnon" | "State"): string | undefined {
  try {
    return new RegExp(`^${name}:\\s*(\\S+)`, "m").exec(fs.readFileSync(`/proc/${pid}/status`, "latin1"))?.[1];
  } catch {
    return undefined;
  }
}

/** The resident memory of a process, less the files that it maps, such as Node's own code. 0 where there is no /proc. */
export function privateBytes(pid: number | undefined): number {
  return Number(statusField(pid, "RssAnon") ?? 0) * 1024;
}
