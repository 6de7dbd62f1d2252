// Compiled, never run: types.test.ts fails on any error here, and an expected error that is missing is one.
import { type DataFrame, functions as F, type RDD, type SparkContext, type SparkSession, Window } from "hibana";
import { expectTypeOf } from "vitest";

declare const sc: SparkContext;

declare function recordOf<R>(rdd: R): R extends RDD<infer T> ? T : never;
const typeOf = <R>(rdd: R) => expectTypeOf(recordOf(rdd));

const words = sc.parallelize(["a b"]).flatMap(line => line.split(" "));
const numbers = sc.range(5);
const counts = words.map(word => [word, 1]).reduceByKey((a, b) => a + b);
const flags = sc.parallelize([
  ["a", true],
  ["b", false],
]);

// Pairs and nested tuples need no cast.
typeOf(counts).toEqualTypeOf<[string, number]>();
typeOf(
  words.map(word => [
    [word, 1],
    [1, word],
  ]),
).toEqualTypeOf<[[string, number], [number, string]]>();
typeOf(words.map(async word => [word, 1])).toEqualTypeOf<[string, number]>();
typeOf(words.flatMap(word => [[word, 1]])).toEqualTypeOf<[string, number]>();
typeOf(words.flatMap(word => [...word].map(letter => [letter, 1]))).toEqualTypeOf<[string, number]>();
typeOf(words.keyBy(word => [word, word.length])).toEqualTypeOf<[[string, number], string]>();
typeOf(words.map(word => [word, 1] as const).keys()).toEqualTypeOf<string>();
typeOf(words.map(word => word.split(""))).toEqualTypeOf<string[]>();
typeOf(words.map((word): unknown => word)).toEqualTypeOf<unknown>();
typeOf(sc.parallelize([1, 2])).toEqualTypeOf<number>();
typeOf(words.map(parseInt)).toEqualTypeOf<number>();
typeOf(counts.mapValues(n => [n, 1]).reduceByKey((a, b) => [a[0] + b[0], a[1] + b[1]])).toEqualTypeOf<
  [string, [number, number]]
>();
typeOf(
  counts.aggregateByKey(
    [0, 0],
    ([sum, n], x) => [sum + x, n + 1],
    (a, b) => [a[0] + b[0], a[1] + b[1]],
  ),
).toEqualTypeOf<[string, [number, number]]>();
typeOf(counts.foldByKey(0, (a, b) => a + b)).toEqualTypeOf<[string, number]>();
typeOf(
  counts.combineByKey(
    n => [n],
    (all, n) => [...all, n],
    (a, b) => [...a, ...b],
  ),
).toEqualTypeOf<[string, number[]]>();
typeOf(counts.groupByKey()).toEqualTypeOf<[string, number[]]>();
typeOf(
  numbers.mapPartitions(async function* (items) {
    for (const n of items) yield [n, ""];
  }),
).toEqualTypeOf<[number, string]>();
typeOf(sc.fromPartitions([1, 2], async page => [`${page}`])).toEqualTypeOf<string>();

typeOf(counts.mapValues(() => 1)).toEqualTypeOf<[string, number]>();
typeOf(words.map(() => "same")).toEqualTypeOf<string>();
typeOf(counts.mapValues(n => [n]).reduceByKey((a, b) => [...a, ...b])).toEqualTypeOf<[string, number[]]>();
typeOf(
  counts.combineByKey(
    n => [n, 1],
    ([sum, n], x) => [sum + x, n + 1],
    (a, b) => [a[0] + b[0], a[1] + b[1]],
  ),
).toEqualTypeOf<[string, [number, number]]>();
typeOf(words.map(word => JSON.parse(word))).toBeAny();
typeOf(sc.parallelize(new Map([["a", 1]]))).toEqualTypeOf<[string, number]>();
typeOf(words.flatMap(word => (word ? [[word, 1]] : []))).toEqualTypeOf<[string, number]>();

// Generic code needs no constraint.
export const tally = <T>(rdd: RDD<T>): RDD<[T, number]> =>
  rdd
    .map(x => x)
    .map(x => [x, 1])
    .reduceByKey((a, b) => a + b);
export const latest = <K, V>(rdd: RDD<[K, V]>): RDD<[K, V]> => rdd.reduceByKey((_, b) => b);

// Filters narrow, and what may be missing is nullable.
typeOf(sc.parallelize([1, null]).filter(x => x !== null)).toEqualTypeOf<number>();
typeOf(numbers.mapAsync(async n => `${n}`, { onError: () => null })).toEqualTypeOf<string | null>();
typeOf(numbers.mapAsync(async n => `${n}`, { retries: 1 })).toEqualTypeOf<string>();
typeOf(counts.join(flags)).toEqualTypeOf<[string, [number, boolean]]>();
typeOf(counts.leftOuterJoin(flags)).toEqualTypeOf<[string, [number, boolean | null]]>();
typeOf(counts.rightOuterJoin(flags)).toEqualTypeOf<[string, [number | null, boolean]]>();
typeOf(counts.fullOuterJoin(flags)).toEqualTypeOf<[string, [number | null, boolean | null]]>();
typeOf(counts.groupWith(flags, counts)).toEqualTypeOf<[string, [number[], boolean[], number[]]]>();
typeOf(numbers.union(words)).toEqualTypeOf<number | string>();
typeOf(sc.union([numbers, sc.emptyRDD()])).toEqualTypeOf<number>();

expectTypeOf(await counts.collectAsMap()).toEqualTypeOf<Map<string, number>>();
expectTypeOf(await counts.values().sum()).toEqualTypeOf<number>();
expectTypeOf(
  await numbers.aggregate(
    0,
    (sum, n) => sum + n,
    (a, b) => a + b,
  ),
).toEqualTypeOf<number>();
expectTypeOf(
  await numbers.aggregate(
    [] as number[],
    (all, n) => [...all, n],
    (a, b) => [...a, ...b],
  ),
).toEqualTypeOf<number[]>();
expectTypeOf(await numbers.cache().setName("n").histogram(2)).toEqualTypeOf<[number[], number[]]>();
expectTypeOf(sc.accumulator(0, Math.max).value).toEqualTypeOf<number>();
expectTypeOf(sc.collectionAccumulator<string>().value).toEqualTypeOf<string[]>();
expectTypeOf(await sc.resource(async () => new Date()).get()).toEqualTypeOf<Date>();

// @ts-expect-error numbers are not pairs
numbers.reduceByKey((a, b) => a + b);
// @ts-expect-error triples are not pairs
words.map(word => [word, 1, 2]).groupByKey();
// @ts-expect-error an array of any length is not a pair
words.map(word => word.split("")).keys();
// @ts-expect-error strings have no sum
words.sum();
// @ts-expect-error strings have no mean
words.mean();
// @ts-expect-error the keys differ in type
counts.join(numbers.map(n => [n, n]));
// @ts-expect-error the key is a string
counts.lookup(1);
// @ts-expect-error plain objects have no order
words.sortBy(word => ({ word }));
// @ts-expect-error a reducer cannot be async
counts.reduceByKey(async (a, b) => a + b);

// DataFrames.
declare const spark: SparkSession;
const frame = counts.toDF("word", "n").withColumn(
  "tags",
  F.transform(F.split("word", ""), letter => letter.eq("a")),
);
expectTypeOf(frame).toEqualTypeOf<DataFrame>();
expectTypeOf(await frame.collect<{ word: string }>()).toEqualTypeOf<{ word: string }[]>();
typeOf(frame.rdd.map(row => [String(row.word), 1])).toEqualTypeOf<[string, number]>();
spark
  .createDataFrame(counts, ["word", "n"])
  .select(F.udf(word => word.length, "int")("word"), F.sum("n").over(Window.orderBy("n")));
// @ts-expect-error There is no such function.
F.uper("word");
// @ts-expect-error A condition is a Column or SQL.
frame.filter(row => row.n > 1);
