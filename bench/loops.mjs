// The driver's CPU time for each round of a long loop, which should not rise with the number of rounds before it.
//   node bench/loops.mjs [rounds]
import { functions as F, SparkSession } from "hibana";

const ROUNDS = Number(process.argv[2] ?? 2000);
const spark = await SparkSession.builder().master("local[2]").config("spark.log.level", "ERROR").getOrCreate();

function driverMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function cachedLoop(name, rounds, first, step) {
  const quarters = [];
  let last = first;
  for (let quarter = 0; quarter < 4; quarter++) {
    const startMs = driverMs();
    for (let round = 0; round < rounds / 4; round++) {
      const next = step(last).cache();
      await next.count();
      await last.unpersist();
      last = next;
    }
    quarters.push(((driverMs() - startMs) / (rounds / 4)).toFixed(1));
  }
  console.log(`${name}, ${rounds} rounds: ${quarters.join(", ")} ms a round in each quarter`);
}

await cachedLoop("cached RDD", ROUNDS, spark.sparkContext.range(0, 100, 1, 2), rdd => rdd.map(n => n + 1));
await cachedLoop("cached DataFrame", ROUNDS / 5, spark.range(100), df => df.withColumn("id", F.expr("id + 1")));

for (const rounds of [10, 20, 40]) {
  const startMs = driverMs();
  let df = spark.range(100).selectExpr("id", "1 AS n");
  for (let round = 0; round < rounds; round++)
    df = df.join(df.selectExpr("id", "n AS m"), "id").selectExpr("id", "(n + m) % 1000 AS n");
  await df.collect();
  console.log(`uncached DataFrame read twice, ${rounds} rounds: ${Math.round(driverMs() - startMs)} ms`);
}
await spark.stop();
