import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { SparkSession } from "hibana";
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from "vitest";

const spark = await SparkSession.builder().master("local[2]").config("spark.task.maxFailures", 1).getOrCreate();
const sc = spark.sparkContext;
afterAll(() => spark.stop());
afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

const inTask = <T>(fn: () => T) => sc.range(0, 1, 1, 1).map(fn).first();
const causeOf = (fn: () => unknown): Promise<any> => inTask(fn).catch(error => error.cause);

describe("a class is seen as of each function's own action", () => {
  test("along a chain that is computed again, with iterators and promises in it", async () => {
    let step = 0;
    class Walker {
      static scale = 1;
      at: number;
      constructor(at: number) {
        this.at = at;
      }
      next() {
        return new Walker(this.at + step * Walker.scale);
      }
    }
    let walkers = sc.range(0, 2, 1, 2).map(at => new Walker(at));
    for (step = 1; step <= 4; step++) {
      Walker.scale = 10 ** step;
      if (step === 1) walkers = walkers.map(walker => walker.next());
      if (step === 2) walkers = walkers.map(async walker => (await walker).next());
      if (step === 3) walkers = walkers.map(walker => walker.next()).repartition(2);
      if (step === 4)
        walkers = walkers.mapPartitions(function* (all) {
          for (const walker of all) yield walker.next();
        });
      await walkers.count();
    }
    Walker.scale = 100_000;
    expect((await walkers.map(walker => walker.next().at).collect()).sort()).toEqual([543_210, 543_211]);
  });

  test("by actions that are started together, and when the class is frozen or in a broadcast", async () => {
    let centre = 0;
    class Point {
      static limits = { most: 1000 };
      x: number;
      constructor(x: number) {
        this.x = x;
      }
      distance() {
        return Math.min(Math.abs(this.x - centre), Point.limits.most);
      }
    }
    Object.freeze(Point);
    const shared = sc.broadcast(new Point(1));
    const points = sc.parallelize([new Point(1), new Point(2)], 1);
    const sums = [0, 10, 100].map(at => {
      centre = at;
      return points.map(point => point.distance()).sum();
    });
    expect(await Promise.all(sums)).toEqual([3, 17, 197]);
    expect(await inTask(() => shared.value.distance())).toBe(99);
    Point.limits.most = 5;
    expect(await points.map(point => point.distance()).sum()).toBe(10);
  });
});

test("functions from two calls of a factory, put in one object, are refused", async () => {
  function counter() {
    let n = 0;
    return { up: () => ++n, read: () => n };
  }
  const mixed = { raise: counter().up, look: counter().read };
  await expect(inTask(() => [mixed.raise(), mixed.look()])).rejects.toThrow(/may or may not share it/);
  const whole = counter();
  const renamed = { more: whole.up, now: whole.read };
  expect(await inTask(() => [whole.up(), whole.read()])).toEqual([1, 1]);
  expect(await inTask(() => [renamed.more(), renamed.now()])).toEqual([1, 1]);
});

describe("the driver's process", () => {
  test("a variable that is not passed is refused, however its name is found", async () => {
    vi.stubEnv("RATE", "3");
    const [name, { env }, config] = ["RATE", process, { env: process.env }];
    const reads = [
      () => process.env[name],
      () => env[name],
      () => name in config.env,
      () => globalThis.process.env[name],
    ];
    for (const read of reads) await expect(inTask<unknown>(read)).rejects.toThrow(/process\.env\.RATE.*--env RATE/);
    expect(await inTask(() => [process.env[`${name}_OTHER`], typeof process.cwd()])).toEqual([undefined, "string"]);
  });

  test("arguments and a time zone that is set late travel", async () => {
    vi.stubEnv("TZ", "Asia/Tokyo");
    expect(await inTask(() => [process.argv, new Date(0).getHours()])).toEqual([process.argv, 9]);
  });

  test("a global travels by its name, and is refused by a computed one", async () => {
    vi.stubGlobal("SETTINGS", { factor: 2 });
    const name = "SETTINGS";
    expect(await inTask(() => [(globalThis as any).SETTINGS?.factor, (global as any).ABSENT])).toEqual([2, undefined]);
    await expect(inTask(() => (globalThis as any)[name])).rejects.toThrow(/globalThis\.SETTINGS/);
  });

  test("actions end under fake timers, whose dates are ordinary records", async () => {
    vi.useFakeTimers({
      now: 5000,
      toFake: ["setTimeout", "setImmediate", "setInterval", "Date", "hrtime", "performance"],
    });
    const now = new Date();
    const pairs = sc.parallelize([now, now], 2).map(date => [date, now.getTime()] as [Date, number]);
    expect(await pairs.reduceByKey((a, b) => a + b).collect()).toEqual([[now, 10_000]]);
    expect(await spark.createDataFrame([{ now }]).collect()).toEqual([{ now }]);
  });
});

describe("serializers", () => {
  class Money {
    static ZERO = new Money(0);
    #cents: number;
    constructor(cents: number) {
      this.#cents = cents;
    }
    plus(other: Money) {
      return new Money(this.#cents + other.#cents + Money.ZERO.#cents);
    }
    get cents() {
      return this.#cents;
    }
  }
  class Wallet {
    #coins: Money[];
    #total: number;
    constructor(coins: Money[]) {
      this.#coins = coins;
      this.#total = coins.reduce((sum, coin) => sum.plus(coin), Money.ZERO).cents;
    }
    get parts() {
      return { coins: this.#coins, total: this.#total };
    }
  }
  const register = () => {
    sc.registerSerializer(Money, { encode: money => money.cents, decode: cents => new Money(cents) });
    sc.registerSerializer(Wallet, { encode: wallet => wallet.parts, decode: ({ coins }) => new Wallet(coins) });
  };

  test("the refusal names the cure, after which nested instances are captured and broadcast", async () => {
    const wallet = new Wallet([new Money(1), new Money(2)]);
    await expect(inTask(() => wallet.parts.total)).rejects.toThrow("sc.registerSerializer(Wallet");
    register();
    const shared = sc.broadcast(new Map([["mine", wallet]]));
    expect(await inTask(() => [wallet.parts.total, shared.value.get("mine")!.parts.total])).toEqual([3, 3]);
  });

  test("instances are keys, values, zeros and the records of object files", async () => {
    register();
    const pairs = sc.range(0, 6, 1, 3).map(n => [new Money(n % 2), new Money(n)] as [Money, Money]);
    const totals = await pairs.foldByKey(Money.ZERO, (a, b) => a.plus(b)).collectAsMap();
    expect([totals.size, totals.get(new Money(0))!.cents, totals.get(new Money(1))!.cents]).toEqual([2, 6, 9]);
    expect(await pairs.join(sc.parallelize([[new Money(1), "odd"]] as [Money, string][])).count()).toBe(3);
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-serializers-"));
    onTestFinished(() => fs.rmSync(folder, { recursive: true }));
    await pairs.keys().distinct().saveAsObjectFile(`${folder}/keys`);
    expect((await sc.objectFile<Money>(`${folder}/keys`).collect()).map(key => key.cents).sort()).toEqual([0, 1]);
  });

  test("URLs need none", async () => {
    const urls = ["b", "a", "b"].map(page => new URL(`https://example.com/${page}`));
    const sorted = await sc
      .parallelize(urls, 2)
      .distinct()
      .sortBy(url => url)
      .collect();
    expect(sorted.map(url => url.pathname)).toEqual(["/a", "/b"]);
  });

  test("mistaken registrations are refused", async () => {
    const methods = { encode: String, decode: (text: string) => text as never };
    expect(() => sc.registerSerializer(Date, methods)).toThrow("Date travels as it is");
    expect(() => sc.registerSerializer("Money" as never, methods)).toThrow("takes a class");
    class Used {}
    await sc.parallelize([new Used()]).count();
    expect(() => sc.registerSerializer(Used, methods)).toThrow("before its first use");
  });
});

describe("a task's error", () => {
  test("keeps its class, its cause and the fields that can travel", async () => {
    class Throttled extends Error {}
    const cause = await causeOf(() => {
      const response = { status: 429, retry() {} };
      throw Object.assign(new Throttled("slow down", { cause: new RangeError("quota") }), { response, retry() {} });
    });
    expect(cause).toBeInstanceOf(Throttled);
    expect([cause.message, { ...cause }]).toEqual(["slow down", { response: { status: 429 } }]);
    expect(cause.cause).toBeInstanceOf(RangeError);
    expect(cause.stack).toContain("driver-state.test.ts");
  });

  test("keeps the fields of Node's errors, and of a thrown object", async () => {
    expect(await causeOf(() => fs.readFileSync("/no/such"))).toMatchObject({ code: "ENOENT", path: "/no/such" });
    expect(await causeOf(() => Promise.reject({ status: 404 }))).toMatchObject({ status: 404 });
  });
});

test("a task cannot change a broadcast's objects", async () => {
  const shared = sc.broadcast({ users: new Map([["a", { visits: 1 }]]), sizes: [2.5, 1.5], Math });
  const changes = [
    () => shared.value.users.get("a")!.visits++,
    () => shared.value.users.clear(),
    () => shared.value.sizes.sort(),
  ];
  for (const change of changes) await expect(inTask<unknown>(change)).rejects.toThrow("Change a copy");
  const read = () => [shared.value.sizes.toSorted(), Object.isFrozen(shared.value.sizes), Object.isFrozen(Math)];
  expect(await inTask(read)).toEqual([[1.5, 2.5], false, false]);
  const users = sc.range(0, 4, 1, 1).map(() => ["a", shared.value.users.get("a")!] as [string, { visits: number }]);
  const merged = users.reduceByKey((a, b) => Object.assign(a, { visits: a.visits + b.visits }));
  expect(await merged.collect()).toEqual([["a", { visits: 4 }]]);
});

test("results equal plain maps", async () => {
  expect(await sc.parallelize(["a", "a"]).countByValue()).toStrictEqual(new Map([["a", 2]]));
  const counts = await sc.parallelize([[1, 2]]).countByValue();
  expect(counts).toStrictEqual(new Map([[[1, 2], 1]]));
  expect(counts.get([1, 2])).toBe(1);
  const shared = sc.broadcast(counts);
  expect(await inTask(() => [counts.get([1, 2]), shared.value.get([1, 2])])).toEqual([1, 1]);
  await expect(inTask(() => shared.value.clear())).rejects.toThrow("Change a copy");
});
