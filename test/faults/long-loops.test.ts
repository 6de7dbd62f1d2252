// Jobs at the end of a long lineage are given only what follows the last cache.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type RDD, type SparkContext, SparkSession } from "hibana";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ascending, blockFiles, counting, upTo } from "./probe.mjs";

const ROUNDS = 50;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-loops-"));
let spark: SparkSession;
let sc: SparkContext;

beforeAll(async () => {
  spark = await SparkSession.builder()
    .master("local[1]")
    .config("spark.local.dir", folder)
    .config("spark.log.level", "ERROR")
    .getOrCreate();
  sc = spark.sparkContext;
});
afterAll(async () => {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
});

/** Caches each round, and unpersists the one before. */
async function loop<T>(first: RDD<T>, step: (record: T) => T) {
  let last = first.map(step).cache();
  for (let round = 1; round < ROUNDS; round++) {
    const next = last.map(step).cache();
    await next.count();
    await last.unpersist();
    last = next;
  }
  return last;
}

const loseBlocks = (files = blockFiles(folder)) => {
  for (const file of files) fs.rmSync(file, { force: true });
};

test("a round's job holds that round and the cache that it reads", async () => {
  const last = await loop(sc.range(0, 10, 1, 2), n => n + 1);
  const sizes: number[] = [];
  const unsubscribe = (sc as any).application.engine.subscribe((event: any) => {
    if (event.type === "job-started") sizes.push(event.nodes.length);
  });
  expect(await last.map(n => n - ROUNDS).collect()).toEqual(upTo(10));
  unsubscribe();
  expect(sizes).toEqual([2]);
});

test("a block that is lost is made again from the start, and counted once", async () => {
  const last = await loop(sc.range(0, 10, 1, 2), n => n + 1);
  const seen = sc.longAccumulator();
  loseBlocks();
  expect(ascending(await last.map(counting(seen)).repartition(3).collect())).toEqual(upTo(10).map(n => n + ROUNDS));
  expect(seen.value).toBe(10);
});

test("records keep a class that only the first round knows", async () => {
  class Point {
    constructor(readonly x: number) {}
    twice() {
      return 2 * this.x;
    }
  }
  const points = sc.range(0, 3, 1, 1).map(x => new Point(x));
  const last = await loop(points, point => point);
  expect(await last.map(point => point.twice()).collect()).toEqual([0, 2, 4]);
});

test("when a random first round comes back otherwise, the last round is not kept from the old one", async () => {
  const before = blockFiles(folder);
  const first = sc.range(0, 4, 1, 1).map(Math.random).cache();
  await first.count();
  const blocksOfFirst = blockFiles(folder).filter(file => !before.includes(file));
  const last = await loop(first, n => n);
  loseBlocks(blocksOfFirst);
  const pairs = await first.zip(last).collect();
  expect(pairs.map(([, late]) => late)).toEqual(pairs.map(([early]) => early));
});
