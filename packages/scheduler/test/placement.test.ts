import { expect, test } from "vitest";
import { chain, nameOf, Scenario } from "./scenario.ts";

const places = (run: Scenario) => run.running.map(({ executor }) => executor).sort();

test("tasks are spread over the executors, and one that joins in mid-job gets some", () => {
  const run = new Scenario({ a: 4, b: 4 }).submit(chain(2));
  expect(places(run)).toEqual(["a", "b"]);
  expect(places(run.submit(chain(100)).join("c"))).toContain("c");
});

test("a stage of tiny tasks is queued deep, and one of long tasks not at all", () => {
  const queuedAfter = (runMs: number) =>
    new Scenario({ a: 1 }).submit(chain(1000)).succeed("0/0", { runMs }).succeed("0/1", { runMs }).running.length - 1;
  expect(queuedAfter(0.2)).toBe(100);
  expect(queuedAfter(500)).toBe(0);
});

test("tasks queued behind one that turns out long move to an idle executor, as first attempts", () => {
  const run = new Scenario({ a: 1, b: 1 }).submit(chain(4)).succeedAll(({ executor }) => executor === "b");
  run.wait(100).handBack();
  expect(run.running).toMatchObject([{ executor: "a" }, { executor: "b", task: { attempt: 0 } }]);
  expect(run.sent("kill")).toEqual([]);
});

test("maxTasks caps a stage's tasks, however tiny", () => {
  const nodes = chain(20, "same");
  nodes[0].maxTasks = 3;
  const run = new Scenario({ a: 4, b: 4 }).submit(nodes);
  for (let done = 0; done < 17; done++) expect(run.succeed(run.running[0], { runMs: 0 }).running).toHaveLength(3);
});

test("spark.task.cpus and an executor's share decide how many tasks run there", () => {
  const run = new Scenario({ small: 1, large: 8 }, { "spark.task.cpus": 2 });
  run.tell({ type: "share", executor: "large", cores: 5 }).submit(chain(10));
  expect(run.events("task-started").map(({ executor }) => executor)).toEqual(["large", "large"]);
});

test("a job whose tasks fit no executor fails", () => {
  const run = new Scenario({ a: 1 }, { "spark.task.cpus": 2 }).submit(chain(1)).wait(100).wait(3000);
  expect(run.ending()).toMatchObject({ kind: "unschedulable", reason: expect.stringContaining("spark.task.cpus") });
});

test.each([0.1, 1000])("a small job does not wait for the end of a large one whose tasks take %d ms", runMs => {
  const run = new Scenario({ a: 2 }).submit(chain(5000)).succeed("0/0", { runMs }).submit(chain(2, "same"));
  while (!run.ending(1)) run.succeed(run.running[0], { runMs });
  expect(run.events("task-ended").length).toBeLessThan(runMs < 1 ? 500 : 10);
});

test("a draining executor finishes what it runs, serves its blocks, and gets nothing more", () => {
  const run = new Scenario({ a: 1, b: 1 }).submit(chain(4, "shuffle"));
  const before = run.launches.length;
  run.tell({ type: "executor-draining", executor: "b" }).handBack().succeedAll();
  expect(run.launches.slice(before).every(({ executor }) => executor === "a")).toBe(true);
  expect(run.sent("map-outputs")[0].outputs[1].executor).toBe("b");
  expect(run.ending()).toBe("succeeded");
});

const straggling = (speculation: boolean) =>
  new Scenario({ a: 1, b: 1 }, { "spark.speculation": speculation })
    .submit(chain(2, "shuffle"))
    .wait(100)
    .succeed("0/1")
    .wait(1000);

test("a straggler gets no copy unless speculation is on", () => {
  expect(straggling(false).running.map(nameOf)).toEqual(["0/0"]);
});

test("a straggler's copy runs elsewhere, the first to finish wins, and the loser's block is dropped", () => {
  const run = straggling(true);
  const [slow, copy] = run.running;
  expect(copy).toMatchObject({ executor: "b", task: { partition: 0, attempt: 1 } });
  run.succeed(copy).succeed(slow, { digest: 9 });
  expect(run.sent("kill")).toMatchObject([{ task: slow.task.id }]);
  expect(run.sent("drop-blocks")).toMatchObject([{ to: "a", blocks: ["0-out"] }]);
  expect(run.sent("map-outputs")[0].outputs[0]).toEqual({ executor: "b", block: "2-out" });
  expect(run.succeedAll().counted()).toEqual(["0/0", "0/1", "1/0", "1/1"]);
});

test("a copy that fails leaves the straggler running, and is not repeated", () => {
  const run = straggling(true).fail("0/0").wait(5000);
  expect(run.running).toMatchObject([{ executor: "a" }]);
  expect(run.succeedAll().ending()).toBe("succeeded");
});
