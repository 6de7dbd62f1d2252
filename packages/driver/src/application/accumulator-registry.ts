import type { AccumulatorUpdate } from "#plan";

interface AnyAccumulator {
  readonly id: number;
  readonly name: string | null;
  readonly value: unknown;
  merge(partial: unknown): void;
}

/** Finds the accumulators that tasks report on, without keeping any alive. */
export class AccumulatorRegistry {
  /** Hears of each accumulator that an action has added to. */
  onMerged?: (accumulator: AnyAccumulator) => void;
  readonly #byId = new Map<number, WeakRef<AnyAccumulator>>();
  readonly #collected = new FinalizationRegistry<number>(id => this.#byId.delete(id));
  readonly #decode: (frames: Uint8Array) => unknown;

  constructor(decode: (frames: Uint8Array) => unknown) {
    this.#decode = decode;
  }

  register(accumulator: AnyAccumulator): void {
    this.#byId.set(accumulator.id, new WeakRef(accumulator));
    this.#collected.register(accumulator, accumulator.id);
  }

  find(id: number): AnyAccumulator | undefined {
    return this.#byId.get(id)?.deref();
  }

  /** A user's merge that throws fails the action, but costs no other accumulator its updates. */
  merge(updates: AccumulatorUpdate[]): void {
    const errors: unknown[] = [];
    for (const { accumulator, value } of updates) {
      try {
        const found = this.find(accumulator);
        found?.merge(this.#decode(value));
        if (found) this.onMerged?.(found);
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
