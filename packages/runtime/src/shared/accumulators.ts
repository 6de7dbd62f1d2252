import { describeRecord, HibanaError } from "#base";
import type { AccumulatorUpdate, NodePartition } from "#plan";
import { type ClassRegistry, copyRecord, encodeRecords } from "#records";
import { concurrentCall, current } from "./task-context.ts";

/** Additions made in this scope are dropped: they come from a pass over only a part of a partition. */
export const NO_SCOPE = 0;

type Totals = Map<number, { total: unknown }>;

/**
 * What a task has added to accumulators, kept apart for each partition of each node (a scope),
 * so that the driver can count each once however often it is computed.
 */
export class AccumulatorScopes {
  readonly #scopes: { owner?: NodePartition; totals?: Totals }[] = [{}];

  open(node: number, partition: number): number {
    return this.#scopes.push({ owner: { node, partition } }) - 1;
  }

  add<T>(scope: number, accumulator: number, value: T, merge: (total: T, value: T) => T): void {
    const totals = (this.#scopes[scope].totals ??= new Map());
    const partial = totals.get(accumulator);
    if (partial) partial.total = merge(partial.total as T, value);
    else totals.set(accumulator, { total: value });
  }

  /** Forgets a pass that is to be made again. */
  clear(scope: number): void {
    this.#scopes[scope].totals = undefined;
  }

  updates(classes: ClassRegistry): AccumulatorUpdate[] {
    const updates: AccumulatorUpdate[] = [];
    for (const { owner, totals } of this.#scopes) {
      if (!owner || !totals) continue;
      for (const [accumulator, { total }] of totals) {
        updates.push({ ...owner, accumulator, value: encodeRecords([total], classes) });
      }
    }
    return updates;
  }
}

export interface AccumulatorData {
  style: "sum" | "long" | "list" | "custom";
  add?: (total: unknown, value: unknown) => unknown;
}

export const sum = (total: number, value: number): number => total + value;

function append(total: unknown[], [value]: unknown[]): unknown[] {
  total.push(value);
  return total;
}

/** An accumulator as a task sees it: it can be added to, and not read. */
export class TaskAccumulator {
  readonly #id: number;
  readonly #data: AccumulatorData;

  constructor(id: number, data: AccumulatorData) {
    this.#id = id;
    this.#data = data;
  }

  add(value: unknown): void {
    const { style, add } = this.#data;
    if (style === "custom") return this.#add(copyRecord(value), add!);
    if (style === "list") return this.#add([copyRecord(value)], append);
    if (typeof value !== "number" || (style === "long" && !Number.isInteger(value))) {
      throw new HibanaError(
        `This accumulator adds ${style === "long" ? "integers" : "numbers"}, not ${describeRecord(value)}. ` +
          "Use sc.doubleAccumulator() for fractions, or sc.accumulator(zero, add) for other values.",
      );
    }
    this.#add(value, sum);
  }

  #add<T>(value: T, merge: (total: T, value: T) => T): void {
    const { task } = current;
    task?.accumulators.add(concurrentCall()?.scope ?? task.scope, this.#id, value, merge);
  }

  get value(): never {
    throw new HibanaError("A task can add to an accumulator but not read it. Read it on the driver, after the action.");
  }
}
