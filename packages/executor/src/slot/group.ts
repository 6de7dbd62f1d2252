import path from "node:path";
import type { DriverMessage, TaskOutcome } from "#plan";
import type { Outbox } from "../outbox.ts";
import { discardFolder } from "../storage/files.ts";
import type { Attempt } from "../task-queue.ts";
import type { SlotSetup } from "./channel.ts";
import type { SlotEnd, SlotShape } from "./process.ts";
import { Slot, type SlotOwner } from "./slot.ts";
import type { Spares } from "./spares.ts";

export interface SlotGroupOptions {
  spares: Spares;
  shape: SlotShape;
  /** Where each slot has a scratch folder of its own. */
  folder: string;
  setup: Omit<SlotSetup, "scratchDir">;
  outbox: Outbox;
  finished(attempt: Attempt, outcome: TaskOutcome): void;
  returned(attempts: Attempt[]): void;
  interrupted(attempt: Attempt, end: SlotEnd): void;
  changed(): void;
}

/** One application's slots, and the traffic between them and its driver. */
export class SlotGroup {
  readonly all = new Set<Slot>();
  readonly #options: SlotGroupOptions;
  readonly #owner: SlotOwner;
  /** The calls that await the driver's reply. Each slot has its own numbers for them. */
  readonly #calls = new Map<number, { slot: Slot; call: number }>();
  #lastCall = 0;
  #lastSlot = 0;

  constructor(options: SlotGroupOptions) {
    const { outbox, finished, returned, changed } = options;
    this.#options = options;
    this.#owner = {
      finished,
      returned,
      changed,
      called: (slot, message) => {
        this.#calls.set(++this.#lastCall, { slot, call: message.call });
        outbox.add({ ...message, call: this.#lastCall });
      },
      printed: output => {
        outbox.add({ type: "console", ...output });
        return !outbox.full;
      },
      ended: (slot, end, interrupted) => {
        this.all.delete(slot);
        for (const [call, caller] of this.#calls) if (caller.slot === slot) this.#calls.delete(call);
        void discardFolder(slot.scratchDir);
        if (interrupted) options.interrupted(interrupted, end);
      },
    };
  }

  get busyCount(): number {
    let count = 0;
    for (const slot of this.all) if (slot.busy) count++;
    return count;
  }

  run(batch: Attempt[]): void {
    for (const slot of this.all) if (slot.idle && slot.hasOtherSetUpThan(batch[0].stage.plan)) slot.close();
    // The one used last has the warmest code, and lets the others fall idle for long enough to be closed.
    let best: Slot | undefined;
    for (const slot of this.all) if (slot.idle && (!best || slot.lastUsed > best.lastUsed)) best = slot;
    (best ?? this.#add()).run(batch);
  }

  grow(count: number): void {
    while (this.all.size < count) this.#add();
  }

  reply(message: Extract<DriverMessage, { type: "reply" }>): void {
    const caller = this.#calls.get(message.call);
    this.#calls.delete(message.call);
    caller?.slot.reply({ ...message, call: caller.call });
  }

  async close(): Promise<void> {
    for (const slot of this.all) slot.close();
    await Promise.all(Array.from(this.all, slot => slot.process.ended));
  }

  #add(): Slot {
    const { spares, shape, folder, setup } = this.#options;
    const scratchDir = path.join(folder, `scratch${++this.#lastSlot}`);
    const slot = new Slot(spares.take(shape), { ...setup, scratchDir }, this.#owner);
    this.all.add(slot);
    return slot;
  }
}
