import { createRequire } from "node:module";
import * as flechette from "@uwdata/flechette";
import * as apache from "apache-arrow";
import { functions as F, SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[2]").config("spark.sql.shuffle.partitions", "3").getOrCreate();
afterAll(() => spark.stop());

const EVERY_TYPE = [
  "id % 2 = 0",
  "tinyint(id % 100 - 50)",
  "smallint(-id)",
  "int(id)",
  "id * -100000000000001",
  "float(id / 3)",
  "id / 7",
  ...["4, 1", "9, 2", "18, 3", "38, 10"].map(size => `CAST(id % 900 / -7 AS decimal(${size}))`),
  "repeat('é', int(id % 90)) || id",
  "binary(repeat('x', int(id % 20)))",
  "date_add(DATE '1969-01-01', int(id))",
  "timestamp_micros(id * 1000003 - 5000)",
  "CAST(timestamp_micros(id * 7) AS timestamp_ntz)",
  "INTERVAL '1 02:00:00.000001' DAY TO SECOND * id",
  "INTERVAL '1-1' YEAR TO MONTH * id",
  "INTERVAL 1 MONTH 2 DAYS 3 MICROSECONDS",
  "array(array(string(id), NULL), NULL, slice(array('long enough to be held apart'), 1, int(id % 2)))",
  "map('k' || id, named_struct('n', nullif(id % 3, 0)))",
  "named_struct('a', array(id), 'b', NULL, 'c', repeat('c', 30))",
  "NULL",
].map((sql, i) => `IF((id + ${i}) % 5 = 0, NULL, ${sql}) AS c${i}`);

const sample = spark.range(0, 2100, 1, 1).selectExpr(EVERY_TYPE);
const texts = (frame: typeof sample) => frame.select(EVERY_TYPE.map((_, i) => F.string(`c${i}`))).collect();
const expected = await texts(sample);

test("every type goes to Arrow and back, with nulls and microseconds", async () => {
  const table = await sample.toArrow();
  const back = spark.createDataFrame(flechette.tableToIPC(table, {})!);
  expect((await back.schema()).simpleString()).toBe((await sample.schema()).simpleString());
  expect(await texts(back)).toEqual(expected);
  expect(await texts(sample.mapInArrow(tables => tables, await sample.schema()))).toEqual(expected);
});

test("batches come in order, each a whole stream", async () => {
  const frame = spark.range(0, 90_000, 1, 5).selectExpr("id", "string(id) AS id");
  let next = 0;
  for await (const { rows, ipc } of (frame as any).arrowBatches("test")) {
    const table = apache.tableFromIPC(ipc);
    expect([table.batches.length, table.numRows, table.schema.names]).toEqual([1, rows, ["id", "id"]]);
    expect([table.getChildAt(0)!.get(0), table.getChildAt(1)!.get(rows - 1)]).toEqual([
      BigInt(next),
      `${next + rows - 1}`,
    ]);
    next += rows;
  }
  expect(next).toBe(90_000);
  for await (const _ of (frame as any).arrowBatches("test")) break;
  const empty = await sample.limit(0).toArrow();
  expect([empty.numRows, empty.numCols, await spark.createDataFrame(empty).count()]).toEqual([0, EVERY_TYPE.length, 0]);
});

test("tables of both libraries are taken, in types that Spark never writes", async () => {
  const theirs = apache.tableFromArrays({ name: ["a", "b", "a"], n: Uint8Array.of(1, 2, 255) }).slice(1);
  expect(await spark.createDataFrame(theirs).collect()).toEqual([
    { name: "b", n: 2 },
    { name: "a", n: 255 },
  ]);
  expect(await spark.createDataFrame(theirs, "x string, y string").first()).toEqual({ x: "b", y: "2" });
  const { tableFromArrays, largeUtf8, fixedSizeList, int16, timestamp, decimal } = flechette;
  const row = { text: "t", pair: [1, 2], at: new Date(-1), price: 1.5 };
  const types = {
    text: largeUtf8(),
    pair: fixedSizeList(int16(), 2),
    at: timestamp(1, "UTC"),
    price: decimal(5, 2, 256),
  };
  const ours = tableFromArrays(Object.fromEntries(Object.entries(row).map(([key, value]) => [key, [value]])), {
    types,
  });
  expect(await spark.createDataFrame(ours).collect()).toEqual([row]);
  await expect(spark.createDataFrame(Buffer.from("id,name\n1,a")).count()).rejects.toThrow(/cannot be read as Arrow/);
});

test("a table of apache-arrow's may be sliced, joined of batches with other dictionaries, or from another copy", async () => {
  const required: typeof apache = createRequire(import.meta.url)("apache-arrow");
  const ipc = flechette.tableToIPC(await sample.toArrow(), {})!;
  expect(await texts(spark.createDataFrame(required.tableFromIPC(ipc).slice(11, 40)))).toEqual(expected.slice(11, 40));
  const [first, second] = ["a", "b"].map(name => required.tableFromArrays({ name: [name] }));
  const both = Object.assign(first, { batches: [...first.batches, ...second.batches] });
  expect(await spark.createDataFrame(both).collect()).toEqual([{ name: "a" }, { name: "b" }]);
  const made = spark.range(0, 1, 1, 1).mapInArrow(() => apache.tableFromArrays({ n: Int32Array.of(7) }), "n long");
  expect(await made.collect()).toEqual([{ n: 7 }]);
});

test("mapInArrow finds columns by name, and refuses what does not fit", async () => {
  const mapped = (result: object, schema: string) =>
    spark
      .range(0, 1, 1, 1)
      .mapInArrow(async () => result, schema)
      .collect();
  expect(await mapped({ b: ["x"], a: [1] }, "a long, b string")).toEqual([{ a: 1, b: "x" }]);
  await expect(mapped({ b: [1], c: [1] }, "a int, b int")).rejects.toThrow(/fields \(b, c\).*schema has \(a, b\)/);
  await expect(mapped({ a: [1.5] }, "a int")).rejects.toThrow(/column a cannot hold 1.5/);
});

test("a function gets each group whole, and keys that a Date would merge stay apart", async () => {
  const frame = spark.range(30_000).selectExpr("id", "timestamp_micros(nullif(least(id, 3), 0)) AS at");
  const byRows = frame.groupBy("at").flatMapGroups((_, rows) => [[rows.length]], "n int");
  const byTable = frame.groupBy("at").applyInArrow(table => ({ n: [table.numRows] }), "n int");
  for (const sizes of [byRows, byTable])
    expect((await sizes.orderBy("n").collect()).map(({ n }) => n)).toEqual([1, 1, 1, 29_997]);
  expect(
    await frame
      .groupBy()
      .applyInArrow(table => table, await frame.schema())
      .count(),
  ).toBe(30_000);
});

test("cogroup pairs the groups of two DataFrames", async () => {
  const left = spark.createDataFrame(
    [
      [1, "a"],
      [1, "b"],
      [2, "c"],
    ],
    "k int, v string",
  );
  const paired = left.groupBy("k").cogroup(spark.range(2, 4).groupBy("id"));
  const schema = "k long, l int, r int";
  const expected = [
    { k: 1, l: 2, r: 0 },
    { k: 2, l: 1, r: 1 },
    { k: 3, l: 0, r: 1 },
  ];
  const byRows = paired.flatMapGroups(([k], l, r) => [[k, l.length, r.length]], schema);
  const byTable = paired.applyInArrow(([k], l, r) => ({ k: [k], l: [l.numRows], r: [r.numRows] }), schema);
  for (const frame of [byRows, byTable]) expect(await frame.orderBy("k").collect()).toEqual(expected);
});

test("async functions work in selects, filters, aggregates and SQL", async () => {
  const twice = spark.udf.register(
    "twice",
    async n => 2 * (await new Promise<number>(done => setImmediate(done, n))),
    "long",
  );
  const frame = spark.range(4);
  expect(
    await frame
      .where(twice("id").gt(2))
      .select(frame.col("id"), twice(twice("id")).alias("n"))
      .collect(),
  ).toEqual([
    { id: 2, n: 8 },
    { id: 3, n: 12 },
  ]);
  expect(await spark.sql("SELECT sum(twice(id)) FROM range(4) t WHERE twice(t.id) > 0").first()).toEqual({
    "sum(twice(id))": 12,
  });
  expect(
    await frame
      .groupBy(twice(F.lit(1)).alias("k"))
      .count()
      .collect(),
  ).toEqual([{ k: 2, count: 4 }]);
  expect(await spark.sql("SELECT twice(2) AS n").first()).toEqual({ n: 4 });
  expect(await frame.select(twice(F.sum("id")).plus(1)).first()).toEqual({ "(twice(sum(id)) + 1)": 13 });
  const [a, b] = [frame.alias("a"), frame.alias("b")];
  const joined = a.join(b, twice("a.id").eqNullSafe(twice(twice("b.id"))), "left").orderBy(twice("a.id").desc());
  expect(await joined.select("b.id").collect()).toEqual([{ id: null }, { id: 1 }, { id: null }, { id: 0 }]);
  const inLambda = F.transform(F.array("id"), id => twice(id));
  await expect(frame.select(inLambda).collect()).rejects.toThrow(/async function twice can stand only/);
  await expect(frame.select(F.udf(async () => Promise.reject(new Error("no")))()).collect()).rejects.toThrow(/^no/);
});

// Written by pyarrow.
test.each([
  [
    "LZ4",
    "/////3AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAUAAAAEAAUAAgABgAHAAwAAAAQABAAAAAAAAEFEAAAABgAAAAEAAAAAAAAAAEAAABzAAAABAAEAAQAAAAAAAAA/////6gAAAAUAAAAAAAAAAwAGAAGAAUACAAMAAwAAAAAAwQAHAAAAGgAAAAAAAAAAAAAAAwAHAAQAAQACAAMAAwAAABYAAAAHAAAABQAAAADAAAAAAAAAAAAAAAEAAQABAAAAAMAAAAAAAAAAAAAABgAAAAAAAAAGAAAAAAAAAAnAAAAAAAAAEAAAAAAAAAAJAAAAAAAAAAAAAAAAQAAAAMAAAAAAAAAAQAAAAAAAAABAAAAAAAAAAQiTRhgQIIBAACABQAAAAAQAAAAAAAAAAQiTRhgQIIQAACAAAAAAHgAAAB4AAAAewAAAAAAAAAAewAAAAAAAAAEIk0YYECCDQAAAD90ZWEDAGBQZWFqYW0AAAAAAAAAAP////8AAAAA",
  ],
  [
    "zstd",
    "/////3AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAUAAAAEAAUAAgABgAHAAwAAAAQABAAAAAAAAEFEAAAABgAAAAEAAAAAAAAAAEAAABzAAAABAAEAAQAAAAAAAAA/////7AAAAAUAAAAAAAAAAwAGAAGAAUACAAMAAwAAAAAAwQAHAAAAGAAAAAAAAAAAAAAAAwAHgAQAAQACAAMAAwAAABgAAAAJAAAABgAAAADAAAAAAAAAAAAAAAAAAYACAAHAAYAAAAAAAABAwAAAAAAAAAAAAAAEgAAAAAAAAAYAAAAAAAAACEAAAAAAAAAQAAAAAAAAAAeAAAAAAAAAAAAAAABAAAAAwAAAAAAAAABAAAAAAAAAAEAAAAAAAAAKLUv/SABCQAABQAAAAAAABAAAAAAAAAAKLUv/SAQgQAAAAAAAHgAAAB4AAAAewAAAAAAAAAAAAB7AAAAAAAAACi1L/0ge20AADB0ZWFqYW0BANLUDQEAAP////8AAAAA",
  ],
])("a stream that is compressed with %s is read", async (_, base64) => {
  const rows = await spark.createDataFrame(Buffer.from(base64, "base64")).collect();
  expect(rows.map(row => row.s)).toEqual(["tea".repeat(40), null, "jam"]);
});
