// A program that is awkward to draw: long names, queries of Parquet, thirty stages, and a failure at the end.
import { functions as F, SparkSession } from "hibana";

const long = name => `${name}_of_the_quarterly_revenue_by_region_and_product_line_with_refunds_and_adjustments`;
const spark = await SparkSession.builder().appName(long("report")).getOrCreate();
const sc = spark.sparkContext;

const [folder, amount] = [`${process.argv[2]}/${long("orders")}`, long("amount")];
const city = "if(id % 10 > 0, 'Porto', 'town ' || id % 5000) AS city";
await spark.range(0, 400_000, 1, 4).selectExpr(city, `hash(id) AS ${amount}`).write.parquet(folder);
spark.read.parquet(folder).createOrReplaceTempView("orders");
spark.range(0, 5000, 1, 2).selectExpr("'town ' || id AS city", "id % 12 AS region").createOrReplaceTempView("cities");
const byRegion = `SELECT region, sum(${amount}) AS total, count(*) AS orders
FROM orders JOIN cities USING (city) WHERE ${amount} % 3 = 0
GROUP BY region ORDER BY total DESC`;
await spark.sql(byRegion).collect();
spark.conf.set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "16k");
const score = F.udf(values => {
  // Stands for a costly function, whatever the machine.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.floor(values.length / 200));
  return values.length;
}, "int");
await spark
  .table("orders")
  .groupBy("city")
  .agg(score(F.collect_list(amount)).alias("score"))
  .collect();
const broken = spark.sql(`SELECT CAST(city AS INT) FROM orders`);
await broken.collect().catch(console.error);

const seen = sc.longAccumulator(long("rows"));
sc.setJobDescription(long("ranks"));
const links = sc
  .range(0, 8, 1, 2)
  .keyBy(n => n)
  .setName(long("links"))
  .cache();
let ranks = links;
for (let pass = 0; pass < 10; pass++)
  ranks = ranks
    .repartition(2)
    .join(links, 2)
    .mapValues(([rank]) => rank);
await ranks.foreach(([key]) => {
  seen.add(1);
  console.log(long(`row_${key}`));
  if (key === 3) throw new Error(`/data/${long("input")}.csv has no header`);
});
