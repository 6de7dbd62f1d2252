// The pages, in headless Chromium, over a real cluster.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { JobCancelledError, TaskContext } from "hibana";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser, loggedInPage } from "../support/browser.mjs";
import { startCluster } from "../support/cluster.mjs";
import { hibanaInTerminal } from "../support/terminal.mjs";

let cluster: any;
let browser: any;
let page: any;

beforeAll(async () => {
  [cluster, browser] = await Promise.all([startCluster(), launchBrowser()]);
  page = await loggedInPage(browser, cluster.uiUrl, cluster.token);
});
afterEach(() => expect(page.problems.splice(0)).toEqual([]));
afterAll(() => Promise.all([browser.close(), cluster.stop()]));

async function application(name: string, conf = {}) {
  const spark = await cluster.session({ "spark.app.name": name, "spark.log.level": "ERROR", ...conf });
  onTestFinished(() => spark.stop());
  return spark.sparkContext;
}

const follow = (name: string | RegExp) => page.getByRole("link", { name }).first().click();
const section = (name: string) => page.getByRole("region", { name });
const sees = (text: string | RegExp, within = page) => within.getByText(text).first().waitFor();

async function untilExists(file: string) {
  while (!fs.existsSync(file)) await sleep(20);
}

test("a live job leads from the cluster page to a failed task's stack trace", async () => {
  await page.goto("/");
  const sc = await application("parser");
  const [fail, finish] = ["fail", "finish"].map(name => path.join(cluster.folder, name));
  const seen = sc.longAccumulator("rows seen");
  const counted = sc
    .range(0, 4, 1, 4)
    .map(async function parseRow(n: number) {
      seen.add(n + 100);
      if (n < 3) return n;
      await untilExists(fail);
      if (TaskContext.get().attemptNumber === 0) throw new RangeError("row 3 is broken");
      return untilExists(finish);
    })
    .count();

  await follow("parser");
  await follow("Job 0: count");
  await sees(/web-ui\.test\.ts:\d+/, section("Graph"));
  await follow("Stage 0: count");
  await sees("3 of 4");
  await sees("running", section("Tasks"));
  cluster.write("fail", "");
  await sees(/RangeError: row 3 is broken\s+at .*parseRow \(.*web-ui\.test\.ts:\d+:\d+\)/, section("Failures"));
  await section("Timeline").locator("rect.failed").waitFor();
  cluster.write("finish", "");
  expect(await counted).toBe(4);
  await sees("4 of 4");
  await section("Accumulators").getByRole("row", { name: "rows seen 406 406" }).waitFor();
  await section("Tasks").getByRole("cell", { name: "103", exact: true }).waitFor();
});

test("a killed executor and the stage that was computed again are shown", async () => {
  const sc = await application("survivor");
  const sums = sc
    .range(0, 8, 1, 8)
    .map((n: number) => sleep(30, [n % 4, n]))
    .reduceByKey((a: number, b: number) => a + b, 4);
  await sums.count();
  const go = path.join(cluster.folder, "go");
  const collected = sums.map((pair: unknown) => untilExists(go).then(() => pair)).collect();
  await page.goto(`/applications/${sc.applicationId}/jobs/1`);
  await sees("skipped", section("Graph"));
  await sees("running", section("Graph"));

  const [victim] = cluster.executors;
  await victim.kill();
  await sees(`Executor ${victim.id} was lost`);
  cluster.write("go", "");
  expect(await collected).toHaveLength(4);
  await section("Graph").getByRole("link", { name: "recomputed" }).click();
  await sees("This stage is recomputed");
  await follow("Cluster");
  await sees("lost", section("Executors").getByRole("row", { name: victim.id }));
  await cluster.addExecutor({ workDir: victim.workDir });
});

test("the skew of a skewed job is found, and its task heads the list", async () => {
  const sc = await application("lopsided");
  await sc
    .range(0, 20_000, 1, 4)
    .map((n: number) => [n % 10 === 0 ? n / 10 : 5, n])
    .partitionBy(8, (key: number) => key)
    .foreachPartition((rows: Iterable<unknown>) => sleep([...rows].length / 15));
  await page.goto(`/applications/${sc.applicationId}`);
  await sees("Partition 5 is skewed");
  await follow("Stage 1.");
  await sees(/of shuffle input where the median task has/);
  const firstPartition = section("Tasks").getByRole("cell").first();
  expect(await firstPartition.textContent()).toBe("5");
  await section("Tasks").getByRole("button", { name: "Partition" }).click();
  await expect.poll(() => firstPartition.textContent(), { timeout: 30_000 }).toBe("7");
});

test("whatever a user names or prints is plain text on every page", async () => {
  const markup = `<img src=x onerror="document.title='owned'">`;
  const sc = await application(markup, { [markup]: markup });
  const added = sc.collectionAccumulator(markup);
  sc.setJobGroup(markup, markup);
  const rdd = sc.range(0, 1, 1, 1).setName(markup).cache();
  await rdd.foreach(() => {
    if (TaskContext.get().attemptNumber === 0) throw new Error(markup);
    added.add(markup);
  });
  const base = `/applications/${sc.applicationId}`;
  const places = {
    "/": "Applications",
    [base]: "Accumulators",
    [`${base}/jobs/0`]: "Graph",
    [`${base}/stages/0`]: "Failures",
    [`${base}/storage`]: "Persisted RDDs",
    [`${base}/logs`]: "Events",
    [`${base}/settings`]: "Given",
  };
  for (const [route, name] of Object.entries(places)) {
    await page.goto(route);
    await sees(markup, section(name));
    expect(await page.locator("img:not([src='/assets/icon.svg'])").count(), route).toBe(0);
  }
});

test("Cancel on a job's page rejects its action, and a cached RDD is marked", async () => {
  const sc = await application("endless");
  const numbers = sc.range(0, 2, 1, 2).cache();
  await numbers.count();
  const outcome = numbers.foreach(() => sleep(600_000)).catch((error: Error) => error);
  await page.goto(`/applications/${sc.applicationId}/jobs/1`);
  await sees(/^cached$/, section("Graph"));
  page.once("dialog", (dialog: any) => dialog.accept());
  await page.getByRole("button", { name: "Cancel job" }).click();
  expect(await outcome).toBeInstanceOf(JobCancelledError);
  await sees("cancelled");
});

test("the link that `hibana history` prints logs a browser in, and opens a finished application", async () => {
  const sc = await application("bygone");
  await sc.range(10).count();
  await sc.stop();
  const history = hibanaInTerminal(["history", "--ui-port", 0], { env: cluster.env });
  onTestFinished(() => history.kill("SIGTERM"));
  const [link] = await history.printed(/http:\S+#code=[\w-]+/);
  const visitor = await browser.newPage();
  await visitor.goto(link);
  await visitor.getByRole("link", { name: "bygone" }).waitFor();
  expect(visitor.url()).not.toContain("code");
  await visitor.getByRole("link", { name: "bygone" }).click();
  await sees("succeeded", visitor.getByRole("row", { name: "Job 0: count" }));
});
