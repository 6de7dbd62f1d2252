// A two-stage job whose reducers wait until the file that is named exists, so that a test can act in mid-job.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { SparkSession, TaskContext } from "hibana";

const [gate] = process.argv.slice(2);
const spark = await SparkSession.builder().getOrCreate();
const counts = await spark.sparkContext
  .range(0, 10_000, 1, 4)
  .mapPartitions(numbers => {
    console.log(`mapping on ${TaskContext.get().executorId} in ${process.pid}`);
    return Array.from(numbers, n => [n % 100, n]);
  })
  .reduceByKey((a, b) => a + b, 6)
  .mapPartitions(async pairs => {
    console.log(`reducing on ${TaskContext.get().executorId} in ${process.pid}`);
    while (!fs.existsSync(gate)) await sleep(10);
    return pairs;
  })
  .collect();
console.log(`${counts.length} keys sum to ${counts.reduce((sum, [, n]) => sum + n, 0)}`);
await spark.stop();
