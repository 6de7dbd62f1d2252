import type { RecordedBody, StageId } from "#plan";
import type { SecretMask } from "#settings";
import type { AccumulatorRegistry, AnyAccumulator } from "../application/accumulator-registry.ts";
import { shownValue } from "./shown.ts";
import type { EndedTask } from "./task-rows.ts";

type Accumulated = Extract<RecordedBody, { type: "tasks-accumulated" }>;

/** Follows the named accumulators: their values at the driver, and what each task and stage makes of them. */
export class AccumulatorCensus {
  readonly #registry: AccumulatorRegistry;
  readonly #secrets: SecretMask;
  readonly #changed = new Set<AnyAccumulator>();
  readonly #added = new Map<string, Accumulated>();
  /** By stage and accumulator. Only numbers are totalled, since anything else may grow with the data. */
  readonly #totals = new Map<StageId, Map<number, number | null>>();

  constructor(registry: AccumulatorRegistry, secrets: SecretMask) {
    this.#registry = registry;
    this.#secrets = secrets;
  }

  changed(accumulator: AnyAccumulator): void {
    this.#changed.add(accumulator);
  }

  taskSucceeded({ stage, task, accumulators: updates }: EndedTask & { status: "succeeded" }): void {
    // A task has an update for each of its operators that added.
    const own = new Map<AnyAccumulator, unknown[]>();
    for (const update of updates) {
      const accumulator = this.#registry.find(update.accumulator);
      if (accumulator?.name)
        own.set(accumulator, [...(own.get(accumulator) ?? []), this.#registry.decode(update.value)]);
    }
    for (const [accumulator, parts] of own) {
      const { id, name } = accumulator;
      const value = merged(accumulator, parts);
      const totals = this.#totals.get(stage) ?? new Map<number, number | null>();
      const before = totals.has(id) ? [totals.get(id)] : [];
      const sum = [...before, value].every(Number.isFinite) ? merged(accumulator, [...before, value]) : null;
      const total = Number.isFinite(sum) ? (sum as number) : null;
      this.#totals.set(stage, totals.set(id, total));
      const values = this.#added.get(`${stage} ${id}`)?.values ?? [];
      values.push([task, shownValue(value, this.#secrets)]);
      this.#added.set(`${stage} ${id}`, {
        type: "tasks-accumulated",
        stage,
        accumulator: id,
        name: name!,
        values,
        total,
      });
    }
  }

  stageEnded(stage: StageId): void {
    this.#totals.delete(stage);
  }

  takeChanges(): RecordedBody[] {
    const values = Array.from(this.#changed, ({ id, name, value }): RecordedBody => {
      return { type: "accumulator-changed", accumulator: id, name: name!, value: shownValue(value, this.#secrets) };
    });
    const added = [...this.#added.values()];
    this.#changed.clear();
    this.#added.clear();
    return [...added, ...values];
  }
}

function merged(accumulator: AnyAccumulator, parts: unknown[]): unknown {
  try {
    return parts.reduce((total, part) => accumulator.combine(total, part));
  } catch {
    // The action reports what the user's function throws.
    return parts;
  }
}
