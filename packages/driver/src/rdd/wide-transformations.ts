import {
  type Optional,
  optionalPartitionCount,
  partitionCount,
  refuseComparator,
  requireBoolean,
} from "../arguments.ts";
import { callback, library } from "../lineage/closure.ts";
import { asKeys, combineLocally, project, step } from "../lineage/narrow.ts";
import { sort } from "../lineage/sort.ts";
import { combine, gather, repartition } from "../lineage/wide.ts";
import { NarrowTransformations } from "./narrow-transformations.ts";
import type { RDD } from "./rdd.ts";
import type { MaybePromise, Sortable, Tupled } from "./types.ts";

/** Transformations that move any kind of record between partitions. */
export abstract class WideTransformations<T> extends NarrowTransformations<T> {
  /**
   * Spreads the records evenly over exactly this many partitions.
   * @example sc.textFile("one-big.gz").repartition(16)
   */
  repartition(partitions: number): RDD<T> {
    return this.wrap(repartition("repartition", this.lineage, partitionCount("repartition", partitions)));
  }

  /**
   * One of each record, compared by value.
   * @example sc.parallelize([[1, "a"], [1, "a"]]).distinct() // [1, "a"]
   */
  distinct(partitions?: Optional<number>): RDD<T> {
    const label = "distinct";
    const unique = combine(label, asKeys(label, this.lineage), optionalPartitionCount(label, partitions), {});
    return this.wrap(project(label, unique, "keys"));
  }

  /**
   * One of each record that is in both RDDs.
   * @example sc.parallelize([1, 2, 2]).intersection(sc.parallelize([2, 3])) // 2
   */
  intersection(other: RDD<T>, partitions?: Optional<number>): RDD<T> {
    const label = "intersection";
    const sides = this.alongside(label, other).map(side => combineLocally(label, asKeys(label, side)));
    const groups = gather(label, sides, optionalPartitionCount(label, partitions), { kind: "group" });
    return this.wrap(project(label, step(label, groups, "filter", library("isInEveryGroup")), "keys"));
  }

  /**
   * The records that are not in `other`, duplicates too.
   * @example sc.parallelize([1, 1, 2]).subtract(sc.parallelize([2])) // 1, 1
   */
  subtract(other: RDD<T>, partitions?: Optional<number>): RDD<T> {
    const label = "subtract";
    const sides = this.alongside(label, other).map(side => asKeys(label, side));
    const rest = gather(label, sides, optionalPartitionCount(label, partitions), { kind: "join", join: "anti" });
    return this.wrap(project(label, rest, "keys"));
  }

  /**
   * Gathers the records for which `f` gives equal keys. Each group must fit in a task's memory.
   * @example sc.range(4).groupBy(n => n % 2) // [0, [0, 2]], [1, [1, 3]]
   */
  groupBy<K>(f: (record: T) => MaybePromise<Tupled<K>>, partitions?: Optional<number>): RDD<[K, T[]]> {
    const label = "groupBy";
    const keyed = step(label, this.lineage, "keyBy", callback(label, f));
    return this.wrap(gather(label, [keyed], optionalPartitionCount(label, partitions), { kind: "group" }));
  }

  /**
   * Sorts by the key that `f` gives, which may be an array of several. Records with equal keys keep their order.
   * @example counts.sortBy(([word, n]) => [-n, word])
   */
  sortBy(f: (record: T) => MaybePromise<Sortable>, ascending = true, partitions?: Optional<number>): RDD<T> {
    const label = "sortBy";
    refuseComparator(label, f);
    const keyed = step(label, this.lineage, "keyBy", callback(label, f));
    const ordering = { ascending: requireBoolean("sortBy's ascending", ascending) };
    return this.wrap(project(label, sort(label, keyed, optionalPartitionCount(label, partitions), ordering), "values"));
  }
}
