import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { answersWithKills } from "../../bench/sql/kill-executors.mjs";
import { temporaryFolder } from "../../packages/executor/test/harness.ts";

/** What Spark 4.1 answers at scale factor 0.05: the number of rows, and their CRC. */
const SPARK_ANSWERS = {
  q1: [4, 1919359733],
  q2: [21, 2458635819],
  q3: [10, 4241753070],
  q4: [5, 3466777882],
  q5: [5, 4047169599],
  q6: [1, 3019912118],
  q7: [4, 2726944500],
  q8: [2, 4109713342],
  q9: [175, 3482623751],
  q10: [20, 1233395009],
  q11: [1419, 1028040028],
  q12: [2, 3129808050],
  q13: [28, 297048104],
  q14: [1, 3328608821],
  q15: [1, 3333924122],
  q16: [1478, 469441293],
  q17: [1, 4119747770],
  q18: [2, 2274645229],
  q19: [1, 3674013236],
  q20: [11, 3847829292],
  q21: [20, 2527393603],
  q22: [7, 2409780188],
};

test("TPC-H gives Spark's answers on two executors, also when one of them is killed", async () => {
  const data = temporaryFolder();
  execFileSync(process.execPath, [`${import.meta.dirname}/../../bench/sql/generate.mjs`, data, "--scale", "0.05"]);
  // Scaled down with the data, so that joins are shuffled and scans have several tasks.
  const conf = {
    "spark.files.maxPartitionBytes": "2m",
    "spark.sql.autoBroadcastJoinThreshold": "200k",
    "spark.sql.adaptive.coalescePartitions.minPartitionSize": "20k",
  };
  const runs = [];
  for await (const run of answersWithKills(data, conf)) runs.push(run);
  for (const kind of ["calm", "killed"]) {
    expect(Object.fromEntries(runs.map(run => [run.name, run[kind]])), kind).toEqual(SPARK_ANSWERS);
  }
  const stages = runs.flatMap(run => run.stages);
  expect(stages.filter(name => name.includes("scan parquet")).length).toBeGreaterThan(22);
  expect(stages.filter(name => name.includes("undivided"))).toEqual([]);
  expect(runs.filter(({ repeated }) => repeated > 0).length).toBeGreaterThan(5);
});
