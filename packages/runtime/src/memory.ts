import { getHeapStatistics } from "node:v8";
import type { SlotSetup } from "./slot-setup.ts";

/** An operator's share of the slot's memory. Another usually feeds it, and the heap needs room for garbage. */
const OPERATOR_SHARE = 0.35;

/** Keeps arrays and tables well inside V8's ceilings, however much memory there is. */
const MAX_BUDGET_BYTES = 2 ** 30;

const usedHeapBytes = (): number => getHeapStatistics().used_heap_size;

/** Tells a task's operators when to spill. No result depends on when that is. */
export class MemoryGauge {
  /** What one operator may hold, where it can count its own bytes. */
  readonly budgetBytes: number;
  readonly slotBytes: number;
  /** The heap that spilling does not free, such as broadcasts. */
  #floorBytes = 0;

  constructor({ memoryBytes, settings }: SlotSetup) {
    this.slotBytes = memoryBytes;
    this.budgetBytes = Math.min(
      settings["hibana.task.spillThreshold"] ?? memoryBytes * OPERATOR_SHARE,
      MAX_BUDGET_BYTES,
    );
  }

  /** Whether objects of unknown size have filled the heap. */
  heapIsFull(): boolean {
    const room = Math.max(this.slotBytes * 0.5 - this.#floorBytes, this.slotBytes * 0.1);
    if (usedHeapBytes() < this.#floorBytes + room) return false;
    // The figure counts garbage. The gap between the two limits keeps these collections rare.
    globalThis.gc?.();
    return usedHeapBytes() > this.#floorBytes + room * 0.6;
  }

  /** To be called once what was spilled has been let go. */
  spilled(): void {
    if (usedHeapBytes() < this.slotBytes * 0.2) return;
    globalThis.gc?.();
    this.#floorBytes = usedHeapBytes();
  }
}
