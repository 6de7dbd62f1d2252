// Joins a large RDD with a small table, with no shuffle: the table is broadcast.
//   hibana submit examples/broadcast-lookup.ts
import { SparkSession } from "hibana";

const CODES = ["GH", "JP", "PT", "JP", "XX"];

const spark = await SparkSession.builder().appName("broadcast-lookup").getOrCreate();
const sc = spark.sparkContext;

const countries = sc.broadcast(
  new Map([
    ["GH", "Ghana"],
    ["JP", "Japan"],
    ["PT", "Portugal"],
  ]),
);
const unknown = sc.longAccumulator("unknown codes");

const visits = await sc
  .range(100_000)
  .map(i => CODES[i % CODES.length])
  .map(code => {
    const country = countries.value.get(code);
    if (!country) unknown.add(1);
    return country;
  })
  .filter(country => country !== undefined)
  .countByValue();

for (const [country, count] of [...visits].sort()) console.log(`${country}: ${count}`);
console.log(`unknown: ${unknown.value}`);
await spark.stop();
