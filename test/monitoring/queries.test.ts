// What the API says of DataFrames' queries, against what the program itself counts.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { functions as F, SparkSession } from "hibana";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { eventually } from "../support/cluster.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-queries-"));
const orders = path.join(folder, "orders");
let spark: SparkSession;

beforeAll(async () => {
  vi.stubEnv("HIBANA_HOME", folder).stubEnv("HIBANA_TOKEN", "queries-token");
  spark = await SparkSession.builder()
    .master("local[2]")
    .config("spark.ui.enabled", "true")
    .config("spark.ui.port", "0")
    .config("spark.sql.warehouse.dir", path.join(folder, "warehouse"))
    .config("spark.sql.adaptive.coalescePartitions.minPartitionSize", "16k")
    .getOrCreate();
});
afterAll(async () => {
  await spark.stop();
  vi.unstubAllEnvs();
  fs.rmSync(folder, { recursive: true });
});

async function api(route: string): Promise<any> {
  const { uiWebUrl, applicationId } = spark.sparkContext;
  const headers = { authorization: "Bearer queries-token" };
  return (await fetch(`${uiWebUrl}/api/v1/applications/${applicationId}${route}`, { headers })).json();
}

let runs = 0;

/** The page of the last query that `work` runs. */
async function pageOf(work: () => Promise<unknown>): Promise<any> {
  const description = `run ${runs++}`;
  spark.sparkContext.setJobDescription(description);
  await work();
  const { id } = await eventually(async () => {
    const last = (await api("/queries")).queries.at(-1);
    return last?.description === description && last.status !== "running" && last.jobs > 0 && last;
  });
  return api(`/queries/${id}`);
}

const stepsOf = (page: any): any[] => page.parts.flatMap((part: any) => part.steps);
const stepOf = (page: any, label: RegExp) => stepsOf(page).find(step => label.test(step.label));
const recordsOf = (page: any): number[] => page.stages.map((stage: any) => stage.totals.records);

test("a write and a shuffle count their rows, and a query lasts no longer than its action", async () => {
  const rows = spark.range(0, 30_000, 1, 3).selectExpr("id", "id % 100 AS customer", "id % 7 AS amount");
  const startedMs = Date.now();
  let endedMs = 0;
  const page = await pageOf(() =>
    rows
      .repartition(2)
      .write.parquet(orders)
      .then(() => (endedMs = Date.now())),
  );
  expect(recordsOf(page)).toEqual([30_000, 30_000]);
  expect(page.query).toMatchObject({ status: "succeeded", callSite: expect.stringMatching(/^queries\.test\.ts:\d+$/) });
  expect(page.calls.map((call: any) => call.method)).toEqual(["selectExpr", "repartition"]);
  expect(page.query.startedMs).toBeGreaterThanOrEqual(startedMs);
  expect(page.query.startedMs + page.query.durationMs).toBeLessThanOrEqual(endedMs);
  for (const { steps, stages } of page.parts) {
    const { totals } = page.stages.find((stage: any) => stage.id === stages[0]);
    expect(steps.reduce((sum: number, step: any) => sum + step.ms, 0)).toBeLessThanOrEqual(totals.runMs);
  }
  for (const write of [rows.write.format("csv"), rows.write.format("parquet").partitionBy("amount")])
    expect(recordsOf(await pageOf(() => write.mode("overwrite").save(path.join(folder, "copy"))))).toEqual([30_000]);
});

test("each step of a join has the rows that the program counts, in the user's names", async () => {
  spark.read.parquet(orders).createOrReplaceTempView("orders");
  spark.range(0, 100, 1, 1).selectExpr("id AS who", "id % 4 AS zone").createOrReplaceTempView("customers");
  const from = "FROM orders JOIN customers ON customer = who WHERE (id + amount) % 3 = 0";
  const text = `SELECT zone, sum(amount) AS total ${from} GROUP BY zone`;
  const page = await pageOf(() => spark.sql(text).collect());
  const { n } = (await spark.sql(`SELECT count(*) AS n ${from}`).first())!;
  expect(page.calls).toMatchObject([{ method: "sql", text }]);
  expect(stepOf(page, /^scan parquet/)).toMatchObject({ rows: 30_000, isBroadcast: false });
  expect(stepOf(page, /^filter on id, amount/).rows).toBe(n);
  expect(stepOf(page, /^range of 100/)).toMatchObject({ rows: 100, isBroadcast: true });
  expect(stepOf(page, /^broadcast inner join on customer/).rows).toBe(n);
  expect(stepOf(page, /^final aggregate by zone: total/).rows).toBe(4);
  expect(stepOf(page, /^read shuffle/).inputs).toEqual([stepOf(page, /^shuffle by zone/).id]);
  const labelsOf = (list: any[]) => list.map(({ label }) => label);
  expect(labelsOf(page.stages[0].outline.operators)).toEqual(
    page.parts[0].steps.map(({ label, isBroadcast }: any) => (isBroadcast ? `broadcast side: ${label}` : label)),
  );
  expect(page.jobs.map((job: any) => job.query)).toEqual([page.query.id, page.query.id]);
  expect(page.stages[0]).toMatchObject({ label: "scan parquet orders, broadcast inner join, partial aggregate" });
});

test("a step gets no rows rather than those of its twin", async () => {
  const side = (step: number) => spark.range(0, 600, 1, 1).filter(`id % ${step} = 0`);
  const page = await pageOf(() => side(2).join(side(3), "id").collect());
  expect(stepOf(page, /join/).rows).toBe(100);
  for (const { rows } of stepsOf(page).filter(step => step.kind === "filter")) expect(rows).toBeUndefined();
});

test("a cached table has its name and its rows", async () => {
  spark.range(0, 7777, 1, 2).createOrReplaceTempView("people");
  await spark.sql("CACHE TABLE people");
  await pageOf(() => spark.table("people").count());
  expect((await api("/storage")).rdds).toMatchObject([{ name: "people", executors: [{ records: 7777 }] }]);
});

test("the last stage of df.rdd, which runs in another action, is its query's", async () => {
  const page = await pageOf(() => spark.range(0, 50, 1, 2).filter("id % 5 = 1").rdd.count());
  expect(stepsOf(page).at(-1).rows).toBe(10);
});

test("a query that gives Arrow batches, as those of Spark Connect do, counts rows", async () => {
  const page = await pageOf(() => spark.range(0, 5000, 1, 1).filter("id % 5 = 1").toArrow());
  expect(recordsOf(page)).toEqual([1000]);
});

test("a statement shows its text without its secrets, and a failed query its error", async () => {
  const columns =
    "'jdbc:postgresql://ann:hunter22@db/x' AS url, map('password', 'opensesame') AS options, 'plain' AS word";
  const page = await pageOf(async () => spark.sql(`CREATE TABLE made USING parquet AS SELECT ${columns}`));
  expect(page.calls.at(-1).text).toMatch(/^CREATE TABLE made .*'password', '\(hidden\)'.*'plain'/);
  expect(JSON.stringify(page)).not.toMatch(/hunter22|opensesame/);
  const failing = spark.range(3).select(F.expr("raise_error('no good')"));
  const failed = await pageOf(() => failing.collect().catch(() => {}));
  expect(failed).toMatchObject({ query: { status: "failed" }, error: { message: expect.stringContaining("no good") } });
});

test("EXPLAIN ANALYZE prints the figures of the page", async () => {
  let plan = "";
  const statement = "EXPLAIN ANALYZE SELECT id % 10 AS digit, count(*) FROM range(0, 50000, 1, 2) GROUP BY 1";
  await pageOf(async () => ({ plan } = (await spark.sql(statement).first())!));
  const [analyzed] = (await api("/queries")).queries.filter((query: any) => query.label === "explain");
  expect(analyzed.excerpt).toBe(statement);
  expect(plan).toMatch(/^Stage \d+, on 2 partitions\n +50,000 .* range of 50000/m);
  expect(plan).toMatch(/^ +10 .* final aggregate by digit/m);
  expect(plan.match(/\[slowest\]/g)).toHaveLength(1);
  await expect(spark.range(1).explain("fast" as never)).rejects.toThrow("analyze");
});
