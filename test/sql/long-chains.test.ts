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
