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

test("a map output without a file is handed to its readers, and made again if it is found damaged", () => {
  const run = new Scenario({ a: 1 }).submit(chain(1, "shuffle"));
  const metrics = { runMs: 0, inputBytes: 0, shuffleReadBytes: 0, spilledBytes: 0, records: 1 };
  const output = { block: "tiny", bytes: 3, records: 1, digest: 0, parts: ["AAAA"] };
  run.report("0/0", { status: "succeeded", output, cached: [], accumulators: [], metrics });
  expect(run.sent("map-outputs")[0].outputs).toEqual([{ executor: "a", block: "tiny", parts: ["AAAA"] }]);
  expect(run.launchedBy(() => run.missInput("1/0", { executor: "a", block: "tiny" }))).toEqual(["0/0"]);
  expect(run.succeedAll().ending()).toBe("succeeded");
});
