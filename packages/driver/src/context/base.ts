import { VERSION } from "#base";
import { DRIVER_ONLY } from "#closures";
import type { Application } from "../application/application.ts";
import { badArgument, type Optional, optionalPartitionCount, requireInteger, requireIterable } from "../arguments.ts";
import { library, userFunction } from "../lineage/closure.ts";
import { mapPartitions, union } from "../lineage/narrow.ts";
import { given, type ListedSource, listed, range } from "../lineage/sources.ts";
import { RDD } from "../rdd/rdd.ts";
import type { Records, Tupled } from "../rdd/types.ts";

/** The first link of the chain of classes that make up `SparkContext`: its properties, and the sources that read no file. */
export abstract class ContextBase {
  readonly #application: Application;

  /** @internal */
  constructor(application: Application) {
    this.#application = application;
  }

  /** @internal */
  get application(): Application {
    return this.#application;
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "A SparkContext works only on the driver, not inside a task. Read what you need from it into a variable first.";
  }

  /**
   * The number of partitions where none is given: `spark.default.parallelism`, or else the number of cores.
   * @example sc.parallelize(rows, 4 * sc.defaultParallelism)
   */
  get defaultParallelism(): number {
    return this.application.defaultParallelism;
  }

  /**
   * The fewest partitions into which a file is cut where no number is given: `defaultParallelism`, but at most 2.
   * @example sc.defaultMinPartitions // 2
   */
  get defaultMinPartitions(): number {
    return Math.min(this.defaultParallelism, 2);
  }

  /**
   * The name by which the cluster knows this application.
   * @example console.log(`hibana kill ${sc.applicationId}`);
   */
  get applicationId(): string {
    return this.application.id;
  }

  /**
   * What `appName` was given, or else the script's name.
   * @example sc.appName // "words"
   */
  get appName(): string {
    return this.application.config.name;
  }

  /**
   * The master URL.
   * @example sc.master // "local[*]"
   */
  get master(): string {
    return this.application.config.masterUrl;
  }

  /**
   * The version of hibana.
   * @example console.log(sc.version);
   */
  get version(): string {
    return VERSION;
  }

  /**
   * When the session started, in milliseconds since the epoch.
   * @example new Date(sc.startTime)
   */
  get startTime(): number {
    return this.application.startTimeMs;
  }

  /**
   * The address of the application's web pages, or null if none are served.
   * @example console.log(sc.uiWebUrl);
   */
  get uiWebUrl(): string | null {
    return this.application.uiWebUrl;
  }

  /**
   * An RDD of these records, copied as they are now, and cut into `slices` runs of about equal length.
   * @example sc.parallelize([1, 2, 3, 4], 2) // partitions [1, 2] and [3, 4]
   */
  parallelize<T>(records: Iterable<Tupled<T>>, slices?: Optional<number>): RDD<T> {
    const cure = "For the entries of an object, use Object.entries().";
    const all = Array.isArray(records) ? records : [...requireIterable("parallelize's records", records, cure)];
    const partitions = optionalPartitionCount("parallelize", slices) ?? this.defaultParallelism;
    return new RDD(given(this.application, "parallelize", all, partitions));
  }

  /**
   * The integers from `start` up to but not including `end`. With one argument, from 0 up to that.
   * @example sc.range(2, 10, 3) // 2, 5, 8
   */
  range(start: number, end?: Optional<number>, step?: Optional<number>, slices?: Optional<number>): RDD<number> {
    requireInteger("range's start", start);
    const [from, to] = end === undefined || end === null ? [0, start] : [start, requireInteger("range's end", end)];
    const stride = requireInteger("range's step", step ?? 1);
    if (stride === 0) throw badArgument("range's step", "above or below 0", stride);
    const length = Math.max(
      0,
      Math.ceil(requireInteger("The distance from range's start to its end", to - from) / stride),
    );
    const partitions = optionalPartitionCount("range", slices) ?? this.defaultParallelism;
    return new RDD(range(this.application, from, stride, length, partitions));
  }

  /**
   * An RDD with no partitions and no records.
   * @example let all = sc.emptyRDD<string>();
   */
  emptyRDD<T = never>(): RDD<T> {
    return new RDD(given(this.application, "emptyRDD", [], 0));
  }

  /**
   * The records of all these RDDs.
   * @example sc.union([january, february, march])
   */
  union<T>(rdds: Iterable<RDD<T>>): RDD<T> {
    const parents = Array.from(requireIterable("union's argument", rdds, "Write sc.union([a, b])."), rdd =>
      RDD.lineageOf("union", rdd, this.application),
    );
    return parents.length === 0 ? this.emptyRDD() : new RDD(union(parents));
  }

  /**
   * Any other source: one partition for each split, whose records `read` gives in a task. A split is any record.
   * @example sc.fromPartitions([1, 2, 3], async page => (await fetch(`${api}?page=${page}`)).json())
   */
  fromPartitions<S, T>(splits: Iterable<Tupled<S>>, read: (split: S) => Records<Tupled<T>>): RDD<T> {
    const label = "fromPartitions";
    const all = [...requireIterable("fromPartitions's splits", splits)];
    if (all.length > 0) optionalPartitionCount(label, all.length);
    const fn = library("readSplit", userFunction(label, read));
    return new RDD(mapPartitions(label, [given(this.application, label, all, all.length)], fn));
  }

  /** @internal */
  protected source<T>(label: string, source: ListedSource): RDD<T> {
    return new RDD(listed(this.application, label, source));
  }
}
