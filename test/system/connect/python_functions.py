"""Python functions, as a PySpark user writes them. The values are those that Spark 4.1.2 gives."""

import datetime as dt
import os
from decimal import Decimal
from typing import Iterator

import pandas as pd
import pyarrow as pa
from checks import connect, raises, rows, run_tests, same
from pyspark import TaskContext, errors
from pyspark.sql import Row, Window
from pyspark.sql import functions as F


def sales(spark):
    return spark.createDataFrame([("a", 1), ("a", 2), ("b", 3), (None, 4), ("b", None)], "k string, v int")


def test_a_udf_is_given_and_gives_every_type(spark):
    values = {
        "bigint": 2**63 - 1,
        "float": 1.5,
        "boolean": True,
        "decimal(20,3)": Decimal("-12.345"),
        "string": "żółw 🐢",
        "binary": b"\0\xff",
        "date": dt.date(1969, 7, 20),
        "timestamp": dt.datetime(2024, 2, 29, 1, 2, 3, 456789),
        "timestamp_ntz": dt.datetime(1900, 1, 1, 0, 0, 0, 1),
        "interval day to second": dt.timedelta(days=-1, microseconds=5),
        "array<struct<a:int,t:timestamp>>": [Row(a=1, t=dt.datetime(2020, 1, 1)), None],
        "map<string,array<int>>": {"a": [1, None], "b": None},
    }
    data = [tuple(values.values()), (None,) * len(values)]
    df = spark.createDataFrame(data, ", ".join(f"c{i} {kind}" for i, kind in enumerate(values)))
    same(rows(df.select([F.udf(lambda x: x, kind)(name) for name, kind in zip(df.columns, values)])), data)
    same(rows(df.select(F.udf(lambda *all: repr(all))(*df.columns))), [(repr(row),) for row in data])


def test_a_result_is_fitted_to_its_type(spark):
    cases = {
        "int": [(2**31, -(2**31)), (2**64, None), (1.0, None), ("1", None), (True, None)],
        "double": [(1, None), (0.5, 0.5), (Decimal(1), None)],
        "string": [(1, "1"), (True, "true"), (1e7, "1.0E7"), (-1.25e-5, "-1.25E-5"), ([1, None, "a"], "[1, null, a]")],
        "decimal(4,1)": [(Decimal("1.25"), Decimal("1.3")), (1, None), (1.5, None)],
        "boolean": [(1, None), (False, False)],
        "binary": [("é", "é".encode()), (1, None)],
        "array<int>": [((1, "x"), [1, None]), ("12", None)],
        "a int, b string": [({"b": 2}, Row(a=None, b="2")), ([1, "x"], Row(a=1, b="x"))],
    }
    for kind, pairs in cases.items():
        given = F.udf(lambda i: pairs[i][0], kind)
        same(rows(spark.range(len(pairs), numPartitions=1).select(given("id"))), [(fitted,) for _, fitted in pairs])
    same(rows(spark.range(1).select(F.udf(lambda i: i, "double", useArrow=True)("id"))), [(0.0,)])


def test_a_udf_stands_where_a_column_does(spark):
    df, size = sales(spark), F.udf(len, "int")
    negated = F.udf(lambda v: v and -v, "int")
    same(rows(df.where(negated("v") < -2).orderBy(negated("v")).select("v", negated(negated("v")))), [(4, 4), (3, 3)])
    grouped = df.groupBy("k").agg(size(F.collect_list("v")) + 10, F.sum(negated("v"))).orderBy("k")
    same(grouped.columns[2], "sum(<lambda>(v))")
    same(rows(grouped), [(None, 11, -4), ("a", 12, -3), ("b", 11, -3)])
    opposite = df.select((-df.v).alias("w"))
    same(rows(df.join(opposite, negated(df.v) == opposite.w + 3).select("v", "w")), [(1, -4)])
    ranked = df.dropna().withColumn("r", negated(F.rank().over(Window.orderBy("v"))))
    same(rows(ranked.orderBy("v").select("r")), [(-1,), (-2,), (-3,)])
    drawn = df.select(F.udf(lambda x: 0 <= x < 1, "boolean")(F.rand()), F.rand() < 1)
    same(rows(drawn), [(True, True)] * 5)
    same(rows(df.where("false").select(negated("v"))), [])


def test_sql_calls_a_registered_function_with_named_arguments(spark):
    spark.udf.register("minus", lambda a, b=1: a - b, "long")
    spark.udf.register("odd", F.pandas_udf(lambda s: s % 2, "long"))
    spark.udf.register("seven", lambda: 7, "int")
    same(rows(spark.sql("SELECT seven()")), [(7,)])
    same(rows(spark.sql("SELECT `minus`(5), `minus`(b => 2, a => 9), `minus`(5, b => 5)")), [(4, 7, 0)])
    query = "SELECT odd(id) AS k, `minus`(count(*)) FROM range(5) GROUP BY odd(id) ORDER BY k"
    same(rows(spark.sql(query)), [(0, 2), (1, 1)])
    scaled = F.pandas_udf(lambda s, by: s * by, "long")
    same(rows(spark.range(3, 4).select(scaled(by=F.lit(2), s="id"))), [(6,)])


def test_pandas_udfs_take_series_and_iterators(spark):
    @F.pandas_udf("long")
    def doubled(parts: Iterator[pd.Series]) -> Iterator[pd.Series]:
        whole = pd.concat(list(parts)) * 2
        yield from (whole[:7], whole[7:7], whole[7:])

    @F.pandas_udf("n long, text string")
    def described(ids: pd.Series) -> pd.DataFrame:
        return pd.DataFrame({"text": ids.astype(str), "n": ids + 1})

    df = spark.range(50_000, numPartitions=2).select("id", doubled("id").alias("d"), described("id").alias("s"))
    same(df.where("d = 2 * id AND s.n = id + 1 AND s.text = string(id)").count(), 50_000)
    same(rows(sales(spark).select(F.pandas_udf(lambda v: v + 1, "int")("v"))), [(2,), (3,), (4,), (5,), (None,)])


def test_pandas_and_arrow_see_the_zone_of_the_session(spark):
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    df = spark.sql("SELECT TIMESTAMP '2024-01-01 05:00:00' AS t")
    hour, later = F.pandas_udf(lambda t: t.dt.hour, "int"), F.pandas_udf(lambda t: t + pd.Timedelta("1h"), "timestamp")
    zone = F.arrow_udf(lambda t: pa.array([t.type.tz]), "string")
    same(rows(df.select(hour("t"), later("t").cast("string"), zone("t"))), [(5, "2024-01-01 06:00:00", "Asia/Tokyo")])


def test_functions_of_partitions_and_groups(spark):
    df = sales(spark)
    same(rows(df.mapInPandas(lambda parts: (part[part.v > 2] for part in parts), df.schema)), [("b", 3), (None, 4)])
    same(rows(df.mapInArrow(lambda parts: (part.drop_null() for part in parts), df.schema)), rows(df.dropna()))
    totals = df.groupBy("k").applyInPandas(lambda key, part: pd.DataFrame([(*key, part.v.sum())]), "k string, n long")
    same(rows(totals.orderBy("k")), [(None, 4), ("a", 3), ("b", 3)])
    large = spark.range(30_000).groupBy(F.col("id") < 5).applyInArrow(lambda part: pa.table({"n": [len(part)]}), "n long")
    same(rows(large.orderBy("n")), [(5,), (29_995,)])
    paired = df.dropna().groupBy("k").cogroup(spark.createDataFrame([("b",), ("c",)], "k string").groupBy("k"))
    sizes = paired.applyInPandas(lambda key, a, b: pd.DataFrame([(*key, len(a), len(b))]), "k string, a int, b int")
    same(rows(sizes.orderBy("k")), [("a", 2, 0), ("b", 1, 1), ("c", 0, 1)])
    partition = F.udf(lambda: TaskContext.get().partitionId(), "int")
    same(rows(spark.range(2, numPartitions=2).select(partition())), [(0,), (1,)])
    df.foreach(lambda row: print("printed for", row.k))
    df.foreachPartition(lambda part: os.write(1, b"written by a partition\n"))


def test_an_exception_arrives_with_its_traceback(spark):
    def fragile(x):
        return 1 // x

    with raises(errors.PythonException, "ZeroDivisionError") as caught:
        spark.range(2).select(F.udf(fragile)("id")).collect()
    assert "in fragile" in str(caught[0])
    with raises(errors.PythonException, "SCHEMA_MISMATCH_FOR_PANDAS_UDF"):
        spark.range(2, numPartitions=1).select(F.pandas_udf(lambda s: s[:1], "long")("id")).collect()
    same(rows(spark.range(1, 2).select(F.udf(fragile)("id"))), [("1",)])


def test_what_cannot_run_says_why(spark):
    df = spark.range(1, numPartitions=1)
    with raises(errors.PythonException, "spark.pyspark.python"):
        df.select(F.udf(lambda: __import__("absent_package"))()).collect()
    with raises(errors.PySparkException, "exited with status 3"):
        df.select(F.udf(lambda: os._exit(3))()).collect()
    from_another_python = F.udf(lambda: 1)()
    from_another_python._expr._function._python_ver = "3.1"
    with raises(errors.PySparkException, "and the client has 3.1. Install Python 3.1 with"):
        df.select(from_another_python).collect()

    @F.pandas_udf("double")
    def mean(values: pd.Series) -> float:
        return values.mean()

    with raises(errors.UnsupportedOperationException, "a pandas_udf that aggregates"):
        df.agg(mean("id")).collect()


def test_sessions_never_share_a_process(spark):
    def processes(session):
        return set(rows(session.range(12, numPartitions=12).select(F.udf(lambda: os.getpid())())))

    own = processes(spark)
    assert len(own) < 12
    same(own & processes(connect()), set())


run_tests(globals())
