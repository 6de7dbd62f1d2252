import { copyRecord } from "#records";
import { LIBRARY } from "#runtime";
import { collectAction, runAction } from "../application/action.ts";
import { refuseMore, requireInteger, requirePositive } from "../arguments.ts";
import { Closure, library, syncFunction } from "../lineage/closure.ts";
import { mapPartitions, project } from "../lineage/narrow.ts";
import { mergeByLevels } from "../lineage/tree.ts";
import { FetchActions, theResult } from "./fetch-actions.ts";
import type { Tupled } from "./types.ts";

const MIN_SKETCH_PRECISION = 4;
/** A sketch takes `2 ** precision` bytes for each partition. Past this, counting exactly is no dearer. */
const MAX_SKETCH_PRECISION = 18;

/** What a fold starts from: a zero value, or else its first record. */
type Start<U> = [U] | [];

/** Actions that make one value of all the records. Partitions' totals are merged in partition order. */
export abstract class AggregateActions<T> extends FetchActions<T> {
  /**
   * The number of records.
   * @example await sc.range(5).count() // 5
   */
  async count(): Promise<number> {
    return this.act("count", [], action => action.count());
  }

  /**
   * Merges all the records with `f`, which must be associative. It is an error if there are none.
   * @example await sc.range(5).reduce((a, b) => a + b) // 10
   */
  async reduce(f: (a: T, b: T) => Tupled<T>, ...more: never[]): Promise<T> {
    refuseMore("reduce", more, "To start from a value, use fold(zero, f) or aggregate(zero, seqOp, combOp).");
    return theResult("reduce", await this.#folded<T>("reduce", [], f, f));
  }

  /**
   * Like `reduce`, but each partition, and then their merging, starts from its own copy of `zero`.
   * @example await sc.range(5).fold(0, (a, b) => a + b) // 10
   */
  async fold(zero: T, f: (a: T, b: T) => Tupled<T>): Promise<T> {
    return (await this.#folded("fold", [zero], f, f))[0];
  }

  /**
   * Folds each partition into a copy of `zero` with `seqOp`, and merges their totals into another with `combOp`.
   * Both may change their first argument and return it.
   * @example await xs.aggregate([0, 0], ([sum, n], x) => [sum + x, n + 1], (a, b) => [a[0] + b[0], a[1] + b[1]])
   */
  async aggregate<U>(
    zero: Tupled<U>,
    seqOp: (total: U, record: T) => Tupled<U>,
    combOp: (a: U, b: U) => Tupled<U>,
  ): Promise<U> {
    return (await this.#folded("aggregate", [zero as U], seqOp, combOp))[0];
  }

  /**
   * Like `reduce`, but totals are merged on the executors, in about `depth` levels, so the driver gets only a few.
   * @example await gradients.treeReduce(addVectors, 3)
   */
  async treeReduce(f: (a: T, b: T) => Tupled<T>, depth = 2): Promise<T> {
    return theResult("treeReduce", await this.#foldedByLevels<T>("treeReduce", [], f, f, depth));
  }

  /**
   * Like `aggregate`, but totals are merged on the executors, in about `depth` levels.
   * @example await points.treeAggregate(new Float64Array(size), addGradient, addVectors)
   */
  async treeAggregate<U>(
    zero: Tupled<U>,
    seqOp: (total: U, record: T) => Tupled<U>,
    combOp: (a: U, b: U) => Tupled<U>,
    depth = 2,
  ): Promise<U> {
    const totals = await this.#foldedByLevels("treeAggregate", [zero as U], seqOp, combOp, depth);
    return totals.length > 0 ? totals[0] : copyRecord(zero as U);
  }

  /**
   * About how many different records there are, with no shuffle. `relativeSD` is the typical relative error.
   * @example await visitors.countApproxDistinct(0.01)
   */
  async countApproxDistinct(relativeSD = 0.05): Promise<number> {
    const label = "countApproxDistinct";
    requirePositive("countApproxDistinct's relativeSD", relativeSD);
    const precision = Math.max(MIN_SKETCH_PRECISION, Math.ceil(2 * Math.log2(1.04 / relativeSD)));
    if (precision > MAX_SKETCH_PRECISION) return this.distinct().count();
    const sketches = mapPartitions(label, [this.lineage], library("sketchDistinct", precision));
    const merged = new Uint8Array(2 ** precision);
    for (const sketch of await collectAction<Uint8Array>(label, sketches)) {
      for (let i = 0; i < merged.length; i++) merged[i] = Math.max(merged[i], sketch[i]);
    }
    return LIBRARY.estimateDistinct(merged);
  }

  #folded<U>(
    method: string,
    start: Start<U>,
    seqOp: (total: U, record: T) => Tupled<U>,
    combOp: (a: U, b: U) => Tupled<U>,
  ): Promise<U[]> {
    const fn = new Closure(syncFunction(method, seqOp));
    if (combOp !== (seqOp as unknown)) syncFunction(method, combOp);
    const own = copyRecord(start);
    const zeros = own.map(zero => new Closure(zero));
    return runAction(method, this.lineage, [fn, ...zeros], async action => {
      const totals = await action.run<U>({ kind: "fold", fn: fn.shipped, zero: zeros[0]?.shipped });
      return LIBRARY.foldRecords(method, combOp as (a: U, b: U) => U, own, totals.flat() as U[]);
    });
  }

  async #foldedByLevels<U>(
    method: string,
    start: Start<U>,
    seqOp: (total: U, record: T) => Tupled<U>,
    combOp: (a: U, b: U) => Tupled<U>,
    depth: number,
  ): Promise<U[]> {
    requireInteger(`${method}'s depth`, depth, 1);
    const leaves = mapPartitions(
      method,
      [this.lineage],
      library("foldLevel", method, syncFunction(method, seqOp), start),
    );
    const top = project(method, mergeByLevels(method, leaves, depth, syncFunction(method, combOp)), "values");
    return LIBRARY.foldRecords(method, combOp as (a: U, b: U) => U, [], await collectAction<U>(method, top));
  }
}
