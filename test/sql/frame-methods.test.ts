import { functions as F, Observation, SparkSession, StructField, StructType, types as T } from "hibana";
import { afterAll, expect, test } from "vitest";

const spark = await SparkSession.builder().master("local[1]").config("spark.sql.shuffle.partitions", "2").getOrCreate();
afterAll(() => spark.stop());

const staff = spark.createDataFrame(
  [
    ["Ines", 1, 30],
    ["Kofi", 1, 10],
    ["Abe", null, 20],
  ],
  "name string, dept int, pay int",
);
const cells = async (frame: typeof staff) => (await frame.collect()).map(Object.values);

test("types have Spark's JSON and DDL, and stand wherever DDL does", async () => {
  const schema = new StructType([new StructField("a b", new T.DecimalType(9, 2), false, { comment: "it's" })])
    .add("m", new T.MapType("string", new T.ArrayType(new T.DayTimeIntervalType(1, 2), false)))
    .add("c", new T.VarcharType(3));
  expect(schema.toDDL()).toBe(
    "`a b` DECIMAL(9,2) NOT NULL COMMENT 'it\\'s',m MAP<STRING, ARRAY<INTERVAL HOUR TO MINUTE>>,c VARCHAR(3)",
  );
  expect(schema.get("m").type.jsonValue()).toEqual({
    type: "map",
    keyType: "string",
    valueType: { type: "array", elementType: "interval hour to minute", containsNull: false },
    valueContainsNull: true,
  });
  expect(StructType.fromJson(schema.json()).equals(schema)).toBe(true);
  expect(StructType.fromDDL(schema.toDDL()).get(0).metadata).toEqual({ comment: "it's" });
  expect((await spark.createDataFrame([], schema).schema()).get(0).jsonValue()).toEqual(schema.get(0).jsonValue());
  const parsed = F.from_json(F.lit('{"a b": 1}'), new StructType().add("a b", "int"));
  expect(await cells(spark.range(1).select(F.col("id").cast(new T.StringType()), parsed))).toEqual([
    ["0", { "a b": 1 }],
  ]);
});

test("metadata follows a column, and not what is computed from it", async () => {
  const noted = staff.withMetadata("pay", { unit: "EUR" }).withColumnRenamed("pay", "p").repartition(2);
  const { fields } = await noted.select("p", F.col("p").plus(1), F.col("p").alias("q", { metadata: {} })).schema();
  expect(fields.map(({ metadata }) => metadata)).toEqual([{ unit: "EUR" }, {}, {}]);
});

test("observe measures the rows that the action used, which are computed once", async () => {
  const calls = spark.sparkContext.longAccumulator();
  const draw = F.udf(() => {
    calls.add(1);
    return Math.floor(Math.random() * 1e6);
  }, "int");
  const drawn = staff.withColumn("x", draw());
  const seen = new Observation();
  const observed = drawn.observe(seen, F.count("*").alias("rows"), F.sum(drawn.col("x")).alias("total"));
  const rows = await observed.select(drawn.col("x")).collect();
  expect(await seen.get).toEqual({ rows: 3, total: rows.reduce((sum, { x }) => sum + x, 0) });
  expect([calls.value, await observed.count()]).toEqual([3, 3]);
  expect(() => staff.observe(seen, F.count("*"))).toThrow(/only once/);
});

test("transpose, freqItems and groupingSets", async () => {
  expect(await staff.transpose().collect()).toEqual([
    { key: "dept", Abe: null, Ines: 1, Kofi: 1 },
    { key: "pay", Abe: 20, Ines: 30, Kofi: 10 },
  ]);
  expect(await staff.select("name").transpose().count()).toBe(0);
  await expect(staff.transpose("pay").collect()).rejects.toMatchObject({ code: "TRANSPOSE_NO_LEAST_COMMON_TYPE" });
  expect(await staff.freqItems(["dept", "pay"], 0.5).first()).toEqual({ dept_freqItems: [1], pay_freqItems: [] });
  expect(
    await cells(
      staff
        .groupingSets([["dept"], []], "dept")
        .sum("pay")
        .orderBy("sum(pay)"),
    ),
  ).toEqual([
    [null, 20],
    [1, 40],
    [null, 60],
  ]);
});

test("to finds columns and fields by name", async () => {
  const nested = spark.sql("SELECT 1 AS n, array(named_struct('a', 1, 'b', 2)) AS items");
  expect(await nested.to("items array<struct<B: string, c: int>>, n string, z int").first()).toEqual({
    items: [{ B: "2", c: null }],
    n: "1",
    z: null,
  });
  await expect(staff.to("name int").collect()).rejects.toMatchObject({ code: "INVALID_COLUMN_OR_FIELD_DATA_TYPE" });
});

test("DataFrames are subqueries", async () => {
  const depts = spark.range(1, 3).alias("d");
  const own = staff.where(F.col("dept").eq(F.col("d.id").outer()));
  expect(await cells(depts.where(own.exists()))).toEqual([[1]]);
  expect(await cells(depts.where(F.col("id").isin(staff.select("dept"))))).toEqual([[1]]);
  expect(await cells(depts.select(own.select(F.max("pay")).scalar().alias("top")).orderBy("top"))).toEqual([
    [null],
    [30],
  ]);
  expect(
    await cells(depts.lateralJoin(own.orderBy("pay").limit(1).select("name"), null, "left").orderBy("id")),
  ).toEqual([
    [1, "Kofi"],
    [2, null],
  ]);
});

test("sameSemantics, a possessive colRegex, and what is refused", async () => {
  const scaled = (name: string, by: number) => spark.range(10).withColumn(name, F.col("id").times(by));
  expect([
    await scaled("a", 2).sameSemantics(scaled("b", 2)),
    await scaled("a", 2).sameSemantics(scaled("a", 3)),
  ]).toEqual([true, false]);
  expect(await staff.select(staff.colRegex("`(Name|pay)?+.+`")).columns()).toEqual(["dept"]);
  expect(staff.sparkSession).toBe(spark);
  expect(() => (staff as any).toPandas()).toThrow(/no toPandas. Use toArrow/);
});
