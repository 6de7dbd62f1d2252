import { expect, test } from "vitest";
import { applicationView } from "../src/views/jobs.ts";
import { stageView, tasksView } from "../src/views/stages.ts";
import { jobMaker, operator, stateAfter, subjectOf, times } from "./batches.ts";

const MIB = 2 ** 20;
const ordinary = { runMs: 300, shuffleReadBytes: MIB };
const findingsAfter = (batches: any[]) => applicationView(subjectOf(stateAfter(batches))).findings;

test.for([
  ["an even stage", times(8, ordinary), []],
  ["a slow task with most of the data", [...times(7, ordinary), { runMs: 3000, shuffleReadBytes: 9 * MIB }], ["skew"]],
  ["a slow task with the usual data", [...times(7, ordinary), { ...ordinary, runMs: 3000 }], ["slow-task"]],
  ["skew that costs no time", [...times(7, { runMs: 1, records: 1 }), { runMs: 20, records: 900 }], []],
  ["heavy spill", times(8, { ...ordinary, spilledBytes: 4 * MIB }), ["spill"]],
  ["slight spill", times(8, { runMs: 300, shuffleReadBytes: 100 * MIB, spilledBytes: 4 * MIB }), []],
  ["one long task on four cores", [{ runMs: 5000 }], ["few-partitions"]],
  ["one short task on four cores", [{ runMs: 50 }], []],
  ["thousands of tiny tasks", times(5000, { runMs: 1 }), ["many-partitions"]],
  ["thousands of real tasks", times(5000, { runMs: 50 }), []],
] as const)("findings of %s", ([, tasks, kinds]) => {
  expect(findingsAfter([jobMaker()([...tasks])]).map(({ kind }) => kind)).toEqual(kinds);
});

test("the RDD to cache is the last that the jobs share, and one that is read from a cache is left alone", () => {
  const run = (count: number, parsed: object) => {
    const job = jobMaker();
    const chain = (pass: number) => [
      operator(1, "textFile", parsed),
      operator(2, "map", parsed),
      operator(10 + pass, "filter"),
    ];
    return findingsAfter(Array.from({ length: count }, (_, pass) => job(times(4, ordinary), chain(pass))));
  };
  expect(run(3, {})).toMatchObject([{ title: "map at job.ts:2 was computed 3 times", advice: /cache\(\)/ }]);
  expect(run(2, {})).toEqual([]);
  expect(run(3, { persisted: true, role: "from-cache" })).toEqual([]);
  expect(run(3, { persisted: true })[0].advice).toContain("MEMORY_AND_DISK");
});

test("a task that outlasts the rest is pointed out while it runs, and not once its application is over", () => {
  const batch = jobMaker()(times(4, ordinary));
  batch.events.splice(-2);
  batch.running = [{ task: 9, stage: 0, partition: 4, attempt: 0, executor: "a", startedMs: Date.now() - 60_000 }];
  const state = stateAfter([batch]);
  expect(applicationView(subjectOf(state, "running")).findings[0].title).toBe("Partition 4 is holding up its stage");
  expect(applicationView(subjectOf(state, "killed"))).toMatchObject({ findings: [], jobs: [{ status: "unfinished" }] });
});

test("a large stage has exact percentiles, and a small timeline that accounts for every task", () => {
  const tasks = Array.from({ length: 20_000 }, (_, index) => ({ runMs: 1 + (index % 100) }));
  const subject = subjectOf(stateAfter([jobMaker()(tasks)]));
  const stage = subject.state.stages[0];
  const { percentiles, timeline } = stageView(subject, stage);
  expect(percentiles!.runMs).toEqual({ min: 1, p25: 25, median: 50, p75: 75, p95: 95, max: 100 });
  const [{ lanes, bars }] = timeline.executors;
  expect(lanes).toBe(1);
  expect(bars.length).toBeLessThan(3000);
  expect(bars.reduce((sum, bar) => sum + bar.tasks, 0)).toBe(20_000);
  const page = tasksView(subject, stage, { sort: "runMs", descending: true, offset: 199, limit: 2 });
  expect(page).toMatchObject({ total: 20_000, tasks: [{ runMs: 100 }, { runMs: 99 }] });
});

const skewedBy = (runMs: number) => [...times(7, ordinary), { runMs, shuffleReadBytes: 9 * MIB }];

function stageThatReads(job: any, runMs: number, operators: object[]) {
  const batch = job(skewedBy(runMs), operators);
  batch.events.find(({ outline }: any) => outline).outline.reads = [1];
  return batch;
}

test.for([
  ["join", "join", /sc\.broadcast/],
  ["groupByKey", "group", /reduceByKey/],
  ["sortByKey", "sort", /second field/],
  ["window", "sql", /more columns/],
] as const)("skew in %s names its line and hot keys, with advice that fits", ([label, kind, advice]) => {
  const operators = [operator(11, label, { kind }), operator(15, "reduceByKey", { kind: "combine" })];
  const batch = stageThatReads(jobMaker(), 3000, operators);
  batch.events.push({ type: "keys-sampled", stage: 0, partition: 7, runMs: 3000, keys: [{ key: "5", records: 912 }] });
  const [finding] = findingsAfter([batch]);
  expect(finding.title).toBe(`Partition 7 is skewed in ${label} at job.ts:11`);
  expect(finding.evidence).toContain("Hot key: 5 (about 910 records)");
  expect(finding.advice).toMatch(advice);
});

test("findings come worst first, and none is dropped", () => {
  const job = jobMaker();
  const runsMs = [1200, 6000, 1300, 1400, 1500, 1600, 1700, 1800];
  const findings = findingsAfter(runsMs.map((runMs, at) => stageThatReads(job, runMs, [operator(at + 1, "join")])));
  expect(findings.map(({ stage }) => stage)).toEqual([1, 7, 6, 5, 4, 3, 2, 0]);
});

test.for([true, undefined])("tasks that ran again count once, and mark their stage (again: %s)", again => {
  const batch = jobMaker()(times(20, ordinary));
  const submitted = batch.events.find(({ outline }: any) => outline);
  submitted.tasks = submitted.outline.partitions = 16;
  batch.events.push(...times(4, { type: "stage-grew", stage: 0, tasks: 1, again, reason: "a was lost" } as any));
  const subject = subjectOf(stateAfter([batch]));
  const { stage } = stageView(subject, subject.state.stages[0]);
  expect(stage).toMatchObject({ recomputed: true, tasks: { succeeded: 16, wanted: 16, redone: 4 } });
});

test("a job of an application that has ended waits for nothing", () => {
  const batch = jobMaker()([]);
  batch.events.splice(-2, 2, { type: "job-waiting", job: 0, reason: "It will go on." });
  const waitsFor = (state: string) => applicationView(subjectOf(stateAfter([batch]), state)).jobs[0].waitsFor;
  expect(["running", "killed"].map(waitsFor)).toEqual(["It will go on.", undefined]);
});
