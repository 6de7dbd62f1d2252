// The executor ends a slot that takes more than its share, so each of these passes only by spilling.
import { afterAll, expect, test } from "vitest";
import { startCluster } from "../support/cluster.mjs";

const ROWS = 2_500_000;

const cluster = await startCluster({ executors: 1, memory: "512m" });
afterAll(() => cluster.stop());
const spark = await cluster.session({ "spark.sql.shuffle.partitions": 1, "spark.task.maxFailures": 1 });
// 500 MB of text, in one partition.
spark.range(0, ROWS, 1, 1).selectExpr("id", "concat(id, repeat('x', 200)) AS text").createOrReplaceTempView("big");

test.each([
  ["an aggregate", "SELECT count(*) AS n FROM (SELECT text, count(*) AS c FROM big GROUP BY text) WHERE c = 1"],
  ["a join", "SELECT count(*) AS n FROM big a JOIN big b USING (id) WHERE a.text >= b.text"],
  ["a window", "SELECT max(r) AS n FROM (SELECT rank() OVER (ORDER BY text) AS r FROM big)"],
])("%s of more than the executor's memory spills", async (_, query) => {
  expect(await spark.sql(query).collect()).toEqual([{ n: ROWS }]);
});

test("a value that cannot spill fails with its cure, and the next query runs", async () => {
  await expect(spark.sql("SELECT size(collect_list(text)) FROM big").collect()).rejects.toThrow(/--memory/);
  expect(await spark.range(5).count()).toBe(5);
});
