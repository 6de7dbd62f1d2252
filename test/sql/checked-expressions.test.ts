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

test.each([
  [7, 2, 1, 0],
  [7, 2, 7, 2],
  [10, 0, 5, 3],
  [15, 2, 15, 2],
  [17, 0, 1, 0],
  [25, 4, 20, 0],
  [31, 2, 38, 2],
  [38, 10, 38, 10],
  [38, 30, 10, 0],
])("DECIMAL(%i,%i) / DECIMAL(%i,%i) is exact, and rounds half up", async (p, s, q, t) => {
  const digitsOf = (precision: number) =>
    [1n, 2n, 3n, 8n, 64n, 2n ** 20n, 10n ** BigInt(precision >> 1) + 7n, 10n ** BigInt(precision) - 1n]
      .filter(digits => digits < 10n ** BigInt(precision))
      .flatMap(digits => [digits, -digits]);
  const size = (digits: bigint) => (digits < 0n ? -digits : digits);
  const pointed = (digits: bigint, scale: number) =>
    (digits < 0n ? "-" : "") +
    String(size(digits))
      .padStart(scale + 1, "0")
      .replace(RegExp(`\\d{${scale}}$`), ".$&");
  const table = (precision: number, scale: number) =>
    `(SELECT digits, CAST(pointed AS DECIMAL(${precision},${scale})) AS value
      FROM VALUES ${digitsOf(precision).map(digits => `('${digits}', '${pointed(digits, scale)}')`)} t(digits, pointed))`;
  const rows = await spark
    .sql(`SELECT a.digits AS n, b.digits AS d, string(a.value / b.value) AS quotient FROM ${table(p, s)} a, ${table(q, t)} b
          WHERE abs(double(a.value) / double(b.value)) < 1e31`)
    .collect();
  expect(rows.length).toBeGreaterThan(50);
  for (const { n, d, quotient } of rows as Record<string, string>[]) {
    const up = 10n ** BigInt(quotient.split(".")[1].length - s + t);
    const rounded = (2n * size(BigInt(n)) * up + size(BigInt(d))) / (2n * size(BigInt(d)));
    expect(BigInt(quotient.replace(".", "")), `${n} / ${d}`).toBe(
      n.startsWith("-") === d.startsWith("-") ? rounded : -rounded,
    );
  }
});
