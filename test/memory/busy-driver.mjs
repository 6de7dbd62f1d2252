// A program that has written a shuffle, and then ends in the way that its argument names.
import { spawn } from "node:child_process";
import { SparkSession } from "hibana";

const ending = process.argv[2];
const spark = await SparkSession.builder()
  .config("spark.default.parallelism", 1)
  .config("hibana.task.killGrace", "100ms")
  .getOrCreate();
const shuffled = spark.sparkContext.range(100).repartition(1);
const [pids] = await shuffled
  .mapPartitions(() => {
    const child = spawn("sleep", ["600"], { stdio: "ignore" });
    child.unref();
    return [[process.pid, child.pid]];
  })
  .collect();
console.log(`pids ${pids.join(" ")}`);

if (ending === "handled") {
  process.on("SIGINT", async () => {
    spark.sparkContext.cancelAllJobs();
    console.log(`handled ${await shuffled.count()}`);
  });
}
if (ending !== "return") {
  process.stdin.on("data", () => (ending === "exit" ? process.exit(5) : JSON.parse("not JSON"))).unref();
  await shuffled
    .foreach(() => {
      console.log("looping");
      for (;;);
    })
    .catch(() => {});
}
