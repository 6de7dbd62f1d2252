// Files to and from real Spark. hibana writes each format, Spark checks those files against its own copy of the
// records and writes its own, and hibana checks these. PYSPARK_PYTHON names a Python that has pyspark.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { SparkSession } from "hibana";

// The records are made by the same rules in spark-round-trip.py.
const ids = Array.from({ length: 20_000 }, (_, id) => id);
const TEXTS = ["plain", "a, b; c", 'say "hi"', "back\\slash", "up\ndown", "火 and 🔥 in a longer text", null];

const flat = id => ({ id, price: (id - 50) / 4, paid: id % 3 === 0, note: TEXTS[id % 7] });
const nested = id => ({
  ...flat(id),
  big: 2n ** 60n + BigInt(id),
  tags: TEXTS.slice(0, id % 8),
  at: { x: id, y: TEXTS[id % 7] },
});
const typed = id => ({
  ...nested(id),
  cents: id / 100,
  day: new Date((id - 500) * 86_400_000),
  time: new Date((id - 500) * 86_400_001),
  bytes: Buffer.of(id % 256, 0, 255),
  scores: new Map([["a", id]]),
});
const TYPED_SCHEMA =
  "id BIGINT, price DOUBLE, paid BOOLEAN, note STRING, big BIGINT, tags ARRAY<STRING>, at STRUCT<x:BIGINT,y:STRING>, " +
  "cents DECIMAL(12,2), day DATE, time TIMESTAMP, bytes BINARY, scores MAP<STRING,INT>";

const WRITABLES = {
  text: id => TEXTS[id % 6],
  int: id => id - 50,
  long: id => 2n ** 60n + BigInt(id),
  float: id => id / 4,
  double: id => id / 3,
  boolean: id => id % 3 === 0,
  bytes: id => Buffer.of(id % 256, 0, 255),
  null: () => null,
};

const spark = await SparkSession.builder().master("local[2]").getOrCreate();
const sc = spark.sparkContext;
const minPartitions = 5;

const csv = {
  record: flat,
  save: "saveAsCsvFile",
  read: path => sc.csvFile(path, { header: true, inferSchema: true, minPartitions }),
};
const parquet = { record: typed, save: "saveAsParquetFile", read: path => sc.parquetFile(path, minPartitions) };
const sequence = kind => ({
  record: id => [id, WRITABLES[kind](id)],
  save: "saveAsSequenceFile",
  options: { keyType: "int", valueType: kind },
  read: path => sc.sequenceFile(path, minPartitions),
});

/** A folder is named FORMAT-VARIANT-COMPRESSION. */
const FORMATS = {
  "text-lines": {
    record: id => `${id} ${TEXTS[5]}`,
    save: "saveAsTextFile",
    read: path => sc.textFile(path, minPartitions),
  },
  "csv-backslashes": { ...csv, options: { header: true, escape: "\\" } },
  "csv-doubled": { ...csv, options: { header: true } },
  "json-nested": { record: nested, save: "saveAsJsonFile", read: path => sc.jsonFile(path, minPartitions) },
  "parquet-typed": { ...parquet, options: { schema: TYPED_SCHEMA } },
  "parquet-inferred": { ...parquet, record: nested },
  "parquet-folders": { ...parquet, record: flat },
  ...Object.fromEntries(Object.keys(WRITABLES).map(kind => [`sequence-${kind}`, sequence(kind)])),
};

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-spark-files-"));
try {
  for (const [name, { record, save, options }] of Object.entries(FORMATS)) {
    for (const compression of ["none", "gzip", ...(name.startsWith("parquet") ? ["snappy", "zstd"] : [])]) {
      await sc
        .parallelize(ids.map(record), 2)
        [save](`${folder}/hibana/${name}-${compression}`, { ...options, compression });
    }
  }

  const python = process.env.PYSPARK_PYTHON ?? "python3";
  const run = spawnSync(python, [path.join(import.meta.dirname, "spark-round-trip.py"), folder], {
    cwd: folder,
    env: { ...process.env, PYSPARK_PYTHON: python, SPARK_LOCAL_IP: "127.0.0.1", TZ: "UTC" },
    stdio: ["ignore", "inherit", "pipe"],
    maxBuffer: 2 ** 26,
  });
  assert.equal(
    run.status,
    0,
    `Spark failed, run by ${python} (PYSPARK_PYTHON):\n${run.error ?? String(run.stderr).slice(-3000)}`,
  );

  const idOf = record => record.id ?? Number.parseInt(Array.isArray(record) ? record[0] : record, 10);
  for (const name of fs.readdirSync(`${folder}/spark`).sort()) {
    const { record, read } = FORMATS[name.replace(/-\w+$/, "")];
    const found = (await read(`${folder}/spark/${name}`).collect()).sort((a, b) => idOf(a) - idOf(b));
    assert.equal(found.length, ids.length, name);
    for (const id of ids) assert.deepEqual(found[id], record(id));
    console.log(`hibana reads Spark's ${name}`);
  }
} finally {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
}
