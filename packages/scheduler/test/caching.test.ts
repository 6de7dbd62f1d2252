import { expect, test } from "vitest";
import { chain, MEMORY, nameOf, Scenario } from "./scenario.ts";

function cachedAtEnd(nodes = chain(2), replicas = 1) {
  nodes.at(-1)!.cache = { ...MEMORY, replicas };
  return nodes;
}

test("nothing above a surviving cache is recomputed", () => {
  const nodes = cachedAtEnd(chain(2, "shuffle"));
  const run = new Scenario({ a: 2 }).submit(nodes).succeedAll().tell({ type: "shuffle-forgotten", node: 1 });
  expect(run.scheduler.isCached(1)).toBe(true);
  expect(run.launchedBy(() => run.submit(nodes).succeedAll())).toEqual(["1/0", "1/1"]);
});

test("a task goes to its cached block, but does not wait long for it", () => {
  const run = new Scenario({ a: 1 }).submit(cachedAtEnd()).succeedAll().join("b").submit(cachedAtEnd());
  expect(run.running.map(({ executor }) => executor)).toEqual(["a", "a"]);
  run.wait(100).handBack().wait(200);
  expect(run.task("0/1")).toMatchObject({ executor: "b", task: { cached: [{ location: { executor: "a" } }] } });
});

test("an evicted partition is computed again", () => {
  const run = new Scenario({ a: 2 }).submit(cachedAtEnd()).succeedAll();
  run.tell({ type: "evicted", executor: "a", blocks: ["1-0"] }).submit(cachedAtEnd());
  expect(run.scheduler.isCached(0)).toBe(false);
  expect([run.task("0/0").task.cached.length, run.task("0/1").task.cached.length]).toEqual([1, 0]);
});

test("a job ends once its replicas are made, and they outlive an executor", () => {
  const nodes = cachedAtEnd(chain(1), 2);
  const run = new Scenario({ a: 1, b: 1 }).submit(nodes).succeedAll();
  expect(run.sent("replicate")).toMatchObject([{ to: "b", from: { executor: "a", block: "0-0" } }]);
  expect(run.ending()).toBeUndefined();
  expect(run.tell({ type: "replicated", executor: "b", block: "0-0" }).ending()).toBe("succeeded");
  expect(run.lose("a").scheduler.isCached(0)).toBe(true);
});

test("a replica that cannot be made does not hold up the job", () => {
  const run = new Scenario({ a: 1, b: 1 }).submit(cachedAtEnd(chain(1), 2)).succeedAll();
  expect(run.tell({ type: "evicted", executor: "b", blocks: ["0-0"] }).ending()).toBe("succeeded");
});

test("a draining executor hands its cached blocks on", () => {
  const run = new Scenario({ a: 1, b: 1 }).submit(cachedAtEnd(chain(1))).succeedAll();
  run.tell({ type: "executor-draining", executor: "a" });
  expect(run.sent("replicate")).toMatchObject([{ to: "b" }]);
  expect(run.tell({ type: "replicated", executor: "b", block: "0-0" }).lose("a").scheduler.isCached(0)).toBe(true);
});

test("what is cached after an unpersist is dropped", () => {
  const run = new Scenario({ a: 2 })
    .submit(cachedAtEnd())
    .succeed("0/0")
    .tell({ type: "uncached", node: 0 })
    .succeedAll();
  expect(run.sent("drop-blocks").flatMap(({ blocks }) => blocks)).toEqual(["0-0", "1-0"]);
});

test("two jobs at once compute a cached partition once", () => {
  const run = new Scenario({ a: 4 }).submit(cachedAtEnd()).submit(cachedAtEnd()).succeedAll();
  expect(run.launches.filter(({ task }) => task.cached.length === 0).map(nameOf)).toEqual(["0/0", "0/1"]);
  expect(run.ending(1)).toBe("succeeded");
});

test("a task does not wait long for another to cache its input, and reruns if their versions differ", () => {
  const run = new Scenario({ a: 2 })
    .submit(cachedAtEnd(chain(1)))
    .submit(cachedAtEnd(chain(1)))
    .wait(3000);
  const [first, second] = run.running;
  run.succeed(first, { digest: 1 }).succeed(second, { digest: 2 });
  expect(run.task("0/0").task.cached).toMatchObject([{ location: { block: "0-0" } }]);
});
