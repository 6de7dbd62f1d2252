// The UI port of a real master: its API, its metrics and who may use them.
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { eventually, startCluster } from "../support/cluster.mjs";

let cluster: any;
beforeAll(async () => {
  cluster = await startCluster({ executors: 1, masterArgs: ["--ui-hosts", "ui.test"] });
});
afterAll(() => cluster.stop());

const request = (route: string, init: RequestInit = {}) =>
  fetch(cluster.uiUrl + route, { headers: { authorization: `Bearer ${cluster.token}` }, ...init });
const api = async (route: string): Promise<any> => (await request(`/api/v1${route}`)).json();

async function application(conf = {}) {
  const spark = await cluster.session(conf);
  onTestFinished(() => spark.stop());
  return { sc: spark.sparkContext, base: `/applications/${spark.sparkContext.applicationId}` };
}

test("the API and the metrics agree with what a job did, and show no secret", async () => {
  const secrets = { "spark.executorEnv.PG": "s3cret", "my.password": "s3cret", "my.db": "pg://me:s3cret@db/x" };
  const { sc, base } = await application({ ...secrets, "my.colour": "red" });
  const odd = sc.longAccumulator("odd");
  const pairs = sc.range(0, 100, 1, 4).map((n: number) => {
    odd.add(n % 2);
    if (n === 0) console.log("hello from a task");
    return [n % 5, n];
  });
  const sums = pairs
    .setName("pairs")
    .cache()
    .reduceByKey((a: number, b: number) => a + b, 2);
  await sums.count();
  await sums.collect();
  await sc.stop();

  expect(await api(base)).toMatchObject({
    application: { state: "finished" },
    incomplete: false,
    accumulators: [{ name: "odd", value: 50 }],
    jobs: [
      { label: "count", status: "succeeded", stages: 2, tasks: { wanted: 6, succeeded: 6, running: 0 } },
      { label: "collect", stages: 1, skippedStages: 1 },
    ],
  });
  const { stage, accumulators } = await api(`${base}/stages/0`);
  expect(stage.outline.operators.map(({ label }: any) => label)).toEqual(["range", "map", "reduceByKey"]);
  expect(accumulators).toMatchObject([{ name: "odd", total: 50 }]);
  const { tasks } = await api(`${base}/stages/0/tasks`);
  expect(tasks.flatMap((task: any) => Object.values(task.accumulators))).toEqual([12, 13, 12, 13]);
  expect((await api(`${base}/storage`)).rdds).toMatchObject([
    { name: "pairs", cachedPartitions: 4, executors: [{ records: 100 }] },
  ]);
  expect((await api(`${base}/logs`)).lines).toContainEqual(expect.objectContaining({ text: "hello from a task" }));
  expect((await api(`${base}/settings`)).settings).toContainEqual({ key: "my.colour", value: "red", given: true });
  const log = path.join(cluster.home, `master-${cluster.port}`, base, "driver.events.jsonl");
  expect(fs.readFileSync(log, "utf8")).not.toContain("s3cret");

  const metrics = (await (await request("/metrics")).text()).split("\n").filter(line => /^\w/.test(line));
  expect(metrics.filter(line => !line.startsWith("hibana_"))).toEqual([]);
  expect(metrics).toContain('hibana_tasks_total{status="succeeded"} 8');
  expect(metrics).toContain('hibana_jobs_total{status="succeeded"} 2');
  expect(metrics).toContain('hibana_executors{state="alive"} 1');
});

test("only the health check answers without the token", async () => {
  const status = async (route: string, headers = {}) => (await request(route, { headers })).status;
  for (const route of [
    "/",
    "/applications/x",
    "/metrics",
    "/assets/app.js",
    "/assets/icon.svg",
    "/api/v1/cluster",
    `/api/v1/cluster?token=${cluster.token}`,
  ]) {
    expect(await status(route), route).toBe(401);
  }
  expect(await status("/metrics", { authorization: "Bearer wrong" })).toBe(401);
  expect(await status("/healthz")).toBe(200);

  const logIn = (body: string) => request("/login", { method: "POST", headers: {}, body });
  expect([(await logIn("wrong")).status, (await logIn("x".repeat(5000))).status]).toEqual([401, 413]);
  const granted = (await logIn(cluster.token)).headers.get("set-cookie")!;
  expect(granted).toMatch(/HttpOnly; SameSite=Lax/);
  const [cookie] = granted.split(";");
  expect([await status("/", { cookie }), await status("/assets/app.js", { cookie })]).toEqual([200, 200]);
  expect(await status("/", { cookie: cookie.replace("=", "=9") })).toBe(401);
});

test("a foreign Host or Origin is refused even with the token", async () => {
  const status = (extra: object) =>
    new Promise(resolve => {
      const headers = { authorization: `Bearer ${cluster.token}`, ...extra };
      http.get(`${cluster.uiUrl}/api/v1/cluster`, { headers }, response => resolve(response.resume().statusCode));
    });
  for (const headers of [
    { host: "other.test" },
    { origin: "http://other.test" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
  ]) {
    expect(await status(headers), JSON.stringify(headers)).toBe(403);
  }
  for (const headers of [
    { host: "localhost:80" },
    { host: "[::1]:80" },
    { host: "ui.test" },
    { origin: cluster.uiUrl },
  ]) {
    expect(await status(headers), JSON.stringify(headers)).toBe(200);
  }
});

test("a job is cancelled by POST and not by GET, and a bad request is told why", async () => {
  const { sc, base } = await application();
  const outcome = sc
    .range(0, 1, 1, 1)
    .foreach(() => new Promise(resolve => setTimeout(resolve, 600_000)))
    .catch((error: Error) => error.message);
  await eventually(async () => (await api(base)).jobs[0]?.tasks.running);
  const cancel = `/api/v1${base}/jobs/0/cancel`;
  expect((await request(cancel)).status).toBe(405);
  expect((await api(`${base}/jobs/0`)).job.status).toBe("running");
  expect((await request(cancel, { method: "POST" })).status).toBe(200);
  expect(await outcome).toBe("Job 0 was cancelled from the web UI.");

  expect((await api(`${base}/jobs/7`)).error).toContain("no job 7");
  expect((await api("/applications/none")).error).toContain("no application none");
  expect((await api(`${base}/stages/0/tasks?sort=colour`)).error).toContain("sort must be one of");
  expect((await api(`${base}/stages/0/tasks?limit=-1`)).error).toContain("limit must be");
});

test("jobs that run while the master is away are all there when it returns, each once", async () => {
  const { sc, base } = await application({ "spark.log.level": "ERROR" });
  const done = async () => (await api(base)).jobs?.map(({ tasks }: any) => tasks.succeeded).join();
  await sc.range(0, 3, 1, 3).count();
  await eventually(async () => (await done()) === "3");
  await cluster.master.kill();
  await sc.range(0, 5, 1, 5).count();
  await cluster.startMaster();
  await eventually(async () => (await done()) === "3,5");
  expect((await api(base)).incomplete).toBe(false);
});
