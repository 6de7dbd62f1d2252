// Whatever an executor keeps on its disk is deleted or damaged between jobs, in local mode.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { type SparkContext, SparkFiles, SparkSession } from "hibana";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "../support/cluster.mjs";
import { filesIn } from "../support/files.mjs";
import { DAMAGE, upTo } from "./probe.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-work-"));
const work = path.join(folder, "work");
let spark: SparkSession;
let sc: SparkContext;

beforeAll(async () => {
  spark = await SparkSession.builder()
    .master("local[1]")
    .config("spark.local.dir", work)
    .config("spark.log.level", "ERROR")
    // Damage must not use up a task's attempts.
    .config("spark.task.maxFailures", 1)
    .getOrCreate();
  sc = spark.sparkContext;
  fs.writeFileSync(path.join(folder, "rate.txt"), "1234");
  await sc.addFile(path.join(folder, "rate.txt"));
});
afterAll(async () => {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
});

const one = () => sc.range(0, 1, 1, 1);
const slotPid = () =>
  one()
    .map(() => process.pid)
    .first();
const filesNamed = (pattern: RegExp) => filesIn(work).filter(file => pattern.test(file.replaceAll(path.sep, "/")));

function damage(how: string, pattern: RegExp) {
  const files = filesNamed(pattern);
  expect(files).not.toEqual([]);
  for (const file of files) DAMAGE[how](file);
}

function signal(pid: number, name: string | number) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** A slot keeps what it has loaded, so only a new one reads the files. */
async function endSlot(pid: number) {
  signal(pid, "SIGKILL");
  await eventually(() => !signal(pid, 0));
}

test.each(Object.keys(DAMAGE))("records, code, a broadcast and an added file are sent again once %s", async how => {
  const ones = sc.broadcast(new Int32Array(50_000).fill(1));
  const totals = sc.parallelize(upTo(100_000), 1).mapPartitions(numbers => {
    const rate = Number(fs.readFileSync(SparkFiles.get("rate.txt"), "utf8"));
    let sum = 0;
    try {
      for (const n of numbers) sum += n;
    } catch {}
    return [[sum, ones.value.reduce((a, b) => a + b), rate, process.pid]];
  });
  const [sum, count, rate] = await totals.first();
  expect([sum, count, rate]).toEqual([4_999_950_000, 50_000, 1234]);
  damage(how, /\/blobs\/records-/);
  const again = await totals.first();
  expect(again).toEqual([sum, count, rate, expect.any(Number)]);
  damage(how, /\/blobs\//);
  await endSlot(again[3]);
  expect(await totals.first()).toEqual([sum, count, rate, expect.any(Number)]);
});

test.each(["deleted", "altered"])("a package whose files were %s is unpacked again", async how => {
  const sampled = one().map(() => [fc.sample(fc.constant(7), 1)[0], process.pid]);
  const [, pid] = await sampled.first();
  damage(how, /\/packages\/.*\.js$/);
  await endSlot(pid);
  expect((await sampled.first())[0]).toBe(7);
});

test("the folder itself is made again, for its owner alone", async () => {
  const sums = sc
    .range(0, 4, 1, 2)
    .map(n => [n % 2, n])
    .reduceByKey((a, b) => a + b)
    .values()
    .cache();
  expect(await sums.sum()).toBe(6);
  const [name] = fs.readdirSync(work);
  fs.rmSync(work, { recursive: true });
  expect(await sums.sum()).toBe(6);
  expect(fs.statSync(path.join(work, name)).mode & 0o777).toBe(0o700);
});

test("a task that always deletes its own folder fails in the end", async () => {
  const job = one().foreach(() => {
    fs.rmSync(work, { recursive: true });
    throw new Error("gone");
  });
  await expect(job).rejects.toThrow("gone");
  expect(await slotPid()).toBeGreaterThan(0);
});

test("what a task writes to an added file, it alone sees", async () => {
  const seen = sc.range(0, 4, 1, 4).map(n => {
    const read = () => fs.readFileSync(SparkFiles.get("rate.txt"), "utf8");
    const before = read();
    fs.writeFileSync(SparkFiles.get("rate.txt"), `${n}`.repeat(4));
    return [before, read()];
  });
  expect(await seen.collect()).toEqual(upTo(4).map(n => ["1234", `${n}`.repeat(4)]));
});

test("a slot that is stopped goes on, and its task is not run again", async () => {
  const pid = await slotPid();
  process.kill(pid, "SIGSTOP");
  expect(await slotPid()).toBe(pid);
});
