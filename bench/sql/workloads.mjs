// SQL queries, and the way from an RDD to a DataFrame and back, on hibana. Keep in step with Workloads.scala.
import fs from "node:fs";
import { functions as F, SparkSession } from "hibana";
import { runWorkload } from "../harness.mjs";

const { answerOf, defineTables, WORKLOADS } = await import(`${process.env.BENCH_SUITE}/queries.mjs`);

const session = () => SparkSession.builder().getOrCreate();

let definedFor;
const query = name => async (_, dir) => {
  if (definedFor !== dir) defineTables(await session(), (definedFor = dir));
  return answerOf(await session(), name);
};

function sales(sc, dir) {
  const count = Math.ceil(8_000_000 * Number(fs.readFileSync(`${dir}/scale`, "utf8")));
  return sc
    .range(0, count, 1, 8)
    .map(id => ({
      id,
      user: `user-${id % 100_000}`,
      path: `/shop/items/${id % 5000}/reviews`,
      price: (id % 1000) / 4,
      quantity: id % 7,
    }))
    .toDF("id BIGINT, user STRING, path STRING, price DOUBLE, quantity INT")
    .where("quantity > 0");
}

const addPairs = (a, b) => [a[0] + b[0], a[1] + b[1]];

const everyrow = (sc, dir) =>
  sales(sc, dir)
    .selectExpr("id", "user", "path", "price * quantity AS total")
    .rdd.map(({ id, user, path, total }) => [1, (id % 10) + user.length + path.length + total * 4])
    .reduce(addPairs);

const grouped = (sc, dir) =>
  sales(sc, dir)
    .groupBy("user")
    .agg(F.expr("max(path) AS path"), F.expr("sum(price * quantity) AS total"))
    .rdd.map(({ user, path, total }) => [1, user.length + path.length + total * 4])
    .reduce(addPairs);

await runWorkload({
  ...Object.fromEntries(Object.keys(WORKLOADS).map(name => [name, query(name)])),
  everyrow,
  grouped,
});
