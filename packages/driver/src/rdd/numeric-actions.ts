import { HibanaError } from "#base";
import type { ResultSink } from "#plan";
import { compareKeys } from "#records";
import { LIBRARY, type Moments } from "#runtime";
import { type Action, collectAction, runAction } from "../application/action.ts";
import { badArgument, requireInteger, requireNonNegative } from "../arguments.ts";
import { library } from "../lineage/closure.ts";
import type { Lineage } from "../lineage/lineage.ts";
import { mapPartitions, rereadable, step } from "../lineage/narrow.ts";
import { AggregateActions } from "./aggregate-actions.ts";
import { MAX_TIMEOUT_MS } from "./narrow-transformations.ts";
import type { RDD } from "./rdd.ts";
import type { Stats } from "./types.ts";

const MAX_BUCKETS = 10_000_000;
const OUT_OF_TIME = new HibanaError("An approximate action ran out of time.");

type Numeric = number | bigint;
type Histogram<Edge> = [edges: Edge[], counts: number[]];

function momentsOf(method: string, numbers: Lineage): Lineage {
  return mapPartitions(method, [numbers], library("moments"));
}

async function statsOf(method: string, numbers: Lineage): Promise<Stats> {
  const parts = await collectAction<Moments>(method, momentsOf(method, numbers));
  const { count, sum, squares, min, max } = LIBRARY.mergeMoments(parts);
  const variance = squares / count;
  const sampleVariance = count > 1 ? squares / (count - 1) : Number.NaN;
  const [stdev, sampleStdev] = [variance, sampleVariance].map(Math.sqrt);
  return { count, sum, mean: count === 0 ? 0 : sum / count, min, max, variance, stdev, sampleVariance, sampleStdev };
}

/** The result of each partition that is done in time, and the factor that scales them up to all the partitions. */
async function doneInTime<R>(
  method: string,
  lineage: Lineage,
  sink: ResultSink,
  timeoutMs: number,
  confidence: number,
): Promise<{ results: R[]; scale: number }> {
  requireNonNegative(`${method}'s timeoutMs`, timeoutMs);
  if (!(confidence >= 0 && confidence <= 1)) throw badArgument(`${method}'s confidence`, "from 0 to 1", confidence);
  return runAction(method, lineage, [], async action => {
    const done = new Map<number, R>();
    const partitions = await action.partitions();
    const timer = setTimeout(() => action.cancel(OUT_OF_TIME), Math.min(timeoutMs, MAX_TIMEOUT_MS));
    try {
      const results = await action.run<R>(sink, { onResult: (partition, [result]) => done.set(partition, result) });
      return { results: results.map(([result]) => result), scale: 1 };
    } catch (error) {
      if (error !== OUT_OF_TIME) throw error;
      return { results: [...done.values()], scale: partitions / Math.max(done.size, 1) };
    } finally {
      clearTimeout(timer);
    }
  });
}

async function evenEdges(action: Action, numbers: Lineage, buckets: number): Promise<number[]> {
  const measured = step("histogram", numbers, "filter", library("isMeasured"));
  const { count, min, max } = LIBRARY.mergeMoments(await action.collect({ of: momentsOf("histogram", measured) }));
  if (min === max || (buckets === 1 && count > 0)) return [min, max];
  const width = (max - min) / buckets;
  if (Number.isFinite(width)) return [...Array.from({ length: buckets }, (_, i) => i * width + min), max];
  const reason = count === 0 ? "an empty RDD" : "infinite numbers";
  throw new HibanaError(
    `histogram cannot choose buckets for ${reason}. Give it the edges, as in histogram([0, 10, 20]).`,
  );
}

function checkedEdges<Edge>(edges: readonly Edge[]): Edge[] {
  const rises = (edge: Edge, i: number): boolean =>
    LIBRARY.isMeasured(edge) && (i === 0 || compareKeys(edges[i - 1], edge) < 0);
  if (Array.isArray(edges) && edges.length >= 2 && edges.every(rises)) return [...edges];
  throw badArgument("histogram's buckets", "a count, or two or more edges in rising order with no null or NaN", edges);
}

/** Statistics of an RDD of numbers, and the actions that trade exactness for time. */
export abstract class NumericActions<T> extends AggregateActions<T> {
  /**
   * The sum, which is 0 if there are no records. Bigints are added exactly.
   * @example await sc.range(5).sum() // 10
   */
  sum(this: RDD<number>): Promise<number>;
  sum(this: RDD<Numeric>): Promise<Numeric>;
  async sum(): Promise<Numeric> {
    const add = library("addNumeric");
    const totals = await this.act("sum", [add], action => action.run({ kind: "fold", fn: add.shipped }));
    return totals.flat().reduce<Numeric>((sum, total) => LIBRARY.addNumeric(sum, total), 0);
  }

  /**
   * The count, sum, mean, spread and extremes, in one pass.
   * @example const { mean, stdev } = await latencies.stats();
   */
  async stats(this: RDD<Numeric>): Promise<Stats> {
    return statsOf("stats", this.lineage);
  }

  /**
   * The mean, which is 0 if there are no records.
   * @example await sc.range(5).mean() // 2
   */
  async mean(this: RDD<Numeric>): Promise<number> {
    return (await statsOf("mean", this.lineage)).mean;
  }

  /**
   * The variance of the records as a whole population.
   * @example await sc.range(5).variance() // 2
   */
  async variance(this: RDD<Numeric>): Promise<number> {
    return (await statsOf("variance", this.lineage)).variance;
  }

  /**
   * The square root of `variance`.
   * @example await sc.parallelize([1, 3]).stdev() // 1
   */
  async stdev(this: RDD<Numeric>): Promise<number> {
    return (await statsOf("stdev", this.lineage)).stdev;
  }

  /**
   * The variance of the records as a sample, which divides by one less than their number.
   * @example await sc.range(5).sampleVariance() // 2.5
   */
  async sampleVariance(this: RDD<Numeric>): Promise<number> {
    return (await statsOf("sampleVariance", this.lineage)).sampleVariance;
  }

  /**
   * The square root of `sampleVariance`.
   * @example await sc.range(3).sampleStdev() // 1
   */
  async sampleStdev(this: RDD<Numeric>): Promise<number> {
    return (await statsOf("sampleStdev", this.lineage)).sampleStdev;
  }

  /**
   * Counts the records in even buckets, or between the given edges. A bucket holds its lower edge, and the last one
   * its upper edge too. Null, NaN and records outside the edges are left out.
   * @example await sc.range(11).histogram(2) // [[0, 5, 10], [5, 6]]
   */
  histogram(this: RDD<Numeric | null | undefined>, buckets: number | readonly number[]): Promise<Histogram<number>>;
  histogram<Edge extends string | Date>(
    this: RDD<Edge | null | undefined>,
    edges: readonly Edge[],
  ): Promise<Histogram<Edge>>;
  async histogram(buckets: number | readonly unknown[]): Promise<Histogram<unknown>> {
    const given =
      typeof buckets === "number"
        ? requireInteger("histogram's number of buckets", buckets, 1, MAX_BUCKETS)
        : checkedEdges(buckets);
    const records = typeof given === "number" ? rereadable("histogram", this.lineage) : this.lineage;
    return runAction("histogram", records, [], async action => {
      const edges = typeof given === "number" ? await evenEdges(action, records, given) : given;
      const counted = mapPartitions("histogram", [records], library("countBuckets", edges));
      const parts = await action.collect<number[]>({ of: counted });
      return [edges, edges.slice(1).map((_, i) => parts.reduce((sum, counts) => sum + counts[i], 0))];
    });
  }

  /**
   * The count if it is known within `timeoutMs`, or else an estimate from the partitions done by then (0 if none is).
   * `confidence` is accepted as in Spark, where it sets only the bounds around the estimate.
   * @example await rdd.countApprox(1000)
   */
  async countApprox(timeoutMs: number, confidence = 0.95): Promise<number> {
    const { results, scale } = await doneInTime<number>(
      "countApprox",
      this.lineage,
      { kind: "count" },
      timeoutMs,
      confidence,
    );
    return Math.round(results.reduce((sum, count) => sum + count, 0) * scale);
  }

  /**
   * The sum, estimated as `countApprox` estimates the count.
   * @example await amounts.sumApprox(1000)
   */
  async sumApprox(this: RDD<Numeric>, timeoutMs: number, confidence = 0.95): Promise<number> {
    const moments = momentsOf("sumApprox", this.lineage);
    const { results, scale } = await doneInTime<Moments>(
      "sumApprox",
      moments,
      { kind: "collect" },
      timeoutMs,
      confidence,
    );
    return LIBRARY.mergeMoments(results).sum * scale;
  }

  /**
   * The mean of the partitions that are done within `timeoutMs`.
   * @example await amounts.meanApprox(1000)
   */
  async meanApprox(this: RDD<Numeric>, timeoutMs: number, confidence = 0.95): Promise<number> {
    const moments = momentsOf("meanApprox", this.lineage);
    const { results } = await doneInTime<Moments>("meanApprox", moments, { kind: "collect" }, timeoutMs, confidence);
    return LIBRARY.mergeMoments(results).mean;
  }
}
