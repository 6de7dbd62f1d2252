import { setTimeout as sleep } from "node:timers/promises";
import { type SparkContext, SparkSession, TaskContext } from "hibana";
import { afterAll, beforeAll, expect, test } from "vitest";

let spark: SparkSession;
let sc: SparkContext;

beforeAll(async () => {
  spark = await SparkSession.builder()
    .master("local[1]")
    .config("spark.task.maxFailures", 1)
    .config("spark.log.level", "OFF")
    .getOrCreate();
  sc = spark.sparkContext;
});
afterAll(() => spark.stop());

const numbers = (count: number) => sc.range(0, count, 1, 1);

test("results keep their order, with as many calls in flight as are allowed", async () => {
  let running = 0;
  const call = async (n: number) => {
    const together = ++running;
    await sleep((n * 7) % 5);
    running--;
    return [n, together];
  };
  const results = await numbers(40).mapAsync(call, { concurrency: 3 }).collect();
  expect(results.map(([n]) => n)).toEqual([...Array(40).keys()]);
  expect(Math.max(...results.map(([, together]) => together))).toBe(3);
});

test("each retry, and onError, gets the record as it first was, whether the function throws or rejects", async () => {
  const seen: number[] = [];
  const spoil = (record: { n: number }) => {
    seen.push(record.n++);
    if (seen.length === 1) throw new Error("thrown");
    return Promise.reject(new Error("rejected"));
  };
  const onError = (error: any, { n }: { n: number }) => [error.message, n, seen.join()];
  const results = sc.parallelize([{ n: 5 }], 1).mapAsync(spoil, { retries: 1, onError });
  expect(await results.collect()).toEqual([["rejected", 5, "5,5"]]);
});

test("a call that runs out of time is aborted, and what it gives later is ignored", async () => {
  const signals: AbortSignal[] = [];
  let finishFirst: (value: string) => void;
  const call = async () => {
    signals.push(TaskContext.get().signal);
    if (signals.length === 1) return new Promise(resolve => (finishFirst = resolve));
    finishFirst("late");
    for (let turn = 0; turn < 10; turn++) await null;
    return signals.map(({ reason }) => reason?.name ?? "open").join();
  };
  expect(await numbers(1).mapAsync(call, { timeoutMs: 20, retries: 1 }).collect()).toEqual(["TimeoutError,open"]);
});

test("an error of the function, of onError or of an earlier step fails the job", async () => {
  const fail = (message: string) => async (): Promise<number> => {
    throw new Error(message);
  };
  await expect(numbers(20).mapAsync(fail("call")).count()).rejects.toThrow(/call/);
  const handled = numbers(20).mapAsync(fail("call"), { onError: fail("handler") });
  await expect(handled.count()).rejects.toThrow(/handler/);
  const upstream = numbers(20).map(fail("earlier"));
  await expect(upstream.mapAsync(async n => n, { onError: () => 0 }).count()).rejects.toThrow(/earlier/);
});
