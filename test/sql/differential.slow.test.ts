// Random queries in Spark's SQL give the answers of real Spark, however they are cut into stages, and none falls back
// to one partition. `npm run check:spark-queries` runs any number of them, shows what differs, and records answers.
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../packages/executor/test/harness.ts";
import { digestOf, PLANS, type Plan, rowsOf, startSession } from "./random/answers.ts";
import { randomQuery } from "./random/queries.ts";
import recorded from "./random/recorded.json" with { type: "json" };

const plans = Object.keys(PLANS) as Plan[];

test.each(plans)("random queries give Spark's answers: %s", async plan => {
  const spark = await startSession(plan, temporaryFolder());
  onTestFinished(() => spark.stop());
  const cases = Object.entries(recorded).filter(([seed]) => plans[Number(seed) % plans.length] === plan);
  expect(cases.length).toBeGreaterThan(10);
  for (const [seed, digest] of cases) {
    const query = randomQuery(Number(seed));
    const answer = await rowsOf(spark, query).then(rows => digestOf(rows, query), String);
    expect.soft(answer, `seed ${seed}: ${query.sql}`).toBe(digest);
  }
});
