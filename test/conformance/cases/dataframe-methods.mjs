// DataFrame, Column and `functions`, call by call. A chain is written once, unless PySpark's differs in more than its operators.
import { withTables } from "../sql/views.mjs";

const OPERATORS = {
  plus: "add",
  minus: "sub",
  times: "mul",
  div: "truediv",
  mod: "mod",
  not: "invert",
  and: "and",
  or: "or",
  eq: "eq",
  ne: "ne",
  lt: "lt",
  le: "le",
  gt: "gt",
  ge: "ge",
};
const WORDS = { true: "True", false: "False", null: "None" };

const inPython = js =>
  js
    .replace(/\.(\w+)\(/g, (whole, name) => (Object.hasOwn(OPERATORS, name) ? `.__${OPERATORS[name]}__(` : whole))
    .replace(/\b(true|false|null)\b/g, word => WORDS[word])
    .replace(/(\w+)\.col\(/g, (whole, owner) => (owner === "F" ? whole : `${owner}.__getitem__(`))
    .replace(/\.then\(\(\) => (.*)\)$/, " or $1")
    .replace(/\(\) =>/g, "lambda:")
    .replace(/(?:\(([\w, ]+)\)|(\w+)) =>/g, "lambda $1$2:");

const chain = (name, js, { py = inPython(js), ...how } = {}) => withTables(name, js, py, how);
const ordered = (name, js, how) => chain(name, js, { compare: "ordered", ...how });
const refused = (name, js, message) => chain(`${name} is an error`, js, { compare: "throws", message });

export default [
  chain(
    "names of operators",
    `staff.select(F.col("pay").minus(1), F.col("pay").div(F.col("id")), F.col("pay").mod(7), F.col("pay").gt(5000).and(F.col("id").ne(1)), F.col("pay").le(1).not(), F.col("dept").isNull(), F.col("dept").isin(["ops", "x"]), F.col("pay").between(1, 5000), F.col("id").bitwiseAND(2), F.col("dept").eqNullSafe("ops"))`,
  ),
  chain(
    "names of Column's methods",
    `staff.select(F.col("name").contains("i"), F.col("name").startswith("K"), F.col("name").endswith("a"), F.col("name").like("M%"), F.col("name").ilike("m%"), F.col("name").rlike("a"), F.col("name").substr(2, 2), F.col("bonus").isNaN(), F.col("pay").cast("string"), F.col("pay").plus(1).cast("double"), F.col("name").try_cast("int"), F.when(F.col("id").gt(3), "x").otherwise(null))`,
  ),
  chain(
    "functions of numbers",
    `staff.select(F.log("pay"), F.log(2.5, "pay"), F.pow("id", 2), F.pow(2, "id"), F.sqrt("pay"), F.round("bonus", 1), F.bround("bonus"), F.ceil("bonus"), F.floor("bonus"), F.abs("id"), F.exp("id"), F.signum("id"), F.negate("id"), F.bitwise_not("id"), F.greatest("id", "boss"), F.pmod("id", 3), F.shiftleft("id", 2), F.conv(F.lit("11"), 2, 10), F.nanvl("bonus", "id"), F.lit(2.5), F.lit(true), F.lit(3000000000), F.lit([1, 2]))`,
  ),
  chain(
    "functions of strings",
    `staff.select(F.concat_ws("-", "name", "dept"), F.lpad("name", 6, "."), F.instr("name", "a"), F.locate("a", "name", 2), F.substring_index("name", "a", 1), F.translate("name", "ai", "41"), F.repeat("name", 2), F.trim("name", F.lit("Ia")), F.ltrim("name"), F.format_string("%s:%d", "name", "id"), F.format_number("pay", 1), F.split("name", "a"), F.split("name", "i", 2), F.regexp_replace("name", "[aeiou]", ""), F.regexp_extract("name", "(.)a", 1), F.levenshtein("name", "dept"), F.sha2("name", 224), F.hash("id", "name"), F.replace("name", F.lit("a"), "dept"), F.overlay("name", "dept", 2), F.left("name", F.lit(2)), F.nvl("dept", "name"))`,
  ),
  chain(
    "functions of dates",
    `staff.select("id", F.to_timestamp(F.lit("2024-01-31 10:20:30")).alias("t")).select(F.date_add("t", "id"), F.date_sub("t", 1), F.add_months("t", 1), F.date_trunc("day", "t"), F.trunc("t", "month"), F.date_format("t", "HH"), F.next_day("t", "Sun"), F.months_between("t", F.lit("2023-01-01")), F.from_unixtime("id"), F.unix_timestamp("t"), F.to_date("t"), F.to_date(F.lit("1/2/2024"), "d/M/yyyy"), F.from_utc_timestamp("t", "Asia/Tokyo"), F.make_date(F.lit(2024), "id", "id"), F.col("t").plus(F.expr("INTERVAL 1 HOUR")), F.col("t").cast("long"))`,
  ),
  chain(
    "functions of arrays",
    `nested.select(F.array(["id", "id"]), F.array_contains("tags", "a"), F.array_join("tags", ",", "?"), F.element_at(F.array("id"), 1), F.get("tags", 1), F.slice("tags", 1, 1), F.array_remove("tags", "a"), F.array_append("tags", "z"), F.array_position("tags", "b"), F.array_repeat("id", 2), F.sort_array("tags", false), F.sequence(F.lit(1), "id"), F.map_keys(F.create_map("id", "tags")), F.struct("id", F.lit(1)), F.to_json("home"), F.from_json(F.to_json("home"), "zip int"), F.get_json_object(F.to_json("home"), "$.city"))`,
  ),
  chain(
    "functions of functions",
    `nested.select(F.transform("tags", (x, i) => F.concat(x, i)).alias("a"), F.filter("tags", x => x.ne("a")).alias("b"), F.exists("tags", x => x.eq("a")).alias("c"), F.aggregate("tags", F.lit(0), (n, x) => n.plus(F.length(x))).alias("d"), F.zip_with("tags", "tags", (x, y) => F.concat(x, y)).alias("e"))`,
  ),
  chain(
    "names of aggregates",
    `staff.agg(F.mean("pay"), F.countDistinct("dept"), F.count_distinct("dept", "pay"), F.sum_distinct("pay"), F.stddev("pay"), F.variance("pay"), F.count(F.lit(1)), F.corr("id", "pay"), F.approx_count_distinct("dept"), F.percentile_approx("pay", 0.5), F.percentile_approx("pay", [0.25, 0.75]), F.median("pay"), F.max_by("name", "bonus"), F.product("id"), F.sum(F.col("pay").times(2)), F.count(F.when(F.col("pay").gt(5000), true)), F.round(F.avg("pay"), 1))`,
  ),
  chain(
    "first and last follow the order of the input",
    `staff.agg(F.first("name"), F.last("name"), F.last("bonus", true), F.collect_list("id"))`,
  ),
  chain(
    "collect_list in groups follows the order of the input",
    `staff.groupBy("dept").agg(F.collect_list("name"), F.first("name"), F.last("name"))`,
  ),
  chain("first after a sort", `staff.orderBy(F.desc("id")).groupBy("dept").agg(F.first("name"))`),
  chain(
    "fields of structs",
    `nested.select("home.city", F.col("home").getField("zip"), F.col("home").getItem("city"), "home.*", F.col("home").withField("zip", F.lit(1)).alias("a"), F.col("home").dropFields("zip").alias("b"))`,
  ),
  chain(
    "colRegex",
    `staff.select(staff.colRegex("\`b.*\`"), staff.colRegex("\`(?!id|dept|B).+\`"), staff.colRegex("id"))`,
  ),
  chain(
    "colRegex that matches nothing",
    `staff.select("id", staff.colRegex("\`ay\`"), F.struct(staff.colRegex("\`(name|pay)\`")).alias("s"))`,
  ),
  ordered(
    "repartitionByRange",
    `spark.range(0, 90, 1, 4).repartitionByRange(3, F.col("id").mod(3).desc()).groupBy(F.spark_partition_id().alias("p")).agg(F.min("id"), F.max("id"), F.count("id")).orderBy("p")`,
  ),
  ordered(
    "repartitionByRange, then a sort of each partition, sorts everything",
    `staff.repartitionByRange(3, "dept", F.desc("id")).sortWithinPartitions("dept", F.desc("id"))`,
  ),
  chain(
    "repartitionByRange with no count, and of no rows",
    `staff.repartitionByRange("pay").union(staff.filter("id < 0").repartitionByRange(2, "id"))`,
  ),
  chain(
    "functions under PySpark's other names",
    `staff.select(F.timestamp_add("DAY", "id", F.lit("2024-01-31").cast("timestamp")).alias("a"), F.timestamp_diff("HOUR", F.lit("2024-01-31").cast("timestamp"), F.lit("2024-02-01").cast("timestamp")).alias("b"), F.call_udf("upper", F.col("name")), F.to_char("pay", F.lit("9,999")), F.from_csv(F.concat_ws("|", "id", "name"), "n int, s string", {"sep": "|"}), F.to_csv(F.struct("id", "name"), {"sep": "|"}))`,
  ),
  chain("a star beside other columns", `depts.select("*", F.upper("city"), depts.col("*"))`),
  chain(
    "names with dots, spaces and quotes",
    `depts.toDF("a.b", "it's \\"x\\"").select("\`a.b\`", F.upper("it's \\"x\\"")).withColumnRenamed("a.b", "c d").filter("\`c d\` = 'lab'")`,
  ),
  chain(
    "withColumns and withColumnsRenamed",
    `staff.withColumns({"pay": F.col("pay").plus(1), "old": F.col("pay")}).withColumnsRenamed({"old": "before", "none": "x"})`,
  ),
  chain(
    "a filter and a sort on a column that was not selected",
    `staff.select("name").filter(F.col("pay").gt(4200)).orderBy(F.desc("id"))`,
    { compare: "ordered" },
  ),
  ordered("orderBy with ascending", `staff.orderBy(["dept", "id"], {ascending: [false, true]})`, {
    py: `staff.orderBy(["dept", "id"], ascending=[False, True])`,
  }),
  ordered("offset and limit", `staff.orderBy("name").offset(2).limit(3)`),
  ordered(
    "a sort survives projections and filters",
    `staff.orderBy(F.col("pay").mod(1000), "id").withColumn("x", F.lit(1)).filter("id > 1").drop("pay")`,
  ),
  ordered("sortWithinPartitions", `staff.coalesce(1).sortWithinPartitions(F.desc("name"))`),
  ordered(
    "take, first, head, tail and isEmpty",
    `[staff.take(2), staff.first(), staff.head(), staff.head(1), staff.tail(2), staff.filter("id < 0").first(), staff.isEmpty(), staff.limit(0).isEmpty()]`,
  ),
  ordered(
    "partitions",
    `[staff.repartition(3).rdd.getNumPartitions(), staff.repartition(3, "dept").rdd.getNumPartitions(), staff.repartition(5).coalesce(2).rdd.getNumPartitions(), staff.repartition("dept").count()]`,
  ),
  ordered("no columns", `[depts.drop("dept", "city").count(), depts.select().collect()]`),
  ordered("toJSON", `nested.toJSON().collect()`),
  ordered(
    "monotonically_increasing_id is not renumbered by a later filter",
    `spark.range(0, 8, 1, 2).withColumn("n", F.monotonically_increasing_id()).withColumn("p", F.spark_partition_id()).filter("id % 2 = 1")`,
  ),
  chain(
    "a join on a condition keeps both keys",
    `staff.join(depts, staff.col("dept").eq(depts.col("dept")), "left_outer")`,
  ),
  chain(
    "each side's own column",
    `staff.join(depts, staff.col("dept").eq(depts.col("dept")), "full").select(staff.col("dept"), depts.col("dept"), "city")`,
  ),
  chain(
    "dropping one side's key",
    `staff.join(depts, [staff.col("dept").eq(depts.col("dept")), depts.col("city").ne("Accra")], "right").drop(staff.col("dept"))`,
  ),
  chain(
    "a key joined by name is still there for each side",
    `staff.join(depts, "dept", "outer").select("dept", staff.col("dept"), depts.col("dept"))`,
  ),
  chain("a side's star after a join by name", `depts.join(staff, "dept").select(staff.col("*"))`),
  chain(
    "a frame's own key, some steps after a join to one made from it",
    `staff.join(staff.filter("id < 3").select("dept"), "dept", "left").filter("id > 0").limit(20).distinct().select(staff.col("dept"), staff.col("id"))`,
  ),
  chain(
    "the name of a field's cast",
    `nested.select(F.col("home.zip").cast("long"), F.col("id").name("n").cast("long"))`,
  ),
  chain("pivot of lists", `sold.groupBy("item").pivot("q").agg(F.collect_list("n"))`),
  chain("sampleBy", `staff.sampleBy("dept", {"lab": 1, "ops": 0}, 1).hint("broadcast").drop_duplicates()`),
  chain(
    "dates written by a pattern",
    `spark.sql("SELECT DATE '2024-01-02' d, TIMESTAMP '2024-01-02 03:04:05' t").write.option("dateFormat", "dd/MM/yyyy").option("timestampFormat", "HH:mm").csv(tmp + "/out").then(() => spark.read.text(tmp + "/out"))`,
  ),
  chain("a join on two names", `sold.join(sold.groupBy("item", "q").count(), ["item", "q"])`),
  chain(
    "a join with nulls equal",
    `staff.join(F.broadcast(depts), staff.col("dept").eqNullSafe(depts.col("dept"))).select("name", "city")`,
  ),
  chain(
    "a self join by aliases",
    `staff.alias("e").join(staff.alias("b"), F.col("e.boss").eq(F.col("b.id")), "left").select("e.*", "b.name")`,
  ),
  chain("a join with no condition", `depts.join(sold).groupBy("item").count()`),
  chain("an anti join on an inequality", `staff.alias("a").join(staff.alias("b"), F.expr("a.pay < b.pay"), "anti")`),
  chain("union widens types", `staff.select("id", "name").union(sold.select("price", "item"))`),
  chain("unionByName with missing columns", `depts.unionByName(staff.select("name", "dept"), true)`),
  chain("intersectAll", `staff.select("dept").intersectAll(depts.select("dept"))`),
  chain("agg of an object", `staff.groupBy("dept").agg({"pay": "max"})`),
  chain("agg of a star", `staff.groupBy("dept").agg({"*": "count"})`),
  chain(
    "shorthands over every numeric column",
    `sold.groupBy("item").avg().join(sold.groupBy("item").max("n", "price"), "item")`,
  ),
  chain(
    "grouping by expressions",
    `staff.groupBy(F.col("id").mod(2), F.upper("dept").alias("d")).agg(F.sum("pay").alias("s")).filter("s > 4100")`,
  ),
  ordered("sorting by a count", `staff.groupBy("dept").count().orderBy(F.desc("count"), "dept")`),
  ordered(
    "sorting and filtering by an aggregate",
    `staff.groupBy("dept").agg(F.sum("pay")).filter(F.col("sum(pay)").gt(0)).orderBy(F.sum("pay"))`,
  ),
  chain("an aggregate in select", `staff.select(F.max("pay").minus(F.min("pay")), F.count("*"))`),
  chain("rollup", `sold.rollup("item", "q").agg(F.sum("n"), F.grouping("q"), F.grouping_id())`),
  chain("cube", `sold.cube("item", "q").count()`),
  chain(
    "pivot with values and two aggregates",
    `sold.groupBy("item").pivot("q", ["q2", "q3"]).agg(F.sum("n").alias("n"), F.avg("price"))`,
  ),
  chain("pivot with a null value and a count", `sold.groupBy("item").pivot("q").count()`),
  chain("pivot on numbers, with no keys", `staff.groupBy().pivot("pay").agg(F.max("name"))`),
  chain("unpivot", `sold.unpivot(["item"], ["n", "price"], "what", "amount")`),
  chain("crosstab", `sold.filter("q is not NULL").crosstab("item", "q")`),
  ordered("describe", `staff.select("name", "id", "bonus").limit(3).describe()`),
  ordered("summary", `staff.select("pay", "dept").summary("count", "min", "25%", "50%", "max")`),
  ordered(
    "corr, cov and approxQuantile",
    `[staff.corr("id", "pay"), staff.stat.cov("id", "bonus"), staff.approxQuantile("pay", [0.01, 0.5, 0.99], 0.001), staff.approxQuantile(["id", "bonus"], [0.5], 0.001)]`,
  ),
  chain("na.drop with a threshold and a subset", `staff.na.drop("any", 2, ["dept", "bonus", "boss"])`),
  chain(
    "na.fill by kind, cut to the column's type",
    `staff.withColumn("nan", F.lit("NaN").cast("double")).na.fill(1.5).na.fill("?", ["dept", "pay"])`,
  ),
  chain(
    "na.replace",
    `staff.na.replace(["ops", "Mei"], ["OPS", "M"]).replace(6100, null).replace({"lab": "L"}, null, ["dept"])`,
    { py: `staff.na.replace(["ops", "Mei"], ["OPS", "M"]).replace(6100, None).replace({"lab": "L"}, subset=["dept"])` },
  ),
  chain("dropDuplicates keeps the first of the input", `staff.dropDuplicates(["dept"])`),
  chain("explode in withColumn", `nested.withColumn("tag", F.explode("tags")).drop("home")`),
  chain("explode of a map, with names", `staff.select(F.explode(F.create_map("name", "pay")).alias("k", "v"))`),
  chain("posexplode_outer", `nested.select("id", F.posexplode_outer("tags"))`),
  chain(
    "inline and json_tuple",
    `nested.select("id", F.inline_outer(F.array("home"))).select("id", F.json_tuple(F.to_json(F.struct("city", "zip")), "zip", "no"))`,
  ),
  chain("word count", `depts.select(F.explode(F.split(F.lower("city"), "")).alias("c")).groupBy("c").count()`),
  chain(
    "frames of windows",
    `staff.select("id", F.sum("pay").over(Window.orderBy("id").rowsBetween(-1, Window.unboundedFollowing)), F.count("*").over(Window.partitionBy("dept").orderBy("pay").rangeBetween(-1200, 0)), F.avg("pay").over(Window.partitionBy()), F.ntile(2).over(Window.orderBy(F.desc("id"))), F.last("bonus", true).over(Window.orderBy("id")), F.lag("name", 1, "none").over(Window.orderBy("id")))`,
  ),
  chain(
    "the best of each group",
    `staff.withColumn("r", F.row_number().over(Window.partitionBy("dept").orderBy(F.desc("pay"), "id"))).filter("r = 1").drop("r")`,
  ),
  chain(
    "a window over aggregates",
    `staff.groupBy("dept").agg(F.sum("pay").alias("s"), F.rank().over(Window.orderBy(F.sum("pay"))).alias("r"))`,
  ),
  chain(
    "a window function inside another",
    `staff.select("id", F.sum(F.when(F.col("pay").gt(F.lag("pay").over(Window.orderBy("id"))), 1).otherwise(0)).over(Window.orderBy("id")).alias("rises"))`,
  ),
  chain("a function gives strings unless told", `staff.select(F.udf(n => n * 2)("id").alias("text"))`),
  chain("na.drop of all", `staff.na.drop("all", null, ["pay", "bonus"])`),
  chain(
    "files written and read with options as text",
    `sold.write.format("csv").option("header", "true").option("sep", ";").mode("overwrite").save(tmp + "/out").then(() => spark.read.format("csv").option("HEADER", "true").option("inferschema", "true").option("sep", ";").load(tmp + "/out"))`,
  ),
  chain("windows of time", `staff.groupBy(F.window(F.timestamp_seconds("pay"), "30 minutes")).count()`),
  chain(
    "sliding windows of time",
    `staff.groupBy(F.window(F.timestamp_seconds("pay"), "30 minutes", "20 minutes")).agg(F.sum("id"))`,
  ),
  chain(
    "a cached frame in two places",
    `(c => c.join(c.groupBy("dept").count(), "dept"))(staff.filter("id > 1").cache())`,
  ),
  chain(
    "functions that give arrays and structs",
    `staff.select(F.udf(n => [n, n + 1], "array<int>")("id").alias("a"), F.udf((n, s) => [n, s], "n int, s string")("id", "dept").alias("b"))`,
  ),
  chain(
    "a function in a filter and a key",
    `staff.filter(F.udf(n => n > 2, "boolean")("id")).groupBy(F.udf(n => n % 2, "long")("id").alias("odd")).count()`,
  ),
  chain("toDF with no names", `sc.parallelize([[1, "a", [1.5]], [2, null, []]]).toDF()`),
  chain("toDF with too few names", `sc.parallelize([[1, "a"]]).toDF(["n"])`),
  chain("toDF with DDL", `sc.parallelize([[1, "a"]]).toDF("n int, s string")`),
  chain("single values with a type", `spark.createDataFrame([1, null, 3], "int")`),
  chain(
    "to an RDD and back",
    `staff.rdd.map(r => [r["dept"], 1]).reduceByKey((a, b) => a + b).toDF(["dept", "n"]).filter("n > 1")`,
  ),
  ordered("show, vertical and cut", `printed(() => nested.show(2, 5, true))`),
  ordered(
    "show of many types",
    `printed(() => spark.sql("SELECT 1.50 d, 1e10 x, DATE '2024-01-02' day, TIMESTAMP '2024-01-02 03:04:05.5' t, X'0A1B' b, map(1, NULL) m, 'a\\\\nb' s, INTERVAL 1 DAY i, NULL n").show(1, false))`,
  ),
  ordered(
    "nullability",
    `printed(() => staff.select(F.lit(1).alias("a"), F.col("id").plus(1).alias("b"), F.coalesce("pay", F.lit(0)).alias("c"), F.col("id").isNull().alias("d"), F.split("name", ",").alias("e"), F.struct("id", F.lit("x")).alias("f"), F.row_number().over(Window.orderBy("id")).alias("g"), F.array(F.lit(1)).alias("h"), F.concat_ws("", "name").alias("i"), F.col("pay").cast("decimal(9,2)").alias("j"), F.upper(F.lit("a")).alias("k"), F.lit(null).alias("l"), F.current_date().alias("m"), F.when(F.col("id").gt(1), 1).otherwise(0).alias("n")).printSchema())`,
  ),
  ordered(
    "nullability of aggregates",
    `printed(() => staff.fillna("").groupBy("dept").agg(F.count("*"), F.sum("pay"), F.collect_set("id"), F.countDistinct("id")).printSchema())`,
  ),
  refused(
    "an ambiguous column",
    `staff.join(depts, staff.col("dept").eq(depts.col("dept"))).select("dept")`,
    /ambiguous/,
  ),
  chain(
    "unionByName matches the fields of structs",
    `nested.selectExpr("home", "array(home) AS homes").unionByName(spark.sql("SELECT array(named_struct('zip', 1, 'city', 'Oslo')) AS homes, named_struct('zip', 2, 'floor', 3) AS home"), true)`,
  ),
  chain(
    "read.json of an RDD",
    `spark.read.json(sc.parallelize(['{"b":1,"a":{"x":[1]}}', '[{"b":2.5},{"c d":"e"}]', '{"a":{"y":"z"}}'], 2))`,
  ),
  chain("a function that makes a table", `spark.tvf.posexplode(F.array(F.lit(4), F.lit(5)))`),
  refused("a union of different widths", `staff.union(depts)`, /6.*2/),
  refused(
    "unionByName with a missing column",
    `depts.unionByName(staff.select("dept", "name"))`,
    /no column `(city|name)`/,
  ),
  refused("a join on a name that one side lacks", `staff.join(depts, "city")`, /city/),
  refused("a sum of strings", `staff.groupBy("dept").sum("name")`, /name/),
  refused("a window function in a filter", `staff.filter(F.rank().over(Window.orderBy("id")).eq(1))`, /window/),
  refused("filling a column that is not there", `staff.fillna({"wage": 0})`, /wage/),
  refused("a null in a column that is NOT NULL", `spark.createDataFrame([[null]], "n int NOT NULL")`, /null/i),
  refused("a string in a column of numbers", `spark.createDataFrame([["x"]], "n int")`, /x/),
  refused("a row that is too short", `spark.createDataFrame([[1]], "a int, b int")`, /./),
  refused("inferring from no rows", `spark.createDataFrame([], ["a"])`, /schema/),
];
