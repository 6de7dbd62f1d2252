// An expression that can fail is still a plain function of its row, and is computed only for the rows that need it.
import { functions as F, SparkSession, Window } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[2]").create();
afterAll(() => spark.stop());

const TABLE = "VALUES (6, 3, '9', '02/01/2020', array(2)), (1, 4, '10', '01/02/2020', array(1)) t(a, b, s, d, xs)";
const column = async (text: string) => (await spark.sql(text).collect()).map(row => Object.values(row)[0]);

test.each([
  ["a / b", [1, 6]],
  ["a % b", [6, 1]],
  ["CAST(s AS INT)", [6, 1]],
  ["to_date(d, 'dd/MM/yyyy')", [6, 1]],
  ["xs[0]", [1, 6]],
])("a window may be keyed on %s", async (key, order) => {
  const over = `OVER (PARTITION BY ${key} IS NULL ORDER BY ${key})`;
  expect(await column(`SELECT a, rank() ${over} AS r FROM ${TABLE} ORDER BY r`)).toEqual(order);
  expect(await column(`SELECT a FROM ${TABLE} ORDER BY rank() ${over}`)).toEqual(order);
  const rows = await spark
    .sql(`SELECT * FROM ${TABLE}`)
    .orderBy(F.rank().over(Window.orderBy(F.expr(key))))
    .collect();
  expect(rows.map(row => row.a)).toEqual(order);
});

test("a window may be keyed on a ratio of aggregates", async () => {
  const text = `SELECT rank() OVER (PARTITION BY grouping(a) ORDER BY sum(a) / sum(b)) FROM ${TABLE} GROUP BY ROLLUP (a) ORDER BY a`;
  expect(await column(text)).toEqual([1, 1, 2]);
});

test.each([
  ["sum(12 / n) FILTER (WHERE n > 0)", 3],
  ["sum(12 / n) FILTER (WHERE n > 0) OVER ()", 3],
  ["sum(s) FILTER (WHERE s <> 'none')", 7],
  ["count(DISTINCT int(s), n) FILTER (WHERE n > 0)", 1],
  ["collect_list(12 / n) FILTER (WHERE n > 0)", [3]],
  ["max(2147483647 + (1 - n)) FILTER (WHERE n > 0)", 2147483644],
  ["listagg(s) WITHIN GROUP (ORDER BY 1 / n) FILTER (WHERE n > 0)", "7"],
  ["percentile(12 / n, array(0.5)) FILTER (WHERE n > 0)", [3]],
])("FILTER guards the arguments of %s", async (call, wanted) => {
  expect((await column(`SELECT ${call} FROM VALUES (0, 'none'), (4, '7') t(n, s)`))[0]).toEqual(wanted);
});
