// Loops whose every round reads the last one twice, with no cache. Written out in full, each has 2^ROUNDS scans.
import { functions as F, SparkSession } from "hibana";
import { afterAll, beforeAll, expect, test } from "vitest";

const ROUNDS = 20;
let spark: SparkSession;

beforeAll(async () => {
  spark = await SparkSession.builder().master("local[2]").config("spark.log.level", "ERROR").getOrCreate();
});
afterAll(() => spark.stop());

const start = () => spark.range(3).selectExpr("id", "id + 1 AS n");
const doubled = [1, 2, 3].map((n, id) => ({ id, n: n * 2 ** ROUNDS }));

function loop(step: (df: any) => any, first: any = start()) {
  let df = first;
  for (let round = 0; round < ROUNDS; round++) df = step(df);
  return df;
}

const selfJoin = (df: any) => df.join(df.selectExpr("id", "n AS m"), "id").selectExpr("id", "n + m AS n");

test("a join with itself", async () => {
  expect(await loop(selfJoin).orderBy("id").collect()).toEqual(doubled);
});

test("a union with itself", async () => {
  const sums = loop(df => df.union(df).groupBy("id").agg(F.sum("n").alias("n")));
  expect(await sums.orderBy("id").collect()).toEqual(doubled);
});

test("a view that a subquery reads too", async () => {
  const sums = loop(df => {
    df.createOrReplaceTempView("last");
    return spark.sql("SELECT id, n + (SELECT max(n) FROM last b WHERE b.id = a.id) AS n FROM last a");
  });
  expect(await sums.orderBy("id").collect()).toEqual(doubled);
});

test("a column that is left out is not computed, and one that was dropped can still be filtered by", async () => {
  let df = start().selectExpr("*", "CAST(concat('x', id) AS INT) AS bad");
  for (let round = 1; round <= 4; round++) {
    df = df.join(df.selectExpr("id", "n AS m"), "id").selectExpr("id", "n + m AS n", "bad");
    expect(
      await df
        .filter(`m = ${2 ** round}`)
        .select("id", "n")
        .collect(),
    ).toEqual([{ id: 1, n: 2 * 2 ** round }]);
  }
});

test("both sides and every action see the same random values", async () => {
  const drawn = spark.range(3).selectExpr("id", "floor(rand() * 1000) AS n");
  const expected = (await drawn.orderBy("id").collect()).map(({ id, n }: any) => ({ id, n: n * 2 ** ROUNDS }));
  expect(await loop(selfJoin, drawn).orderBy("id").collect()).toEqual(expected);
});
