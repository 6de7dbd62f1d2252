// Arguments and clauses that could be passed over without an error. Where Spark has the feature, the answers are Spark's.
import { functions as F, SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "../files/folder.ts";

const spark = await SparkSession.builder()
  .master("local[1]")
  .config("spark.sql.warehouse.dir", folderOf())
  .getOrCreate();
afterAll(() => spark.stop());

const rowsOf = async frame => (await frame.collect()).map(Object.values);
const answer = async items => (await rowsOf(spark.sql(`SELECT ${items}`)))[0];
const refusal = query => expect(async () => spark.sql(query).schema()).rejects;

const nested = spark.sql(
  "FROM VALUES (named_struct('b', 1, 'c', 2D), 1, 2), (named_struct('b', NULL, 'c', double('nan')), 1, 2) t(a, x, y)",
);

test("unionByName matches nested fields by name", async () => {
  const left = spark.sql("SELECT named_struct('b', 1, 'c', 2) AS a, array(named_struct('x', 1, 'y', 2)) AS list");
  const right = spark.sql("SELECT array(named_struct('Y', 4, 'x', 3)) AS list, named_struct('c', 7, 'b', 8) AS a");
  expect((await left.unionByName(right).collect())[1]).toEqual({ a: { b: 8, c: 7 }, list: [{ x: 3, y: 4 }] });
  const other = spark.sql("SELECT named_struct('c', 7, 'z', 8) AS a");
  expect(await left.select("a").unionByName(other, true).collect()).toEqual([
    { a: { b: 1, c: 2, z: null } },
    { a: { b: null, c: 7, z: 8 } },
  ]);
  await expect(left.select("a").unionByName(other).schema()).rejects.toThrow(/left side .* no column `a.z`/);
});

test("dropna looks at the nested field that it is given", async () => {
  expect(await nested.dropna({ subset: ["a.b"] }).count()).toBe(1);
  expect(await nested.dropna({ subset: ["a.c"] }).count()).toBe(1);
});

test("groupingSets numbers its keys as they are listed", async () => {
  const totals = sets => rowsOf(nested.groupingSets(sets, "x", "y").agg(F.grouping_id()).orderBy("x"));
  expect(await totals([["y"], ["x", "y"]])).toEqual([
    [null, 2, 2],
    [1, 2, 0],
  ]);
  expect(await totals([["y"]])).toEqual([[null, 2, 2]]);
});

test("a number in SORT BY is the place of a column", async () => {
  const sorted = spark.sql("SELECT x FROM VALUES (2), (3), (1) t(x) DISTRIBUTE BY 0 SORT BY 1 DESC");
  expect(await rowsOf(sorted)).toEqual([[3], [2], [1]]);
});

test("a registered function may have the name of an aggregate or a generator", async () => {
  const session = spark.newSession();
  for (const name of ["product", "stack"]) session.udf.register(name, (a, b) => a * b, "int");
  expect(await rowsOf(session.sql("SELECT product(2, 3), stack(2, 4) FROM range(2)"))).toEqual([
    [6, 8],
    [6, 8],
  ]);
});

test("a clause that a function does not take is refused", async () => {
  spark.udf.register("same", n => n, "int");
  await refusal("SELECT collect_list(id) WITHIN GROUP (ORDER BY id) FROM range(2)").toThrow(/takes no WITHIN GROUP/);
  await refusal("SELECT explode(array(1)) FILTER (WHERE false)").toThrow(/takes no FILTER/);
  await refusal("SELECT explode(DISTINCT array(1, 1))").toThrow(/takes no DISTINCT/);
  await refusal("SELECT rank(DISTINCT id) OVER (ORDER BY id) FROM range(2)").toThrow(/takes no DISTINCT/);
  await refusal("SELECT same(1) OVER ()").toThrow(/takes no OVER/);
});

test("an argument is read whole", async () => {
  await expect(nested.corr("x", "y", "spearman")).rejects.toThrow(/pearson/);
  await refusal("SELECT window(now(), '1 hour 30')").toThrow(/'1 hour 30'/);
  await refusal("SELECT from_csv('a', 'x string', map('ignoreLeadingWhiteSpace', 'yes'))").toThrow(/true or false/);
  await refusal("SELECT transform(array(1), (x, X) -> x)").toThrow(/two parameters/);
  await refusal("SELECT round(1.55, try_cast(300 AS tinyint))").toThrow(/must be a constant/);
  expect(await answer("count(* EXCEPT (y)) FROM VALUES (NULL, 1), (1, 1) t(x, y)")).toEqual([1]);
});

test("functions at their edges", async () => {
  expect(await answer("date_trunc('m', now()), trunc(now(), 'years'), sequence(1, 1, 0)")).toEqual([null, null, [1]]);
  expect(await answer("json_tuple('[5, 6]', '0')")).toEqual([null]);
  const parts = "substring_index('aaa', 'aa', -1), substring_index('aaaa', 'aa', 2), substring_index('a::b', '::', 2)";
  expect(await answer(parts)).toEqual(["", "a", "a::b"]);
  const paths = spark.createDataFrame(["$.a[0].b", "a", "/a", "$['a'][1]", "$.c d"], "path string");
  const found = paths.selectExpr(`get_json_object('{"a": [{"b": 1}, {"b": 2}], "c d": 3}', path)`);
  expect((await rowsOf(found)).flat()).toEqual(["1", null, null, '{"b":2}', "3"]);
});

test("dateFormat is for nested dates too", async () => {
  const path = `${folderOf()}/out`;
  await spark
    .sql("SELECT array(named_struct('day', DATE '2027-01-02')) AS days")
    .write.json(path, { dateFormat: "d/M" });
  expect(await rowsOf(spark.read.text(path))).toEqual([['{"days":[{"day":"2/1"}]}']]);
});

test("a source of the user's is never told to overwrite everything when only some rows are to go", async () => {
  const saves = [];
  const write = () => 0;
  spark.dataSource.register({
    name: "own",
    schema: () => "n int",
    read: () => [],
    write,
    commit: (_, save) => saves.push(save.overwrite),
  });
  await spark.sql("CREATE TABLE kept USING own OPTIONS (path 'anywhere')");
  const writer = spark.sql("SELECT 1 AS n").writeTo("kept");
  for (const condition of ["n = 1", F.col("n").eq(1)])
    await expect(writer.overwrite(condition)).rejects.toThrow(/no partition column/);
  expect(saves).toEqual([]);
});

test.each(["string", "max"])("choices of a month and of 30 days are computed apart, in %s", async around => {
  const spans = ["1 MONTH", "30 DAYS"].flatMap(span => [
    `CASE WHEN id = 0 THEN INTERVAL ${span} END`,
    `if(id < 1, INTERVAL ${span}, NULL)`,
    `nvl2(nullif(id, 5), INTERVAL ${span}, NULL)`,
  ]);
  const items = spans.map((span, index) => `string(${around}(DATE '2024-01-31' + ${span})) AS n${index}`);
  expect(await answer(`${items} FROM range(1)`)).toEqual([
    ...Array(3).fill("2024-02-29"),
    ...Array(3).fill("2024-03-01"),
  ]);
});
