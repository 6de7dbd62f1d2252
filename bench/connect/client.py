"""Times TPC-H and toPandas from PySpark, and prints JSON.   usage: client.py URL TPCH_DIR ROWS RUNS"""

import json
import os
import statistics
import sys
import time
import zlib
from pathlib import Path

import pandas as pd
from pyspark.sql import SparkSession

url, folder, rows, runs = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
spark = SparkSession.builder.remote(url).getOrCreate()
for table in "region nation supplier customer part partsupp orders lineitem".split():
    spark.read.parquet(str(folder / f"{table}.parquet")).createOrReplaceTempView(table)

COLUMNS = [
    "id",
    "int(id % 1000) AS kind",
    "id * 0.5D AS amount",
    "concat('customer ', id % 100000) AS name",
    "timestamp_seconds(1700000000 + id) AS at",
]
queries = (Path(__file__).parent.parent / "sql/queries.sql").read_text().split(";")[:-1]
work = {f"q{n}": lambda text=text: spark.sql(text).collect() for n, text in enumerate(queries, 1)}
work["toPandas"] = lambda: spark.range(rows).selectExpr(*COLUMNS).toPandas()


def checksum(result):
    if isinstance(result, pd.DataFrame):
        return int(pd.util.hash_pandas_object(result).sum() % 2**32)
    return zlib.crc32(repr([tuple(row) for row in result]).encode())


def timed(action):
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


checksums = {name: checksum(action()) for name, action in work.items()}
passes = [{name: timed(action)[0] for name, action in work.items()} for _ in range(runs)]
seconds = {name: statistics.median(each[name] for each in passes) for name in work}
print(json.dumps({"seconds": seconds, "checksums": checksums}), flush=True)
os._exit(0)
