// The application that run.mjs starts. Arguments: a JSON file of cases, a scratch folder and the number of timed runs.
// Prints one ROW line for each operation and type of each case.
import fs from "node:fs";
import path from "node:path";
import { RDD, SparkSession } from "hibana";
import { appliesTo, drain, OPERATIONS } from "./operations.mjs";
import { inputFor } from "./records.mjs";

const [casesFile, scratch, runs] = process.argv.slice(2);

/** Adds one run's time to a row. `produced` is how many records the RDD or the Map had. */
async function timeOnce(row, input, prepared, run) {
  const start = performance.now();
  const result = await OPERATIONS[row.operation].run({ ...input, run }, prepared);
  row.produced = result instanceof RDD ? await drain(result) : result instanceof Map ? result.size : undefined;
  row.timesMs.push(performance.now() - start);
}

/** The types take turns, the warm-up included, so that none meets colder code or a busier machine than the others. */
async function measure(operation, inputs) {
  const trials = inputs.map(input => ({
    input,
    row: { operation, ...input.variant, records: input.count, timesMs: [] },
  }));
  for (let run = 0; run <= Number(runs); run++) {
    for (const trial of trials.filter(({ row }) => !row.error)) {
      try {
        if (run === 0) trial.prepared = await OPERATIONS[operation].prepare?.(trial.input);
        await timeOnce(trial.row, trial.input, trial.prepared, run);
      } catch (error) {
        trial.row.error = error.message.split("\n")[0];
      }
    }
  }
  return trials.map(({ row }) => ({ ...row, firstMs: row.timesMs[0], timesMs: row.timesMs.slice(1) }));
}

const spark = await SparkSession.builder().appName("wide").getOrCreate();
const sc = spark.sparkContext;
sc.setCheckpointDir(path.join(scratch, "checkpoints"));
const files = path.join(scratch, "files");
for (const { operations, types, ...axes } of JSON.parse(fs.readFileSync(casesFile, "utf8"))) {
  const inputs = types.map(type => {
    const variant = { type, ...axes };
    const input = inputFor(sc, variant);
    return { ...input, ...input.cached, variant, path: path.join(files, type) };
  });
  const cached = inputs.flatMap(input => Object.values(input.cached));
  for (const rdd of cached) await rdd.cache().count();
  for (const operation of operations) {
    fs.mkdirSync(files);
    const applicable = inputs.filter(input => appliesTo(operation, input.variant.type));
    for (const row of await measure(operation, applicable)) console.log("ROW", JSON.stringify(row));
    fs.rmSync(files, { recursive: true });
  }
  for (const rdd of cached) rdd.unpersist();
}
await spark.stop();
