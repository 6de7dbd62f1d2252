// What the pages say, against what the program itself measures, and the history against the master.
import path from "node:path";
import { StorageLevel, TaskContext } from "hibana";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { hibana, startCluster } from "../support/cluster.mjs";

let cluster: any;
beforeAll(async () => {
  cluster = await startCluster({ executors: 2, cores: 1 });
});
afterAll(() => cluster.stop());

const api = async (route: string, url = cluster.uiUrl): Promise<any> =>
  (await fetch(`${url}/api/v1${route}`, { headers: { authorization: `Bearer ${cluster.token}` } })).json();

test("records, caches, accumulators, times and printed lines are the program's own", async () => {
  const echo = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => echo.mockRestore());
  const spark = await cluster.session({ "spark.task.maxFailures": 1, "spark.log.level": "OFF" });
  const sc = spark.sparkContext;
  const base = `/applications/${sc.applicationId}`;
  const largest = sc.accumulator(0, Math.max, "largest");
  const [seen, cleared] = ["seen", "cleared"].map(name => sc.longAccumulator(name));
  const numbers = sc.range(0, 1000, 1, 40).persist(StorageLevel.MEMORY_AND_DISK_2);
  const spentMs = await numbers
    .map((n: number) => {
      for (const accumulator of [largest, seen, cleared]) accumulator.add(n);
      return n;
    })
    .mapPartitions(function* (rows: Iterable<number>) {
      const startMs = performance.now();
      seen.add([...rows].length);
      console.log(`\x1b[31mpart ${TaskContext.get().partitionId}\x1b[0m`);
      while (performance.now() < startMs + 1);
      yield performance.now() - startMs;
    })
    .collect();
  numbers.setName("numbers");
  const fromTasks = seen.value;
  seen.add(7);
  cleared.reset();
  const joined = await sc
    .range(0, 20_000, 1, 2)
    .map((n: number) => [n % 10 ? "hot" : `k${n}`, n])
    .join(sc.parallelize([["hot", 0]], 1), 4)
    .count();
  const failure = sc.range(0, 1, 1, 1).foreach(() => {
    console.log(`${"a line that is printed before the end\n".repeat(900)}last words`);
    throw new Error("gave up");
  });
  await expect(failure).rejects.toThrow("gave up");
  await spark.stop();

  const { accumulators, executors, jobs } = await api(base);
  expect(accumulators).toMatchObject([largest, seen, cleared].map(({ name, value }) => ({ name, value })));
  expect(executors.map(({ state }: any) => state)).toEqual(["released", "released"]);
  expect(jobs[2].failure).toBe("gave up");
  expect((await api(`${base}/storage`)).rdds).toMatchObject([{ name: "numbers", records: 1000 }]);

  const stage = await api(`${base}/stages/0`);
  expect(stage.accumulators.slice(0, 2)).toMatchObject([{ total: 999 }, { total: fromTasks }]);
  expect(stage.stage.totals.records).toBe(spentMs.length);
  for (const { lanes } of stage.timeline.executors) expect(lanes).toBe(1);
  for (const { partition, runMs, durationMs, accumulators } of (await api(`${base}/stages/0/tasks`)).tasks) {
    expect(runMs).toBeGreaterThanOrEqual(spentMs[partition] - 0.05);
    expect(durationMs).toBeGreaterThanOrEqual(runMs);
    expect(accumulators[largest.id]).toBe(25 * partition + 24);
  }

  const { stages } = await api(`${base}/jobs/1`);
  const records = stages.map(({ totals }: any) => totals.records);
  expect(records.sort((a: number, b: number) => a - b)).toEqual([1, joined, 20_000]);

  const { lines } = await api(`${base}/logs`);
  const parts = lines.filter(({ text }: any) => text.startsWith("part "));
  expect(parts).toHaveLength(40);
  for (const line of parts) expect(line).toMatchObject({ stage: 0, text: `part ${line.partition}` });
  expect(lines).toContainEqual(
    expect.objectContaining({ kind: "info", text: expect.stringMatching(/lines not kept/) }),
  );
  const [failed] = (await api(`${base}/jobs/2`)).stages;
  expect((await api(`${base}/stages/${failed.id}`)).troubles[0].printed).toMatch(/the end\nlast words$/);
});

test("a failed application says why, and the history of a master's folder shows what the master does", async () => {
  const programs = {
    "late.mjs": `import { SparkSession } from "hibana";
      const spark = await SparkSession.builder().appName("named").getOrCreate();
      console.log("started");
      throw new RangeError("no such day");`,
    "early.mjs": `console.error("no settings"); process.exit(3);`,
  };
  const [late, early] = await Promise.all(
    Object.entries(programs).map(async ([name, text]) => {
      cluster.write(name, text);
      const id = path.parse(name).name;
      await cluster.run(["submit", "--deploy-mode", "cluster", "--id", id, path.join(cluster.folder, name)]).done;
      await cluster.run(["logs", "--follow", id]).done;
      return `/applications/${id}`;
    }),
  );
  const { application, failure } = await api(late);
  expect(application.name).toBe("named");
  // A driver that is exiting waits only so long to pass its error on, and then its output tells.
  expect(failure.error?.stack ?? failure.output).toContain("RangeError: no such day");
  expect(await api(early)).toMatchObject({ application: { exitCode: 3 }, failure: { output: "no settings" } });

  const folder = path.join(cluster.home, `master-${cluster.port}`);
  const history = hibana(["history", "--ui-port", 0, folder], { env: cluster.env });
  onTestFinished(() => history.kill());
  const { ui } = await history.logged("history listening");
  const applications = await api("/applications");
  expect(await api("/applications", ui)).toEqual(applications);
  for (const { id } of applications) {
    for (const page of ["", "/jobs/0", "/stages/0", "/stages/0/tasks", "/storage", "/logs", "/settings"]) {
      const answers = await Promise.all([cluster.uiUrl, ui].map(url => api(`/applications/${id}${page}`, url)));
      const [masters, past] = answers.map(({ kind: _kind, nowMs: _nowMs, ...rest }) => rest);
      expect(past, id + page).toEqual(masters);
    }
  }
});
