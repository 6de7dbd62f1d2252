// Estimates pi from the share of random points in a square that fall inside a circle.
//   hibana submit examples/pi.ts [POINTS]
import { SparkSession } from "hibana";

const points = Number(process.argv[2] ?? 10_000_000);

const spark = await SparkSession.builder().appName("pi").getOrCreate();
const inside = await spark.sparkContext
  .range(points)
  .filter(() => Math.random() ** 2 + Math.random() ** 2 < 1)
  .count();

console.log(`pi is roughly ${(4 * inside) / points}`);
await spark.stop();
