// Faults of tasks and of block files, in local mode.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { JobCancelledError, type SparkContext, SparkSession, TaskContext } from "hibana";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { eventually } from "../support/cluster.mjs";
import { ascending, blockFiles, counting, createProbe, DAMAGE, upTo } from "./probe.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-faults-"));
let spark: SparkSession;
let sc: SparkContext;
let probe: ReturnType<typeof createProbe>;

beforeAll(async () => {
  spark = await SparkSession.builder()
    .master("local[2]")
    .config("spark.local.dir", folder)
    .config("spark.log.level", "ERROR")
    .config("hibana.task.killGrace", "100ms")
    .getOrCreate();
  sc = spark.sparkContext;
});
afterAll(async () => {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
});
beforeEach(() => {
  probe = createProbe();
  return () => probe.remove();
});

const numbers = (count = 1000, partitions = 4) => sc.range(0, count, 1, partitions);
const isFirstAttempt = () => TaskContext.get().attemptNumber === 0;

/** Runs an action, and gives the block files that it leaves. */
async function blocksOf(action: () => Promise<unknown>) {
  const before = blockFiles(folder);
  await action();
  return blockFiles(folder).filter(file => !before.includes(file));
}

describe("a task that fails everywhere", () => {
  test("by throwing rejects with its partition and last cause, and the next job runs", async () => {
    const job = numbers().foreach(n => {
      if (n === 600) throw new Error(`attempt ${TaskContext.get().attemptNumber}`);
    });
    await expect(job).rejects.toMatchObject({ partition: 2, attempts: 4, cause: { message: "attempt 3" } });
    expect(await numbers().count()).toBe(1000);
  });

  test("by killing its process does the same, and its neighbours are not charged", async () => {
    const job = numbers(40, 40).foreach(n => n === 20 && process.kill(process.pid, "SIGKILL"));
    await expect(job).rejects.toMatchObject({
      partition: 20,
      attempts: 4,
      message: expect.stringContaining("SIGKILL"),
    });
    expect(await numbers().count()).toBe(1000);
  });
});

describe("cancelling", () => {
  test("one of two jobs that share a stage lets the other finish, with each map run once", async () => {
    const shared = numbers().mapPartitions(probe.holding("map")).repartition(2);
    sc.setJobGroup("first", "");
    const first = shared.count();
    await eventually(() => probe.notes("map").length === 2);
    sc.setJobGroup("second", "");
    const second = shared.sum();
    await eventually(() => sc.statusTracker().getActiveJobIds().length === 2);
    sc.cancelJobGroup("first");
    await expect(first).rejects.toThrow(JobCancelledError);
    probe.open("map");
    expect(await second).toBe(499_500);
    expect(probe.notes("map")).toHaveLength(4);
  });
});

describe("accumulators give the total of a run with no failure", () => {
  test("when a task caches its block and then fails", async () => {
    const seen = sc.longAccumulator();
    const cached = numbers().map(counting(seen)).cache();
    await cached.foreachPartition(items => {
      if ([...items].length > 0 && isFirstAttempt()) throw new Error("after caching");
    });
    expect(seen.value).toBe(1000);
  });

  test("when the map stage of an earlier action runs again", async () => {
    const seen = sc.longAccumulator();
    const shuffled = numbers().map(counting(seen)).repartition(2);
    for (const file of await blocksOf(() => shuffled.count())) DAMAGE.deleted(file);
    expect(await shuffled.count()).toBe(1000);
    expect(seen.value).toBe(1000);
  });

  test("when two actions at once need the same cache", async () => {
    const seen = sc.longAccumulator();
    const cached = numbers().map(counting(seen)).cache();
    expect(await Promise.all([cached.count(), cached.sum()])).toEqual([1000, 499_500]);
    expect(seen.value).toBe(1000);
  });
});

describe("the path of errors", () => {
  test("carries the message of an error that holds what cannot be serialized", async () => {
    const job = numbers().foreach(() => {
      const error = Object.assign(new Error("the original"), { retry() {}, pending: Promise.resolve() });
      throw Object.assign(error, { cause: error });
    });
    await expect(job).rejects.toThrow("the original");
  });

  test("survives a thrown value that cannot even be made a string", async () => {
    const job = numbers().foreach(() => {
      throw Object.create(null);
    });
    await expect(job).rejects.toMatchObject({ attempts: 4 });
  });

  test("carries what a merge on the driver throws", async () => {
    const driver = process.pid;
    const add = (a: number, b: number) => {
      if (process.pid === driver) throw new Error("on the driver");
      return a + b;
    };
    const total = sc.accumulator(0, add);
    await expect(numbers().foreach(n => total.add(n))).rejects.toThrow("on the driver");
    await expect(numbers().reduce(add)).rejects.toThrow("on the driver");
    expect(await numbers().count()).toBe(1000);
  });

  test("does not retry a result that cannot be serialized", async () => {
    const job = numbers(1, 1).map(() => () => {});
    await expect(job.collect()).rejects.toMatchObject({ attempts: 1, message: expect.stringContaining("function") });
  });
});

test("10,000 chained transformations run", async () => {
  let rdd = numbers(10, 2);
  for (let i = 0; i < 10_000; i++) rdd = rdd.map(n => n + 1);
  expect(await rdd.sum()).toBe(100_045);
});

test("what a task is sent stops growing once the lineage is checkpointed", async () => {
  sc.setCheckpointDir(probe.folder);
  const sizes: number[] = [];
  let rdd = numbers(10, 2);
  for (let round = 0; round < 3; round++) {
    for (let i = 0; i < 20; i++) rdd = rdd.map(n => n + 1);
    rdd.checkpoint();
    await rdd.count();
    const stop = (sc as any).application.engine.subscribe((event: any) => {
      if (event.type === "stage-submitted") sizes.push(event.nodes.length);
    });
    expect(await rdd.sum().finally(stop)).toBe(45 + 200 * (round + 1));
  }
  expect(sizes).toEqual([sizes[0], sizes[0], sizes[0]]);
  expect(sizes[0]).toBeLessThan(5);
});

describe.each(Object.entries(DAMAGE))("a block file that is %s", (_, damage) => {
  test("has its one map task run again, however many reducers read it", async () => {
    const shuffled = numbers(20_000).mapPartitions(probe.noting("map")).repartition(8);
    damage((await blocksOf(() => shuffled.count()))[1]);
    expect(ascending(await shuffled.collect())).toEqual(upTo(20_000));
    expect(probe.notes("map")).toHaveLength(5);
  });

  test("is computed again if it was cached", async () => {
    const cached = numbers(20_000).mapPartitions(probe.noting("source")).cache();
    damage((await blocksOf(() => cached.count()))[1]);
    expect(await cached.collect()).toEqual(upTo(20_000));
    expect(probe.notes("source")).toHaveLength(5);
  });
});

test("ten records repartitioned 2,001 ways all arrive", async () => {
  expect(ascending(await numbers(10, 2).repartition(2001).collect())).toEqual(upTo(10));
});

test("a task that swallows a failed read does not succeed on part of its input", async () => {
  const shuffled = numbers(20_000).repartition(1);
  DAMAGE.altered((await blocksOf(() => shuffled.count()))[3]);
  const counts = shuffled.mapPartitions(items => {
    let count = 0;
    try {
      for (const _ of items) count++;
    } catch {}
    return [count];
  });
  expect(await counts.collect()).toEqual([20_000]);
});

test("an input that is damaged each time it is made ends the job, with the cause", async () => {
  const before = blockFiles(folder);
  // Large enough that most of it is still unread when the function starts.
  const vandal = numbers(1_000_000, 1)
    .mapPartitions(probe.noting("map"))
    .repartition(1)
    .mapPartitions(items => {
      for (const file of blockFiles(folder)) if (!before.includes(file)) DAMAGE.truncated(file);
      return [[...items].length];
    });
  await expect(vandal.collect()).rejects.toThrow("could not read its input 4 times in a row");
  expect(probe.notes("map")).toHaveLength(4);
});

test("repeating an action on a shuffle changes nothing", async () => {
  const groups = numbers().groupBy(n => n % 7, 3);
  const first = await groups.collect();
  expect(first.flatMap(([, members]) => members)).toHaveLength(1000);
  expect(await Promise.all([groups.collect(), groups.collect()])).toEqual([first, first]);
});

test("a recomputed partition uses the captured values of its first run", async () => {
  let factor = 2;
  const shuffled = numbers()
    .map(n => n * factor)
    .repartition(2);
  const files = await blocksOf(() => shuffled.count());
  factor = 3;
  DAMAGE.deleted(files[0]);
  expect(await shuffled.sum()).toBe(999_000);
});

test("random keys that change under an iterator which has yielded are an error, not a mixture", async () => {
  const scattered = numbers()
    .keyBy(() => Math.random())
    .partitionBy(2);
  const iterator = scattered.toLocalIterator()[Symbol.asyncIterator]();
  DAMAGE.deleted((await blocksOf(() => iterator.next()))[0]);
  const readRest = async () => {
    while (!(await iterator.next()).done);
  };
  await expect(readRest()).rejects.toThrow("came out differently");
});

test("an early exit, an error and a cancellation leave no block behind", async () => {
  const large = numbers(4000, 2).map(n => `${n}`.padEnd(1000));
  const before = blockFiles(folder);
  await large.take(1500);
  for await (const _ of large.toLocalIterator()) break;
  const failing = large.map(text => (Number(text) < 3999 ? text : JSON.parse("{")));
  await expect(failing.collect()).rejects.toThrow("JSON");
  const cancelled = large.mapPartitions(probe.holding("for ever", partition => partition === 1)).collect();
  await eventually(() => probe.notes("for ever").length > 0);
  sc.cancelAllJobs();
  await expect(cancelled).rejects.toThrow(JobCancelledError);
  await expect.poll(() => blockFiles(folder).filter(file => !before.includes(file)), { timeout: 30_000 }).toEqual([]);
});
