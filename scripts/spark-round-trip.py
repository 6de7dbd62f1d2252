"""Spark's half of spark-round-trip.mjs: checks each folder of FOLDER/hibana, and writes FOLDER/spark."""
import os
import sys
from datetime import date, datetime, timedelta
from decimal import Decimal

from pyspark.sql import SparkSession

folder = sys.argv[1]
spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.ui.enabled", False)
    .config("spark.ui.showConsoleProgress", False)
    .config("spark.log.level", "ERROR")
    .config("spark.hadoop.parquet.block.size", 2**17)
    .getOrCreate()
)
sc = spark.sparkContext

IDS = range(20_000)
TEXTS = ["plain", "a, b; c", 'say "hi"', "back\\slash", "up\ndown", "火 and 🔥 in a longer text", None]
FLAT = "id BIGINT, price DOUBLE, paid BOOLEAN, note STRING"
NESTED = FLAT + ", big BIGINT, tags ARRAY<STRING>, at STRUCT<x:BIGINT,y:STRING>"
TYPED = NESTED + ", cents DECIMAL(12,2), day DATE, time TIMESTAMP, bytes BINARY, scores MAP<STRING,INT>"


def flat(i):
    return dict(id=i, price=(i - 50) / 4, paid=i % 3 == 0, note=TEXTS[i % 7])


def nested(i):
    return dict(flat(i), big=2**60 + i, tags=TEXTS[: i % 8], at=dict(x=i, y=TEXTS[i % 7]))


def typed(i):
    return dict(
        nested(i),
        cents=Decimal(i) / 100,
        day=date(1970, 1, 1) + timedelta(days=i - 500),
        time=datetime(1970, 1, 1) + timedelta(milliseconds=(i - 500) * 86_400_001),
        bytes=bytearray([i % 256, 0, 255]),
        scores={"a": i},
    )


LINES = [f"{i} {TEXTS[5]}" for i in IDS]
WRITABLES = {
    "text": lambda i: TEXTS[i % 6],
    "int": lambda i: i - 50,
    "long": lambda i: 2**60 + i,
    "float": lambda i: i / 4,
    "double": lambda i: i / 3,
    "boolean": lambda i: i % 3 == 0,
    "bytes": lambda i: bytearray([i % 256, 0, 255]),
    "null": lambda i: None,
}
TABLES = {
    "csv-backslashes": (flat, FLAT, dict(header=True, inferSchema=True, multiLine=True)),
    "csv-doubled": (flat, FLAT, dict(header=True, inferSchema=True, multiLine=True, escape='"')),
    "json-nested": (nested, NESTED, dict(ignoreNullFields=False)),
    "parquet-typed": (typed, TYPED, {}),
    "parquet-inferred": (nested, NESTED, {}),
    "parquet-folders": (flat, FLAT, {}),
}


def found_and_expected(kind, variant, path):
    if kind == "text":
        return sc.textFile(path).collect(), LINES
    if kind == "sequence":
        return sc.sequenceFile(path, minSplits=5).collect(), [(i, WRITABLES[variant](i)) for i in IDS]
    record, _, options = TABLES[f"{kind}-{variant}"]
    rows = spark.read.format(kind).options(**options).load(path).collect()
    return [row.asDict(True) for row in rows], [record(i) for i in IDS]


def id_of(record):
    return record["id"] if isinstance(record, dict) else record[0] if isinstance(record, tuple) else int(record.split()[0])


for name in sorted(os.listdir(f"{folder}/hibana")):
    found, expected = found_and_expected(*name.split("-")[:2], f"{folder}/hibana/{name}")
    for one, other in zip(sorted(found, key=id_of), expected, strict=True):
        assert one == other, f"{name} gave {one}, not {other}"
    print(f"Spark reads hibana's {name}", flush=True)


def codec(name):
    return name and f"org.apache.hadoop.io.compress.{name}Codec"


for name in [None, "Gzip", "BZip2", "Default"]:
    sc.parallelize(LINES, 2).saveAsTextFile(f"{folder}/spark/text-lines-{name}", codec(name))

# PySpark makes no FloatWritable. A codec alone compresses blocks, and with RECORD each value.
for variant in WRITABLES.keys() - {"float"}:
    pairs = sc.parallelize([(i, WRITABLES[variant](i)) for i in IDS], 2)
    for name in [None, *{"text": ["Default", "Gzip", "Snappy"], "double": ["BZip2"]}.get(variant, [])]:
        pairs.saveAsSequenceFile(f"{folder}/spark/sequence-{variant}-{name}", codec(name))
sc.parallelize([(i, WRITABLES["text"](i)) for i in IDS], 2).saveAsNewAPIHadoopFile(
    f"{folder}/spark/sequence-text-Record",
    "org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat",
    conf={
        "mapreduce.output.fileoutputformat.compress": "true",
        "mapreduce.output.fileoutputformat.compress.type": "RECORD",
    },
)

for name, (record, schema, options) in TABLES.items():
    kind, variant = name.split("-")
    table = spark.createDataFrame([record(i) for i in IDS], schema).cache()
    for compression in ["none", "gzip", *(["snappy", "zstd", "lz4_raw"] if variant == "typed" else [])]:
        writer = table.write.format(kind).options(**options, compression=compression)
        (writer.partitionBy("note") if variant == "folders" else writer).save(f"{folder}/spark/{name}-{compression}")
spark.stop()
