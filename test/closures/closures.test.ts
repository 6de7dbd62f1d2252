import Decimal from "decimal.js";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[2]").getOrCreate();
const sc = spark.sparkContext;
afterAll(() => spark.stop());

test("a package's instances that tasks make cross a shuffle and come back", async () => {
  const totals = await sc
    .parallelize(["0.1", "0.2", "0.4"], 3)
    .map(text => ["all", new Decimal(text)])
    .reduceByKey((a, b) => a.plus(b))
    .values()
    .collect();
  expect(totals[0]).toBeInstanceOf(Decimal);
  expect(totals.map(String)).toEqual(["0.7"]);
});

test("a stage that never mentions a class can call the methods of its records", async () => {
  const unit = "cm";
  class Length {
    size: number;
    constructor(size: number) {
      this.size = size;
    }
    label() {
      return `${this.size} ${unit}`;
    }
  }
  const lengths = sc.parallelize([1, 2], 2).map(size => new Length(size));
  const labels = lengths.repartition(3).map(length => length.label());
  expect((await labels.collect()).sort()).toEqual(["1 cm", "2 cm"]);
});

test("a job written as a class uses its own fields and methods beside its context", async () => {
  class Job {
    context = sc;
    factor = 3;
    scale(x: number) {
      return x * this.factor;
    }
    run() {
      return this.context
        .parallelize([1, 2, 3])
        .filter(x => x < this.factor)
        .map(x => this.scale(x))
        .collect();
    }
  }
  expect(await new Job().run()).toEqual([3, 6]);
});

test("variables are taken when the action is called", async () => {
  let offset = 0;
  const sums = [];
  for (; offset < 3; offset++)
    sums.push(
      sc
        .parallelize([10])
        .map(x => x + offset)
        .first(),
    );
  expect(await Promise.all(sums)).toEqual([10, 11, 12]);
});

test("a map that an action returned still compares keys by value in a task", async () => {
  const counts = await sc
    .parallelize([
      [1, "a"],
      [1, "a"],
    ])
    .countByValue();
  expect(
    await sc
      .parallelize([1])
      .map(n => counts.get([n, "a"]))
      .collect(),
  ).toEqual([2]);
});

test("an RDD inside a closure is named by its path", async () => {
  const tables = { other: sc.parallelize([1]) };
  await expect(
    sc
      .parallelize([1])
      .map(() => tables.other)
      .collect(),
  ).rejects.toThrow(/Cannot ship an RDD: map at .* -> tables\.other\./);
});
