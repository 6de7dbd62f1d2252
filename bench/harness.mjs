// What the suites' hibana programs share. Keep in step with Harness.scala.
import { crc32 } from "node:zlib";
import { SparkSession } from "hibana";

/** The number of rows and the sum of their CRCs: depends on every row but not on their order. */
export const digest = rows => rows.map(row => [1, crc32(row)]).reduce((a, b) => [a[0] + b[0], (a[1] + b[1]) >>> 0]);

/** Given the arguments WORKLOAD,... DIR..., runs each once for each data folder and prints a RESULT line for each run. */
export async function runWorkload(workloads) {
  const [names, ...dirs] = process.argv.slice(2);
  const spark = await SparkSession.builder().appName(names).getOrCreate();
  for (const dir of dirs) {
    for (const name of names.split(",")) {
      const start = performance.now();
      const checksum = await workloads[name](spark.sparkContext, dir);
      console.log("RESULT", JSON.stringify({ seconds: (performance.now() - start) / 1000, checksum }));
    }
  }
  await spark.stop();
}
