import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { SparkSession, TaskContext } from "hibana";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually, temporaryFolder } from "../../packages/executor/test/harness.ts";
import { isRunning } from "../support/processes.mjs";

let spark: SparkSession;
let sc: SparkSession["sparkContext"];

beforeAll(async () => {
  vi.stubEnv("HIBANA_TOKEN", "the-token");
  vi.stubEnv("NOT_PASSED", "secret");
  vi.stubEnv("NODE_OPTIONS", "--title=driver");
  spark = await SparkSession.builder()
    .master("local[2]")
    .config("spark.executor.memory", "400m")
    .config("spark.task.maxFailures", 1)
    .config("hibana.task.killGrace", "100ms")
    .config("spark.executorEnv.PASSED", "yes")
    .getOrCreate();
  sc = spark.sparkContext;
});

afterAll(async () => {
  vi.unstubAllEnvs();
  await spark.stop();
});

const inTask = async f => (await sc.parallelize([0], 1).map(f).collect())[0];

/** Finishes only if two tasks run at the same time. */
function meet(folder: string) {
  return sc.parallelize([0, 1], 2).foreach(n => {
    fs.writeFileSync(path.join(folder, `here${n}`), "");
    while (!fs.existsSync(path.join(folder, `here${1 - n}`)));
  });
}

describe("a task fails with a message that says why, and the next job runs, when it", () => {
  test.each([
    ["calls process.exit", /process\.exit\(3\)/, () => process.exit(3)],
    ["throws from a timer", /Uncaught error.*late/, () => new Promise(() => setTimeout(() => JSON.parse("late"), 1))],
    [
      "leaves a rejection unhandled",
      /Unhandled promise rejection.*stray/,
      () => void Promise.reject(new Error("stray")),
    ],
    ["awaits what can never settle", /can never settle/, () => new Promise(() => {})],
    [
      "fills a disk",
      /disk is full/,
      () => {
        throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
      },
    ],
    [
      "fills its heap with objects",
      /out of memory/,
      () => {
        for (const all: object[] = []; ; ) all.push({ n: all.length });
      },
    ],
    [
      "grows one array for ever",
      /out of memory/,
      () => {
        for (const all: number[] = []; ; ) all.push(0.5);
      },
    ],
  ])("%s", async (_name, message, f) => {
    await expect(inTask(f)).rejects.toThrow(message);
    expect(await sc.range(100).count()).toBe(100);
  });

  test.runIf(process.platform === "linux")("takes too much memory outside the heap", async () => {
    const hoard = () => {
      const all = Array.from({ length: 60 }, () => Buffer.alloc(10 * 2 ** 20, 1));
      return new Promise(resolve => setTimeout(() => resolve(all.length), 30_000));
    };
    await expect(inTask(hoard)).rejects.toThrow(/out of memory: it held \d+ MB/);
  });
});

test("a task that ignores cancellation is killed with its children, and the next job gets every slot", async () => {
  const folder = temporaryFolder();
  const job = sc.parallelize([0, 1], 2).foreach(n => {
    fs.writeFileSync(path.join(folder, `${process.pid}`), `${n}`);
    fs.writeFileSync(path.join(folder, `${spawn("sleep", ["600"]).pid}`), "");
    for (;;);
  });
  await eventually(() => expect(fs.readdirSync(folder)).toHaveLength(4));
  sc.cancelAllJobs();
  await expect(job).rejects.toThrow(/cancel/i);
  await eventually(() => expect(fs.readdirSync(folder).map(Number).filter(isRunning)).toEqual([]));
  await meet(folder);
});

test("a task that waits only for its signal is not taken for stuck", async () => {
  // The other session would kill a slot that is slow to wake.
  await using patient = await SparkSession.builder()
    .master("local[1]")
    .config("hibana.task.killGrace", "1min")
    .create();
  const folder = temporaryFolder();
  const job = patient.sparkContext.parallelize([0], 1).foreach(async () => {
    const aborted = new Promise(resolve => TaskContext.get()!.signal.addEventListener("abort", resolve));
    process.once("beforeExit", () => fs.writeFileSync(path.join(folder, "waiting"), ""));
    await aborted;
    fs.writeFileSync(path.join(folder, "woken"), "");
  });
  await eventually(() => expect(fs.readdirSync(folder)).toEqual(["waiting"]));
  patient.sparkContext.cancelAllJobs();
  await expect(job).rejects.toThrow(/cancel/i);
  await eventually(() => expect(fs.readdirSync(folder)).toContain("woken"));
});

test("a slow task among tiny ones holds none of them back, and each runs once", async () => {
  const log = path.join(temporaryFolder(), "log");
  await sc.range(0, 600, 1, 600).foreach(n => {
    if (n === 200) while (fs.statSync(log).size < 599);
    fs.appendFileSync(log, "x");
  });
  expect(fs.statSync(log).size).toBe(600);
});

test("of tiny tasks that share a slot, only the one that ends it is blamed", async () => {
  const job = sc.range(0, 600, 1, 600).foreach(n => n === 345 && process.exit(1));
  await expect(job).rejects.toMatchObject({ partition: 345 });
});

test("a task sees the passed variables and the basics, but not the driver's others, its token or its flags", async () => {
  const env = await inTask(() => execFileSync("env", { encoding: "utf8" }));
  expect(env).toMatch(/^PASSED=yes$/m);
  expect(env).toMatch(/^PATH=/m);
  expect(env).not.toMatch(/the-token|secret|NODE_OPTIONS/);
});

test("all that a task prints reaches the driver in whole lines before its result", async () => {
  let printed = "";
  const write = vi.spyOn(process.stdout, "write").mockImplementation(text => {
    printed += text;
    return true;
  });
  onTestFinished(() => write.mockRestore());
  await sc.parallelize(["a", "b"], 2).foreach(name => {
    for (let i = 0; i < 5000; i++) for (const piece of [name, "é", name, "\n"]) process.stdout.write(piece);
    fs.writeSync(1, `raw ${name}\n`);
    execFileSync("echo", ["child", name], { stdio: "inherit" });
    process.stdout.write(`open ${name}`);
  });
  const lines = printed.split("\n");
  expect(lines).toHaveLength(10_007);
  expect(new Set(lines)).toEqual(
    new Set(["", "aéa", "béb", "raw a", "raw b", "child a", "child b", "open a", "open b"]),
  );
});
