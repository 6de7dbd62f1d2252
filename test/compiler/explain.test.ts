// What users are told of the compiler: by explain(), the status tracker, and the pages of an event log.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type RDD, SparkSession } from "hibana";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { hibana } from "../support/cluster.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-explain-"));
const spark = await SparkSession.builder().master("local[1]").create();
const sc = spark.sparkContext;
afterAll(async () => {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
});

/** The lines that it prints, without places in this file. */
async function explained(rdd: RDD<any>): Promise<string[]> {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    await rdd.explain();
    const lines = String(write.mock.calls.at(-1)![0]).trimEnd().split("\n");
    return lines.map(line => line.replace(/ (at |\()explain\.test\.ts:\d+\)?/g, "").replace(/ {2,}/, ": "));
  } finally {
    write.mockRestore();
  }
}

test("before an action it forecasts, and neither calls a function, fixes a closure nor opens a file", async () => {
  const marker = path.join(folder, "called");
  const seen = sc.longAccumulator();
  let factor = 2;
  const steps = (numbers: RDD<any>) =>
    numbers
      .map(n => Number(`${n},x`.split(",")[0]) * factor)
      .filter(n => {
        fs.writeFileSync(marker, "");
        seen.add(1);
        return n > 0;
      })
      .map(n => n + 1)
      .sortBy(n => n);
  const rdd = steps(sc.range(0, 3));
  const lines = await explained(rdd);
  expect(lines.slice(0, 5)).toEqual([
    "range",
    "map: probably compiled",
    expect.stringMatching(/^filter: probably not compiled, because it calls .*, which may have an effect$/),
    expect.stringMatching(/^: Move that into a later step/),
    "map: probably not compiled, because it follows a step that is not compiled",
  ]);
  expect(lines.join(" ")).toContain("once it has met 8,192 records");
  expect((await explained(steps(sc.textFile(path.join(folder, "missing")))))[1]).toBe("map: probably compiled");
  expect([fs.existsSync(marker), seen.value]).toEqual([false, 0]);

  factor = 10;
  expect(await rdd.collect()).toEqual([11, 21]);
  expect(await explained(rdd)).toEqual(lines);
});

test("after an action it tells how the steps and the totals ran, as the status tracker does", async () => {
  const pairs = sc.range(0, 50_000, 1, 2).map(n => [n % 7, n]);
  const sums = pairs.reduceByKey((a, b) => a + b);
  await sums.count();
  expect(await explained(sums)).toEqual([
    "range",
    "map: compiled",
    "reduceByKey: totals compiled",
    "",
    "This is how the operators last ran.",
  ]);
  const tracker = sc.statusTracker();
  const stages = tracker.getJobInfo(tracker.getJobIdsForGroup().at(-1)!)!.stageIds.toSorted((a, b) => a - b);
  const notes = stages.flatMap(id => tracker.getStageInfo(id)!.compilerNotes ?? []);
  expect(notes).toMatchObject([
    { label: "map", part: "function", compiled: true, misses: 0 },
    { label: "reduceByKey", part: "totals", compiled: true },
  ]);
  expect(notes[0].records).toBeGreaterThan(40_000);

  const longest = pairs.mapValues(String).reduceByKey((a, b) => (a.length > b.length ? a : b));
  await longest.count();
  expect((await explained(longest)).slice(3, 5)).toEqual([
    "reduceByKey: totals not compiled, because it is given something other than plain numbers",
    expect.stringContaining("Keep a number"),
  ]);
});

test("a small job has no notes", async () => {
  await sc
    .range(0, 100)
    .map(n => [n % 3, n])
    .reduceByKey((a, b) => a - b)
    .count();
  const tracker = sc.statusTracker();
  const { stageIds } = tracker.getJobInfo(tracker.getJobIdsForGroup().at(-1)!)!;
  expect(stageIds.map(id => "compilerNotes" in tracker.getStageInfo(id)!)).toEqual([false, false]);
});

test("it follows branches, caches, broadcasts and iterators, and cuts a long lineage short", async () => {
  const names = sc.broadcast(new Map([[1, "one"]]));
  const stamped = sc
    .range(0, 9)
    .map(n => n + Math.random())
    .cache();
  const joined = stamped.map(n => [n, names.value.get(n)]).join(stamped.glom().map(all => [all.length, 1]));
  expect((await explained(joined)).filter(line => line.startsWith("map"))).toEqual([
    expect.stringMatching(/^map: probably not compiled, because it calls .*random/),
    "map: probably compiled",
    "map: probably not compiled, because glom gives it records one at a time",
  ]);

  let long = sc.range(0, 9);
  for (let i = 0; i < 1000; i++) long = long.map(n => n + 1);
  const lines = await explained(long);
  expect(lines[0]).toBe("(801 earlier operators)");
  expect(lines.filter(line => line === "map: probably compiled")).toHaveLength(200);
});

const JOB = `import { SparkSession } from "hibana";
interface Stamped {
  at: number;
}
function stamp(n: number): Stamped {
  const later: number = n + 1;
  return { at: later + new Date().getTime() };
}
const sc = (await SparkSession.builder().getOrCreate()).sparkContext;
const stamps = sc.range(0, 50_000, 1, 1)
  .map(stamp);
await stamps.explain();
await stamps.count();
await stamps.explain();
`;

test("lines are those of the TypeScript source, in explain() and on the stage's page", async () => {
  fs.writeFileSync(path.join(folder, "job.ts"), JOB);
  const run = (...args: unknown[]) => {
    const env = { HIBANA_HOME: folder, HIBANA_TOKEN: "token", HIBANA_MASTER: "local[1]" };
    const started = hibana(args, { env, cwd: folder });
    onTestFinished(() => started.kill());
    return started;
  };
  const [{ stdout }, off] = await Promise.all([
    run("submit", "--event-log", "job.ts").done,
    run("submit", "--conf", "hibana.compiler.enabled=false", "job.ts").done,
  ]);
  expect(stdout).toMatch(/^map at job.ts:11 +probably not compiled, because it reads the clock \(job.ts:7\)$/m);
  expect(stdout).toMatch(/^map at job.ts:11 +not compiled, because it reads the clock \(job.ts:7\)$/m);
  expect(off.stdout).toBe("Nothing is compiled, because hibana.compiler.enabled is false.\n".repeat(2));

  const { ui } = await run("history", "--ui-port", 0).logged("history listening");
  const api = async (route: string): Promise<any> =>
    (await fetch(`${ui}/api/v1/applications${route}`, { headers: { authorization: "Bearer token" } })).json();
  const [{ id }] = await api("");
  const [stage] = (await api(`/${id}/jobs/1`)).stages;
  expect((await api(`/${id}/stages/${stage.id}`)).compilerNotes).toMatchObject([
    { label: "map", callSite: "job.ts:11", compiled: false, reason: "it reads the clock", line: "job.ts:7" },
  ]);
});
