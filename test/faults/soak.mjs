// Runs thousands of jobs of every kind in one session, and checks that heap, descriptors and disk level off.
//   node --expose-gc test/faults/soak.mjs [jobs]
import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { descendantsOf, eventually, slotsOf, startCluster } from "../support/cluster.mjs";
import { unlessGone } from "../support/files.mjs";

const JOBS = Number(process.argv[2] ?? 2000);
const SAMPLES = 10;

const cluster = await startCluster({ executors: 2 });
const conf = { "spark.shuffle.readHostLocalDisk": false, "spark.log.level": "ERROR" };
const sc = (await cluster.session(conf)).sparkContext;

const numbers = () => sc.range(0, 2000, 1, 4);
const large = () => numbers().map(n => `${n}`.padEnd(3000));

/** Each captures its number, so that no two jobs share a closure. None releases anything itself. */
const KINDS = [
  job =>
    numbers()
      .map(n => [n % 50, job])
      .reduceByKey((a, b) => a + b)
      .collect(),
  job =>
    numbers()
      .map(n => n + job)
      .cache()
      .count(),
  job =>
    numbers()
      .sortBy(n => (n * job) % 101)
      .take(1),
  job => {
    const table = sc.broadcast(new Float64Array(30_000).fill(job));
    return numbers()
      .map(n => table.value[n])
      .sum();
  },
  job => {
    const total = sc.longAccumulator();
    return numbers()
      .repartition(2)
      .foreach(() => total.add(job));
  },
  job =>
    assert.rejects(
      numbers()
        .repartition(2)
        .foreach(n => assert.notEqual(n, job % 2000)),
    ),
  async () => {
    for await (const _ of large().toLocalIterator()) break;
  },
  async () => {
    const cancelled = large()
      .repartition(2)
      .count()
      .catch(() => {});
    await sleep(2);
    sc.cancelAllJobs();
    await cancelled;
  },
];

const sum = values => values.reduce((a, b) => a + b, 0);
const descriptorsOf = pid => unlessGone(() => fs.readdirSync(`/proc/${pid}/fd`).length, 0);
const statusOf = pid => unlessGone(() => fs.readFileSync(`/proc/${pid}/status`, "utf8"), "");
const residentMB = pid => Number(/VmRSS:\s*(\d+)/.exec(statusOf(pid))?.[1] ?? 0) / 1024;
const fileCount = () => sum(cluster.executors.map(executor => executor.files().length));

/** With nothing stored, two executors have fourteen files and folders. */
const MAX_SETTLED_FILES = 30;

async function sample(jobs) {
  // The driver asks for a collection every few seconds by itself. Asking here only makes the samples comparable.
  await eventually(
    () => {
      globalThis.gc();
      return fileCount() <= MAX_SETTLED_FILES;
    },
    () => `${fileCount()} files to fall to ${MAX_SETTLED_FILES}`,
  );
  // An executor starts its spare slot only in a lull, which would otherwise fall in some samples and not in others.
  await eventually(() => cluster.executors.every(executor => slotsOf(executor).length >= 2));
  // What the finalizers let go of is freed by the next collection.
  globalThis.gc();
  const daemons = [...cluster.executors, cluster.master].map(({ pid }) => pid);
  const slots = daemons.flatMap(descendantsOf);
  return {
    jobs,
    "driver heap, MB": Math.round((process.memoryUsage().heapUsed / 2 ** 20) * 10) / 10,
    "daemons, MB": Math.round(sum(daemons.map(residentMB))),
    "slots, MB": Math.round(sum(slots.map(residentMB))),
    descriptors: sum([process.pid, ...daemons, ...slots].map(descriptorsOf)),
    files: fileCount(),
  };
}

/** How far each measure may rise in the second half of the run. */
const SLACK = { "driver heap, MB": 2, "daemons, MB": 60, "slots, MB": 60, descriptors: 10 };

try {
  const samples = [];
  for (let job = 1; job <= JOBS; job++) {
    await KINDS[job % KINDS.length](job);
    if (job % Math.ceil(JOBS / SAMPLES) === 0) samples.push(await sample(job));
  }
  console.table(samples);
  for (const [measure, slack] of Object.entries(SLACK)) {
    const values = samples.map(row => row[measure]);
    const half = values.length >> 1;
    assert.ok(values.at(-1) <= Math.max(...values.slice(0, half)) + slack, `${measure} keeps growing`);
  }
  console.log("Everything levels off.");
} finally {
  await cluster.stop();
}
