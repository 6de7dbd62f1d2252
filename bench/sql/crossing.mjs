// What it costs for values to cross between DuckDB and JavaScript: in UDFs, and as Arrow.
//   node bench/sql/crossing.mjs [rows] [pattern]
// It prints the least CPU time of three runs, of the driver and the one slot together, on all their threads.
import { functions as F, SparkSession } from "hibana";

const [rows, only] = [Number(process.argv[2] ?? 5e6), new RegExp(process.argv[3] ?? "")];
const spark = await SparkSession.builder().master("local[1]").getOrCreate();
const numbers = spark.range(rows).selectExpr("id", "int(id) AS n", "id / 2 AS x", "'customer-' || id AS name");
const five = numbers.withColumn("at", F.timestamp_micros("id"));
const greatest = column => () => numbers.agg(F.max(column)).collect();

const CASES = {
  "built-in, numeric": greatest(F.expr("x * 2 + id")),
  "udf, numeric": greatest(F.udf((x, id) => x * 2 + id, "double")("x", "id")),
  "udf, numeric with nulls": greatest(F.udf(n => (n === null ? null : n + 1), "long")(F.expr("nullif(n % 10, 0)"))),
  "built-in, string": greatest(F.upper("name")),
  "udf, string": greatest(F.udf(name => name.toUpperCase())("name")),
  "five columns, aggregated": () => five.agg(F.max(F.struct("*"))).collect(),
  "five columns, as Arrow batches": async () => {
    for await (const _ of five.arrowBatches("bench"));
  },
  "five columns, through mapInArrow": async () =>
    five
      .mapInArrow(tables => tables, await five.schema())
      .agg(F.max(F.struct("*")))
      .collect(),
};

async function cpuMs() {
  const slot = await spark.sparkContext
    .range(1)
    .map(() => process.cpuUsage())
    .first();
  return [slot, process.cpuUsage()].reduce((sum, { user, system }) => sum + user + system, 0) / 1000;
}

for (const [name, run] of Object.entries(CASES).filter(([name]) => only.test(name))) {
  const times = [];
  for (let i = 0; i < 3; i++) {
    const before = await cpuMs();
    await run();
    times.push((await cpuMs()) - before);
  }
  console.log(
    `${name.padEnd(34)} ${Math.min(...times)
      .toFixed(0)
      .padStart(6)} ms`,
  );
}
await spark.stop();
