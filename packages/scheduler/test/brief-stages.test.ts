import { expect, test } from "vitest";
import { MIN_RUNS, REMEMBERED_STAGES } from "../src/brief-stages.ts";
import { chain, MEMORY, Scenario } from "./scenario.ts";

const LOOP = { callSite: "job.js:7" };

const places = (run: Scenario) => run.running.map(({ executor }) => executor);

/** Three executors, after runs of the loop's job in which each task took `runMs`. */
function afterRuns(runMs: number, runs = MIN_RUNS) {
  const run = new Scenario({ a: 1, b: 1, c: 1 });
  for (let i = 0; i < runs; i++) run.submit(chain(3), LOOP).succeedAll(undefined, { runMs });
  return run;
}

test("a stage that was tiny before runs on one executor, and on the same one the next time", () => {
  const run = afterRuns(0.1).submit(chain(3), LOOP);
  const [executor] = places(run);
  expect(places(run)).toEqual([executor, executor, executor]);
  run.succeedAll(undefined, { runMs: 0.1 }).submit(chain(3), LOOP);
  expect(places(run)).toEqual([executor, executor, executor]);
});

test("a stage is spread if it was slow before, has seldom run, comes from another line, or caches", () => {
  const cached = chain(3).map(node => ({ ...node, cache: MEMORY }));
  for (const run of [
    afterRuns(0.1, MIN_RUNS - 1).submit(chain(3), LOOP),
    afterRuns(5).submit(chain(3), LOOP),
    afterRuns(0.1).submit(chain(3), { callSite: "job.js:8" }),
    afterRuns(0.1).submit(cached, LOOP),
  ]) {
    expect(places(run).sort()).toEqual(["a", "b", "c"]);
  }
});

test("tasks that turn out slow are spread at the next tick, and after two slow runs from the start", () => {
  const run = afterRuns(0.1).submit(chain(3), LOOP).wait(25).handBack();
  expect(places(run).sort()).toEqual(["a", "b", "c"]);
  run.succeedAll().submit(chain(3), LOOP).succeedAll().submit(chain(3), LOOP);
  expect(places(run).sort()).toEqual(["a", "b", "c"]);
});

test("brief jobs that run at once use every executor", () => {
  const run = afterRuns(0.1).submit(chain(3), LOOP).submit(chain(3), LOOP).submit(chain(3), LOOP);
  expect(new Set(places(run)).size).toBe(3);
});

test("a stage is forgotten after many others", () => {
  const run = afterRuns(0.1);
  for (let line = 0; line < REMEMBERED_STAGES; line++)
    run.submit(chain(1), { callSite: `other.js:${line}` }).succeedAll();
  expect(places(run.submit(chain(3), LOOP)).sort()).toEqual(["a", "b", "c"]);
});

/** One executor that has just been sent both stages of a job that it has often run. */
function twoStagesAtOnce() {
  const run = new Scenario({ a: 1 });
  for (let i = 0; i < MIN_RUNS; i++) {
    run.submit(chain(2, "shuffle"), LOOP).succeedAll(undefined, { runMs: 0.1 });
    run.tell({ type: "shuffle-forgotten", node: 1 });
  }
  return run.submit(chain(2, "shuffle"), LOOP);
}

test("the readers of a brief stage are sent with it", () => {
  const run = twoStagesAtOnce();
  const tasks = ["0/0", "0/1"].map(name => run.task(name).task.id);
  expect(run.task("1/1").task.follows).toEqual({ node: 1, partitions: [1], tasks });
  expect(run.launchedBy(() => run.succeedAll())).toEqual([]);
  expect(run.ending(MIN_RUNS)).toBe("succeeded");
});

test("what a reader made of an output that was not accepted is void, and costs it no attempt", () => {
  const run = twoStagesAtOnce().succeed("0/0").fail("0/1").succeed("1/0").fail("1/1", "void", false).succeed("0/1");
  expect(run.running.map(({ task }) => [task.partition, task.attempt, task.follows])).toEqual([
    [0, 0, undefined],
    [1, 0, undefined],
  ]);
  expect(run.succeedAll().ending(MIN_RUNS)).toBe("succeeded");
});

test("a map output without a file is handed to its readers, and made again if it is found damaged", () => {
  const run = new Scenario({ a: 1 }).submit(chain(1, "shuffle"));
  const metrics = { runMs: 0, inputBytes: 0, shuffleReadBytes: 0, spilledBytes: 0, records: 1 };
  const output = { block: "tiny", bytes: 3, records: 1, digest: 0, parts: ["AAAA"] };
  run.report("0/0", { status: "succeeded", output, cached: [], accumulators: [], metrics });
  expect(run.sent("map-outputs")[0].outputs).toEqual([{ executor: "a", block: "tiny", parts: ["AAAA"] }]);
  expect(run.launchedBy(() => run.missInput("1/0", { executor: "a", block: "tiny" }))).toEqual(["0/0"]);
  expect(run.succeedAll().ending()).toBe("succeeded");
});
