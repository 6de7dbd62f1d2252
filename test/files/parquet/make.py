"""Writes the Parquet files beside it. It needs pyarrow and PySpark: python make.py"""
import base64
import datetime as dt
import decimal
import glob
import os
import shutil
import struct
import tempfile

import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pe
from pyspark.sql import SparkSession

os.chdir(os.path.dirname(os.path.abspath(__file__)))
for old in glob.glob("*.parquet"):
    os.remove(old)
NAN = float("nan")
NOON = dt.datetime(2024, 1, 2, 12, tzinfo=dt.timezone.utc)


def arrow(name, table, **options):
    pq.write_table(pa.table(table), f"{name}.parquet", store_schema=False, **options)


def edit_footer(name, old, new):
    data = open(f"{name}.parquet", "rb").read()
    start = len(data) - 8 - struct.unpack("<I", data[-8:-4])[0]
    assert old in data[start:-8]
    footer = data[start:-8].replace(old, new)
    open(f"{name}.parquet", "wb").write(data[:start] + footer + struct.pack("<I", len(footer)) + b"PAR1")


arrow("nan", {
    "id": [1, 2, 3, 4, 5, 6],
    "v": [1, NAN, 2, 7, 7, NAN],
    "f": pa.array([1, NAN, 2, 7, 7, NAN], pa.float32()),
    "s": [{"v": v} for v in [1.0, NAN, 2.0, 7.0, 7.0, NAN]],
}, row_group_size=3)
arrow("null-column", {"id": list(range(50)), "v": pa.nulls(50)})
arrow("nanos", {
    "zoned": pa.array([1700000000123456789, -1], pa.timestamp("ns", "UTC")),
    "local": pa.array([1700000000123456789, -1], pa.timestamp("ns")),
})
arrow("whole-micros", {"t": pa.array([1700000000123456000, -1000], pa.timestamp("ns", "UTC"))})
arrow("wide-decimal", {"id": [1], "d": pa.array([decimal.Decimal("1" * 45)], pa.decimal256(50, 0))})
arrow("letter-case", {"id": [0], "A": [1], "a": [2], "s": [{"B": 3, "b": 4}]})
arrow("unusual-types", {
    "u8": pa.array([255], pa.uint8()),
    "u64": pa.array([2**64 - 1], pa.uint64()),
    "time": pa.array([dt.time(1, 2, 3)], pa.time64("us")),
    "fixed": pa.array([b"ab"], pa.binary(2)),
    "half": pa.array([1.5], pa.float32()).cast(pa.float16()),
    "uuid": pa.array([bytes(range(16))], pa.uuid()),
    "json": pa.array(['{"a":1}'], pa.json_()),
})
arrow("split-decimal", {"d": pa.array([decimal.Decimal("1.5")], pa.decimal128(7, 3))},
      use_dictionary=False, use_byte_stream_split=True)
arrow("old-millis", {"t": pa.array([NOON], pa.timestamp("ms", "UTC"))})
# Writers from before 2018 give only the converted type, so the logical type after it is cut out.
edit_footer("old-millis", b"\x25\x12\x4c\x8c\x11\x1c\x1c\x00\x00\x00\x00", b"\x25\x12")


class PlainKeys(pe.KmsClient):
    def wrap_key(self, key, master):
        return base64.b64encode(key)


for name, plain in [("encrypted", False), ("encrypted-column", True)]:
    wanted = pe.EncryptionConfiguration(footer_key="f", column_keys={"c": ["secret"]}, plaintext_footer=plain)
    keys = pe.CryptoFactory(lambda _: PlainKeys()).file_encryption_properties(pe.KmsConnectionConfig(), wanted)
    arrow(name, {"id": [1], "secret": ["x"]}, encryption_properties=keys)

spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
spark.conf.set("spark.sql.session.timeZone", "UTC")


def query(name, sql):
    with tempfile.TemporaryDirectory() as folder:
        spark.sql(sql).coalesce(1).write.parquet(f"{folder}/out")
        shutil.copy(glob.glob(f"{folder}/out/*.parquet")[0], f"{name}.parquet")


def groups(name, schema, fill):
    parquet = spark._jvm.org.apache.parquet
    message = parquet.schema.MessageTypeParser.parseMessageType("message m {%s}" % schema)
    row = parquet.example.data.simple.SimpleGroup(message)
    fill(row)
    with tempfile.TemporaryDirectory() as folder:
        path = spark._jvm.org.apache.hadoop.fs.Path(f"{folder}/out")
        writer = parquet.hadoop.example.ExampleParquetWriter.builder(path).withType(message).build()
        writer.write(row)
        writer.close()
        shutil.copy(f"{folder}/out", f"{name}.parquet")


def fill_lists(row):
    for text in "ab":
        row.addGroup("items").append("sku", text)
        row.addGroup("pairs").append("x", text).append("y", text)
        row.append("bare", text)
    row.addGroup("two").append("element", "a")
    row.addGroup("avro").addGroup("array").append("sku", "a")
    row.addGroup("thrift").addGroup("thrift_tuple").append("sku", "a")
    row.addGroup("hive").addGroup("bag").append("array_element", "a")
    row.addGroup("wide").addGroup("element").append("x", "a").append("y", "b")
    row.addGroup("old").addGroup("map").append("key", "a").append("value", "b")


groups("old-lists", """
    repeated group items { optional binary sku (UTF8); }
    repeated group pairs { optional binary x (UTF8); optional binary y (UTF8); }
    repeated binary bare (UTF8);
    optional group two (LIST) { repeated binary element (UTF8); }
    optional group avro (LIST) { repeated group array { required binary sku (UTF8); } }
    optional group thrift (LIST) { repeated group thrift_tuple { required binary sku (UTF8); } }
    optional group hive (LIST) { repeated group bag { optional binary array_element (UTF8); } }
    optional group wide (LIST) { repeated group element { optional binary x (UTF8); optional binary y (UTF8); } }
    optional group old (MAP) { repeated group map (MAP_KEY_VALUE) { required binary key (UTF8); optional binary value (UTF8); } }
""", fill_lists)
groups("keys-only", "optional group m (MAP) { repeated group key_value { required binary key (UTF8); } }",
       lambda row: row.addGroup("m").addGroup("key_value").append("key", "a"))
query("int96", """SELECT t, named_struct('at', t) s, array(t) l, map(t, t) m, TIMESTAMP_NTZ'2024-01-02 03:00:00' ntz
                  FROM VALUES (TIMESTAMP'2024-01-02 12:00:00') v(t)""")
query("int96-far", "SELECT * FROM VALUES (TIMESTAMP'0001-01-01'), (TIMESTAMP'9999-12-31'), (TIMESTAMP'+290000-12-30 23:00:00') v(t)")
query("int96-early", "SELECT TIMESTAMP'-5000-01-01 12:00:00' t")
query("intervals", "SELECT INTERVAL '1-2' YEAR TO MONTH ym, INTERVAL '1 02:03:04.5' DAY TO SECOND ds, array(INTERVAL 3 HOUR) l")
query("nan-spark", "SELECT id, v, float(v) f, struct(v) s FROM VALUES (1, 1d), (2, double('NaN')), (3, 2d), (4, 7d), (5, 7d), (6, double('NaN')) t(id, v)")
query("variant", """SELECT 1 id, parse_json('{"a":1}') v""")
spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY")
query("julian", """SELECT id, date(d) d, array(date(d)) l, timestamp(d) t FROM VALUES (1, '0001-01-01'), (2, '1000-02-28'),
                   (3, '1000-03-01'), (4, '1500-06-15'), (5, '1582-10-04'), (6, '1582-10-15'), (7, '2024-01-02') v(id, d)""")
spark.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
query("julian-zoned", "SELECT TIMESTAMP'1850-01-01 00:00:00Z' old, TIMESTAMP'2024-01-02 12:00:00Z' new")
