// A plan calls columns what the user calls them, never by another column's name, and shows no text constant.
import { type DataFrame, functions as F, SparkSession, Window } from "hibana";
import { afterAll, expect, test, vi } from "vitest";

const spark = await SparkSession.builder().master("local[1]").create();
afterAll(() => spark.stop());

async function planOf(frame: DataFrame | string): Promise<string> {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    await (typeof frame === "string" ? spark.sql(frame) : frame).explain("analyze");
    return write.mock.calls.map(([text]) => `${text}`.replaceAll(" [slowest]", "")).join("");
  } finally {
    write.mockRestore();
  }
}

const visits = spark
  .range(0, 100, 1, 1)
  .withColumn("visitor", F.when(F.col("id").gt(5), "secret").otherwise(F.col("id").cast("string")))
  .withColumn("city", F.concat(F.lit("secret"), F.expr("id % 7")))
  .withColumn("amount", F.expr("id * 2 + 1"));

spark
  .createDataFrame(
    [[1, 2, 3, 4, null]],
    "orderkey BIGINT, customer BIGINT, price DECIMAL(15,2), discount DECIMAL(15,2), shipped DATE",
  )
  .createOrReplaceTempView("lineitem");

test("columns that are named on the way, and never given, keep their names", async () => {
  const plan = await planOf(
    visits
      .withColumn("place", F.row_number().over(Window.partitionBy("city").orderBy("amount")))
      .filter("place < 3")
      .withColumn("word", F.explode(F.split("visitor", "secret")))
      .groupBy("word")
      .agg(F.sum("amount").alias("total"), F.collect_list("city"), F.count("*"))
      .selectExpr("total + size(`collect_list(city)`) + `count(1)` AS score"),
  );
  expect(plan).toContain("compute: visitor, city, amount\n");
  expect(plan).toContain("window by city: place\n");
  expect(plan).toContain("filter on place\n");
  expect(plan).toContain("explode: word\n");
  expect(plan).toContain("aggregate by word: total, collect_list(city), count(1)\n");
  expect(plan).toMatch(/compute: .*score\n/);
  expect(plan).not.toContain("secret");
});

test.for([
  [
    `SELECT sum(volume) / count(*) AS mean FROM (SELECT year(shipped) AS l_year, price * (1 - discount) AS volume
     FROM lineitem) GROUP BY l_year`,
    "aggregate by l_year: sum(volume), count(1)\n",
  ],
  [
    `SELECT count(*) AS custdist FROM (SELECT customer, count(orderkey) FROM lineitem GROUP BY customer) t(c, c_count)
     GROUP BY c_count`,
    "aggregate by c_count: custdist\n",
  ],
  [
    `WITH revenue AS (SELECT customer, sum(price) AS total_revenue FROM lineitem GROUP BY customer)
     SELECT customer FROM revenue WHERE total_revenue = (SELECT max(total_revenue) FROM revenue)`,
    "aggregate: max(total_revenue)\n",
  ],
  [
    `SELECT customer, sum(price) AS value FROM lineitem GROUP BY customer
     HAVING sum(price) > (SELECT sum(price) * 0.001 FROM lineitem)`,
    "aggregate: sum(price)\n",
  ],
  [
    "SELECT count(*) FROM (SELECT cast(shipped AS STRING) AS day, nullif(customer, 3) AS known FROM lineitem) GROUP BY day, known",
    "aggregate by day, known: count(1)\n",
  ],
  [
    "SELECT count(*) FROM (SELECT orderkey / 3 AS third FROM lineitem) GROUP BY third",
    "aggregate by third: count(1)\n",
  ],
  [
    `SELECT o_year, sum(price * (1 - discount)) AS revenue FROM (SELECT *, extract(year FROM shipped) AS o_year
     FROM lineitem) GROUP BY o_year ORDER BY revenue DESC, o_year`,
    "aggregate by o_year: revenue\n",
  ],
  ["SELECT sum(price * (1 - discount)) FROM lineitem", "aggregate: sum(((1.00 - discount) * price))\n"],
])("%s", async ([text, step]) => expect(await planOf(text)).toContain(step));

test("the key of a full join keeps its name", async () => {
  const joined = visits.join(spark.range(9).toDF("amount"), "amount", "full");
  expect(await planOf(joined.groupBy("amount").count().select("count"))).toContain("aggregate by amount: count\n");
});

test("a column does not take the name of one that is like it", async () => {
  const alike = spark.range(9).selectExpr("id - 2 AS less", "2 - id AS rest", "id - 3 AS unused", "id * id AS square");
  expect(await planOf(alike.groupBy("rest", "less").agg(F.max("square")).select("max(square)"))).toContain(
    "aggregate by rest, less: max(square)\n",
  );
  const numbers = spark.range(9);
  const [left, right] = ["mine", "theirs"].map(name => numbers.selectExpr("id", `id % 2 AS ${name}`));
  const twins = left.join(right, "id").groupBy("theirs").count().select("count");
  expect(await planOf(twins)).toContain("aggregate by (id % 2): count\n");
});

test("a column with no name has Spark's function, and none of its text constants", async () => {
  const plan = await planOf(visits.selectExpr("concat('secret', id)", "split(city, 'secret')").distinct());
  expect(plan).toMatch(/compute: .*concat\(id\), split\(city\)\n/);
  expect(plan).not.toContain("secret");
});

test("queries that share a plan each have their own names", async () => {
  const numbers = spark.range(9);
  for (const name of ["first", "second"]) {
    const counts = numbers.withColumn(name, F.expr("id % 2")).groupBy(name).count().select("count");
    expect(await planOf(counts)).toContain(`aggregate by ${name}: count\n`);
  }
});
