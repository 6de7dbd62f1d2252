import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import v8 from "node:v8";
import vm from "node:vm";
import { SparkSession, StorageLevel } from "hibana";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, filesIn, temporaryFolder } from "../../packages/executor/test/harness.ts";

const MB = 2 ** 20;
/** Of which the slot's heap is 96 MB, and memory-level blocks 38 MB. */
const MEMORY = "128m";

const workDir = fs.mkdtempSync(path.join(os.tmpdir(), "bounds-test-"));
let spark: SparkSession;
let sc: SparkSession["sparkContext"];

v8.setFlagsFromString("--expose-gc");
const gc = vm.runInNewContext("gc");

beforeAll(async () => {
  spark = await SparkSession.builder()
    .master("local[1]")
    .config("spark.executor.memory", MEMORY)
    .config("spark.local.dir", workDir)
    .config("spark.task.maxFailures", 1)
    .config("spark.driver.maxResultSize", "20m")
    .getOrCreate();
  sc = spark.sparkContext;
});

afterAll(async () => {
  await spark.stop();
  fs.rmSync(workDir, { recursive: true });
});

/** Records of a kilobyte, a thousand or so to the megabyte. */
const kilobytes = (count: number, partitions: number) =>
  sc.range(0, count, 1, partitions).map(n => `${n}`.padEnd(1000, "."));

test("keying and caching on one short field of each line of a file larger than the heap stays within it", async () => {
  const file = path.join(temporaryFolder(), "wide.txt");
  const padding = "x".repeat(10_000);
  for (let chunk = 0; chunk < 20; chunk++) {
    fs.appendFileSync(
      file,
      Array.from({ length: 1000 }, (_, i) => `a-long-enough-key-${chunk}-${i} ${padding}\n`).join(""),
    );
  }
  const fields = sc
    .textFile(file)
    .coalesce(1)
    .map(line => line.slice(0, line.indexOf(" ")))
    .cache();
  expect(
    await fields
      .map(field => [field, field])
      .reduceByKey(first => first, 1)
      .count(),
  ).toBe(20_000);
  expect(await fields.distinct(1).count()).toBe(20_000);
  fields.unpersist();
});

test("repeated scans of an RDD larger than the cache recompute only the part that does not fit", async () => {
  const computed = sc.collectionAccumulator();
  const rdd = kilobytes(60_000, 6)
    .mapPartitionsWithIndex((index, items) => {
      computed.add(index);
      return items;
    })
    .cache();
  for (let pass = 0; pass < 3; pass++) expect(await rdd.count()).toBe(60_000);
  const [second, third] = [
    computed.value.slice(6, 6 + (computed.value.length - 6) / 2),
    computed.value.slice(6 + (computed.value.length - 6) / 2),
  ];
  expect(third).toEqual(second);
  expect(second.length).toBeGreaterThan(0);
  expect(second.length).toBeLessThan(4);
  rdd.unpersist();
});

test.each([
  ["MEMORY_ONLY", 2],
  ["MEMORY_AND_DISK", 1],
])("a %s partition larger than the heap streams through, and is computed %i time(s)", async (level, times) => {
  const computed = sc.longAccumulator();
  const rdd = kilobytes(150_000, 1)
    .filter(() => computed.add(1) || true)
    .persist(StorageLevel[level]);
  expect([await rdd.count(), await rdd.count()]).toEqual([150_000, 150_000]);
  expect(computed.value).toBe(150_000 * times);
  rdd.unpersist();
});

test("a hot key streams through a join", async () => {
  const hot = kilobytes(120_000, 2).map(value => ["hot", value]);
  expect(await hot.join(sc.parallelize([["hot", 1]]), 1).count()).toBe(120_000);
});

test("a group too large for memory is an error that names its key", async () => {
  const groups = kilobytes(200_000, 2)
    .map(value => ["the-hot-key", value])
    .groupByKey(1);
  await expect(groups.map(([, values]) => values.length).collect()).rejects.toThrow(/the-hot-key/);
});

test("a result past the limit is refused with advice, while toLocalIterator streams it in flat memory", async () => {
  const rdd = kilobytes(200_000, 20);
  await expect(rdd.collect()).rejects.toThrow(/spark\.driver\.maxResultSize/);
  const used = () => {
    gc();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  };
  const before = used();
  let peak = 0;
  let count = 0;
  for await (const _ of rdd.toLocalIterator()) if (++count % 40_000 === 0) peak = Math.max(peak, used());
  expect(count).toBe(200_000);
  expect(peak - before).toBeLessThan(80 * MB);
});

test.runIf(process.platform === "linux")(
  "disk, descriptors and heap level off over 2,000 jobs that end early, fail and succeed",
  async () => {
    const file = path.join(temporaryFolder(), "lines.txt");
    fs.writeFileSync(file, "a\nb\nc\n");
    async function runJobs(count: number) {
      for (let round = 0; round < count / 4; round++) {
        const lines = sc.textFile(file, 1);
        const offset = sc.broadcast(round);
        const counts = lines
          .map(line => [line, offset.value])
          .reduceByKey((a, b) => a + b, 1)
          .cache();
        await lines.first();
        await counts.count();
        await counts.take(1);
        await expect(lines.foreach(line => JSON.parse(line))).rejects.toThrow(/JSON/);
      }
    }
    const measure = () => {
      globalThis.gc?.();
      return { heap: process.memoryUsage().heapUsed, descriptors: fs.readdirSync("/proc/self/fd").length };
    };
    async function settled() {
      await eventually(() => {
        gc();
        expect(filesIn(workDir).length).toBeLessThan(30);
      });
      const [slot] = await sc.range(0, 1, 1, 1).map(measure).collect();
      return { slot, driver: measure() };
    }
    await runJobs(400);
    const early = await settled();
    await runJobs(1600);
    const late = await settled();
    for (const side of ["slot", "driver"]) {
      expect(late[side].descriptors, side).toBeLessThanOrEqual(early[side].descriptors + 2);
      expect(late[side].heap - early[side].heap, side).toBeLessThan(8 * MB);
    }
  },
);
