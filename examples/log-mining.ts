// Parses a web server's log once, caches it, and asks it several questions.
//   hibana submit examples/log-mining.ts [PATH]      (Common Log Format)
import { fileURLToPath } from "node:url";
import { SparkSession } from "hibana";

const LINE = /^(\S+) \S+ \S+ \[[^\]]+\] "\S+ (\S+) [^"]*" (\d{3}) (\d+|-)/;

const path = process.argv[2] ?? fileURLToPath(new URL("data/access.log", import.meta.url));

const spark = await SparkSession.builder().appName("log-mining").getOrCreate();
const sc = spark.sparkContext;
const unreadable = sc.longAccumulator("unreadable lines");

function parse(line: string) {
  const match = LINE.exec(line);
  if (match) return [{ client: match[1], page: match[2], status: Number(match[3]), bytes: Number(match[4]) || 0 }];
  unreadable.add(1);
  return [];
}

const hits = sc.textFile(path).flatMap(parse).cache();
console.log(`${await hits.count()} requests; unreadable lines: ${unreadable.value}`);

// These read the cache, and run at the same time.
const [clients, bytes, failing] = await Promise.all([
  hits
    .map(hit => hit.client)
    .distinct()
    .count(),
  hits.map(hit => hit.bytes).sum(),
  hits
    .filter(hit => hit.status >= 500)
    .map(hit => [hit.page, 1])
    .reduceByKey((a, b) => a + b)
    .top(3, ([, errors]) => errors),
]);
console.log(`${clients} clients were sent ${bytes} bytes`);
for (const [page, errors] of failing) console.log(`server errors on ${page}: ${errors}`);
await spark.stop();
