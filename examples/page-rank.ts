// Ranks the pages of a graph by the links between them.
//   hibana submit examples/page-rank.ts [PATH]      (one "from to" a line)
import { SparkSession } from "hibana";

const ITERATIONS = 20;
const DAMPING = 0.85;
const SAMPLE = ["home docs", "home blog", "docs home", "docs api", "blog home", "blog docs", "api home"];

const spark = await SparkSession.builder().appName("page-rank").getOrCreate();
const sc = spark.sparkContext;
const lines = process.argv[2] ? sc.textFile(process.argv[2]) : sc.parallelize(SAMPLE);

// The links are partitioned by page and cached, so each join below leaves them where they are.
const links = lines
  .map(line => {
    const [from, to] = line.split(/\s+/);
    return [from, to];
  })
  .groupByKey()
  .cache();
const partitions = await links.getNumPartitions();

let ranks = links.mapValues(() => 1);
for (let i = 0; i < ITERATIONS; i++) {
  ranks = links
    .leftOuterJoin(ranks)
    .values()
    .flatMap(([targets, rank]) => targets.map(target => [target, (rank ?? 1 - DAMPING) / targets.length]))
    .reduceByKey((a, b) => a + b, partitions)
    .mapValues(received => 1 - DAMPING + DAMPING * received);
}

for (const [page, rank] of await ranks.top(10, ([, rank]) => rank)) console.log(`${rank.toFixed(2)} ${page}`);
await spark.stop();
