import { SparkSession, TaskContext } from "hibana";
import { expect, onTestFinished, test } from "vitest";
import { ascending, counting, createProbe, upTo } from "./probe.mjs";

test("a straggling map task is overtaken by its copy, and only one of them is read and counted", async () => {
  const spark = await SparkSession.builder().master("local[2]").config("spark.speculation", true).getOrCreate();
  const probe = createProbe();
  onTestFinished(() => spark.stop().finally(() => probe.remove()));
  const sc = spark.sparkContext;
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
