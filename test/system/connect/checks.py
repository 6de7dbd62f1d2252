"""What a PySpark user does. Runs every test_ function against the server in argv, and prints the failures as JSON."""

import datetime as dt
import json
import os
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal

import pandas as pd
from pyspark import StorageLevel, errors
from pyspark.sql import Observation, Row, SparkSession, Window
from pyspark.sql import functions as F

URL = sys.argv[1]
# A session that is garbage collected shuts down a thread pool that the others use.
SESSIONS = []


def connect(url=URL):
    SESSIONS.append(SparkSession.builder.remote(url).create())
    return SESSIONS[-1]


def same(got, wanted):
    assert got == wanted, f"{got!r} != {wanted!r}"


def rows(df):
    return [tuple(row) for row in df.collect()]


@contextmanager
def raises(kind, text):
    caught = []
    try:
        yield caught
    except kind as error:
        assert text in str(error), str(error)
        caught.append(error)
    assert caught, f"no {kind.__name__}"


def test_values_of_every_type_come_back_as_they_went(spark):
    values = {
        "bigint": 2**63 - 1,
        "double": -1.5e300,
        "decimal(30,10)": Decimal("12345678901234567890.0123456789"),
        "string": "é😀'\"",
        "binary": b"\x00\xff",
        "date": dt.date(33, 2, 3),
        "timestamp": dt.datetime(1969, 12, 31, 23, 59, 59, 999999),
        "interval day to second": dt.timedelta(days=-3, microseconds=7),
        "array<int>": [1, None],
    }
    nested = {"map<string,int>": {"a": 1}, "struct<a:int,b:string>": Row(a=1, b=None)}
    row = (*values.values(), *nested.values())
    ddl = ", ".join(f"c{i} {kind}" for i, kind in enumerate([*values, *nested]))
    same(rows(spark.createDataFrame([row, (None,) * len(row)], ddl)), [row, (None,) * len(row)])
    same(rows(spark.range(1).select(*map(F.lit, values.values()))), [tuple(values.values())])
    same(spark.createDataFrame([], ddl).collect(), [])
    same((spark.range(0).isEmpty(), spark.range(3).isEmpty(), spark.range(2).select().collect()), (True, False, [Row()] * 2))


def test_columns_keep_their_dataframe(spark):
    left = spark.createDataFrame([(1, "a"), (2, "b")], "id int, v string")
    right = spark.createDataFrame([(2, "x"), (3, "y")], "id int, v string")
    same(rows(left.join(right, left.id == right.id).select(right.v, left.v)), [("x", "b")])
    same(rows(left.where(right.where(right.id == left.id.outer()).exists())), [(2, "b")])
    same(rows(spark.sql("SELECT v FROM {df} WHERE id = :id", {"id": 3}, df=right)), [("y",)])
    total = F.sum("id").over(Window.orderBy("id").rowsBetween(-1, 0))
    same(left.withColumns({"2": total, "1": F.lit(0)}).collect()[1], Row(id=2, v="b", **{"2": 3, "1": 0}))


def test_large_local_data_is_uploaded_in_pieces(spark):
    given = pd.DataFrame({"n": range(150_000), "text": [f"row {n}" for n in range(150_000)]})
    pd.testing.assert_frame_equal(spark.createDataFrame(given).toPandas(), given)


def test_a_dataframe_is_one_thing_across_requests(spark):
    drawn = spark.range(3).select(F.expr("uuid()"))
    same(rows(drawn), rows(drawn))
    parts = spark.range(200).groupBy("id").count().randomSplit([0.3, 0.7], 1)
    same(sorted(row.id for part in parts for row in part.collect()), list(range(200)))
    same(drawn.persist(StorageLevel.DISK_ONLY).storageLevel, StorageLevel.DISK_ONLY)
    same(drawn.unpersist().storageLevel, StorageLevel.NONE)
    # The client gives a checkpoint to its active session, whichever made it.
    same(rows(SparkSession.active().range(2).localCheckpoint()), [(0,), (1,)])
    seen = Observation()
    spark.range(5).observe(seen, F.count("*").alias("n"), F.max(F.timestamp_micros("id")).alias("last")).collect()
    same(seen.get, {"n": 5, "last": dt.datetime(1970, 1, 1, microsecond=4)})


def test_a_dataframe_follows_views_and_its_own_saves(spark):
    spark.range(1).createOrReplaceTempView("v")
    spark.range(1).write.parquet("numbers")
    view, files = spark.table("v").select("id"), spark.read.parquet("numbers").select("id")
    same((view.count(), files.count()), (1, 1))
    spark.range(2).createOrReplaceTempView("v")
    spark.range(2).write.option("maxRecordsPerFile", 1).parquet("numbers", mode="append")
    same((view.count(), files.count()), (2, 3))


def test_tables_and_delta(spark):
    spark.createDataFrame([(1, "old")], "id int, v string").write.format("delta").saveAsTable("t")
    inserted = spark.sql("INSERT INTO t VALUES (2, 'once')")
    inserted.collect()
    news = spark.createDataFrame([(1, "new"), (3, "added")], "id int, v string").alias("s")
    news.mergeInto("t", F.expr("t.id = s.id")).whenMatched().updateAll().whenNotMatched().insertAll().merge()
    same(rows(spark.table("t").orderBy("id")), [(1, "new"), (2, "once"), (3, "added")])
    same(rows(spark.read.option("versionAsOf", 0).table("t")), [(1, "old")])
    same([table.name for table in spark.catalog.listTables()], ["t"])
    same(rows(spark.sql("SHOW TABLES")), [("default", "t", False)])
    made = spark.catalog.createTable("u", schema=news.schema, source="parquet")
    spark.range(1).createOrReplaceTempView("other")
    same(made.count(), 0)
    with raises(errors.AnalysisException, "TABLE_OR_VIEW_ALREADY_EXISTS"):
        spark.catalog.createTable("u", schema=news.schema, source="parquet")


def test_errors_have_the_classes_of_pyspark(spark):
    with raises(errors.AnalysisException, "absent") as caught:
        spark.range(1).select("absent").collect()
    same((caught[0].getCondition(), caught[0].getSqlState()), ("UNRESOLVED_COLUMN.WITH_SUGGESTION", "42703"))
    with raises(errors.ParseException, "PARSE_SYNTAX_ERROR"):
        spark.sql("SELEC 1")
    with raises(errors.ArithmeticException, "DIVIDE_BY_ZERO"):
        spark.range(1).select(1 / F.col("id")).collect()
    with raises(errors.AnalysisException, "é" * 5000):
        spark.range(1).select("é" * 5000).collect()
    with raises(errors.UnsupportedOperationException, "streaming"):
        spark.readStream.format("rate").load().schema
    with raises(errors.PySparkException, "try_cast"):
        spark.conf.set("spark.sql.ansi.enabled", False)
    for key in ["hibana.s3.anonymous", "hibana.azure.endpoint", "hibana.gs.accessToken", "hibana.hdfs.delegationToken"]:
        with raises(errors.PySparkException, "hibana connect --conf"):
            spark.conf.set(key, "true")


def test_a_plan_that_is_too_deep_is_refused(spark):
    sys.setrecursionlimit(20_000)
    deep = spark.range(1)
    for _ in range(1100):
        deep = deep.limit(1)
    with raises(errors.PySparkException, "localCheckpoint"):
        deep.collect()
    same(spark.range(1).count(), 1)


def test_twenty_clients_see_only_their_own(spark):
    clients = [connect() for _ in range(20)]
    all_set = threading.Barrier(20, timeout=60)

    def use(n):
        own = clients[n]
        own.conf.set("spark.sql.session.timeZone", f"+{n // 2:02}:00")
        own.conf.set("mine", n)
        own.range(n, n + 1).createTempView("mine")
        own.range(1).createTempView(f"only_{n}")
        all_set.wait()
        views = sorted(table.name for table in own.catalog.listTables() if table.isTemporary)
        return views, own.conf.get("mine"), rows(own.sql("SELECT id, hour(timestamp_seconds(0)) FROM mine"))

    with ThreadPoolExecutor(20) as pool:
        same(list(pool.map(use, range(20))), [(["mine", f"only_{n}"], str(n), [(n, n // 2)]) for n in range(20)])
    same((spark.conf.get("mine", None), spark.catalog.tableExists("mine")), (None, False))
    for own in clients:
        own.stop()


def test_a_query_can_be_interrupted(spark):
    def endless():
        spark.addTag("long")
        with raises(errors.PySparkException, "OPERATION_CANCELED"):
            spark.range(2**50).agg(F.max(F.col("id") % 7)).collect()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(endless)
        while not spark.interruptTag("long") and not running.done():
            same(spark.interruptTag("other"), [])
        running.result()
    same(spark.range(4).count(), 4)


def test_a_call_without_the_token_is_refused(_):
    address = URL.split(";")[0]
    for url in [address, f"{address};token=wrong"]:
        with raises(errors.PySparkException, "The token is missing or wrong"):
            connect(url).sql("SELECT 1")


def run_tests(names):
    failures = {}
    for name, test in list(names.items()):
        if name.startswith("test_"):
            try:
                test(connect())
                failures[name] = None
            except Exception:
                failures[name] = traceback.format_exc(limit=3)
    print(json.dumps(failures), flush=True)
    os._exit(0)


if __name__ == "__main__":
    run_tests(globals())
