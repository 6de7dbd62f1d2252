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
