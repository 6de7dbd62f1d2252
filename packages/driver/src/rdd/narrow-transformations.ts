import type { AsyncOptions } from "#plan";
import {
  badArgument,
  type Optional,
  partitionCount,
  refuseMore,
  requireBoolean,
  requireInteger,
  requireIterable,
  requireNonNegative,
  requireOptions,
  requirePositive,
  requireText,
  seedOrRandom,
} from "../arguments.ts";
import { callback, library, userFunction } from "../lineage/closure.ts";
import * as narrow from "../lineage/narrow.ts";
import { repartition } from "../lineage/wide.ts";
import { RDDBase } from "./base.ts";
import type { RDD } from "./rdd.ts";
import type { MapAsyncOptions, MaybePromise, Records, Tupled, Value } from "./types.ts";

const DEFAULT_CONCURRENCY = 8;
const MAX_CONCURRENCY = 100_000;
/** Node's timers hold no more. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

function asyncLimits<T, U>(options: MapAsyncOptions<T, U>): AsyncOptions {
  requireOptions("mapAsync", options, ["concurrency", "ratePerSecond", "retries", "timeoutMs", "onError"]);
  const { concurrency = DEFAULT_CONCURRENCY, retries = 0, ratePerSecond, timeoutMs } = options;
  return {
    concurrency: requireInteger("mapAsync's concurrency", concurrency, 1, MAX_CONCURRENCY),
    retries: requireInteger("mapAsync's retries", retries, 0),
    ratePerSecond: ratePerSecond === undefined ? undefined : requirePositive("mapAsync's ratePerSecond", ratePerSecond),
    timeoutMs:
      timeoutMs === undefined ? undefined : requireInteger("mapAsync's timeoutMs", timeoutMs, 1, MAX_TIMEOUT_MS),
  };
}

/** Transformations in which each partition is made from known partitions, with no shuffle. */
export abstract class NarrowTransformations<T> extends RDDBase<T> {
  /**
   * Applies `f` to each record. An async function is awaited, one record after another.
   * @example sc.parallelize(["a", "b"]).map(word => [word, 1]) // ["a", 1], ["b", 1]
   */
  map<U>(f: (record: T) => MaybePromise<Tupled<U>>): RDD<U> {
    return this.wrap(narrow.step("map", this.lineage, "map", callback("map", f)));
  }

  /**
   * Applies `f` to each record, and yields every item of the iterable that it returns.
   * @example sc.parallelize(["a b", "c"]).flatMap(line => line.split(" ")) // "a", "b", "c"
   */
  flatMap<U extends Value>(f: (record: T) => Records<U>): RDD<U> {
    return this.wrap(narrow.step("flatMap", this.lineage, "flatMap", callback("flatMap", f)));
  }

  /**
   * Keeps the records for which `f` gives something truthy. A type guard narrows the record type.
   * @example sc.parallelize([1, null, 2]).filter(x => x !== null) // an RDD<number> of 1, 2
   */
  filter<S extends T>(f: (record: T) => record is S): RDD<S>;
  filter(f: (record: T) => unknown): RDD<T>;
  filter(f: (record: T) => unknown): RDD<T> {
    return this.wrap(narrow.step("filter", this.lineage, "filter", callback("filter", f)));
  }

  /**
   * Like `map`, but with several calls in flight at once. The order of records is kept.
   * @example ids.mapAsync(id => lookUp(id), { concurrency: 32, ratePerSecond: 500, retries: 3 })
   */
  mapAsync<U, Fallback = never>(
    f: (record: T) => MaybePromise<Tupled<U>>,
    options: MapAsyncOptions<T, Fallback> = {},
  ): RDD<U | Fallback> {
    const fn = callback("mapAsync", f);
    const limits = asyncLimits(options);
    const onError = options.onError === undefined ? undefined : callback("onError", options.onError);
    return this.wrap(
      narrow.eachPartition(
        "mapAsync",
        this.lineage,
        { closures: onError ? [fn, onError] : [fn], iterates: true },
        () => ({
          kind: "mapAsync",
          fn: fn.shipped,
          options: { ...limits, onError: onError?.shipped },
        }),
      ),
    );
  }

  /**
   * The same records, but at most `maxTasks` tasks of the stage that computes them run at once.
   * @example await rows.withLimits({ maxTasks: 4 }).foreachPartition(insertAll);
   */
  withLimits(limits: { maxTasks: number }): RDD<T> {
    requireOptions("withLimits", limits, ["maxTasks"]);
    const maxTasks = requireInteger("withLimits's maxTasks", limits.maxTasks, 1);
    return this.wrap(
      narrow.eachPartition("withLimits", this.lineage, { keepsKeys: true, maxTasks }, () => ({ kind: "concat" })),
    );
  }

  /**
   * Applies `f` to the records of each partition, which can be read once.
   * Set `preservesPartitioning` if the records are pairs and `f` leaves their keys alone.
   * @example sc.range(0, 4, 1, 2).mapPartitions(items => [[...items].length]) // 2, 2
   */
  mapPartitions<U>(f: (records: Iterable<T>) => Records<Tupled<U>>, preservesPartitioning = false): RDD<U> {
    const fn = library("withoutIndex", userFunction("mapPartitions", f));
    requireBoolean("mapPartitions's preservesPartitioning", preservesPartitioning);
    return this.wrap(narrow.mapPartitions("mapPartitions", [this.lineage], fn, preservesPartitioning));
  }

  /**
   * Like `mapPartitions`, with the partition's index first.
   * @example rdd.mapPartitionsWithIndex((index, items) => (index === 0 ? [...items].slice(1) : items))
   */
  mapPartitionsWithIndex<U>(
    f: (index: number, records: Iterable<T>) => Records<Tupled<U>>,
    preservesPartitioning = false,
  ): RDD<U> {
    const label = "mapPartitionsWithIndex";
    requireBoolean(`${label}'s preservesPartitioning`, preservesPartitioning);
    return this.wrap(narrow.mapPartitions(label, [this.lineage], callback(label, f), preservesPartitioning));
  }

  /**
   * Makes each partition one array.
   * @example sc.range(0, 4, 1, 2).glom() // [0, 1], [2, 3]
   */
  glom(): RDD<T[]> {
    return this.wrap(narrow.mapPartitions("glom", [this.lineage], library("glom")));
  }

  /**
   * Makes a pair of each record, with `f(record)` as its key.
   * @example sc.parallelize(["fig"]).keyBy(word => word.length) // [3, "fig"]
   */
  keyBy<K>(f: (record: T) => MaybePromise<Tupled<K>>): RDD<[K, T]> {
    return this.wrap(narrow.step("keyBy", this.lineage, "keyBy", callback("keyBy", f)));
  }

  /**
   * The records of both RDDs, duplicates too.
   * @example sc.parallelize([1, 2]).union(sc.parallelize([2, 3])) // 1, 2, 2, 3
   */
  union<U = T>(other: RDD<U>, ...more: never[]): RDD<T | U> {
    refuseMore("union", more, "Write sc.union([a, b, c]).");
    return this.wrap(narrow.union(this.alongside("union", other)));
  }

  /**
   * Pairs every record with every record of `other`.
   * @example sc.parallelize([1, 2]).cartesian(sc.parallelize(["a"])) // [1, "a"], [2, "a"]
   */
  cartesian<U>(other: RDD<U>): RDD<[T, U]> {
    const [left, right] = this.alongside("cartesian", other);
    return this.wrap(narrow.cartesian(left, right));
  }

  /**
   * Pairs records by position. Both RDDs need the same number of partitions, and of records in each.
   * @example xs.zip(xs.map(x => x * 2)) // [1, 2], [2, 4], …
   */
  zip<U>(other: RDD<U>): RDD<[T, U]> {
    return this.wrap(narrow.mapPartitions("zip", this.alongside("zip", other), library("zip")));
  }

  /**
   * Applies `f` to each partition together with the partition of `other` that has the same index.
   * @example xs.zipPartitions(ys, (a, b) => [...a, ...b])
   */
  zipPartitions<U, R>(other: RDD<U>, f: (left: Iterable<T>, right: Iterable<U>) => Records<Tupled<R>>): RDD<R> {
    const parents = this.alongside("zipPartitions", other);
    return this.wrap(
      narrow.mapPartitions("zipPartitions", parents, library("withoutIndex", userFunction("zipPartitions", f))),
    );
  }

  /**
   * Pairs each record with its position. The first action counts the partitions, and keeps them on disk meanwhile.
   * @example sc.parallelize(["a", "b"]).zipWithIndex() // ["a", 0], ["b", 1]
   */
  zipWithIndex(): RDD<[T, number]> {
    return this.wrap(narrow.zipWithIndex(this.lineage));
  }

  /**
   * Pairs each record with a unique number, with no extra job: partition k of n counts k, k + n, k + 2n and so on.
   * @example sc.parallelize(["a", "b", "c"], 2).zipWithUniqueId() // ["a", 0], ["b", 1], ["c", 3]
   */
  zipWithUniqueId(): RDD<[T, number]> {
    return this.wrap(narrow.zipWithUniqueId(this.lineage));
  }

  /**
   * Keeps each record with probability `fraction` or, with replacement, that many times on average.
   * @example sc.range(1000).sample(false, 0.1, 42) // about 100 records, the same each time
   */
  sample(withReplacement: boolean, fraction: number, seed?: Optional<number>): RDD<T> {
    requireBoolean("sample's withReplacement", withReplacement);
    const how = { withReplacement, seed: seedOrRandom("sample", seed) };
    const fn = library("sample", how, requireNonNegative("sample's fraction", fraction));
    return this.wrap(narrow.mapPartitions("sample", [this.lineage], fn, true));
  }

  /**
   * Deals the records at random into one RDD for each weight.
   * @example const [training, test] = rows.randomSplit([0.8, 0.2], 42);
   */
  randomSplit(weights: Iterable<number>, seed?: Optional<number>): RDD<T>[] {
    let total = 0;
    const ends = Array.from(
      requireIterable("randomSplit's weights", weights),
      weight => (total += requireNonNegative("Each of randomSplit's weights", weight)),
    );
    requirePositive("The sum of randomSplit's weights", total);
    const sharedSeed = seedOrRandom("randomSplit", seed);
    return ends.map((end, i) => {
      const fn = library("sampleRange", sharedSeed, (ends[i - 1] ?? 0) / total, end / total);
      return this.wrap(narrow.mapPartitions("randomSplit", [this.lineage], fn, true));
    });
  }

  /**
   * Runs a command for each partition, writes the records to it as lines, and yields the lines that it prints.
   * The command is split into words as a shell would, but no shell runs it; an array gives the words themselves.
   * An exit status other than 0 fails the task, unless `checkCode` is false.
   * @example sc.parallelize(["ash"]).pipe("tr a-z A-Z") // "ASH"
   */
  pipe(command: string | string[], env?: Optional<Record<string, string>>, checkCode = true): RDD<string> {
    const words = Array.isArray(command) ? command : [command];
    for (const word of words) requireText("pipe's command", word);
    if (!words[0]?.trim()) throw badArgument("pipe's command", "a program and its arguments", command);
    if (typeof (env ?? {}) !== "object") throw badArgument("pipe's environment", "an object of strings", env);
    const options = { command, env: { ...env }, checkCode: requireBoolean("pipe's checkCode", checkCode) };
    return this.wrap(narrow.mapPartitions("pipe", [this.lineage], library("pipe", options)));
  }

  /**
   * Joins neighbouring partitions until there are at most `partitions`. With `shuffle`, it is `repartition`.
   * @example await rdd.coalesce(1).saveAsTextFile("one-part");
   */
  coalesce(partitions: number, shuffle = false): RDD<T> {
    partitionCount("coalesce", partitions);
    if (requireBoolean("coalesce's shuffle", shuffle))
      return this.wrap(repartition("coalesce", this.lineage, partitions));
    return this.wrap(narrow.coalesce(this.lineage, partitions));
  }
}
