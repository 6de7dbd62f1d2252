// A query's pages, in headless Chromium, over a real cluster.
import path from "node:path";
import { functions as F } from "hibana";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { launchBrowser, loggedInPage } from "../support/browser.mjs";
import { startCluster } from "../support/cluster.mjs";

let cluster: any;
let browser: any;
let page: any;
let spark: any;

beforeAll(async () => {
  [cluster, browser] = await Promise.all([startCluster(), launchBrowser()]);
  page = await loggedInPage(browser, cluster.uiUrl, cluster.token);
});
beforeEach(async () => {
  spark = await cluster.session({ "spark.sql.adaptive.coalescePartitions.minPartitionSize": "16k" });
});
afterEach(() => spark.stop());
afterAll(() => Promise.all([browser.close(), cluster.stop()]));

const follow = (name: string | RegExp) => page.getByRole("link", { name }).first().click();
const section = (name: string) => page.getByRole("region", { name });

function after(ms: number, value: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  return value;
}

const linger = F.udf((place: number) => (place === 50_000 ? after(5000, place) : place), "int");

async function openQuery(description: string) {
  await page.goto(`/applications/${spark.sparkContext.applicationId}/queries`);
  await page
    .getByRole("row", { name: `${description}:` })
    .getByRole("link")
    .click();
}

async function expectToFit() {
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
  }
}

test("a query's page has its text and its slowest step, and leads to its stages and back", async () => {
  const orders = path.join(cluster.folder, "orders_of_the_northern_warehouses_since_the_last_stocktaking");
  const long = "amount_before_tax_and_after_every_discount_in_cents";
  await spark.range(0, 40_000, 1, 4).selectExpr("id % 50 AS customer", `id AS ${long}`).write.parquet(orders);
  spark.read.parquet(orders).createOrReplaceTempView("orders");
  spark.range(0, 50, 1, 1).selectExpr("id AS who", "id % 2 AS zone").createOrReplaceTempView("customers");
  // By far the slowest step, however busy the machine is.
  spark.udf.register("dawdle", (zone: number) => after(1500, zone), "long");
  const text = `SELECT dawdle(zone) AS slow_zone, total, '<b>bold</b>' AS note
FROM (SELECT zone, sum(${long}) AS total
      FROM orders JOIN customers ON customer = who WHERE ${long} % 3 = 0 GROUP BY zone)`;
  await spark.sql(text).collect();

  await page.goto(`/applications/${spark.sparkContext.applicationId}`);
  await follow("SQL");
  await page.getByRole("row", { name: /Query 1: collect.*succeeded/ }).waitFor();
  await expectToFit();
  await follow("Query 1: collect");
  expect(await section("Source").locator("pre").textContent()).toBe(text);
  expect(await section("Source").textContent()).toMatch(/query-pages\.test\.ts:\d+/);
  const step = (hasText: string) => section("Plan").getByRole("listitem").filter({ hasText }).first().textContent();
  expect(await step("slowest")).toContain("slow_zone");
  expect(await step("broadcast inner join on customer")).toContain("13,334");
  await expectToFit();
  await follow(/^Stage \d+$/);
  await follow("Query 1");
  await follow(/^Job \d+: collect: scan parquet/);
  await page.getByRole("link", { name: "Query 1" }).waitFor();
  await expectToFit();
  expect(page.problems).toEqual([]);
});

test("a skewed window is named, marked, and given advice that fits it", async () => {
  const keyed = spark.range(0, 60_000, 1, 4).selectExpr("id", "if(id < 55000, 0, id) AS visitor");
  const ranked = keyed.selectExpr("row_number() OVER (PARTITION BY visitor ORDER BY id) AS place");
  spark.sparkContext.setJobDescription("ranks");
  await ranked.select(F.max(linger("place"))).collect();
  await openQuery("ranks");
  await page.getByText(/is skewed, in window by visitor: place at query-pages\.test\.ts:\d+/).waitFor();
  await page.getByText(/Hot key: visitor = 0 \(about 5[3-7],000 records\).*add a column to PARTITION BY/).waitFor();
  await section("Plan")
    .getByRole("listitem")
    .filter({ hasText: /window by.*skewed/ })
    .waitFor();
  await expectToFit();
  await page.locator(".notice", { hasText: "is skewed" }).getByRole("link").click();
  await page.locator(".chain li", { hasText: /window by.*skewed/ }).waitFor();
});

test("a skewed join is found at its own line", async () => {
  spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1");
  const visits = spark.range(0, 60_000, 1, 4).selectExpr("id AS place", "if(id < 55000, 0, id) AS visitor");
  const [joined, here] = [visits.join(spark.range(0, 5000, 1, 2).toDF("visitor"), "visitor", "full"), new Error()];
  spark.sparkContext.setJobDescription("visits");
  await joined.select(F.max(linger(F.expr("coalesce(place, 0) + visitor")))).collect();
  await openQuery("visits");
  const [line] = /query-pages\.test\.ts:\d+/.exec(here.stack!)!;
  await page.getByText(new RegExp(`in shuffled full join on visitor at ${line}`)).waitFor();
  await page.getByText(/Hot key: \S+ = 0 .*so that its smaller side is broadcast/).waitFor();
});
