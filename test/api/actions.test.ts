import assert from "node:assert";
import { setTimeout } from "node:timers/promises";
import { HibanaError, JobCancelledError, JobFailedError, TaskContext } from "hibana";
import { describe, expect, test, vi } from "vitest";
import { add, localContext } from "./session.ts";

const sc = await localContext();
const forever = () => setTimeout(600_000, 0, { signal: TaskContext.get().signal });

test("every way of folding keeps the order of records", async () => {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const rdd = sc.parallelize(letters, 30);
  const join = (a, b) => a + b;
  const folds = [rdd.reduce(join), rdd.fold("", join), rdd.treeReduce(join, 3), rdd.treeAggregate("", join, join)];
  expect(await Promise.all(folds)).toEqual(folds.map(() => letters.join("")));
});

test("a key function may have a second parameter if it is built in, or has a default", async () => {
  function numberIn(text, base = 10) {
    return parseInt(text, base);
  }
  for (const key of [parseInt, numberIn]) {
    expect(await sc.parallelize(["10", "9"]).sortBy(key).collect()).toEqual(["9", "10"]);
  }
});

test("sampleByKey finds number keys among an object's fields", async () => {
  const byParity = sc.range(4).keyBy(n => n % 2);
  expect(await byParity.sampleByKey(false, { 0: 0, 1: 1 }).values().collect()).toEqual([1, 3]);
});

class Path extends Array {
  constructor(label, ...steps) {
    super();
    this.label = label;
    this.push(...steps);
  }
}

test.each([
  ["a match", () => /(?<word>[a-z]+) (\d+)/d.exec("- ab 12")],
  ["a match of two items", () => "- ab".match(/(?<word>[a-z]+)/)],
  ["a list of matches", () => [..."a b c".matchAll(/\w/g)]],
  ["an instance of a subclass of Array", () => new Path("home", 1, 2)],
])("%s keeps its named fields", async (_, make) => {
  // The first record gives the encoder and the copier a shape that the items of the others fit.
  const made = sc.range(0, 3, 1, 1).map(n => (n === 0 ? Array.from(make(), item => item.slice?.() ?? item) : make()));
  const rest = sc.range(0, 3, 1, 1).map(make);
  const copies = [
    (await made.collect())[2],
    (
      await made
        .map(value => value)
        .cache()
        .collect()
    )[2],
    await made.reduce((_, last) => last),
    await made
      .keyBy(() => 0)
      .reduceByKey((_, last) => last)
      .values()
      .first(),
    await rest.distinct().first(),
    await sc.parallelize([make()]).first(),
  ];
  for (const copy of copies) assert.deepStrictEqual(copy, make());
});

test("actions keep their own copy of a record that its source reuses", async () => {
  const box = { n: 0 };
  const rdd = sc.range(0, 40, 1, 2).map(n => Object.assign(box, { n }));
  expect(await rdd.top(2, ({ n }) => n % 20)).toEqual([{ n: 19 }, { n: 39 }]);
  expect(await rdd.treeReduce((a, b) => (a.n <= b.n ? a : b))).toEqual({ n: 0 });
  expect(await rdd.reduce((a, b) => (a.n <= b.n ? a : b))).toEqual({ n: 0 });
  expect((await rdd.countByValue()).size).toBe(40);
});

test("numeric actions add bigints exactly, and show a record that is no number", async () => {
  expect(await sc.parallelize([2n ** 60n, 1, 2n], 4).sum()).toBe(2n ** 60n + 3n);
  for (const method of ["sum", "mean"]) await expect(sc.parallelize(["12"])[method]()).rejects.toThrow(/numbers.*12/);
  expect(await sc.parallelize(["a", "b", "d"]).histogram(["a", "c", "d"])).toEqual([
    ["a", "c", "d"],
    [2, 1],
  ]);
});

test("takeSample draws evenly, with and without replacement", async () => {
  const counts = new Array(10).fill(0);
  for (const n of await sc.range(0, 10, 1, 3).takeSample(true, 10_000, 1)) counts[n]++;
  for (const count of counts) expect(Math.abs(count - 1000)).toBeLessThan(150);
  const drawn = await sc.range(0, 100_000, 1, 3).takeSample(false, 1000, 1);
  expect(new Set(drawn).size).toBe(1000);
  expect(Math.abs(drawn.slice(0, 500).reduce(add) / 500 - 50_000)).toBeLessThan(5000);
});

test("countApproxDistinct is within its error at every size", async () => {
  for (const size of [0, 1, 10, 1000, 300_000]) {
    const estimate = await sc
      .range(size)
      .map(i => [i, "x"])
      .countApproxDistinct(0.01);
    expect(Math.abs(estimate - size)).toBeLessThanOrEqual(0.04 * size);
  }
});

test("an approximate action scales up the partitions that were done in time", async () => {
  const rdd = sc.range(0, 10, 1, 2).map(n => (n < 5 ? 2 : forever()));
  let timeoutMs = 50;
  while ((await rdd.countApprox((timeoutMs *= 2))) === 0);
  await vi.waitFor(async () => expect(await rdd.sumApprox(timeoutMs)).toBe(20), 30_000);
});

test("leaving toLocalIterator early computes no more partitions", async () => {
  const calls = sc.longAccumulator();
  for await (const n of sc
    .range(0, 30, 1, 3)
    .map(n => calls.add(1) ?? n)
    .toLocalIterator())
    if (n === 10) break;
  expect(calls.value).toBeLessThanOrEqual(20);
  expect(sc.statusTracker().getActiveJobIds()).toEqual([]);
});

describe("pipe", () => {
  const words = sc.parallelize(["né", "$HOME *"], 1);

  test("passes text through untouched, and may stop reading", async () => {
    expect(await words.pipe("cat").collect()).toEqual(["né", "$HOME *"]);
    expect(await words.pipe("echo $HOME '*' | cat").collect()).toEqual(["$HOME * | cat"]);
    expect(await sc.range(0, 1e6, 1, 1).pipe(["head", "-n", "2"]).collect()).toEqual(["0", "1"]);
    expect(await sc.range(0, 1e6, 1, 1).pipe("cat").take(1)).toEqual(["0"]);
  });

  test("fails for a bad status, a missing program or a failing input", async () => {
    await expect(words.pipe("sh -c 'cat; exit 3'").count()).rejects.toThrow(/status 3/);
    expect(await words.pipe("grep absent", null, false).collect()).toEqual([]);
    await expect(words.pipe("no-such-program").count()).rejects.toThrow(/could not start no-such-program/);
    await expect(
      words
        .map(text => JSON.parse(text))
        .pipe("cat")
        .count(),
    ).rejects.toThrow(/JSON/);
  });
});

test("a task's error has the user's message, line and code, and the next job runs", async () => {
  const fail = () => {
    throw Object.assign(new RangeError("too big"), { code: "E_BIG" });
  };
  const error = await sc
    .range(0, 1, 1, 1)
    .map(fail)
    .count()
    .catch(error => error);
  expect(error).toBeInstanceOf(JobFailedError);
  expect(error.message).toMatch(
    /^RangeError: too big\n\s+at .*actions.test.ts:\d+.*4 times.*count at actions.test.ts/s,
  );
  expect(error).toMatchObject({ partition: 0, attempts: 4, cause: { name: "RangeError", code: "E_BIG" } });
  expect(await sc.range(3).count()).toBe(3);
});

test("cancelling a group ends its actions and no others", async () => {
  const tracker = sc.statusTracker();
  const doomed = sc.withJobGroup("doomed", async () => {
    await null;
    return sc.range(0, 1, 1, 1).map(forever).count();
  });
  const spared = sc
    .range(0, 2, 1, 2)
    .map(x => setTimeout(50, x))
    .collect();
  await vi.waitFor(() => expect(tracker.getJobIdsForGroup("doomed")).toHaveLength(1), 30_000);
  sc.cancelJobGroup("doomed");
  await expect(doomed).rejects.toThrow(JobCancelledError);
  expect(await spared).toEqual([0, 1]);
  expect(tracker.getJobInfo(tracker.getJobIdsForGroup("doomed")[0])?.status).toBe("FAILED");
});

test("an action takes over a sort's sampling from one that is cancelled", async () => {
  const sorted = sc
    .range(0, 4, 1, 2)
    .map(x => setTimeout(30, -x))
    .sortBy(x => x);
  const doomed = sc.withJobGroup("first", () => sorted.collect());
  const spared = sorted.collect();
  await vi.waitFor(() => expect(sc.statusTracker().getJobIdsForGroup("first")).not.toEqual([]), {
    interval: 1,
    timeout: 30_000,
  });
  sc.cancelJobGroup("first");
  await doomed.catch(error => expect(error).toBeInstanceOf(JobCancelledError));
  expect(await spared).toEqual([-3, -2, -1, -0]);
});

const numbers: any = sc.range(3);
const pairs: any = sc.parallelize(
  [
    [1, 1],
    [1, 2],
  ],
  1,
);

function descending(a, b) {
  return b - a;
}

const Versions = {
  compare(a, b) {
    return a < b ? -1 : 1;
  },
};

test.each<[() => unknown, RegExp]>([
  [() => sc.parallelize({ a: 1 } as any), /Object.entries/],
  [() => sc.parallelize(Promise.resolve([1]) as any), /await missing/],
  [() => sc.parallelize([1], 1.5), /whole number from 1/],
  [() => sc.parallelize([() => 1]), /function/],
  [() => sc.range(0.5), /whole number/],
  [() => sc.union(numbers), /\[a, b\]/],
  [() => sc.setLogLevel("loud" as any), /WARN/],
  [() => sc.longAccumulator().add(0.5), /whole number/],
  [() => sc.runJob(numbers, items => items, [2]), /from 0 to 1/],
  [() => numbers.map("length"), /must be a function/],
  [() => numbers.union([1]), /parallelize/],
  [() => numbers.take(), /take's count/],
  [() => numbers.sample(0.5), /true or false/],
  [() => numbers.sortBy(x => x, 4), /order of the arguments/],
  [() => numbers.sortBy((a, b) => b - a), /not a comparator/],
  [() => numbers.sortBy(descending), /not a comparator.*x => f\(x\)/],
  [() => numbers.top(1, Versions.compare), /not a comparator/],
  [() => numbers.takeOrdered(1, (a, b) => b - a), /not a comparator/],
  [() => numbers.max(({ x }, { x: y }) => x - y), /not a comparator/],
  [() => pairs.sortByKey(true, 2, (a, b) => a.localeCompare(b)), /not a comparator/],
  [() => numbers.reduce(add, 100), /fold\(zero, f\)/],
  [() => numbers.union(numbers, numbers), /sc\.union/],
  [() => numbers.map(() => new AbortController()).collect(), /built-in AbortController.*plain data/],
  [
    () =>
      numbers
        .map(n => new Blob([`${n}`]))
        .distinct()
        .count(),
    /built-in Blob.*plain data/,
  ],
  [() => sc.parallelize([new Map().keys()]).count(), /built-in Map Iterator.*Spread/],
  [() => numbers.map(function* () {}).reduce(a => a), /built-in Generator.*Spread/],
  [() => numbers.randomSplit([0, 0]), /above 0/],
  [() => numbers.mapAsync(x => x, { rate: 5 }), /no option "rate".*ratePerSecond/],
  [() => numbers.withLimits({ maxTasks: 0 }), /at least 1/],
  [() => numbers.persist("DISK_ONLY"), /StorageLevel/],
  [() => numbers.checkpoint(), /setCheckpointDir/],
  [() => numbers.reduce(async (a, b) => a + b), /async/],
  [() => numbers.reduce(a => Promise.resolve(a)), /promise/],
  [() => numbers.top(1, x => Promise.resolve(x)), /promise/],
  [() => numbers.collectAsMap(), /pair/],
  [() => sc.parallelize(["ab"] as any[]).lookup("a"), /pair/],
  [() => pairs.sampleByKey(false, { 2: 1 }).count(), /no fraction for the key 1/],
  [() => pairs.partitionBy(2, () => 0.5).count(), /integer/],
])("bad input gets a message that names the cure: %s", async (mistake, message) => {
  const error = await (async () => mistake())().catch(error => error);
  expect(error).toBeInstanceOf(HibanaError);
  expect(error).not.toHaveProperty("message", expect.stringContaining("/dist/"));
  expect(error).toHaveProperty("message", expect.stringMatching(message));
});

class Matrix extends Float64Array {
  constructor(rows, items) {
    super(items);
    this.rows = rows;
  }
  get shape() {
    return `${this.rows} by ${this.length / this.rows}, from ${this[0]}`;
  }
}

test("an instance of a subclass of a typed array keeps its class and its fields", async () => {
  const made = sc.range(0, 3, 1, 1).map(n => new Matrix(2, [n, 0, 0, 0, 0, 0]));
  const copies = [
    (await made.repartition(1).collect())[2],
    await made.reduce((_, last) => last),
    await made.fold(new Matrix(1, [9]), (_, last) => last),
  ];
  expect(copies.map(({ shape }) => shape)).toEqual(Array(3).fill("2 by 3, from 2"));
});
