// Runs jobs far larger than memory on two executors of one core and 512 MB, and watches each one's process tree.
// Needs Linux, and free disk of about three times the sort's size.
//   node test/memory/large-data.mjs [--only cache,sort,keys,strings] [--gigabytes 5] [--keys 20000000] [--partitions 16] [--host-local]
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { descendantsOf, startCluster } from "../support/cluster.mjs";

const MB = 2 ** 20;
const MAX_RESIDENT_MB = 640;
const CACHE_BUDGET_MB = 116;
const MAX_SLOWDOWN = 13;
const RECORD_BYTES = 100;
const REPEATED_KEYS = 1000;

const { values: options } = parseArgs({
  options: {
    only: { type: "string", default: "cache,sort,keys,strings" },
    gigabytes: { type: "string", default: "5" },
    keys: { type: "string", default: "20000000" },
    partitions: { type: "string", default: "16" },
    "host-local": { type: "boolean", default: false },
  },
});
const partitions = Number(options.partitions);

function residentMb(pid) {
  try {
    return Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "latin1"))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

const sum = numbers => numbers.reduce((a, b) => a + b, 0);
const treeMb = ({ pid }) => sum([pid, ...descendantsOf(pid)].map(residentMb));
const diskMb = ({ workDir, files }) =>
  sum(files().map(file => fs.statSync(path.join(workDir, file), { throwIfNoEntry: false })?.size ?? 0)) / MB;

const cluster = await startCluster({ executors: 2, cores: 1, memory: "512m" });
const problems = [];

/** Gives the job's time in seconds. */
async function measure(name, job) {
  let peakMb = 0;
  const meter = setInterval(() => (peakMb = Math.max(peakMb, ...cluster.executors.map(treeMb))), 100);
  const start = performance.now();
  await job().catch(error => problems.push(`${name}: ${error.message}`));
  clearInterval(meter);
  const seconds = (performance.now() - start) / 1000;
  console.log(`${name}: ${seconds.toFixed(1)} s, largest process tree ${Math.round(peakMb)} MB`);
  if (peakMb > MAX_RESIDENT_MB) problems.push(`${name}: over ${MAX_RESIDENT_MB} MB resident`);
  return seconds;
}

/** Ten characters that differ for every number below 2^32, in no order. */
const scrambled = n => (2 ** 32 + (Math.imul(n, 0x9e3779b1) >>> 0)).toString();

const records = (sc, gigabytes, slices = partitions) =>
  sc.range(0, Math.round((gigabytes * 1e9) / RECORD_BYTES), 1, slices).map(n => [scrambled(n), `${n}`.padEnd(90, ".")]);

async function sort(sc, gigabytes) {
  const runs = await records(sc, gigabytes)
    .sortByKey(true, partitions)
    .mapPartitions(pairs => {
      const run = { count: 0, first: undefined, last: "" };
      for (const [key, value] of pairs) {
        if (key <= run.last || key !== scrambled(Number.parseInt(value, 10))) throw new Error(`${key} is out of place`);
        run.first ??= key;
        run.last = key;
        run.count++;
      }
      return run.count ? [run] : [];
    })
    .collect();
  assert.equal(sum(runs.map(run => run.count)), Math.round((gigabytes * 1e9) / RECORD_BYTES));
  assert.ok(runs.every((run, index) => index === 0 || runs[index - 1].last < run.first));
}

async function cache(sc) {
  const rdd = records(sc, 0.5, 32).cache();
  assert.equal(await rdd.count(), await rdd.count());
  const cachedMb = cluster.executors.map(diskMb);
  console.log(`memory-level blocks: ${cachedMb.map(Math.round).join(" and ")} MB`);
  rdd.unpersist();
  assert.ok(Math.max(...cachedMb) <= CACHE_BUDGET_MB, "memory-level blocks are over the budget");
}

async function reduce(sc, keys, keyOf) {
  const counts = sc
    .range(0, keys + REPEATED_KEYS, 1, 4)
    .map(n => [keyOf(n % keys), 1])
    .reduceByKey((a, b) => a + b, 1);
  const seen = await counts.values().countByValue();
  assert.deepEqual([seen.get(1), seen.get(2)], [keys - REPEATED_KEYS, REPEATED_KEYS]);
}

const [gigabytes, keys] = [options.gigabytes, options.keys].map(Number);

const CHECKS = {
  cache: sc => measure("cache 0.5 GB", () => cache(sc)),
  async sort(sc) {
    const small = await measure(`sort ${gigabytes / 10} GB`, () => sort(sc, gigabytes / 10));
    const large = await measure(`sort ${gigabytes} GB`, () => sort(sc, gigabytes));
    console.log(`ten times the data took ${(large / small).toFixed(1)} times as long`);
    if (large / small > MAX_SLOWDOWN) problems.push(`the larger sort took over ${MAX_SLOWDOWN} times as long`);
  },
  keys: sc => measure(`reduce ${keys} number keys`, () => reduce(sc, keys, n => n)),
  strings: sc => measure(`reduce ${keys} string keys`, () => reduce(sc, keys, n => `user-${scrambled(n)}`)),
};

try {
  const conf = { "spark.shuffle.readHostLocalDisk": options["host-local"], "spark.task.maxFailures": 1 };
  const sc = (await cluster.session(conf)).sparkContext;
  for (const name of options.only.split(",")) await CHECKS[name](sc);
} finally {
  await cluster.stop();
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.length ? 1 : 0;
