import fs from "node:fs";
import { type SparkContext, SparkSession, TaskContext } from "hibana";
import { afterAll, beforeEach, expect, test } from "vitest";
import { eventually } from "../support/cluster.mjs";
import { filesIn } from "../support/files.mjs";
import { ascending, counting, createProbe, upTo } from "./probe.mjs";

const spark = await SparkSession.builder().master("local[2]").config("spark.speculation", true).getOrCreate();
const sc: SparkContext = spark.sparkContext;
afterAll(() => spark.stop());

let probe: ReturnType<typeof createProbe>;
beforeEach(() => {
  probe = createProbe();
  return () => probe.remove();
});

test("a straggling map task is overtaken by its copy, and only one of them is read and counted", async () => {
  const seen = sc.longAccumulator();
  const hold = probe.holding("late", partition => partition === 0 && TaskContext.get().attemptNumber === 0);
  const shuffled = sc
    .range(0, 1000, 1, 4)
    .map(counting(seen))
    .mapPartitions(items => hold([...items]))
    .repartition(2);
  expect(ascending(await shuffled.collect())).toEqual(upTo(1000));
  probe.open("late");
  expect(ascending(await shuffled.collect())).toEqual(upTo(1000));
  expect(seen.value).toBe(1000);
});

test.each([
  ["the copy", 1],
  ["the straggler", 0],
])(
  "when a task and its speculative copy both write a part and %s wins, only that one is published",
  async (_, winner) => {
    const holds = [0, 1].map(attempt => probe.holding(`attempt-${attempt}`, partition => partition === 0));
    const output = `${probe.folder}/saved/out`;
    const lineOf = (n: number, attempt: number) => `${n} by attempt ${attempt}`.padEnd(1000);
    const saved = sc
      .range(0, 20_000, 1, 4)
      .map(n => {
        const { attemptNumber } = TaskContext.get();
        if (n === 4999) holds[attemptNumber]([]);
        return lineOf(n, n < 5000 ? attemptNumber : 0);
      })
      .saveAsTextFile(output);
    await eventually(() => probe.notes("attempt-0").length > 0 && probe.notes("attempt-1").length > 0);
    // Three finished parts, and two of the first that are all but finished.
    expect(filesIn(`${probe.folder}/saved`).filter(file => fs.statSync(file).size > 0)).toHaveLength(5);
    probe.open(`attempt-${winner}`);
    await saved;
    probe.open(`attempt-${1 - winner}`);

    // It takes both slots, and so runs only when the loser has ended.
    const both = sc.range(0, 2, 1, 2).mapPartitions(probe.holding("both")).count();
    await eventually(() => probe.notes("both").length >= 2);
    probe.open("both");
    await both;
    expect(fs.readdirSync(`${probe.folder}/saved`)).toEqual(["out"]);
    expect(fs.readdirSync(output)).toEqual(["_SUCCESS", ...upTo(4).map(index => `part-0000${index}`)]);
    const lines = await sc.textFile(output).collect();
    expect(lines.length).toBe(20_000);
    expect(lines.findIndex((line, n) => line !== lineOf(n, n < 5000 ? winner : 0))).toBe(-1);
  },
);
