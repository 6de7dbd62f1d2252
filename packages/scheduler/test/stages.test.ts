import { expect, test } from "vitest";
import type { GraphNode } from "#plan";
import { chain, MEMORY, nameOf, ofRoot, Scenario } from "./scenario.ts";

test("no reducer starts until every map output is there", () => {
  const run = new Scenario({ a: 2, b: 2 }).submit(chain(2, "shuffle")).succeed("0/0");
  expect(run.running.map(nameOf)).toEqual(["0/1"]);
  expect(run.launchedBy(() => run.succeed("0/1"))).toEqual(["1/0", "1/1"]);
  expect(run.sent("map-outputs")[0].outputs).toEqual([run.outputOf("0/0"), run.outputOf("0/1")]);
  expect(run.succeedAll().ending()).toBe("succeeded");
  expect(run.events("stage-submitted").map(({ stage, root }) => [stage, root])).toEqual([
    [0, 0],
    [1, 1],
  ]);
});

test("a job of no partitions, and a shuffle of none, need no executor", () => {
  expect(new Scenario({}).submit(chain(0, "shuffle")).ending()).toBe("succeeded");
});

test("a later job skips a map stage whose output exists", () => {
  const run = new Scenario({ a: 2 }).submit(chain(2, "shuffle")).succeedAll();
  expect(run.launchedBy(() => run.submit(chain(2, "shuffle", "same")).succeedAll())).toEqual(["2/0", "2/1"]);
  expect(run.events("stage-skipped")).toMatchObject([{ job: 1, shuffle: 1 }]);
});

test("two jobs share a stage, and one finishes when the other is cancelled", () => {
  const run = new Scenario({ a: 2 }).submit(chain(2, "shuffle", "shuffle")).submit(chain(2, "shuffle", "shuffle"));
  run.tell({ type: "job-cancelled", job: 0 }).succeedAll();
  expect(run.sent("kill")).toEqual([]);
  expect(run.launches.map(nameOf)).toEqual(["0/0", "0/1", "1/0", "1/1", "2/0", "2/1"]);
  expect([run.ending(0), run.ending(1)]).toEqual([{ kind: "cancelled" }, "succeeded"]);
});

test("cancelling in the middle of a recovery kills every task, older attempts too", () => {
  const run = new Scenario({ a: 2 }).submit(chain(2, "shuffle")).succeedAll(ofRoot(0));
  run.missInput("1/0", run.outputOf("0/1")).tell({ type: "job-cancelled", job: 0 });
  expect(run.running.map(nameOf).sort()).toEqual(["0/1", "1/1"]);
  expect(
    run
      .sent("kill")
      .map(({ task }) => task)
      .sort(),
  ).toEqual(run.running.map(({ task }) => task.id).sort());
});

test("a shuffle that is forgotten while a job needs it lasts until the job ends", () => {
  const run = new Scenario({ a: 2 }).submit(chain(2, "shuffle")).succeedAll(ofRoot(0));
  expect(run.tell({ type: "shuffle-forgotten", node: 1 }).sent("drop-blocks")).toEqual([]);
  expect(run.succeedAll().sent("drop-blocks")).toHaveLength(2);
  expect(run.sent("drop-shuffle")).toHaveLength(1);
});

test.each(["same", "shuffle"] as const)("a lineage of 10,000 %s links is planned and cancelled", kind => {
  const run = new Scenario({ a: 1 }).submit(chain(1, ...Array(10_000).fill(kind)));
  expect(run.running.map(nameOf)).toEqual([kind === "same" ? "10000/0" : "0/0"]);
  expect(run.tell({ type: "job-cancelled", job: 0 }).ending()).toEqual({ kind: "cancelled" });
});

test("200 diamonds in a row are walked once each", () => {
  const nodes = chain(1, ...Array(200).fill("same"));
  for (const node of nodes) node.dependencies.push(...node.dependencies);
  expect(new Scenario({ a: 1 }).submit(nodes).task("200/0").sources).toEqual([{ node: 0, partition: 0 }]);
});

test("the partitions of a union that need no shuffle do not wait for one", () => {
  const range = (parent: number, offset: number) => ({ kind: "range", parent, offset, count: 1 }) as const;
  const union: GraphNode = { id: 2, partitions: 2, dependencies: [range(1, 0), range(0, 1)] };
  expect(
    new Scenario({ a: 2 })
      .submit([...chain(1, "shuffle"), union])
      .running.map(nameOf)
      .sort(),
  ).toEqual(["0/0", "2/1"]);
});

test("results past the limit fail the job, unless they are streamed", () => {
  const run = new Scenario({ a: 3 }, { "spark.driver.maxResultSize": 100 }).submit(chain(3));
  run.succeed("0/0", { bytes: 60 }).succeed("0/1", { bytes: 60, inBlock: true });
  expect(run.ending()).toEqual({ kind: "results-too-large", bytes: 120, limitBytes: 100 });
  expect(run.sent("drop-blocks")).toMatchObject([{ blocks: ["1-out"] }]);
  run.handBack().submit(chain(1), { results: "streamed" }).succeed("0/0", { bytes: 500 });
  expect(run.ending(1)).toBe("succeeded");
});

test("a job with no executor says why, and runs when one joins", () => {
  const run = new Scenario({}).submit(chain(1)).wait(100).wait(3000).wait(3000);
  expect(run.events("job-waiting")).toMatchObject([{ job: 0, reason: expect.stringContaining("no executors") }]);
  expect(run.join("a").succeedAll().ending()).toBe("succeeded");
});

test("accumulators count a rerun map task once, and not at all in a later action", () => {
  const run = new Scenario({ a: 1, b: 1 }).submit(chain(2, "shuffle")).succeedAll(ofRoot(0)).lose("b").succeedAll();
  expect(run.counted(0)).toEqual(["0/0", "0/1", "1/0", "1/1"]);
  run.join("c").lose("a").submit(chain(2, "shuffle")).succeedAll();
  expect(run.counted(1)).toEqual(["1/0", "1/1"]);
});

test("a sample counts in accumulators only for what it caches", () => {
  const nodes = chain(1, "same", "same");
  nodes[1].cache = MEMORY;
  expect(new Scenario({ a: 1 }).submit(nodes, { results: "sample" }).succeedAll().counted()).toEqual(["0/0", "1/0"]);
});
