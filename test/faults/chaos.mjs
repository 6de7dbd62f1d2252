// Runs jobs on real processes while it kills and pauses executors, slots and the master, and damages or deletes their files.
// A seed fixes the jobs, the settings and the faults. Where a fault lands still depends on timing.
//   npm run chaos -- [--runs 200] [--first 0] [--faults 'damage|delete']
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import fc from "fast-check";
import { eventually, slotsOf, startCluster } from "../support/cluster.mjs";
import { filesIn, unlessGone } from "../support/files.mjs";
import { JOBS } from "./chaos-jobs.mjs";
import { blockFiles, DAMAGE } from "./probe.mjs";

const EXECUTORS = 3;
const NETWORK_TIMEOUT_MS = 1500;
const HANG_MS = 90_000;
/** Runs share a cluster, since starting one takes longer than a run. Stopping it checks for leftovers. */
const RUNS_PER_CLUSTER = 10;

const living = cluster => cluster.executors.filter(({ running }) => running);
const pick = (items, fraction) => items[Math.floor(fraction * items.length)];

async function pause(pid, ms) {
  unlessGone(() => process.kill(pid, "SIGSTOP"));
  await sleep(ms);
  unlessGone(() => process.kill(pid, "SIGCONT"));
}

async function replace(cluster, executor, signal) {
  await Promise.all([executor.kill(signal), cluster.addExecutor()]);
}

/** What DuckDB is writing, and a running task's copy of an added file, can be seen to go but not to change. */
const UNSEALED = /^scratch\d+$/;

function damageFile(file, damage, where) {
  const isSealed = !file.split(path.sep).some(name => UNSEALED.test(name)) || path.basename(file).startsWith("spill-");
  unlessGone(() => DAMAGE[isSealed ? damage : "deleted"](file, where));
}

const FAULTS = {
  "kill executor": ({ cluster, executor }) => replace(cluster, executor, "SIGKILL"),
  "drain executor": ({ cluster, executor }) => replace(cluster, executor, "SIGTERM"),
  "pause executor": ({ executor, pauseMs }) => pause(executor.pid, pauseMs),
  "kill slots": ({ executor }) => {
    for (const pid of slotsOf(executor)) unlessGone(() => process.kill(pid, "SIGKILL"));
  },
  "pause slots": ({ executor, pauseMs }) => Promise.all(slotsOf(executor).map(pid => pause(pid, pauseMs / 4))),
  "kill master": ({ cluster }) => cluster.restartMaster(),
  "pause master": ({ cluster, pauseMs }) => pause(cluster.master.pid, pauseMs),
  "damage blocks": ({ executor, damage, where }) => {
    for (const file of blockFiles(executor.workDir)) unlessGone(() => DAMAGE[damage](file, where));
  },
  "damage every file": ({ executor, damage, where }) => {
    for (const file of filesIn(executor.workDir)) damageFile(file, damage, where);
  },
  "damage some files": ({ executor, damage, where, stride }) => {
    for (const [index, file] of filesIn(executor.workDir).entries())
      if (index % stride === 0) damageFile(file, damage, where);
  },
  "delete the work folder": ({ executor }) => {
    // A task that is writing there keeps a folder from being removed.
    const gone = `${executor.workDir}-gone`;
    unlessGone(() => fs.renameSync(executor.workDir, gone));
    fs.rmSync(gone, { recursive: true, force: true, maxRetries: 5 });
  },
};

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "200" },
    first: { type: "string", default: "0" },
    faults: { type: "string", default: "" },
  },
});
const kinds = [...Object.keys(FAULTS), "kill executor", "damage every file"].filter(kind => kind.match(values.faults));

const fraction = fc.nat(999).map(n => n / 1000);
const PLAN = fc.record({
  firstJob: fc.nat(Object.keys(JOBS).length - 1),
  conf: fc.record({
    "spark.shuffle.readHostLocalDisk": fc.boolean(),
    "spark.speculation": fc.boolean(),
    "hibana.driver.route": fc.constantFrom("auto", "relay", "direct"),
  }),
  // At most three, since a task that is killed four times rightly fails its job.
  faults: fc.array(
    fc.record({
      kind: fc.constantFrom(...kinds),
      afterMs: fc.nat(200),
      victim: fraction,
      pauseMs: fc.constantFrom(100, 400, NETWORK_TIMEOUT_MS * 1.5),
      damage: fc.constantFrom(...Object.keys(DAMAGE)),
      where: fraction,
      stride: fc.integer({ min: 2, max: 5 }),
    }),
    { minLength: 1, maxLength: 3 },
  ),
});

/** Runs one job after another for as long as the faults last, and returns how many. */
async function run(cluster, { firstJob, conf, faults }) {
  const spark = await cluster.session({
    ...conf,
    "spark.network.timeout": `${NETWORK_TIMEOUT_MS}ms`,
    "spark.log.level": process.env.CHAOS_LOG ?? "ERROR",
  });
  const names = Object.keys(JOBS);
  const runJob = async name => {
    const hang = setTimeout(() => spark.sparkContext.cancelAllJobs(), HANG_MS);
    await JOBS[name](spark.sparkContext, cluster.folder, spark)
      .catch(cause => Promise.reject(new Error(`"${name}" failed`, { cause })))
      .finally(() => clearTimeout(hang));
  };
  // Once with no fault, so that faults meet its files and its tasks rather than slots that are loading code.
  await runJob(names[firstJob]).catch(error => spark.stop().then(() => Promise.reject(error)));
  let faultsAreOver = false;
  const injected = (async () => {
    for (const fault of faults) {
      await sleep(fault.afterMs);
      await FAULTS[fault.kind]({ ...fault, cluster, executor: pick(living(cluster), fault.victim) });
    }
  })().finally(() => (faultsAreOver = true));

  let jobs = 0;
  try {
    do await runJob(names[(firstJob + jobs++) % names.length]);
    while (!faultsAreOver);
    // Damage that no task has met yet is met now.
    await runJob(names[firstJob]);
    jobs++;
  } finally {
    await injected;
    await spark.stop();
  }
  const blocks = () => living(cluster).flatMap(({ workDir }) => blockFiles(workDir));
  await eventually(
    () => blocks().length === 0,
    () => `the application's blocks to go: ${blocks()}`,
  );
  return jobs;
}

const [first, runs] = [Number(values.first), Number(values.runs)];
let exact = 0;
for (let start = first; start < first + runs; start += RUNS_PER_CLUSTER) {
  const env = { HIBANA_NETWORK_TIMEOUT: `${NETWORK_TIMEOUT_MS}ms` };
  const cluster = await startCluster({ executors: EXECUTORS, env });
  for (let seed = start; seed < Math.min(start + RUNS_PER_CLUSTER, first + runs); seed++) {
    const [plan] = fc.sample(fc.noBias(PLAN), { seed, numRuns: 1 });
    const faults = plan.faults.map(({ kind }) => kind).join(", ");
    const startMs = performance.now();
    try {
      const jobs = await run(cluster, plan);
      exact++;
      console.log(`seed ${seed}: ${jobs} exact through ${faults} (${Math.round(performance.now() - startMs)} ms)`);
    } catch (error) {
      console.log(`seed ${seed}: FAILED`, JSON.stringify(plan), error);
    }
  }
  await cluster.stop();
}
console.log(`${exact} of ${runs} runs were exact, and left nothing behind.`);
process.exitCode = exact === runs ? 0 : 1;
