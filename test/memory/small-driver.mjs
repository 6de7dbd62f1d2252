// Asks for more than a small heap holds, in several ways, and prints what became of each.
import { SparkSession } from "hibana";

const spark = await SparkSession.builder().master("local[1]").config("spark.log.level", "ERROR").getOrCreate();
const numbers = (count, partitions = 4) => spark.sparkContext.range(0, count, 1, partitions);
const hollow = n => ({ n, list: [], object: {} });
const actions = {
  collect: () => numbers(1e6).map(hollow).collect(),
  take: () => numbers(1e6).map(hollow).take(1e6),
  glom: () => numbers(1e6, 16).map(hollow).glom().collect(),
  collectAsMap: () =>
    numbers(4e5)
      .map(n => [[n], n])
      .collectAsMap(),
  dataFrame: () => spark.range(1e6).selectExpr("id", "array(id) AS a", "struct(id) AS s").collect(),
  fits: () => numbers(1e5).map(hollow).collect(),
};
const outcomes = {};
for (const [name, action] of Object.entries(actions)) {
  outcomes[name] = await action().then(
    result => result.length ?? result.size,
    error => `${error.name}: ${error.message}`,
  );
}
console.log(JSON.stringify(outcomes));
await spark.stop();
