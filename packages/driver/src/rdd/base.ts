import { HibanaError } from "#base";
import { DRIVER_ONLY } from "#closures";
import { type Action, runAction } from "../application/action.ts";
import type { Application } from "../application/application.ts";
import { badArgument, requireText } from "../arguments.ts";
import type { SparkContext } from "../context/spark-context.ts";
import type { Closure } from "../lineage/closure.ts";
import { describeLineage } from "../lineage/describe.ts";
import type { Lineage } from "../lineage/lineage.ts";
import { explain } from "./explain.ts";
import type { RDD } from "./rdd.ts";

/** The context of each application, for `rdd.context`. */
export const contexts: WeakMap<Application, SparkContext> = new WeakMap();

/** The first link of the chain of classes that make up `RDD`: what an RDD is, and how the others derive from it. */
export abstract class RDDBase<T> {
  readonly #lineage: Lineage;
  /** Never set. It lets the compiler see the record type through every link. */
  declare protected readonly recordType?: T;

  /** @internal */
  constructor(lineage: Lineage) {
    this.#lineage = lineage;
  }

  /** @internal The lineage of a value that was given to `method` as an RDD of this application. */
  static lineageOf(method: string, rdd: unknown, application: Application): Lineage {
    if (!(rdd instanceof RDDBase)) {
      throw badArgument(`${method}'s argument`, "an RDD", rdd, "sc.parallelize(records) makes one of an array.");
    }
    if (rdd.application === application) return rdd.lineage;
    throw new HibanaError(
      `${method} was given an RDD of another session. Create it again with this session's context.`,
    );
  }

  /**
   * A number that no other RDD of the session has.
   * @example console.log(rdd.id);
   */
  get id(): number {
    return this.#lineage.id;
  }

  /**
   * What `setName` set, or null.
   * @example rdd.setName("orders").name // "orders"
   */
  get name(): string | null {
    return this.#lineage.name;
  }

  /**
   * The context that made this RDD.
   * @example rdd.context.parallelize([1, 2])
   */
  get context(): SparkContext {
    return contexts.get(this.application)!;
  }

  /**
   * Names this RDD in debug strings and events, and returns it.
   * @example const orders = sc.textFile("orders.csv").setName("orders");
   */
  setName(name: string): this {
    this.#lineage.name = requireText("setName's name", name);
    if (this.#lineage.plan) this.application.noteName(this.#lineage.plan.output.id, name);
    return this;
  }

  /**
   * The number of partitions. It may list files, but runs no job.
   * @example await sc.range(0, 100, 1, 4).getNumPartitions() // 4
   */
  async getNumPartitions(): Promise<number> {
    return (await this.#lineage.resolveLayout()).partitions;
  }

  /**
   * This RDD and all that it comes from, one a line. `+-` marks a shuffle, and the number of partitions before it.
   * @example console.log(await counts.toDebugString());
   */
  async toDebugString(): Promise<string> {
    await this.#lineage.resolveLayout();
    return describeLineage(this.#lineage);
  }

  /**
   * Prints which operators are compiled, and the line that prevents it for the others. It tells how they last ran, or
   * else gives a forecast. It reads no records, and calls none of your functions.
   * @example await counts.explain();
   */
  async explain(): Promise<void> {
    process.stdout.write(`${await explain(this.#lineage)}\n`);
  }

  toString(): string {
    return `RDD ${this.#lineage}`;
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "An RDD works only on the driver, not inside a task. Join the two RDDs, or collect() one and broadcast it.";
  }

  /** @internal */
  protected get lineage(): Lineage {
    return this.#lineage;
  }

  /** @internal */
  protected get application(): Application {
    return this.#lineage.application;
  }

  /** @internal */
  protected wrap<U>(lineage: Lineage): RDD<U> {
    return new (this.constructor as new (lineage: Lineage) => RDD<U>)(lineage);
  }

  /** @internal This RDD's lineage, and then those of `others`. */
  protected alongside(method: string, ...others: unknown[]): Lineage[] {
    return [this.#lineage, ...others.map(other => RDDBase.lineageOf(method, other, this.application))];
  }

  /** @internal Runs an action on this RDD. `closures` are those that its sinks use. */
  protected act<R>(label: string, closures: Closure[], body: (action: Action) => Promise<R>): Promise<R> {
    return runAction(label, this.#lineage, closures, body);
  }
}
