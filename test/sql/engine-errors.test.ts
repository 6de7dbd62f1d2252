// What goes wrong inside DuckDB is told in Spark's terms, with a cure.
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { asQueryError, createInstance } from "../../packages/duckdb/src/index.ts";

const spark = await SparkSession.builder().master("local[1]").create();
afterAll(() => spark.stop());

const FOREIGN = /exception_type|duckdb|INT(8|16|32|64)|HUGEINT|VARCHAR|SET \w+|TRY\(|hibana_|\w Error:|LINE \d/i;

const messageOf = (work: Promise<unknown>) =>
  work.then(
    () => "no error",
    error => error.message,
  );

test.each([
  ["CAST(id AS INT) + 2147483647", /Overflow in addition of INT \(1 \+ 2147483647\).*try_add/],
  ["CAST(id + 300 AS TINYINT)", /301.*TINYINT.*try_cast/],
  ["CAST(id * 1000 AS DECIMAL(3,1))", /1000.*DECIMAL\(3,1\)/],
  ["CAST(repeat('9', 38) AS DECIMAL(38,0)) + id", /DECIMAL/],
  ["id % (id - 1)", /by zero.*try_/],
  ["(SELECT id FROM range(3))", /more than one row.*LIMIT 1/],
  ["map(id, 1, 1L, 2)", /same key twice/],
  ["repeat('xxxx', id * 2000000000)", /larger than 4 GB/],
  ["make_date(2024, 2, int(id) + 30)", /no date 2024-2-31/],
  ["date_add(DATE'2024-01-01', int(id * 2147483647))", /too far from today/],
  ["round(id * 9223372036854775807, -1)", /cannot be cast to BIGINT/],
  ["'a' RLIKE concat('[', id)", /'\[1' is not a regular expression/],
  ["regexp_replace('a', 'a', concat('$', id))", /names a group that its pattern lacks/],
  ["unbase64(concat('*', id))", /not valid base64/],
  ["raise_error(concat('Type INT32 of ', id))", /^Type INT32 of 1\n/],
])("%s", async (expression, expected) => {
  const message = await messageOf(spark.range(1, 2).selectExpr(expression).collect());
  expect(message).toMatch(expected);
  if (!expression.startsWith("raise_error")) expect(message).not.toMatch(FOREIGN);
});

const instance = await createInstance({ memoryBytes: 2 ** 24 });
const connection = await instance.connect();
afterAll(() => connection.closeSync());

const errorOf = (sql: string) => connection.run(sql).then(String, error => asQueryError(error)) as Promise<Error>;

test.each([
  ["SELECT list(repeat('x', 1000) || range) FROM range(100000)", /cannot spill.*spark\.executor\.memory/],
  ["SELECT abs('a'::VARCHAR, 1)", /cannot run this query/],
  ["SELECT hibana_7", /cannot run this query/],
  ["SELEC", /cannot run this query/],
  ["SELECT json_extract('a{', '$.a')", /not valid JSON/],
  ["SELECT 'x'::BOOLEAN", /'x' cannot be cast to BOOLEAN/],
  ["SELECT 'x'::TIMESTAMPTZ", /'x' cannot be cast to TIMESTAMP\./],
  ["SELECT 'x'::UUID", /try_cast/],
  ["SELECT 1::BIT << -1", /out of range for its type or its function/],
  ["SELECT decode('\\xff'::BLOB)", /not UTF-8/],
  ["SELECT regexp_matches('a', '(?=a)')", /uses \(\?=/],
  [`SELECT ${"(1 + ".repeat(1200)}1${")".repeat(1200)}`, /too many steps/],
])("the engine's refusal of %.60s", async (sql, expected) => {
  const { name, message } = await errorOf(sql);
  expect(name).toMatch(/^HibanaError$|Exception$/);
  expect(message).toMatch(expected);
  expect(message).not.toMatch(FOREIGN);
});

test.runIf(process.platform === "linux").each(["csv", "parquet"])(
  "a full disk under %s has Node's code",
  async format => {
    const error = await errorOf(`COPY (FROM range(100000)) TO '/dev/full' (FORMAT ${format}, USE_TMP_FILE false)`);
    expect(error).toMatchObject({ code: "ENOSPC", message: "a query has no room for its files" });
  },
);

test("a file that cannot be written gives the system's reason", async () => {
  const { message } = await errorOf(`COPY (FROM range(1)) TO '${import.meta.dirname}/no such folder/a.csv'`);
  expect(message).toMatch(/^A query could not read or write a file: no such file or directory \(ENOENT\)/);
});
