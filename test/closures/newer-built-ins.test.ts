import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
const sc = spark.sparkContext;
afterAll(() => spark.stop());

const { Temporal, Float16Array } = globalThis as any;

test.runIf(Temporal)("Temporal values are captured, and are records and keys (Node 26)", async () => {
  const start = Temporal.PlainDate.from("2027-01-31");
  const values = [
    start.withCalendar("hebrew"),
    start.toPlainYearMonth(),
    start.toPlainMonthDay(),
    start.toPlainDateTime("01:02:03.000000004"),
    start.toZonedDateTime("Asia/Tokyo"),
    Temporal.PlainTime.from("01:02"),
    Temporal.Instant.fromEpochNanoseconds(1n),
    Temporal.Duration.from({ milliseconds: 1500 }),
  ];
  const described = (all: any[]) => all.map(value => [value.constructor, String(value), value.milliseconds]);
  expect(described(await sc.parallelize(values).repartition(1).collect())).toEqual(described(values));
  const days = sc.range(0, 4, 1, 2).map(n => start.add({ days: 1 - (n % 2) }));
  const sorted = days.distinct().sortBy(day => day);
  expect((await sorted.collect()).map(String)).toEqual(["2027-01-31", "2027-02-01"]);
});

test.runIf(Float16Array)("a Float16Array is captured, and is a record (Node 24)", async () => {
  const halves = Float16Array.of(0.5, 1.5);
  const scaled = sc.parallelize([halves]).map(own => own.map((half: number) => half + halves[0]));
  expect(await scaled.collect()).toEqual([Float16Array.of(1, 2)]);
});
