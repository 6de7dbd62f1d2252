// Windows, functions and SQL statements over small tables. The session's time zone is UTC.
import { depts, staff } from "../sql/staff.mjs";

/** A case that runs `query` with staff and depts as views. */
const sql = (name, query, how = {}) => ({
  name: `SQL: ${name}`,
  ...how,
  given: { staff, depts, query },
  js: async ({ spark, given }) => {
    spark.createDataFrame(...given.staff).createOrReplaceTempView("staff");
    spark.createDataFrame(...given.depts).createOrReplaceTempView("depts");
    return spark.sql(given.query).collect();
  },
  py: `
    spark.createDataFrame(*given.staff).createOrReplaceTempView("staff")
    spark.createDataFrame(*given.depts).createOrReplaceTempView("depts")
    return spark.sql(given.query).collect()`,
});

export default [
  {
    name: "window: row_number, rank and dense_rank",
    compare: "unordered",
    given: { staff },
    js: async ({ spark, given, hibana: { functions: F, Window } }) => {
      const w = Window.partitionBy("dept").orderBy(F.desc("pay"));
      return spark
        .createDataFrame(...given.staff)
        .select(
          "dept",
          "pay",
          F.row_number().over(w).alias("row"),
          F.rank().over(w).alias("rank"),
          F.dense_rank().over(w).alias("dense"),
        )
        .collect();
    },
    py: `
      w = Window.partitionBy("dept").orderBy(F.desc("pay"))
      return spark.createDataFrame(*given.staff).select("dept", "pay", F.row_number().over(w).alias("row"), F.rank().over(w).alias("rank"), F.dense_rank().over(w).alias("dense")).collect()`,
  },

  {
    name: "window: lag and lead",
    compare: "unordered",
    given: { staff },
    js: async ({ spark, given, hibana: { functions: F, Window } }) => {
      const w = Window.orderBy("id");
      return spark
        .createDataFrame(...given.staff)
        .select("id", F.lag("pay").over(w).alias("before"), F.lead("pay", 2, -1).over(w).alias("after"))
        .collect();
    },
    py: `
      w = Window.orderBy("id")
      return spark.createDataFrame(*given.staff).select("id", F.lag("pay").over(w).alias("before"), F.lead("pay", 2, -1).over(w).alias("after")).collect()`,
  },

  {
    name: "window: the default frame includes ties, a row frame does not",
    compare: "unordered",
    given: { staff },
    js: async ({ spark, given, hibana: { functions: F, Window } }) =>
      spark
        .createDataFrame(...given.staff)
        .select(
          "id",
          F.sum("pay").over(Window.partitionBy("dept")).alias("all"),
          F.sum("pay").over(Window.orderBy("pay")).alias("ties"),
          F.sum("pay")
            .over(Window.orderBy("pay", "id").rowsBetween(Window.unboundedPreceding, Window.currentRow))
            .alias("running"),
          F.max("bonus").over(Window.orderBy("id").rowsBetween(-1, 1)).alias("near"),
        )
        .collect(),
    py: `spark.createDataFrame(*given.staff).select("id",
      F.sum("pay").over(Window.partitionBy("dept")).alias("all"), F.sum("pay").over(Window.orderBy("pay")).alias("ties"),
      F.sum("pay").over(Window.orderBy("pay", "id").rowsBetween(Window.unboundedPreceding, Window.currentRow)).alias("running"), F.max("bonus").over(Window.orderBy("id").rowsBetween(-1, 1)).alias("near")).collect()`,
  },

  {
    name: "string functions",
    given: { t: [[[" Red fox "], ["火🔥b"], [""], [null]], "s string"] },
    js: async ({ spark, given, hibana: { functions: F } }) =>
      spark
        .createDataFrame(...given.t)
        .select(
          F.length("s"),
          F.lower("s"),
          F.trim("s"),
          F.substring("s", 2, 3),
          F.lpad("s", 4, "*").alias("pad"),
          F.concat("s", F.lit("!")).alias("concat"),
          F.concat_ws("-", "s", F.lit("z")).alias("ws"),
          F.initcap("s").alias("cap"),
          F.instr("s", "b").alias("at"),
        )
        .collect(),
    py: `spark.createDataFrame(*given.t).select(F.length("s"), F.lower("s"), F.trim("s"), F.substring("s", 2, 3), F.lpad("s", 4, "*").alias("pad"),
      F.concat("s", F.lit("!")).alias("concat"), F.concat_ws("-", "s", F.lit("z")).alias("ws"), F.initcap("s").alias("cap"), F.instr("s", "b").alias("at")).collect()`,
  },

  {
    name: "regular expression functions",
    given: { t: [[["a1,b22;;"], ["none"], [null]], "s string"] },
    js: async ({ spark, given, hibana: { functions: F } }) =>
      spark
        .createDataFrame(...given.t)
        .select(
          F.split("s", "[,;]").alias("split"),
          F.regexp_extract("s", "b([0-9]+)", 1).alias("found"),
          F.regexp_replace("s", "([0-9]+)", "<$1>").alias("marked"),
        )
        .collect(),
    py: `spark.createDataFrame(*given.t)
      .select(F.split("s", "[,;]").alias("split"), F.regexp_extract("s", "b([0-9]+)", 1).alias("found"), F.regexp_replace("s", "([0-9]+)", "<$1>").alias("marked")).collect()`,
  },

  {
    name: "date functions",
    given: { t: [[["2024-01-31"], ["2023-12-31"], [null]], "s string"] },
    js: async ({ spark, given, hibana: { functions: F } }) =>
      spark
        .createDataFrame(...given.t)
        .select(F.to_date("s").alias("d"))
        .select(
          F.year("d"),
          F.month("d"),
          F.dayofmonth("d"),
          F.dayofweek("d"),
          F.date_add("d", 30).cast("string").alias("later"),
          F.add_months("d", 1).cast("string").alias("next"),
          F.datediff(F.lit("2024-03-01"), "d").alias("days"),
          F.date_format("d", "EEE dd MMM yyyy").alias("text"),
        )
        .collect(),
    py: `spark.createDataFrame(*given.t).select(F.to_date("s").alias("d")).select(F.year("d"), F.month("d"), F.dayofmonth("d"), F.dayofweek("d"),
      F.date_add("d", 30).cast("string").alias("later"), F.add_months("d", 1).cast("string").alias("next"), F.datediff(F.lit("2024-03-01"), "d").alias("days"), F.date_format("d", "EEE dd MMM yyyy").alias("text")).collect()`,
  },

  {
    name: "dates and timestamps are collected as Dates",
    js: async ({ spark, hibana: { functions: F } }) =>
      spark
        .createDataFrame([["29/02/2024 17:45:09"]], ["s"])
        .select(F.to_timestamp("s", "dd/MM/yyyy HH:mm:ss").alias("t"))
        .select(
          "t",
          F.to_date("t").alias("d"),
          F.hour("t").alias("h"),
          F.unix_timestamp("t").alias("secs"),
          F.date_trunc("hour", "t").cast("string").alias("text"),
        )
        .collect(),
    py: `spark.createDataFrame([("29/02/2024 17:45:09",)], ["s"]).select(F.to_timestamp("s", "dd/MM/yyyy HH:mm:ss").alias("t"))
      .select("t", F.to_date("t").alias("d"), F.hour("t").alias("h"), F.unix_timestamp("t").alias("secs"), F.date_trunc("hour", "t").cast("string").alias("text")).collect()`,
  },

  {
    name: "integers divide to a double; DIV and % go toward zero",
    given: {
      t: [
        [
          [7, 2],
          [-7, 2],
          [7, -2],
          [null, 2],
        ],
        "a int, b int",
      ],
    },
    js: async ({ spark, given, hibana: { functions: F } }) =>
      spark
        .createDataFrame(...given.t)
        .select(
          F.col("a").div(F.col("b")).alias("q"),
          F.expr("a DIV b").alias("whole"),
          F.expr("a % b").alias("rest"),
          F.pmod("a", F.lit(2)).alias("pmod"),
        )
        .collect(),
    py: `spark.createDataFrame(*given.t).select((F.col("a") / F.col("b")).alias("q"), F.expr("a DIV b").alias("whole"), F.expr("a % b").alias("rest"), F.pmod("a", F.lit(2)).alias("pmod")).collect()`,
  },

  {
    name: "rounding and casts",
    given: {
      t: [
        [
          [2.5, "12"],
          [-2.5, " 7 "],
          [1.005, null],
        ],
        "x double, s string",
      ],
    },
    js: async ({ spark, given, hibana: { functions: F } }) =>
      spark
        .createDataFrame(...given.t)
        .select(
          F.round("x").alias("round"),
          F.round("x", 2).alias("cents"),
          F.floor("x").alias("floor"),
          F.abs("x").alias("abs"),
          F.col("x").cast("int").alias("cut"),
          F.col("s").cast("int").alias("parsed"),
          F.col("x").times(2).cast("string").alias("text"),
        )
        .collect(),
    py: `spark.createDataFrame(*given.t).select(F.round("x").alias("round"), F.round("x", 2).alias("cents"), F.floor("x").alias("floor"), F.abs("x").alias("abs"),
      F.col("x").cast("int").alias("cut"), F.col("s").cast("int").alias("parsed"), (F.col("x") * 2).cast("string").alias("text")).collect()`,
  },

  {
    name: "a user-defined function",
    given: { staff },
    js: async ({ spark, given, hibana: { functions: F } }) => {
      const mark = "#",
        badge = F.udf((id, dept) => `${dept ?? "guest"}${mark}${id}`, "string");
      return spark
        .createDataFrame(...given.staff)
        .select(badge("id", "dept").alias("badge"))
        .collect();
    },
    py: `
      mark = "#"; badge = F.udf(lambda id, dept: f"{dept or 'guest'}{mark}{id}", "string")
      return spark.createDataFrame(*given.staff).select(badge("id", "dept").alias("badge")).collect()`,
  },

  sql(
    "GROUP BY, HAVING, ORDER BY and LIMIT",
    "SELECT dept, count(*) AS n, sum(pay) total FROM staff WHERE id <> 7 GROUP BY dept HAVING max(pay) > 4000 ORDER BY total DESC LIMIT 2",
  ),
  sql(
    "scalar and correlated subqueries",
    `SELECT name, (SELECT count(*) FROM depts d WHERE d.dept = s.dept) AS sites FROM staff s
    WHERE pay < (SELECT avg(pay) FROM staff) ORDER BY name`,
  ),
  sql(
    "IN, EXISTS, and NOT IN against a null",
    `SELECT 'in' AS how, id FROM staff WHERE dept IN (SELECT dept FROM depts WHERE city = 'Porto')
    UNION ALL SELECT 'not exists', id FROM staff s WHERE NOT EXISTS (SELECT 1 FROM depts d WHERE d.dept = s.dept)
    UNION ALL SELECT 'not in', id FROM staff WHERE dept NOT IN (SELECT dept FROM depts)`,
    { compare: "unordered" },
  ),
  sql(
    "chained CTEs with a window",
    `WITH ranked AS (SELECT *, row_number() OVER (PARTITION BY dept ORDER BY pay DESC, name) AS r FROM staff),
    best AS (SELECT dept, name FROM ranked WHERE r = 1) SELECT b.name, d.city FROM best b LEFT JOIN depts d ON b.dept = d.dept ORDER BY 1, 2`,
  ),
  sql(
    "three-valued logic",
    `SELECT NULL = NULL AS eq, NULL <=> NULL AS safe, NULL AND false AS no, NULL OR true AS yes, NOT NULL AS neither, 1 IN (2, NULL) AS maybe,
    nullif(1, 1) AS gone, nvl(NULL, 3) AS filled, greatest(1, NULL, 2) AS most, CASE WHEN 1 = NULL THEN 'a' ELSE 'b' END AS branch, try_divide(1, 0) AS q, try_cast('x' AS int) AS n`,
  ),
  sql("division by zero is an error", "SELECT pay / (id - 1) FROM staff", { compare: "throws", message: /zero/i }),
  sql("a column neither grouped nor aggregated is an error", "SELECT bonus, count(*) FROM staff GROUP BY dept", {
    compare: "throws",
    message: /bonus/,
  }),
];
