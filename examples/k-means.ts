// Finds the centres of three clouds of points. The points are cached, and each round broadcasts the centres.
//   hibana submit examples/k-means.ts
import { SparkSession } from "hibana";

type Point = number[];

const CLOUDS = [
  [0, 0],
  [10, 2],
  [4, 9],
];
const SETTLED = 1e-9;

const distance = (a: Point, b: Point) => Math.hypot(...a.map((x, i) => x - b[i]));

function nearest(point: Point, centres: Point[]): number {
  const distances = centres.map(centre => distance(point, centre));
  return distances.indexOf(Math.min(...distances));
}

const spark = await SparkSession.builder().appName("k-means").getOrCreate();
const sc = spark.sparkContext;

const points = sc
  .range(30_000)
  .map(i => CLOUDS[i % CLOUDS.length].map(x => x + 2 * Math.random() - 1))
  .cache();

const centres = await points.take(CLOUDS.length);
for (let moved = Infinity; moved > SETTLED; ) {
  const shared = sc.broadcast(centres);
  const means = await points
    .map(point => [nearest(point, shared.value), { sum: point, count: 1 }])
    .reduceByKey((a, b) => ({ sum: a.sum.map((x, i) => x + b.sum[i]), count: a.count + b.count }))
    .mapValues(({ sum, count }) => sum.map(x => x / count))
    .collect();
  await shared.destroy();

  moved = 0;
  for (const [index, mean] of means) {
    moved += distance(centres[index], mean);
    centres[index] = mean;
  }
}

for (const centre of centres) console.log(`centre at ${centre.map(x => Math.round(x * 10) / 10).join(", ")}`);
await spark.stop();
