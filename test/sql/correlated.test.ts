// Correlated subqueries whose plans DuckDB, left to itself, gets wrong or cannot print.
import { SparkSession } from "hibana";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";

const spark = await SparkSession.builder()
  .master("local[2]")
  .config("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1k")
  .create();
afterAll(() => spark.stop());
spark.udf.register("same", (n: number | null) => n, "bigint");

const upTo = (count: number) => Array.from({ length: count }, (_, id) => id);
const inner = upTo(480).map(id => ({ id, k: id % 40, v: id % 7 === 1 || id % 40 === 3 ? null : (id * 37) % 101 }));
spark.createDataFrame(inner, "id BIGINT, k BIGINT, v BIGINT").createOrReplaceTempView("i");

/** The only column, of a query that is cut into stages. */
async function answerOf(sql: string): Promise<unknown[]> {
  expect(JSON.stringify(await spark.sql(`EXPLAIN ${sql}`).collect())).not.toContain("undivided");
  return (await spark.sql(sql).collect()).map(row => Object.values(row)[0]);
}

/** The rows of each outer key, by falling values with nulls last. */
const falling = upTo(42).map(a =>
  inner.filter(({ k }) => k === a).sort((x, y) => (y.v ?? -1) - (x.v ?? -1) || x.id - y.id),
);

test.each<[string, (rows: typeof inner) => unknown]>([
  ["SELECT v FROM i WHERE k = a ORDER BY v DESC LIMIT 1", rows => rows[0]?.v],
  ["SELECT v FROM i WHERE k = a ORDER BY v LIMIT 1", rows => rows.at(-1)?.v],
  ["SELECT same(id) + 1 FROM i WHERE k = a ORDER BY v DESC, id LIMIT 1 OFFSET 2", rows => rows[2] && rows[2].id + 1],
  [
    "SELECT max(id) FROM (SELECT * FROM i WHERE k = a ORDER BY v DESC, id LIMIT 2)",
    ([x, y]) => x && Math.max(x.id, y.id),
  ],
  ["SELECT id FROM (SELECT * FROM i ORDER BY v DESC, id) WHERE k = a LIMIT 1", rows => rows[0]?.id],
  ["SELECT id FROM (SELECT * FROM i WHERE k = a ORDER BY v DESC, id LIMIT 3) LIMIT 1 OFFSET 1", rows => rows[1]?.id],
])("%s", async (subquery, pick) => {
  const expected = falling.map(rows => pick(rows) ?? null);
  expect(await answerOf(`SELECT (${subquery}) FROM range(42) o(a) ORDER BY a`)).toEqual(expected);
});

const OUTER = "VALUES (1, 9, 1), (2, NULL, 1), (3, NULL, 0), (4, 2, 1), (5, 9, 2), (6, 9, 0) o(id, k, g)";
const INNER = "VALUES (2, 1, '1', TIMESTAMP'2024-01-01 01:00:00'), (NULL, 2, '2', TIMESTAMP'2024-01-02') i(v, h, s, t)";

test.each([
  `k NOT IN (SELECT v FROM ${INNER} WHERE h = g)`,
  `k NOT IN (SELECT v FROM ${INNER} WHERE h = g AND t > TIMESTAMP'2023-01-01 01:00:00')`,
  `k NOT IN (SELECT v / 1 FROM ${INNER} WHERE CAST(s AS INT) = g)`,
  `k NOT IN (SELECT same(v) FROM ${INNER} WHERE h = g)`,
  `k NOT IN (SELECT v FROM ${INNER} WHERE h = g AND rand() < 2)`,
  `(k, g) NOT IN (SELECT v, h FROM ${INNER} WHERE h = g)`,
])("a null key is not in an empty set, and nothing is known not to be beside a null: %s", async condition => {
  expect(await answerOf(`SELECT id FROM ${OUTER} WHERE ${condition} ORDER BY id`)).toEqual([1, 3, 6]);
});

test("a query may run many jobs at once, with no warning from Node", async () => {
  const warned = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warned.mockRestore());
  const counts = upTo(12).map(n => `SELECT count(DISTINCT id) AS n FROM range(0, ${1000 + n}, 1, 2)`);
  expect(await answerOf(counts.join(" UNION ALL "))).toEqual(upTo(12).map(n => 1000 + n));
  expect(warned).not.toHaveBeenCalled();
});
