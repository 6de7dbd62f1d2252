import { compareKeys, copyRecord, hashPartition, ValueMap } from "#records";
import { LIBRARY } from "#runtime";
import { type Action, collectAction, runAction } from "../application/action.ts";
import { HeapGuard } from "../application/heap.ts";
import { type Closure, library, syncCallback } from "../lineage/closure.ts";
import type { Lineage } from "../lineage/lineage.ts";
import { asKeys, checkedPairs, combineLocally, project, step } from "../lineage/narrow.ts";
import { given } from "../lineage/sources.ts";
import { NumericActions } from "./numeric-actions.ts";
import type { RDD } from "./rdd.ts";
import type { Pair, Tupled } from "./types.ts";

/** Merges each key's values within a partition with `fn`, and then on the driver with `merge`. */
async function reduceLocally<K, V>(
  method: string,
  pairs: Lineage,
  fn: Closure,
  merge: (a: V, b: V) => V,
): Promise<Map<K, V>> {
  const partials = await collectAction<Pair<K, V>>(method, combineLocally(method, pairs, fn));
  return mapOf(method, partials, (a, b) => LIBRARY.refusePromise(merge(a, b), method));
}

/** Of several values for a key, the last is kept unless there is a `merge`. */
function mapOf<K, V>(method: string, pairs: Pair<K, V>[], merge?: (a: V, b: V) => V): Map<K, V> {
  const guard = new HeapGuard(method);
  // A plain one serves for other keys, and is equal to the plain one that a test expects.
  const map = pairs.some(([key]) => typeof key === "object" && key !== null) ? new ValueMap<K, V>() : new Map<K, V>();
  for (const [key, value] of pairs) {
    guard.beforeSet(map.size, key);
    map.set(key, merge && map.has(key) ? merge(map.get(key) as V, value) : value);
  }
  return map;
}

function countKeys<K>(method: string, pairs: Lineage): Promise<Map<K, number>> {
  const ones = step(method, pairs, "mapValues", library("one"));
  return reduceLocally<K, number>(method, ones, library("addNumeric"), (a, b) => a + b);
}

/** The one partition that can hold `key`, or undefined if any may. */
async function partitionOfKey(action: Action, pairs: Lineage, key: unknown): Promise<number | undefined> {
  await action.prepare();
  const { partitions, partitioning } = await pairs.resolveLayout();
  if (!partitioning || partitions <= 1) return undefined;
  // A task makes the call, since the driver's variables may have changed since the function was shipped.
  const apply = async (fn: Closure): Promise<unknown> => {
    const call = step("lookup", given(pairs.application, "lookup", [key], 1), "map", fn);
    return (await action.collect({ of: call }))[0];
  };
  switch (partitioning.kind) {
    case "hash":
      return hashPartition(key, partitions);
    case "custom": {
      const index = Number(await apply(partitioning.fn));
      return Number.isSafeInteger(index) ? ((index % partitions) + partitions) % partitions : undefined;
    }
    case "range": {
      const sortKey = partitioning.keyFn ? await apply(partitioning.keyFn) : key;
      const direction = partitioning.ascending ? 1 : -1;
      try {
        return LIBRARY.countBefore(partitioning.bounds, bound => direction * compareKeys(bound, sortKey) < 0);
      } catch {
        // A key of another kind has no place in the order, and is simply not found.
        return undefined;
      }
    }
  }
}

/** Actions that answer by key. The Maps that they give compare keys by value. */
export abstract class PairActions<T> extends NumericActions<T> {
  /**
   * How often each record occurs. The different records must fit in the driver's memory.
   * @example (await sc.parallelize(["a", "b", "a"]).countByValue()).get("a") // 2
   */
  async countByValue(): Promise<Map<T, number>> {
    return countKeys("countByValue", asKeys("countByValue", this.lineage));
  }

  /**
   * How many pairs each key has.
   * @example (await sc.parallelize([["a", 1], ["a", 5]]).countByKey()).get("a") // 2
   */
  async countByKey<K>(this: RDD<Pair<K, unknown>>): Promise<Map<K, number>> {
    return countKeys("countByKey", this.lineage);
  }

  /**
   * The pairs as a Map. Of several values for a key, the last is kept.
   * @example (await sc.parallelize([[[1, "a"], true]]).collectAsMap()).get([1, "a"]) // true
   */
  async collectAsMap<K, V>(this: RDD<Pair<K, V>>): Promise<Map<K, V>> {
    const method = "collectAsMap";
    return mapOf(method, await collectAction<Pair<K, V>>(method, checkedPairs(method, this.lineage)));
  }

  /**
   * Like `reduceByKey`, but partitions' totals are merged on the driver, with no shuffle.
   * @example await pairs.reduceByKeyLocally((a, b) => a + b)
   */
  async reduceByKeyLocally<K, V>(this: RDD<Pair<K, V>>, merge: (a: V, b: V) => Tupled<V>): Promise<Map<K, V>> {
    return reduceLocally(
      "reduceByKeyLocally",
      this.lineage,
      syncCallback("reduceByKeyLocally", merge),
      merge as (a: V, b: V) => V,
    );
  }

  /**
   * The values of one key. After `partitionBy`, a sort or another operation by key, only one partition is read.
   * @example await sc.parallelize([["a", 1], ["b", 2], ["a", 3]]).lookup("a") // [1, 3]
   */
  async lookup<K, V>(this: RDD<Pair<K, V>>, key: NoInfer<K>): Promise<V[]> {
    const sought = copyRecord(key);
    const matches = step("lookup", checkedPairs("lookup", this.lineage), "filter", library("hasKey", sought));
    return runAction("lookup", project("lookup", matches, "values"), [], async action => {
      const partition = await partitionOfKey(action, this.lineage, sought);
      return action.collect<V>({ partitions: partition === undefined ? undefined : [partition] });
    });
  }
}
