// Counts the words of a text and prints the ten commonest.
//   hibana submit examples/word-count.ts [PATH]
import { fileURLToPath } from "node:url";
import { SparkSession } from "hibana";

const path = process.argv[2] ?? fileURLToPath(new URL("../LICENSE", import.meta.url));

const spark = await SparkSession.builder().appName("word-count").getOrCreate();

const counts = spark.sparkContext
  .textFile(path)
  .flatMap(line => line.toLowerCase().match(/[\p{L}']+/gu) ?? [])
  .map(word => [word, 1])
  .reduceByKey((a, b) => a + b);

for (const [word, count] of await counts.takeOrdered(10, ([word, count]) => [-count, word])) {
  console.log(`${String(count).padStart(7)} ${word}`);
}
await spark.stop();
