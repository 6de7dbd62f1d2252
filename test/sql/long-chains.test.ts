import { functions as F, SparkSession, Window } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
afterAll(() => spark.stop());

const LINKS = 36;

/** Each column is made from the one before and from one far back. */
function chain(first, links = LINKS) {
  let frame = spark.range(0, 6, 1, 2).withColumn("c0", first);
  for (let n = 1; n <= links; n++) frame = frame.withColumn(`c${n}`, F.expr(`(c${n - 1} * 3 + c${n >> 1}) % 1009`));
  return frame;
}

function expected(first, links = LINKS) {
  const values = [first];
  for (let n = 1; n <= links; n++) values.push((values[n - 1] * 3 + values[n >> 1]) % 1009);
  return values;
}

const last = first => expected(first).at(-1);
const lasts = async frame => (await frame.collect()).map(row => row[`c${LINKS}`]);

test("a chain of several blocks gives every column", async () => {
  const rows = await chain(F.col("id"), 120).filter("id = 5").collect();
  expect(rows.map(Object.values)).toEqual([[5, ...expected(5, 120)]]);
});

test("a link that would fail is not computed for rows and columns that nothing reads", async () => {
  const frame = chain(F.expr("60 div id"));
  expect(await frame.count()).toBe(6);
  expect(await lasts(frame.filter("id > 3"))).toEqual([last(15), last(12)]);
  await expect(frame.collect()).rejects.toThrow(/by zero/);
});

test("a chain can be filtered, grouped, windowed and cached", async () => {
  const frame = chain(F.expr("id % 2"));
  expect(await lasts(frame.filter(`c${LINKS} > 0`))).toEqual([1, 1, 1].map(last));
  expect(await lasts(frame.groupBy(`c${LINKS}`).count().orderBy(`c${LINKS}`))).toEqual([0, 1].map(last));
  const summed = frame.withColumn(`c${LINKS}`, F.sum(`c${LINKS}`).over(Window.partitionBy("c0")));
  expect(await lasts(summed.drop("c7").orderBy("id").limit(2))).toEqual([0, 3 * last(1)]);
  expect(await lasts(frame.cache().filter("id = 3"))).toEqual([last(1)]);
});

test("a chain may hold JavaScript functions and draws", async () => {
  const plusOne = F.udf(n => n + 1, "bigint");
  expect(await lasts(chain(plusOne("id")).filter("id < 2"))).toEqual([1, 2].map(last));
  const rows = await chain(F.expr("floor(rand() * 1000)")).collect();
  expect(rows.map(row => row[`c${LINKS}`])).toEqual(rows.map(row => last(row.c0)));
});

test("a filter among the links keeps its rows from every link that it does not read", async () => {
  const isOdd = F.udf(n => n % 2 === 1, "boolean");
  let frame = spark.range(0, 200, 1, 2).filter("id < 100").withColumn("c", F.col("id"));
  // Each round drops the one row that its division would fail on.
  for (let n = 1; n <= LINKS; n++) {
    frame = frame.withColumn("c", F.expr("c - 1")).withColumn(`q${n}`, F.expr("600 div c")).filter("c <> 0");
    if (n === 20) frame = frame.filter("60 div (id - 7) < 2").filter("id <> 51").filter(isOdd("id"));
  }
  const ids = Array.from({ length: 100 }, (_, id) => id).filter(id => id > 37 && id % 2 === 1 && id !== 51);
  expect(await frame.count()).toBe(ids.length);
  expect((await frame.select("id", "q3", `q${LINKS}`).collect()).map(Object.values)).toEqual(
    ids.map(id => [id, Math.trunc(600 / (id - 3)), Math.trunc(600 / (id - LINKS))]),
  );
});

test("a chain with many windows is computed in parts", async () => {
  let frame = spark.range(0, 6, 1, 2).withColumn("c", F.col("id"));
  const sameParity = Window.partitionBy(F.expr("id % 2"));
  for (let n = 1; n <= 50; n++) frame = frame.withColumn("c", F.max("c").over(sameParity).plus(F.col("id")));
  const rows = await frame.filter("id < 2").orderBy("id").collect();
  expect(rows.map(row => row.c)).toEqual([4 * 50, 5 * 50 + 1]);
});
