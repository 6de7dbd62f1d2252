// Ways to run a query that are only chosen for their speed. Each must give the rows that the plain way gives.
import { SparkSession } from "hibana";
import { afterAll, expect, test, vi } from "vitest";
import { temporaryFolder } from "../../packages/executor/test/harness.ts";
import { watched } from "../support/stages.ts";

const spark = await SparkSession.builder()
  .master("local[2]")
  .config("spark.sql.autoBroadcastJoinThreshold", "1k")
  .config("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1k")
  .config("spark.sql.adaptive.advisoryPartitionSizeInBytes", "64k")
  .config("spark.files.maxPartitionBytes", "10k")
  .create();
afterAll(() => spark.stop());

const run = (query: string) => watched(spark.sparkContext, () => spark.sql(query).collect());
const scanTasksOf = ({ stages }: { stages: string }) => Number(/^(\d+): scan/m.exec(stages)![1]);

/** The first half of the visits is mostly of one user, and the second of another or of none. */
const tablesOf = (partitions: number) => `
  WITH visits AS (
    SELECT id, CASE WHEN id % 10 = 0 THEN id WHEN id < 6000 THEN 14 WHEN id < 9000 THEN 22 END AS user
    FROM range(0, 12000, 1, ${partitions})),
  users AS (SELECT id * 2 % 7000 AS key, id AS score FROM range(0, 4000, 1, ${partitions}))`;

test.each([
  ["inner", "SELECT count(*), sum(id * score) FROM visits JOIN users ON user = key"],
  ["left", "SELECT count(*), sum(id), sum(id * score) FROM visits LEFT JOIN users ON user = key"],
  ["anti", "SELECT count(*), sum(id) FROM visits ANTI JOIN users ON user = key AND score < id"],
  [
    "grouped",
    "SELECT user, count(*) FROM visits LEFT JOIN users ON user = key GROUP BY user ORDER BY 2 DESC, 1 LIMIT 5",
  ],
])("the rows of a frequent key are shared between tasks (%s)", async (_, query) => {
  const [split, single] = [await run(tablesOf(4) + query), await run(tablesOf(1) + query)];
  expect(split.stages).toContain("shuffled, skewed");
  expect(single.stages).not.toContain("skewed");
  expect(split.result).toEqual(single.result);
});

test("a full join gives each unmatched row once, however skewed", async () => {
  const { result } = await run(
    `${tablesOf(4)} SELECT count(*) AS n FROM visits FULL JOIN users ON user = key WHERE id IS NULL`,
  );
  // Of 3,500 keys, 500 come twice. Visits have each tenth, and 14 and 22.
  expect(result).toEqual([{ n: 4000 - 800 - 4 }]);
});

test("a query that is run again reads the clock again", async () => {
  const now = async () => (await spark.sql("SELECT unix_micros(current_timestamp()) AS t").collect())[0].t as number;
  const first = await now();
  await vi.waitUntil(() => Date.now() > first / 1000 + 1);
  expect(await now()).toBeGreaterThan(first);
});

test("a query that is run again follows the time zone", async () => {
  const hours: unknown[] = [];
  for (const zone of ["UTC", "Asia/Tokyo"]) {
    spark.conf.set("spark.sql.session.timeZone", zone);
    hours.push((await spark.sql("SELECT hour(timestamp_seconds(0)) AS h").collect())[0].h);
  }
  expect(hours).toEqual([0, 9]);
});

test.each([
  ["SELECT sum(id) AS n FROM range(0, 9000, 1, 3)", [40_495_500]],
  ["SELECT id AS n FROM range(0, 9000, 1, 3) ORDER BY id % 4000 DESC, id LIMIT 2", [3999, 7999]],
])("a few rows from each partition are gathered without being measured: %s", async (query, expected) => {
  const { result, jobs, stages } = await run(query);
  expect(result.map(row => row.n)).toEqual(expected);
  expect(stages).toContain("gather");
  expect(jobs).toBe(1);
});

test("a subquery that is named twice is run and measured once", async () => {
  const { result, jobs } = await run(`
    WITH sums AS (SELECT id % 3 AS k, sum(id) AS total FROM range(0, 9000, 1, 3) GROUP BY k)
    SELECT k FROM sums WHERE total = (SELECT max(total) FROM sums)`);
  expect(result).toEqual([{ k: 2 }]);
  expect(jobs).toBe(2);
});

test.each([
  ["JOIN", true, 500],
  ["LEFT JOIN", false, 20_000],
])("the keys of a filtered side thin out the other before the shuffle of a %s: %s", async (join, isThinned, n) => {
  spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "8k");
  const { result, stages } = await run(`
    SELECT count(*) AS n, count(DISTINCT note) AS notes FROM range(0, 20000, 1, 4) facts
    ${join} (SELECT id * 3 AS key, sha2(string(id), 256) AS note FROM range(0, 4000, 1, 2) WHERE id % 8 = 0 GROUP BY ALL) ON id = key`);
  expect(result).toEqual([{ n, notes: 500 }]);
  expect(stages).toMatch(/shuffled (inner|left) join/);
  expect(stages.includes("broadcast semi join")).toBe(isThinned);
});

test("the splits of a scan are merged for a large broadcast, and keep every row", async () => {
  const folder = `${temporaryFolder()}/facts`;
  await spark.range(0, 260_000, 1, 1).selectExpr("id % 1000 AS k").write.parquet(folder);
  spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "1m");
  const facts = `parquet.\`${folder}\``;
  const plain = await run(`SELECT sum(k) AS n FROM ${facts}`);
  const joined = await run(`SELECT sum(k) AS n FROM ${facts} JOIN range(50000) ON k = id`);
  expect([plain.result, joined.result]).toEqual([[{ n: 260 * 499_500 }], [{ n: 260 * 499_500 }]]);
  expect(scanTasksOf(joined)).toBeLessThan(scanTasksOf(plain));
});

test.each([
  [1000, 10, /broadcast inner join/],
  [2, 5000, /shuffled inner join/],
])("the larger side is measured first if it is filtered, to one row in %i", async (step, n, how) => {
  spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "1k");
  const { result, jobs, stages } = await run(`
    SELECT count(*) AS n FROM (SELECT id * 3 AS key FROM range(0, 40000, 1, 2) WHERE id % ${step} = 0)
    JOIN (SELECT id * 3 AS other FROM range(0, 10000, 1, 2)) ON key = other`);
  expect(result).toEqual([{ n }]);
  expect(stages).toMatch(how);
  expect(jobs).toBe(step === 2 ? 3 : 2);
});

test.each([
  ["= 7", "broadcast", 40],
  ["IN (0, 1, 2) OR id >= 0", "shuffled", 4000],
  ["DIV 100 = 0", "shuffled", 4000],
])(
  "a side whose key is %s is joined by its real size, however small it was guessed to be",
  async (condition, how, n) => {
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "8k");
    const { result, stages } = await run(`
    SELECT count(*) AS n FROM (SELECT id FROM range(0, 20000, 1, 40) WHERE id >= 0)
    LEFT SEMI JOIN (SELECT id AS key FROM range(0, 4000, 1, 2) WHERE id % 100 ${condition}) ON id = key`);
    expect(result).toEqual([{ n }]);
    expect(stages).toContain(`${how} semi join`);
    expect(stages.includes("keep for later stages")).toBe(!condition.includes("OR"));
  },
);

test("the splits of a filtered scan are merged before a shuffle, and keep every row", async () => {
  const folder = `${temporaryFolder()}/facts`;
  await spark.range(0, 260_000, 1, 1).selectExpr("id % 1000 AS k").write.parquet(folder);
  const counts = (where: string) =>
    run(`SELECT k, count(*) AS n FROM parquet.\`${folder}\` ${where} GROUP BY k ORDER BY k`);
  const [all, some] = [await counts(""), await counts("WHERE k = 7")];
  expect(some.result).toEqual([{ k: 7, n: 260 }]);
  expect(scanTasksOf(some)).toBeLessThan(scanTasksOf(all));
});
