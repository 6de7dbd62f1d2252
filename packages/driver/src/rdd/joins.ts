import type { JoinKind } from "#plan";
import { badArgument, type Optional, optionalPartitionCount } from "../arguments.ts";
import { gather } from "../lineage/wide.ts";
import { PairTransformations } from "./pair-transformations.ts";
import type { RDD } from "./rdd.ts";
import type { Pair } from "./types.ts";

type GroupsOf<Others> = { [I in keyof Others]: Others[I] extends RDD<Pair<unknown, infer V>> ? V[] : never };

/** Transformations that bring several RDDs of pairs together by key. A side that is already in place is not moved. */
export abstract class Joins<T> extends PairTransformations<T> {
  /**
   * Pairs every value with every value that `other` has for the same key.
   * @example sc.parallelize([["a", 1]]).join(sc.parallelize([["a", "x"]])) // ["a", [1, "x"]]
   */
  join<K, V, W>(this: RDD<Pair<K, V>>, other: RDD<Pair<K, W>>, partitions?: Optional<number>): RDD<[K, [V, W]]> {
    return this.#joined("join", "inner", other, partitions);
  }

  /**
   * Like `join`, and a key that `other` lacks is paired with null.
   * @example sc.parallelize([["b", 2]]).leftOuterJoin(sc.parallelize([["a", "x"]])) // ["b", [2, null]]
   */
  leftOuterJoin<K, V, W>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitions?: Optional<number>,
  ): RDD<[K, [V, W | null]]> {
    return this.#joined("leftOuterJoin", "left", other, partitions);
  }

  /**
   * Like `join`, and a key that only `other` has is paired with null.
   * @example sc.parallelize([["b", 2]]).rightOuterJoin(sc.parallelize([["a", "x"]])) // ["a", [null, "x"]]
   */
  rightOuterJoin<K, V, W>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitions?: Optional<number>,
  ): RDD<[K, [V | null, W]]> {
    return this.#joined("rightOuterJoin", "right", other, partitions);
  }

  /**
   * Like `join`, and a key that either side lacks is paired with null.
   * @example left.fullOuterJoin(right) // ["a", [null, "x"]], ["b", [2, null]]
   */
  fullOuterJoin<K, V, W>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitions?: Optional<number>,
  ): RDD<[K, [V | null, W | null]]> {
    return this.#joined("fullOuterJoin", "full", other, partitions);
  }

  /**
   * The pairs whose key `other` does not have.
   * @example sc.parallelize([["a", 1], ["b", 2]]).subtractByKey(sc.parallelize([["a", "x"]])) // ["b", 2]
   */
  subtractByKey<K, V>(this: RDD<Pair<K, V>>, other: RDD<Pair<K, unknown>>, partitions?: Optional<number>): RDD<[K, V]> {
    return this.#joined("subtractByKey", "anti", other, partitions);
  }

  /**
   * For each key of either RDD, the array of its values on each side.
   * @example sc.parallelize([["a", 1]]).cogroup(sc.parallelize([["b", "x"]])) // ["a", [[1], []]], ["b", [[], ["x"]]]
   */
  cogroup<K, V, W>(this: RDD<Pair<K, V>>, other: RDD<Pair<K, W>>, partitions?: Optional<number>): RDD<[K, [V[], W[]]]> {
    const sides = this.alongside("cogroup", other);
    return this.wrap(gather("cogroup", sides, optionalPartitionCount("cogroup", partitions), { kind: "group" }));
  }

  /**
   * `cogroup` with any number of others.
   * @example users.groupWith(orders, visits) // [id, [[user], [order, …], [visit, …]]]
   */
  groupWith<K, V, Others extends RDD<Pair<K, unknown>>[]>(
    this: RDD<Pair<K, V>>,
    ...others: Others
  ): RDD<[K, [V[], ...GroupsOf<Others>]]> {
    if (others.length === 0)
      throw badArgument("groupWith's argument", "an RDD", undefined, "For one RDD, use groupByKey().");
    return this.wrap(gather("groupWith", this.alongside("groupWith", ...others), undefined, { kind: "group" }));
  }

  #joined<R>(label: string, join: JoinKind, other: unknown, partitions: Optional<number>): RDD<R> {
    const sides = this.alongside(label, other);
    return this.wrap(gather(label, sides, optionalPartitionCount(label, partitions), { kind: "join", join }));
  }
}
