// Jobs of several stages, each with a check of its answer against plain arrays.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { functions as F, SparkFiles, StorageLevel } from "hibana";
import { ascending, block, upTo } from "./probe.mjs";

const COUNT = 20_000;
const PARTITIONS = 6;
const TASK_MS = 10;

/** Gives faults time to land inside a task, without taking a core. */
function slowly(items) {
  block(TASK_MS);
  return items;
}

const numbers = sc => sc.range(0, COUNT, 1, PARTITIONS).mapPartitions(slowly);
const add = (a, b) => a + b;

function sumByKey(pairs) {
  const sums = new Map();
  for (const [key, value] of pairs) sums.set(key, (sums.get(key) ?? 0) + value);
  return sums;
}

export const JOBS = {
  async "reduce, join and sort"(sc) {
    const seen = sc.longAccumulator();
    const counted = numbers(sc).map(n => {
      seen.add(1);
      return [n % 997, n];
    });
    const sums = counted.reduceByKey(add, PARTITIONS);
    const joined = counted.join(sums, PARTITIONS).map(([, [n, sum]]) => sum - n);
    const sorted = await joined
      .mapPartitions(slowly)
      .sortBy(n => n)
      .collect();
    const expected = sumByKey(upTo(COUNT).map(n => [n % 997, n]));
    assert.deepEqual(sorted, ascending(upTo(COUNT).map(n => expected.get(n % 997) - n)));
    assert.equal(seen.value, COUNT);
  },

  async "iterations over a cache"(sc) {
    const targetsOf = page => [(page * 7 + 1) % COUNT, (page * page) % COUNT];
    const links = numbers(sc)
      .map(page => [page, targetsOf(page)])
      .partitionBy(PARTITIONS)
      .persist(StorageLevel.MEMORY_AND_DISK_2);
    let walks = links.mapValues(() => 1);
    let expected = new Map(upTo(COUNT).map(page => [page, 1]));
    for (let step = 0; step < 3; step++) {
      walks = links
        .join(walks, PARTITIONS)
        .flatMap(([, [targets, count]]) => targets.map(target => [target, count]))
        .mapPartitions(slowly)
        .reduceByKey(add, PARTITIONS);
      expected = sumByKey([...expected].flatMap(([page, count]) => targetsOf(page).map(target => [target, count])));
    }
    assert.deepEqual(new Map(await walks.collect()), expected);
    await links.unpersist();
  },

  async "random keys, twice"(sc) {
    const scatter = rdd => rdd.keyBy(Math.random).partitionBy(PARTITIONS).values().mapPartitions(slowly);
    assert.deepEqual(ascending(await scatter(scatter(numbers(sc))).collect()), upTo(COUNT));
  },

  async "a random split of a cache"(sc) {
    const tagged = numbers(sc)
      .map(n => [n, Math.random() < 0.5])
      .cache();
    const side = heads =>
      tagged
        .filter(([, tag]) => tag === heads)
        .keys()
        .repartition(3)
        .mapPartitions(slowly);
    assert.deepEqual(ascending(await side(true).union(side(false)).collect()), upTo(COUNT));
    await tagged.unpersist();
  },

  async "two actions that share stages"(sc) {
    const indexed = numbers(sc).repartition(5).mapPartitions(slowly).zipWithIndex().repartition(PARTITIONS);
    const [values, indexes] = await Promise.all([indexed.keys().collect(), indexed.values().distinct().collect()]);
    assert.deepEqual([ascending(values), ascending(indexes)], [upTo(COUNT), upTo(COUNT)]);
  },

  async "a stream of large partitions"(sc) {
    const padded = numbers(sc)
      .sortBy(n => -n, true, 3)
      .mapPartitions(slowly)
      .map(n => `${n}`.padEnd(400));
    let next = COUNT;
    for await (const text of padded.toLocalIterator()) assert.equal(Number(text), --next);
    assert.equal(next, 0);
  },

  async "a save"(sc, folder) {
    const output = path.join(folder, "saved");
    await numbers(sc).repartition(PARTITIONS).mapPartitions(slowly).saveAsTextFile(output);
    const parts = upTo(PARTITIONS).map(index => `part-0000${index}`);
    assert.deepEqual(fs.readdirSync(output).sort(), ["_SUCCESS", ...parts]);
    const lines = parts.flatMap(part => fs.readFileSync(path.join(output, part), "utf8").split("\n").slice(0, -1));
    assert.deepEqual(ascending(lines.map(Number)), upTo(COUNT));
    fs.rmSync(output, { recursive: true });
  },

  async "the driver's records, a broadcast, a file and a package"(sc, folder) {
    fs.writeFileSync(path.join(folder, "rate.txt"), "3");
    await sc.addFile(path.join(folder, "rate.txt"));
    const squares = sc.broadcast(Float64Array.from(upTo(COUNT), n => n * n));
    const given = sc.parallelize(
      upTo(COUNT).map(n => ({ n, text: `${n}`.padEnd(80) })),
      PARTITIONS,
    );
    const scaled = given.mapPartitions(slowly).mapPartitions(function* (records) {
      const [rate] = fc.sample(fc.constant(Number(fs.readFileSync(SparkFiles.get("rate.txt"), "utf8"))), 1);
      for (const { n, text } of records) yield rate * squares.value[n] + Number(text);
    });
    const expected = upTo(COUNT).map(n => 3 * n * n + n);
    for (let pass = 0; pass < 2; pass++) assert.deepEqual(await scaled.collect(), expected);
  },

  async "a long loop of caches"(sc) {
    let last = numbers(sc);
    for (let round = 0; round < 6; round++) {
      let next = last;
      for (let step = 0; step < 12; step++) next = next.map(n => n + 1);
      await next.cache().count();
      await last.unpersist();
      last = next;
    }
    assert.deepEqual(
      await last.collect(),
      upTo(COUNT).map(n => n + 72),
    );
    await last.unpersist();
  },

  async "a DataFrame grouped, cached, joined and sorted"(sc, _folder, spark) {
    const rows = numbers(sc).map(n => ({ key: n % 997, n }));
    const df = spark.createDataFrame(rows, "key INT, n BIGINT");
    const sums = df.groupBy("key").agg(F.sum("n").alias("sum")).cache();
    const sorted = await df.join(sums, "key").selectExpr("sum - n AS rest").orderBy("rest").collect();
    const expected = sumByKey(upTo(COUNT).map(n => [n % 997, n]));
    assert.deepEqual(
      sorted.map(({ rest }) => rest),
      ascending(upTo(COUNT).map(n => expected.get(n % 997) - n)),
    );
    await sums.unpersist();
  },

  async "appends to a partitioned table"(sc, folder, spark) {
    const output = path.join(folder, "table");
    fs.rmSync(output, { recursive: true, force: true });
    for (const first of [0, COUNT]) {
      const rows = numbers(sc).map(n => ({ part: n % 3, n: first + n }));
      const df = spark.createDataFrame(rows, "part INT, n BIGINT").repartition(PARTITIONS);
      await df.write.mode("append").partitionBy("part").parquet(output);
    }
    const read = await spark.read.parquet(output).orderBy("n").collect();
    assert.deepEqual(
      read.map(({ n, part }) => [n, part]),
      upTo(2 * COUNT).map(n => [n, (n % COUNT) % 3]),
    );
  },

  async "appends of lines"(sc, folder) {
    const output = path.join(folder, "lines");
    fs.rmSync(output, { recursive: true, force: true });
    for (const first of [0, COUNT]) {
      const lines = numbers(sc).map(n => first + n);
      await lines.repartition(3).mapPartitions(slowly).saveAsTextFile(output, { mode: "append" });
    }
    assert.deepEqual(ascending(await sc.textFile(output).map(Number).collect()), upTo(2 * COUNT));
  },
};
