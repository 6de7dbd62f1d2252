import { type Handle, SHIP_AS } from "#closures";
import { copyRecord } from "#records";
import { LIBRARY } from "#runtime";
import type { Application } from "../application/application.ts";
import { badArgument, requireInteger } from "../arguments.ts";
import { SharedVariable } from "./shared-variable.ts";

/** How a kind of accumulator adds up. `style` tells a task to do likewise. */
export interface Accumulation<Total, Item> {
  style: "sum" | "long" | "list" | "custom";
  zero: Total;
  add(total: Total, item: Item): Total;
  /** Adds what one task added up. */
  merge(total: Total, partial: Total): Total;
}

export function sumOf(style: "sum" | "long", zero: number): Accumulation<number, number> {
  const add = (total: number, item: number): number => {
    if (style === "long") return total + requireInteger("What is added to a longAccumulator", item);
    if (typeof item !== "number") throw badArgument("What is added to this accumulator", "a number", item);
    return total + item;
  };
  return { style, zero, add, merge: (total, partial) => total + partial };
}

export function listOf<Item>(): Accumulation<Item[], Item> {
  const merge = (total: Item[], items: Item[]): Item[] => {
    for (const item of items) total.push(item);
    return total;
  };
  return { style: "list", zero: [], add: (total, item) => merge(total, [item]), merge };
}

/**
 * A total to which tasks add, and which the driver reads. Each action counts each partition once, whatever is retried.
 * @example const bad = sc.longAccumulator("bad"); await rows.foreach(row => row.ok || bad.add(1)); bad.value
 */
export class Accumulator<Total, Item = Total> extends SharedVariable {
  /** The name that it was given, or null. */
  readonly name: string | null;
  readonly #how: Accumulation<Total, Item>;
  readonly #registry: Application["accumulators"];
  #total: Total;

  /** @internal */
  constructor(application: Application, how: Accumulation<Total, Item>, name: string | null) {
    super(application);
    this.name = name;
    this.#how = { ...how, zero: copyRecord(how.zero) };
    this.#total = copyRecord(how.zero);
    this.#registry = application.accumulators;
    this.#registry.register(this);
  }

  /**
   * The total, with all that the finished actions have added. Only the driver can read it.
   * @example console.log(`${bad.value} rows were dropped`);
   */
  get value(): Total {
    return this.#total;
  }

  /**
   * Adds to the total, in a task or on the driver.
   * @example await sc.range(4).foreach(n => total.add(n));
   */
  add(item: Item): void {
    this.#set(LIBRARY.refusePromise(this.#how.add(this.#total, copyRecord(item)), "accumulator"));
  }

  /**
   * Goes back to the zero value. Only the driver can.
   * @example changed.reset();
   */
  reset(): void {
    this.#set(copyRecord(this.#how.zero));
  }

  /** @internal */
  merge(partial: Total): void {
    this.#set(this.combine(this.#total, partial));
  }

  /** @internal It may change `total`. */
  combine(total: Total, partial: Total): Total {
    return LIBRARY.refusePromise(this.#how.merge(total, partial), "accumulator");
  }

  /** @internal */
  [SHIP_AS](): Handle {
    const { style, add } = this.#how;
    return { kind: "accumulator", id: String(this.id), data: style === "custom" ? { style, add } : { style } };
  }

  #set(total: Total): void {
    this.#total = total;
    this.#registry.onChanged?.(this);
  }
}
