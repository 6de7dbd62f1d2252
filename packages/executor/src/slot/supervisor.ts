import { monotonicMs } from "#base";
import type { ExecutorLog } from "../contract.ts";
import { MB, privateBytes } from "../memory.ts";
import type { Slot } from "./slot.ts";
import type { Spares } from "./spares.ts";

const BUSY_CHECK_MS = 100;
const STOPPED_CHECK_MS = 2000;
const IDLE_CHECK_MS = 5000;
/** How long a daemon keeps a slot, with its loaded code and its resources, for an application that gives it no task. */
const IDLE_SLOT_MS = 300_000;
const IDLE_SLOTS_PER_CORE = 8;
export const MAX_SPARES = 4;
/** An executor has room for a process for each core, or for each of these. */
const BYTES_PER_PROCESS = 512 * MB;

export interface SupervisorOptions {
  cores: number;
  memoryBytes: number;
  embedded: boolean;
  spares: Spares;
  log: ExecutorLog;
  slots(): Slot[];
}

/** Keeps an executor's processes within its memory: V8's limits do not cover buffers, nor slots that sit idle. */
export class Supervisor {
  readonly #options: SupervisorOptions;
  #timer: NodeJS.Timeout | undefined;
  #alert = false;
  #stopped = false;
  #stoppedCheckDueMs = 0;

  constructor(options: SupervisorOptions) {
    this.#options = options;
    this.#replenish([]);
  }

  /** To be called whenever slots are given work or lose their application. */
  wake(): void {
    if (!this.#alert) this.#checkAfter(true);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #checkAfter(alert: boolean): void {
    clearTimeout(this.#timer);
    this.#alert = alert;
    if (!this.#stopped) this.#timer = setTimeout(() => this.#check(), alert ? BUSY_CHECK_MS : IDLE_CHECK_MS).unref();
  }

  #check(): void {
    const slots = this.#options.slots();
    const idle = slots.filter(slot => slot.idle).sort((a, b) => a.lastUsed - b.lastUsed);
    const busy = slots.filter(slot => slot.busy);
    this.#continueStopped(busy);
    const fits = this.#enforceMemory(slots, idle, busy);
    if (!this.#options.embedded) {
      const surplus = idle.length - IDLE_SLOTS_PER_CORE * this.#options.cores;
      for (const [rank, slot] of idle.entries())
        if (rank < surplus || monotonicMs() - slot.lastUsed > IDLE_SLOT_MS) slot.close();
    }
    // Starting a process takes a core for a while, so it waits for a lull.
    const lull = !busy.length && idle.every(slot => monotonicMs() - slot.lastUsed >= BUSY_CHECK_MS);
    if (fits && lull) this.#replenish(slots);
    this.#checkAfter(!lull);
  }

  /** A task may compute for any time without a word, so only the system can tell a stopped slot from a busy one. */
  #continueStopped(busy: Slot[]): void {
    if (monotonicMs() < this.#stoppedCheckDueMs) return;
    this.#stoppedCheckDueMs = monotonicMs() + STOPPED_CHECK_MS;
    for (const { process } of busy) {
      if (process.continueIfStopped())
        this.#options.log.warn({ slot: process.pid }, "A slot was stopped under a task, and has been sent SIGCONT");
    }
  }

  /** Returns whether the processes were within the limit. */
  #enforceMemory(slots: Slot[], idle: Slot[], busy: Slot[]): boolean {
    const { memoryBytes, embedded, spares } = this.#options;
    const sizes = new Map(slots.map(slot => [slot, privateBytes(slot.process.pid)]));
    const sum = (some: Slot[]): number => some.reduce((total, slot) => total + sizes.get(slot)!, 0);
    const ownBytes = embedded ? 0 : privateBytes(process.pid);
    const spareBytes = spares.processes.reduce((total, spare) => total + privateBytes(spare.pid), 0);
    let excessBytes = ownBytes + sum(busy) + sum(idle) + spareBytes - memoryBytes;
    if (excessBytes <= 0) return true;

    void spares.clear();
    excessBytes -= spareBytes;
    for (const slot of idle) {
      if (excessBytes <= 0) break;
      slot.close();
      excessBytes -= sizes.get(slot)!;
    }
    // Only a task that is over its own share is to blame.
    const over = (slot: Slot): number => sizes.get(slot)! - slot.process.shape.memory.shareBytes;
    const [worst] = busy.sort((a, b) => over(b) - over(a));
    if (excessBytes > 0 && worst && over(worst) > 0) {
      worst.process.kill({ cause: "over-memory", usedBytes: sizes.get(worst)!, limitBytes: memoryBytes });
    }
    return false;
  }

  #replenish(slots: Slot[]): void {
    const { cores, memoryBytes, embedded, spares } = this.#options;
    const room = Math.max(cores, Math.floor(memoryBytes / BYTES_PER_PROCESS)) - slots.length;
    if (!embedded) spares.fill(Math.min(cores, MAX_SPARES, room));
  }
}
