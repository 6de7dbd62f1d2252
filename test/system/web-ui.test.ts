// The pages, in headless Chromium, over a real cluster.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { JobCancelledError, TaskContext } from "hibana";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser, launchFirefox, loggedInPage } from "../support/browser.mjs";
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

async function session(name: string, conf = {}) {
  const spark = await cluster.session({ "spark.app.name": name, "spark.log.level": "ERROR", ...conf });
  onTestFinished(() => spark.stop());
  return spark;
}

const application = async (name: string, conf = {}) => (await session(name, conf)).sparkContext;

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

test("the skew of a join is found at its line, and its task heads the list", async () => {
  const sc = await application("lopsided");
  const names = sc.parallelize([["hot", "name"]], 1);
  const orders = sc.range(0, 20_000, 1, 4).map((n: number) => [n % 10 === 0 ? `k${n}` : "hot", n]);
  const joined = orders.join(names, 8);
  await joined
    .mapPartitions((rows: Iterable<unknown>) => sleep([...rows].length / 6, [[0, 1]]))
    .reduceByKey((a: number, b: number) => a + b)
    .count();
  const line =
    1 +
    fs
      .readFileSync(import.meta.filename, "utf8")
      .split("\n")
      .findIndex(text => text.includes("orders.join("));
  await page.goto(`/applications/${sc.applicationId}/jobs/0`);
  const finding = page.locator(".notice", { hasText: `is skewed in join at web-ui.test.ts:${line}` });
  await sees(/Hot key: 'hot' \(about 1[789],000 records\)/, finding);
  await sees(`web-ui.test.ts:${line}`, section("Graph").locator("li", { hasText: "skewed" }));
  const [, skewed] = /Partition (\d)/.exec(await finding.textContent())!;
  await finding.getByRole("link").click();
  await sees(/of shuffle input where the median task has/);
  const firstPartition = section("Tasks").getByRole("cell").first();
  expect(await firstPartition.textContent()).toBe(skewed);
  await section("Tasks").getByRole("button", { name: "Partition" }).click();
  await expect.poll(() => firstPartition.textContent(), { timeout: 30_000 }).toBe("7");
  await page.reload();
  expect(await firstPartition.textContent()).toBe("7");
});

const selection = () => page.evaluate(() => getSelection()!.toString());
const topOf = async (locator: any) => (await locator.boundingBox()).y;

test("a selection, a scroll place, the focus and the page all hold while jobs and lines arrive", async () => {
  const sc = await application("busy");
  const base = `/applications/${sc.applicationId}`;
  let jobs = 0;
  const runJobs = async (count: number) => {
    for (const end = jobs + count; jobs < end; jobs++) {
      const job = jobs;
      await sc.range(0, 1, 1, 1).foreach(() => console.log(`words of ${job}.`));
    }
  };
  const link = (job: number) => page.getByRole("link", { name: `Job ${job}: foreach` });
  await runJobs(40);
  await page.goto(base);
  await link(39).waitFor();
  await link(10).evaluate((element: Element) => getSelection()!.selectAllChildren(element));
  await link(9).focus();
  const top = await topOf(link(10));
  await runJobs(70);
  await link(109).waitFor();
  expect(await selection()).toBe("Job 10: foreach");
  expect(Math.abs((await topOf(link(10))) - top)).toBeLessThan(3);
  await page.keyboard.press("Enter");
  await page.waitForURL(`${base}/jobs/9`);
  await expect.poll(() => page.title(), { timeout: 30_000 }).toBe("Job 9: foreach · busy · hibana");

  await page.goto(base);
  const next = section("Jobs").getByRole("button", { name: "Next" });
  await next.click();
  await next.click();
  await link(0).waitFor();
  expect(await page.evaluate(() => document.activeElement!.textContent)).toBe("Next");
  await link(0).click();
  await section("Stages").waitFor();
  await page.goBack();
  await sees("101–110 of 110");

  await page.goto(`${base}/logs`);
  const words = page.getByText("words of 50.");
  await words.selectText();
  const wordsTop = await topOf(words);
  await runJobs(70);
  await sees("words of 179.");
  expect([await selection(), await topOf(words)]).toEqual(["words of 50.", wordsTop]);
  await page.getByLabel("Filter").fill("OF 17.");
  await sees("1 matching line");
  expect(await page.locator("mark").textContent()).toBe("of 17.");
});

test("a server that falls silent is noticed, and so is its return", async () => {
  await page.goto("/applications");
  await section("Applications").waitFor();
  const notice = page.getByText("The server does not answer");
  cluster.master.child.kill("SIGSTOP");
  await notice.waitFor().finally(() => cluster.master.child.kill("SIGCONT"));
  await notice.waitFor({ state: "detached" });
});

test("Firefox opens every page, and at 390 px nothing is beyond the edge", async () => {
  const name = "a_name_that_goes_on_".repeat(6);
  const spark = await session(name);
  const sc = spark.sparkContext;
  const added = sc.longAccumulator(name);
  const side = sc
    .range(0, 4, 1, 1)
    .keyBy((n: number) => n)
    .setName(name)
    .cache();
  let chain = side.join(
    side.map((pair: unknown) => pair),
    2,
  );
  for (let pass = 0; pass < 28; pass++) chain = chain.repartition(1);
  await chain.foreach(() => {
    if (TaskContext.get().attemptNumber === 0) throw new Error(name);
    added.add(1);
  });
  await spark.sql(`SELECT id % 2 AS ${name}, count(*) FROM range(9) GROUP BY 1`).collect();
  const base = `/applications/${sc.applicationId}`;
  const firefox = await launchFirefox();
  onTestFinished(() => firefox.close());
  const visitor = await firefox.newPage();
  const errors: unknown[] = [];
  visitor.on("pageerror", (error: unknown) => errors.push(error));
  await visitor.setViewport({ width: 390, height: 800 });
  await visitor.goto(cluster.uiUrl);
  await visitor.type("input", cluster.token);
  await Promise.all([visitor.waitForNavigation(), visitor.click("button")]);
  const open = async (route: string, title: string) => {
    await visitor.goto(cluster.uiUrl + route);
    await visitor.waitForSelector(`section[aria-label="${title}"]`);
    const overflowing = await visitor.evaluate(() =>
      [...document.querySelectorAll("html, .trail a, .card, .scroll, .dag, .box .label, .lines, pre")]
        .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
        .map(({ tagName, className }) => `${tagName} ${className}`),
    );
    expect(overflowing, route).toEqual([]);
  };
  await open("/", "Applications");
  await open(base, "Accumulators");
  await open(`${base}/jobs/0`, "Graph");
  await visitor.waitForSelector("nav.overview");
  const edges = await visitor.$$eval("a.box", (boxes: Element[]) =>
    boxes.map(box => box.getBoundingClientRect()).flatMap(({ top, bottom }) => [top, bottom]),
  );
  expect(edges, "boxes do not overlap").toEqual(edges.toSorted((a: number, b: number) => a - b));
  await open(await visitor.$eval("a.box:last-child", (box: Element) => box.getAttribute("href")), "Failures");
  await open(`${base}/queries`, "Queries");
  await open(`${base}/queries/0`, "Plan");
  await open(`${base}/storage`, "By executor");
  await open(`${base}/logs`, "Events");
  await open(`${base}/settings`, "Given");
  expect(errors).toEqual([]);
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
  expect(await page.evaluate(() => document.activeElement!.textContent)).toBe("The job has ended.");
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
