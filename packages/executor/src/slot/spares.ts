import { isDeepStrictEqual } from "node:util";
import type { ExecutorLog } from "../contract.ts";
import type { Reaper } from "../reaper.ts";
import { SlotProcess, type SlotShape } from "./process.ts";

/** Starts slot processes, and keeps some that have run no application's code ready for the next. */
export class Spares {
  readonly #shape: SlotShape;
  readonly #reaper: Reaper;
  readonly #log: ExecutorLog;
  /** Oldest, and so warmest, first. */
  readonly #waiting = new Set<SlotProcess>();

  constructor(shape: SlotShape, reaper: Reaper, log: ExecutorLog) {
    this.#shape = shape;
    this.#reaper = reaper;
    this.#log = log;
  }

  get processes(): SlotProcess[] {
    return [...this.#waiting];
  }

  take(shape: SlotShape): SlotProcess {
    const spare = isDeepStrictEqual(shape, this.#shape) && this.processes.find(process => process.usable);
    if (!spare) return this.#start(shape);
    this.#waiting.delete(spare);
    return spare;
  }

  fill(count: number): void {
    while (this.#waiting.size < count) this.#waiting.add(this.#start(this.#shape));
  }

  async clear(): Promise<void> {
    const spares = this.processes;
    this.#waiting.clear();
    for (const spare of spares) spare.kill();
    await Promise.all(spares.map(spare => spare.ended));
  }

  #start(shape: SlotShape): SlotProcess {
    const process: SlotProcess = new SlotProcess(shape, this.#reaper, {
      received() {},
      printed: (stream, text) => {
        this.#log.warn({ slot: process.pid, stream }, text);
        return true;
      },
      ended: end => {
        if (this.#waiting.delete(process)) this.#log.warn({ slot: process.pid, ...end }, "A spare slot ended");
      },
    });
    return process;
  }
}
