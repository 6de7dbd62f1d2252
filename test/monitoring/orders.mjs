// A program with something to show on every page: a cache, a retried task, a skewed join, and a job that goes on.
import { setTimeout as sleep } from "node:timers/promises";
import { SparkSession, TaskContext } from "hibana";

const spark = await SparkSession.builder().appName("nightly-orders").config("shop.api.token", "s3cret").getOrCreate();
const sc = spark.sparkContext;
const refunds = sc.longAccumulator("refunds");

function parseOrder(id) {
  if (id === 300_000 && TaskContext.get().attemptNumber === 0) throw new RangeError(`Order ${id} has no currency`);
  if (id % 97 === 0) refunds.add(1);
  return [id % 3 === 0 ? 5 : id % 5000, id % 250];
}

async function score(rows) {
  const all = [...rows];
  await sleep(all.length / 80);
  console.log(`scored ${all.length} orders`);
  return all.map(([, [amount, region]]) => [region, amount]);
}

const orders = sc.range(0, 600_000, 1, 16).map(parseOrder).setName("orders").cache();
await orders.count();
const customers = sc.range(0, 5000, 1, 8).map(id => [id, `region ${id % 12}`]);
await customers.partitionBy(24).count();
sc.setJobDescription("Revenue by region");
const revenue = orders
  .filter(([, amount]) => amount > 0)
  .join(customers, 24)
  .mapPartitions(score)
  .reduceByKey((a, b) => a + b, 12);
console.log(await revenue.mapAsync(row => sleep(20, row)).top(3));
sc.setJobDescription("Publish the report");
await revenue.foreachPartition(() => sleep(TaskContext.get().partitionId < 10 ? 200 : 600_000));
