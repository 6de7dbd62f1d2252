import { HibanaError } from "#base";
import { copyRecord } from "#records";
import { LIBRARY, type Ranked } from "#runtime";
import { Action, collectAction, runAction } from "../application/action.ts";
import { type Optional, refuseComparator, requireBoolean, requireInteger, seedOrRandom } from "../arguments.ts";
import { callback, library, syncFunction, userFunction } from "../lineage/closure.ts";
import { mapPartitions, rereadable, step } from "../lineage/narrow.ts";
import { Persistence } from "./persistence.ts";
import type { Sortable } from "./types.ts";

/** Each round of `take` scans at most this many times the partitions of all the rounds before. */
const TAKE_GROWTH = 4;

type KeyFn<T> = Optional<(record: T) => Sortable>;

/** The only item of `found`, which is empty when the RDD was. */
export function theResult<T>(method: string, found: T[]): T {
  if (found.length > 0) return found[0];
  throw new HibanaError(`${method} needs at least one record, but the RDD is empty. Check isEmpty() first.`);
}

async function takeFirst<T>(action: Action, count: number): Promise<T[]> {
  const total = await action.partitions();
  let taken: T[] = [];
  for (let scanned = 0; scanned < total && taken.length < count; ) {
    const limit = count - taken.length;
    const guess = taken.length === 0 ? Infinity : Math.ceil((1.5 * limit * scanned) / taken.length);
    const length = Math.min(Math.max(1, Math.min(guess, scanned * TAKE_GROWTH)), total - scanned);
    const partitions = Array.from({ length }, (_, i) => scanned + i);
    taken = taken.concat(await action.collect<T>({ partitions, limit }));
    scanned += length;
  }
  return taken.slice(0, count);
}

/** Draws `count` times from `total` records, given enough of them in a random order. */
function drawFrom<T>(shuffled: T[], total: number, count: number, random: () => number): T[] {
  let distinct = 0;
  return Array.from({ length: count }, () => {
    const position = Math.floor(random() * total);
    return position < distinct ? copyRecord(shuffled[position]) : shuffled[distinct++];
  });
}

/** Actions that bring records to the driver, or run a function for its effects. */
export abstract class FetchActions<T> extends Persistence<T> {
  /**
   * Every record, in order. All must fit in the driver's memory; `toLocalIterator` has no such limit.
   * @example await sc.range(3).collect() // [0, 1, 2]
   */
  async collect(): Promise<T[]> {
    return collectAction("collect", this.lineage);
  }

  /**
   * The first `count` records, from as few partitions as it takes.
   * @example await sc.range(100).take(2) // [0, 1]
   */
  async take(count: number): Promise<T[]> {
    requireInteger("take's count", count, 0);
    return this.act("take", [], action => takeFirst(action, count));
  }

  /**
   * The first record. It is an error if there is none.
   * @example const header = await sc.textFile("rows.csv").first();
   */
  async first(): Promise<T> {
    return theResult("first", await this.act("first", [], action => takeFirst<T>(action, 1)));
  }

  /**
   * Whether there are no records.
   * @example await sc.emptyRDD().isEmpty() // true
   */
  async isEmpty(): Promise<boolean> {
    const marks = step("isEmpty", this.lineage, "map", library("one"));
    return (await runAction("isEmpty", marks, [], action => takeFirst(action, 1))).length === 0;
  }

  /**
   * The `count` greatest records, greatest first, with no shuffle.
   * @example await counts.top(10, ([, n]) => n)
   */
  async top(count: number, keyFn?: KeyFn<T>): Promise<T[]> {
    return this.#ranked("top", count, false, keyFn);
  }

  /**
   * The `count` least records, least first, with no shuffle.
   * @example await sc.parallelize([3, 1, 2]).takeOrdered(2) // [1, 2]
   */
  async takeOrdered(count: number, keyFn?: KeyFn<T>): Promise<T[]> {
    return this.#ranked("takeOrdered", count, true, keyFn);
  }

  /**
   * The greatest record; of several, the first. It is an error if there is none.
   * @example await words.max(word => word.length)
   */
  async max(keyFn?: KeyFn<T>): Promise<T> {
    return theResult("max", await this.#ranked("max", 1, false, keyFn));
  }

  /**
   * The least record; of several, the first. It is an error if there is none.
   * @example await sc.parallelize([3, 1, 2]).min() // 1
   */
  async min(keyFn?: KeyFn<T>): Promise<T> {
    return theResult("min", await this.#ranked("min", 1, true, keyFn));
  }

  /**
   * Exactly `count` random records, in a random order. Without replacement, all of them if there are fewer.
   * @example const centres = await points.takeSample(false, 16, 42);
   */
  async takeSample(withReplacement: boolean, count: number, seed?: Optional<number>): Promise<T[]> {
    requireBoolean("takeSample's withReplacement", withReplacement);
    requireInteger("takeSample's count", count, 0);
    const how = { withReplacement: false, seed: seedOrRandom("takeSample", seed) };
    const records = rereadable("takeSample", this.lineage);
    return runAction("takeSample", records, [], async action => {
      let total = count > 0 ? await action.count() : 0;
      if (total === 0) return [];
      let drawn: T[] = [];
      // The margin makes a second pass all but impossible.
      for (
        let fraction = (count + 5 * Math.sqrt(count) + 10) / total;
        drawn.length < Math.min(count, total);
        fraction *= 2
      ) {
        const sample = mapPartitions("takeSample", [records], library("sample", how, fraction));
        drawn = await action.collect({ of: sample });
        if (fraction >= 1) total = drawn.length;
      }
      const random = LIBRARY.seededRandom(how.seed, -1);
      const shuffled = drawn
        .map((record): [number, T] => [random(), record])
        .sort((a, b) => a[0] - b[0])
        .map(([, record]) => record);
      return withReplacement && total > 0 ? drawFrom(shuffled, total, count, random) : shuffled.slice(0, count);
    });
  }

  /**
   * Every record, in order, computing one partition at a time and holding only a little of it on the driver.
   * @example for await (const line of rdd.toLocalIterator()) console.log(line);
   */
  async *toLocalIterator(): AsyncGenerator<T, void> {
    const action = new Action("toLocalIterator", this.lineage, []);
    try {
      for await (const batch of action.stream<T>()) for (const record of batch) yield record;
    } finally {
      action.end();
    }
  }

  /**
   * Calls `f` with each record, in the tasks, awaiting it if it is async. A retried task repeats its calls.
   * @example await rdd.foreach(x => total.add(x));
   */
  async foreach(f: (record: T) => unknown): Promise<void> {
    const calls = step("foreach", this.lineage, "map", callback("foreach", f));
    await runAction("foreach", calls, [], action => action.count());
  }

  /**
   * Calls `f` with the records of each partition, in the tasks, awaiting it if it is async.
   * @example await rows.foreachPartition(async batch => insertAll(await db.get(), batch));
   */
  async foreachPartition(f: (records: Iterable<T>) => unknown): Promise<void> {
    const label = "foreachPartition";
    const calls = mapPartitions(label, [this.lineage], library(label, userFunction(label, f)));
    await runAction(label, calls, [], action => action.count());
  }

  async #ranked(method: string, count: number, ascending: boolean, keyFn: KeyFn<T>): Promise<T[]> {
    refuseComparator(method, keyFn);
    const options = { method, ascending, count: requireInteger(`${method}'s count`, count, 0) };
    const fn = library(
      "rank",
      options,
      keyFn === undefined || keyFn === null ? undefined : syncFunction(method, keyFn),
    );
    if (count === 0) return [];
    const entries = await collectAction<Ranked<T>>(method, mapPartitions(method, [this.lineage], fn));
    return LIBRARY.keepBest(entries, options).map(([, record]) => record);
  }
}
