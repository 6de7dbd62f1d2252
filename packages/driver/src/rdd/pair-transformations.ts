import {
  badArgument,
  type Optional,
  optionalPartitionCount,
  refuseComparator,
  requireBoolean,
  requireNonNegative,
  seedOrRandom,
} from "../arguments.ts";
import { Closure, callback, library, optionalSyncCallback, syncCallback } from "../lineage/closure.ts";
import { checkedPairs, mapPartitions, project, step } from "../lineage/narrow.ts";
import { sort } from "../lineage/sort.ts";
import { type Combiner, combine, gather, type Ordering, partitionBy } from "../lineage/wide.ts";
import type { RDD } from "./rdd.ts";
import type { Growing, MaybePromise, Pair, Records, Sortable, Tupled, Value } from "./types.ts";
import { WideTransformations } from "./wide-transformations.ts";

function ordering(method: string, ascending: boolean, keyFn: unknown): Ordering {
  refuseComparator(method, keyFn);
  return { ascending: requireBoolean(`${method}'s ascending`, ascending), keyFn: optionalSyncCallback(method, keyFn) };
}

/** Transformations of one RDD of `[key, value]` pairs. */
export abstract class PairTransformations<T> extends WideTransformations<T> {
  /**
   * The key of each pair.
   * @example sc.parallelize([["a", 1]]).keys() // "a"
   */
  keys<K>(this: RDD<Pair<K, unknown>>): RDD<K> {
    return this.wrap(project("keys", this.lineage, "keys"));
  }

  /**
   * The value of each pair.
   * @example sc.parallelize([["a", 1]]).values() // 1
   */
  values<V>(this: RDD<Pair<unknown, V>>): RDD<V> {
    return this.wrap(project("values", this.lineage, "values"));
  }

  /**
   * Applies `f` to each value. Keys stay where they are, so a later join or reduction may need no shuffle.
   * @example sc.parallelize([["a", 1]]).mapValues(n => n + 1) // ["a", 2]
   */
  mapValues<K, V, U>(this: RDD<Pair<K, V>>, f: (value: V) => MaybePromise<Tupled<U>>): RDD<[K, U]> {
    return this.wrap(step("mapValues", this.lineage, "mapValues", callback("mapValues", f)));
  }

  /**
   * Pairs each key with every item that `f` gives for its value.
   * @example sc.parallelize([["a", [1, 2]]]).flatMapValues(list => list) // ["a", 1], ["a", 2]
   */
  flatMapValues<K, V, U extends Value>(this: RDD<Pair<K, V>>, f: (value: V) => Records<U>): RDD<[K, U]> {
    return this.wrap(step("flatMapValues", this.lineage, "flatMapValues", callback("flatMapValues", f)));
  }

  /**
   * Merges the lists of each key, which start with one item each.
   * @example pairs.mapValues(value => [value]).reduceByKey((a, b) => a.concat(b))
   */
  reduceByKey<K, Item>(
    this: RDD<Pair<K, [Item]>>,
    merge: (a: Item[], b: Item[]) => Item[],
    partitions?: Optional<number>,
  ): RDD<[K, Item[]]>;
  /**
   * Merges the values of each key, first within a partition and then across the shuffle. `merge` must be associative.
   * @example words.map(word => [word, 1]).reduceByKey((a, b) => a + b)
   */
  reduceByKey<K, V>(
    this: RDD<Pair<K, V>>,
    merge: (a: V, b: V) => Tupled<V>,
    partitions?: Optional<number>,
  ): RDD<[K, V]>;
  reduceByKey<K, V>(
    this: RDD<Pair<K, V>>,
    merge: (a: V, b: V) => Tupled<V>,
    partitions?: Optional<number>,
  ): RDD<[K, V]> {
    const mergeValue = syncCallback("reduceByKey", merge);
    return this.#combined("reduceByKey", partitions, { mergeValue, mergeCombiners: mergeValue.again() });
  }

  /**
   * Like `reduceByKey`, but each key starts in each partition from its own copy of `zero`.
   * @example pairs.foldByKey(0, (a, b) => a + b)
   */
  foldByKey<K, V>(
    this: RDD<Pair<K, V>>,
    zero: NoInfer<V>,
    merge: (a: V, b: V) => Tupled<V>,
    partitions?: Optional<number>,
  ): RDD<[K, V]> {
    const mergeValue = syncCallback("foldByKey", merge);
    return this.#combined("foldByKey", partitions, {
      zero: new Closure(zero),
      mergeValue,
      mergeCombiners: mergeValue.again(),
    });
  }

  /**
   * Folds each key's values into a copy of `zero` with `seqOp`, and merges partitions' totals with `combOp`.
   * Both may change their first argument and return it.
   * @example pairs.aggregateByKey([0, 0], ([sum, n], x) => [sum + x, n + 1], (a, b) => [a[0] + b[0], a[1] + b[1]])
   */
  aggregateByKey<K, V, U>(
    this: RDD<Pair<K, V>>,
    zero: Tupled<U>,
    seqOp: (total: U, value: V) => Tupled<U>,
    combOp: (a: U, b: U) => Tupled<U>,
    partitions?: Optional<number>,
  ): RDD<[K, U]> {
    const label = "aggregateByKey";
    return this.#combined(label, partitions, {
      zero: new Closure(zero),
      mergeValue: syncCallback(label, seqOp),
      mergeCombiners: syncCallback(label, combOp),
    });
  }

  /**
   * Starts each key's total in each partition with `create`, adds further values with `mergeValue`,
   * and merges partitions' totals with `mergeCombiners`.
   * @example pairs.combineByKey(x => new Set([x]), (set, x) => set.add(x), (a, b) => new Set([...a, ...b]))
   */
  combineByKey<K, V, C>(
    this: RDD<Pair<K, V>>,
    create: (value: V) => Tupled<C>,
    mergeValue: (total: Growing<C>, value: V) => Tupled<Growing<C>>,
    mergeCombiners: (a: Growing<C>, b: Growing<C>) => Tupled<Growing<C>>,
    partitions?: Optional<number>,
  ): RDD<[K, Growing<C>]> {
    const label = "combineByKey";
    return this.#combined(label, partitions, {
      create: syncCallback(label, create),
      mergeValue: syncCallback(label, mergeValue),
      mergeCombiners: syncCallback(label, mergeCombiners),
    });
  }

  /**
   * Gathers each key's values in an array, which must fit in a task's memory. To total them, prefer `reduceByKey`.
   * @example sc.parallelize([["a", 1], ["a", 2]]).groupByKey() // ["a", [1, 2]]
   */
  groupByKey<K, V>(this: RDD<Pair<K, V>>, partitions?: Optional<number>): RDD<[K, V[]]> {
    const label = "groupByKey";
    return this.wrap(gather(label, [this.lineage], optionalPartitionCount(label, partitions), { kind: "group" }));
  }

  /**
   * Sorts by key, or by what `keyFn` makes of the key. Pairs with equal keys keep their order.
   * @example pairs.sortByKey(true, 4, name => name.toLowerCase())
   */
  sortByKey<K, V>(
    this: RDD<Pair<K, V>>,
    ascending = true,
    partitions?: Optional<number>,
    keyFn?: Optional<(key: K) => Sortable>,
  ): RDD<[K, V]> {
    const label = "sortByKey";
    const order = ordering(label, ascending, keyFn);
    return this.wrap(sort(label, this.lineage, optionalPartitionCount(label, partitions), order));
  }

  /**
   * Puts each pair in partition `partitionFn(key)`, modulo the count, or where its key hashes. `partitionFn` must give
   * equal keys the same integer. Later joins and reductions by key then need not move these records.
   * @example const links = edges.partitionBy(8).cache();
   */
  partitionBy<K, V>(
    this: RDD<Pair<K, V>>,
    partitions: number,
    partitionFn?: Optional<(key: K) => number>,
  ): RDD<[K, V]> {
    const label = "partitionBy";
    const count = optionalPartitionCount(label, partitions);
    return this.wrap(partitionBy(label, this.lineage, count, optionalSyncCallback(label, partitionFn)));
  }

  /**
   * `partitionBy`, and then a sort by key within each partition.
   * @example events.repartitionAndSortWithinPartitions(8, ([user]) => user)
   */
  repartitionAndSortWithinPartitions<K, V>(
    this: RDD<Pair<K, V>>,
    partitions?: Optional<number>,
    partitionFn?: Optional<(key: K) => number>,
    ascending = true,
    keyFn?: Optional<(key: K) => Sortable>,
  ): RDD<[K, V]> {
    const label = "repartitionAndSortWithinPartitions";
    const count = optionalPartitionCount(label, partitions);
    const fn = optionalSyncCallback(label, partitionFn);
    return this.wrap(partitionBy(label, this.lineage, count, fn, ordering(label, ascending, keyFn)));
  }

  /**
   * Samples each key at its own rate. `fractions` is a Map, or for string keys an object, and must hold every key.
   * @example pairs.sampleByKey(false, { common: 0.01, rare: 1 }, 42)
   */
  sampleByKey<K, V>(
    this: RDD<Pair<K, V>>,
    withReplacement: boolean,
    fractions: ReadonlyMap<NoInfer<K>, number> | Record<string, number>,
    seed?: Optional<number>,
  ): RDD<[K, V]> {
    const label = "sampleByKey";
    requireBoolean("sampleByKey's withReplacement", withReplacement);
    if (typeof fractions !== "object" || fractions === null) {
      throw badArgument("sampleByKey's fractions", "a Map from key to fraction", fractions);
    }
    const byName = !(Symbol.iterator in fractions);
    const entries = Symbol.iterator in fractions ? [...fractions] : Object.entries(fractions);
    for (const [, fraction] of entries) requireNonNegative("Each of sampleByKey's fractions", fraction);
    const fn = library("sampleByKey", { withReplacement, seed: seedOrRandom(label, seed), byName }, entries);
    return this.wrap(mapPartitions(label, [checkedPairs(label, this.lineage)], fn, true));
  }

  #combined<R>(label: string, partitions: Optional<number>, combiner: Combiner): RDD<R> {
    return this.wrap(combine(label, this.lineage, optionalPartitionCount(label, partitions), combiner));
  }
}
