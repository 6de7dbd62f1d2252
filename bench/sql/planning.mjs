// What planning costs the driver, in milliseconds of CPU. EXPLAIN plans every stage and runs none.
//   usage: planning.mjs [PROJECT] [DIR]     PROJECT is a built checkout; DIR holds TPC-H data, from generate.mjs
import path from "node:path";
import { pathToFileURL } from "node:url";
import { defineTables, QUERIES } from "./queries.mjs";

const [project = path.join(import.meta.dirname, "../.."), data] = process.argv.slice(2);
const { SparkSession, functions: F, Window } = await import(pathToFileURL(path.resolve(project, "dist/index.js")));
const spark = await SparkSession.builder().master("local[2]").getOrCreate();

const RUNS = 3;

async function measure(name, queries) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const before = process.cpuUsage();
    for (const query of queries) await spark.sql(`EXPLAIN ${query}`).collect();
    const { user, system } = process.cpuUsage(before);
    times.push((user + system) / 1000);
  }
  console.log(`${name}: ${Math.min(...times).toFixed(0)} ms`);
}

async function measureChain(name, step) {
  let frame = spark.range(1000).withColumn("c0", F.col("id"));
  for (let index = 1; index < 1000; index++) frame = step(frame, index);
  frame.createOrReplaceTempView("chain");
  await measure(`1,000 withColumn calls, ${name}`, ["SELECT * FROM chain"]);
}

await measure("20 small aggregates", Array(20).fill("SELECT id % 7, sum(id) FROM range(1000000) GROUP BY 1"));
await measureChain("side by side", (frame, n) => frame.withColumn(`c${n}`, F.expr(`id + ${n}`)));
await measureChain("each from the last", (frame, n) => frame.withColumn(`c${n}`, F.expr(`c${n - 1} + ${n}`)));
await measureChain("of one column", (frame, n) => frame.withColumn("c0", F.expr(`c0 + ${n}`)));
await measureChain("each from the last, with a filter after each", (frame, n) =>
  frame.withColumn(`c${n}`, F.expr(`c${n - 1} + ${n}`)).filter(`c${n} > 0`),
);
await measureChain("of one column, each over a window", frame =>
  frame.withColumn("c0", F.max("c0").over(Window.orderBy("id"))),
);
if (data) {
  defineTables(spark, data);
  await measure("TPC-H", Object.values(QUERIES));
}
await spark.stop();
