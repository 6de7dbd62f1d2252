import { describe, expect, test } from "vitest";
import { chain, MEMORY, nameOf, ofRoot, Scenario } from "./scenario.ts";

/** A job of two stages whose maps are done, alternately on `a` and `b`, and whose reducers are running. */
const reducing = (partitions = 2) =>
  new Scenario({ a: partitions / 2, b: partitions / 2 }).submit(chain(partitions, "shuffle")).succeedAll(ofRoot(0));

describe("a lost executor", () => {
  test("has its late success ignored", () => {
    const run = new Scenario({ a: 1, b: 1 }).submit(chain(2, "shuffle"));
    const late = run.task("0/1");
    run.lose("b").succeed(late).succeedAll();
    expect(run.sent("map-outputs")[0].outputs.map(({ executor }: any) => executor)).toEqual(["a", "a"]);
    expect(run.ending()).toBe("succeeded");
  });

  test("has the outputs that it finished in mid-stage made again before any reducer starts", () => {
    const run = new Scenario({ a: 1, b: 1 }).submit(chain(2, "shuffle")).succeed("0/1").lose("b").succeedAll();
    expect(run.launches.map(nameOf)).toEqual(["0/0", "0/1", "0/1", "1/0", "1/1"]);
    expect(run.events("stage-grew")).toMatchObject([{ tasks: 1, again: true }]);
  });

  test("costs only its own partitions, however many shuffles deep and whichever job wrote them", () => {
    const nodes = chain(2, "shuffle", "shuffle", "shuffle");
    const run = new Scenario({ a: 1, b: 1 }).submit(nodes).succeedAll();
    const lost = run.launches.filter(({ executor, stage }) => executor === "b" && stage.root < 3).map(nameOf);
    expect(lost).toHaveLength(3);
    expect(run.launchedBy(() => run.lose("b").submit(nodes).succeedAll())).toEqual([...lost, "3/0", "3/1"]);
  });

  test("is not charged to its tasks", () => {
    const run = new Scenario({ e0: 1 }, { "spark.task.maxFailures": 1 }).submit(chain(1));
    for (let i = 0; i < 5; i++) run.lose(`e${i}`).join(`e${i + 1}`);
    expect(run.succeedAll().ending()).toBe("succeeded");
  });

  test("ends the job if one task has been on eight of them", () => {
    const run = new Scenario({ e0: 1 }).submit(chain(1));
    for (let i = 0; i < 8; i++) run.lose(`e${i}`).join(`e${i + 1}`);
    expect(run.ending()).toMatchObject({ kind: "task", report: { message: expect.stringContaining("8 executors") } });
  });

  test("that held a local checkpoint gives a clear error", () => {
    const [node] = chain(2).map(source => ({ ...source, cache: MEMORY }));
    const run = new Scenario({ a: 1, b: 1 }).submit([node]).succeedAll().lose("b");
    expect(run.submit([{ ...node, irreplaceable: true }]).ending(1)).toEqual({
      kind: "checkpoint-lost",
      lost: { node: 0, partition: 1 },
    });
  });
});

describe("a failed fetch", () => {
  test("reported by eight reducers is one rerun, and a ninth report after the recovery changes nothing", () => {
    const run = reducing(10);
    const from = run.outputOf("0/0");
    const [ninth, , ...eight] = run.running;
    expect(run.launchedBy(() => eight.map(reducer => run.missInput(reducer, from)))).toEqual(["0/0"]);
    run.succeed("0/0");
    expect(run.launchedBy(() => run.missInput(ninth, from))).toEqual([nameOf(ninth)]);
    expect(run.succeedAll().ending()).toBe("succeeded");
  });

  test("of an output that is bad each time ends the job at the fourth", () => {
    const run = reducing();
    for (let round = 0; round < 3; round++) run.missInput("1/0", run.outputOf("0/0")).succeed("0/0");
    expect(run.ending()).toBeUndefined();
    expect(run.missInput("1/0", run.outputOf("0/0")).ending()).toMatchObject({ kind: "inputs-lost", attempts: 4 });
  });

  test("does not end the job when tasks succeed in between", () => {
    const run = reducing(8);
    for (let round = 0; round < 8; round++) {
      run.missInput(`1/${round}`, run.outputOf("0/0")).succeedAll(ofRoot(0)).succeed(`1/${round}`);
    }
    expect(run.ending()).toBe("succeeded");
  });

  test("does not end the job when many blocks were lost together and are found one by one", () => {
    const run = reducing(20);
    const lost = Array.from({ length: 20 }, (_, map) => `0/${map}`).map(name => [name, run.outputOf(name)] as const);
    let rounds = 0;
    for (const [name, from] of lost) {
      if (run.outputOf(name) !== from) continue;
      run.missInput("1/0", from).succeedAll(ofRoot(0));
      rounds++;
    }
    expect(rounds).toBe(6);
    expect(run.succeedAll().ending()).toBe("succeeded");
  });

  test("that blames a block nobody knows is the task's failure, and cannot loop", () => {
    const run = reducing();
    for (let round = 0; round < 4; round++) run.missInput("1/0", { executor: "a", block: "unknown" }).wait(3000);
    expect(run.ending()).toMatchObject({ kind: "task", attempts: 4 });
  });

  test("between executors that cannot reach each other moves all the work to one", () => {
    const run = reducing();
    const [onA, onB] = ["a", "b"].map(id => run.running.find(({ executor }) => executor === id)!);
    const [fromA, fromB] = [run.outputOf("0/0"), run.outputOf("0/1")];
    const before = run.launches.length;
    run.missInput(onA, fromB, true).missInput(onB, fromA, true).succeedAll();
    expect(run.launches.slice(before).map(({ executor }) => executor)).toEqual(["a", "a", "a"]);
    expect(run.ending()).toBe("succeeded");
  });
});

describe("an output that is recomputed", () => {
  const recomputing = (digest: number) => {
    const run = reducing(4).succeed("1/0");
    return run.missInput("1/1", run.outputOf("0/0")).succeed("0/0", { digest });
  };

  test("with the same records leaves its consumers alone", () => {
    const run = recomputing(0);
    expect(run.sent("kill")).toEqual([]);
    expect(run.succeedAll().launches.filter(ofRoot(1))).toHaveLength(5);
  });

  test("with other records reruns them all, finished or running", () => {
    const run = recomputing(1);
    expect(run.sent("kill")).toHaveLength(2);
    expect(run.succeedAll().launches.filter(ofRoot(1))).toHaveLength(8);
    expect(run.ending()).toBe("succeeded");
  });

  test.each([
    ["gathered", { kind: "data-changed" }],
    ["sample", "succeeded"],
  ] as const)("with other records, after the action has had %s results, gives %o", (results, ending) => {
    const nodes = chain(2, "shuffle");
    const run = new Scenario({ a: 1, b: 1 })
      .submit(nodes, { partitions: [0], results })
      .succeedAll()
      .lose("b");
    run.submit(nodes, { action: 0, partitions: [1] }).succeedAll(() => true, { digest: 1 });
    expect(run.ending(1)).toEqual(ending);
  });

  test("with other records in a cache reruns only what read that partition", () => {
    const nodes = chain(2, "same");
    nodes[0].cache = MEMORY;
    const run = new Scenario({ a: 1, b: 1 }).submit(nodes, { partitions: [0] }).succeedAll();
    run.submit(nodes).succeedAll().lose(run.events("block-cached")[1].executor);
    run.submit(nodes, { action: 0, partitions: [1] }).succeedAll(() => true, { digest: 1 });
    expect(run.ending(2)).toBe("succeeded");
  });
});

describe("a task that throws", () => {
  test("everywhere ends its job with the last cause, and the next job runs", () => {
    const run = new Scenario({ a: 1, b: 1 }).submit(chain(1));
    for (let attempt = 0; attempt < 4; attempt++) run.fail("0/0", `cause ${attempt}`);
    expect(run.launches.map(({ task }) => task.attempt)).toEqual([0, 1, 2, 3]);
    expect(run.launches.slice(0, 2).map(({ executor }) => executor)).toEqual(["a", "b"]);
    expect(run.ending()).toMatchObject({ kind: "task", partition: 0, attempts: 4, report: { message: "cause 3" } });
    expect(run.submit(chain(2)).succeedAll().ending(1)).toBe("succeeded");
  });

  test("does not wait for an untried executor that stays busy", () => {
    const run = new Scenario({ a: 1, b: 1 }).submit(chain(2)).fail("0/0").fail("0/0").fail("0/0");
    expect(run.wait(3000).handBack().fail("0/0").ending()).toMatchObject({ kind: "task", attempts: 4 });
  });

  test("what no retry can mend is not tried again", () => {
    const run = new Scenario({ a: 1 }).submit(chain(1)).fail("0/0", "a socket is no record", false);
    expect(run.ending()).toMatchObject({ kind: "task", attempts: 1 });
  });

  test("in a shared stage fails both jobs", () => {
    const run = new Scenario({ a: 1 })
      .submit(chain(1, "shuffle"))
      .submit(chain(1, "shuffle"))
      .fail("0/0", "bad", false);
    expect([run.ending(0).kind, run.ending(1).kind]).toEqual(["task", "task"]);
  });

  test("only on one executor gets that executor set aside for a while, and fails no job", () => {
    const run = new Scenario({ good: 1, bad: 1 });
    const runJob = () => {
      const before = run.launches.length;
      for (run.submit(chain(20)); run.running.length > 0; ) {
        const doomed = run.running.find(({ executor }) => executor === "bad");
        if (doomed) run.fail(doomed);
        else run.succeed(run.running[0]);
      }
      return run.launches.slice(before).filter(({ executor }) => executor === "bad").length;
    };
    const wasted = [runJob(), runJob(), runJob()];
    expect(Math.max(...wasted)).toBeLessThanOrEqual(4);
    expect(wasted[2]).toBe(0);
    expect([0, 1, 2].map(job => run.ending(job))).toEqual(Array(3).fill("succeeded"));
    expect(run.events("executor-set-aside")).toMatchObject([{ executor: "bad" }]);
    run.wait(60_000);
    expect(runJob()).toBeGreaterThan(0);
  });
});
