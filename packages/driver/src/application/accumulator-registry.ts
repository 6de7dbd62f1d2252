import type { AccumulatorUpdate } from "#plan";

export interface AnyAccumulator {
  readonly id: number;
  readonly name: string | null;
  readonly value: unknown;
  merge(partial: unknown): void;
  combine(total: unknown, partial: unknown): unknown;
}

/** Finds the accumulators that tasks report on, without keeping any alive. */
export class AccumulatorRegistry {
  /** Hears of each accumulator that is new, or whose value has changed. */
  onChanged?: (accumulator: AnyAccumulator) => void;
  readonly #byId = new Map<number, WeakRef<AnyAccumulator>>();
  readonly #collected = new FinalizationRegistry<number>(id => this.#byId.delete(id));
  readonly decode: (frames: Uint8Array) => unknown;

  constructor(decode: (frames: Uint8Array) => unknown) {
    this.decode = decode;
  }

  register(accumulator: AnyAccumulator): void {
    this.#byId.set(accumulator.id, new WeakRef(accumulator));
    this.#collected.register(accumulator, accumulator.id);
    this.onChanged?.(accumulator);
  }

  find(id: number): AnyAccumulator | undefined {
    return this.#byId.get(id)?.deref();
  }

  /** A user's merge that throws fails the action, but costs no other accumulator its updates. */
  merge(updates: AccumulatorUpdate[]): void {
    const errors: unknown[] = [];
    for (const { accumulator, value } of updates) {
      try {
        this.find(accumulator)?.merge(this.decode(value));
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}
