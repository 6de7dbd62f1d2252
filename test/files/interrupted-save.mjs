// Starts a save that never ends, or one that stops for good just before it moves something to `stopAt`.
import fs from "node:fs";
import { SparkSession } from "hibana";

const [output, mode, stopAt] = process.argv.slice(2);
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  if (stopAt && to.startsWith(stopAt)) {
    fs.writeSync(1, "stuck\n");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  }
  renameSync(from, to);
};

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
await spark.sparkContext
  .parallelize(["new", "new"], 2)
  .mapPartitionsWithIndex(async (index, lines) => {
    if (index === 1 && !stopAt) await new Promise(() => setInterval(() => console.log("stuck"), 10));
    return lines;
  })
  .saveAsTextFile(output, { mode });
