import fs from "node:fs";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { fileOf, folderOf, namesIn } from "./folder.ts";

const spark = await SparkSession.builder()
  .master("local[2]")
  .config("spark.sql.session.timeZone", "UTC")
  .config("spark.files.maxPartitionBytes", "20k")
  .getOrCreate();
afterAll(() => spark.stop());

const avro = (path, options = {}) => spark.read.format("avro").load(path, options);
const fromJava = name => `${import.meta.dirname}/avro/${name}.avro`;

async function saved(frame, options = {}, path = `${folderOf()}/out`) {
  await frame.write.format("avro").save(path, options);
  return path;
}

test.each(["null", "deflate", "snappy", "bzip2", "zstandard"])(
  "reads what Java wrote with the codec %s",
  async codec => {
    const frame = avro(fromJava(codec));
    const texts = (await frame.columns()).map(name => `string(${name}) AS ${name}`);
    const [first, second] = await frame.selectExpr(...texts).collect();
    expect(first).toEqual({
      id: "-9007199254740991",
      suit: "HEARTS",
      price: "-12345678901234567890.12",
      day: "0001-01-01",
      at: "1969-12-31 23:59:59.999999",
      local: "2027-01-02 03:04:05.678",
      wide: "7",
      either: "{null, x}",
      tags: "{__proto__ -> 1}",
      home: "{Oslo}",
      past: "[{Bern}]",
    });
    expect(second).toMatchObject({
      id: "9223372036854775807",
      wide: "4503599627370497",
      either: "{0, null}",
      home: null,
    });
  },
);

test("refuses what it cannot read, by name", async () => {
  const bytes = fs.readFileSync(fromJava("snappy"));
  const flipped = Buffer.from(bytes);
  flipped[bytes.length - 18] ^= 1;
  await expect(avro(fileOf("a.avro", flipped)).count()).rejects.toThrow(/a\.avro is damaged: a checksum/);
  await expect(avro(fileOf("a.avro", bytes.subarray(0, -5))).count()).rejects.toThrow(/cut short/);
  await expect(avro(fileOf("a.avro", "id,name\n")).count()).rejects.toThrow(/not an Avro data file/);
  await expect(avro(fromJava("xz")).count()).rejects.toThrow(/compressed with xz/);
  await expect(avro(fromJava("recursive")).count()).rejects.toThrow(/Node of .* holds itself/);
  await expect(saved(spark.sql("SELECT 1 AS `a b`"))).rejects.toThrow(/field named `a b`/);
  await expect(saved(spark.sql("SELECT map(1, 2) AS m"))).rejects.toThrow(/cannot hold the map<int,int>/);
  expect(() => spark.read.orc("orders")).toThrow(/format orc.*Parquet/);
});

test.each(["uncompressed", "deflate"])(
  "a file that is %s splits into ranges that share out its rows",
  async compression => {
    const rows = spark
      .range(0, 20_000, 1, 1)
      .selectExpr("id", "md5(string(id)) || repeat('x', if(id = 9, 300000, 0)) AS text");
    const read = avro(await saved(rows, { compression }));
    expect(await read.rdd.getNumPartitions()).toBeGreaterThan(10);
    expect(await read.rdd.map(row => row.id).collect()).toEqual(Array.from({ length: 20_000 }, (_, id) => id));
    expect(await read.exceptAll(rows).count()).toBe(0);
  },
);

test("files whose schemas differ are matched by name, and no value is changed", async () => {
  const folder = folderOf();
  await saved(spark.sql("SELECT 1 AS n, 'x' AS old"), {}, `${folder}/a`);
  await saved(spark.sql("SELECT true AS new, 5000000000 AS N"), {}, `${folder}/b`);
  expect(await avro(`${folder}/*`, { mergeSchema: true }).collect()).toEqual([
    { n: 1, old: "x", new: null },
    { n: 5e9, old: null, new: true },
  ]);
  await expect(avro(`${folder}/*`).collect()).rejects.toThrow(/cannot hold 5000000000/);
  await expect(avro(`${folder}/a`, { schema: "old int" }).collect()).rejects.toThrow(/old of .* does not fit int/);
  await expect(saved(spark.sql("SELECT 1.5 AS n"), { mode: "append" }, `${folder}/a`)).rejects.toThrow(
    /Nothing was added/,
  );
});

test("maxRecordsPerFile cuts parts, and a part with no rows keeps the columns", async () => {
  const cut = await saved(spark.range(0, 3, 1, 1), { maxRecordsPerFile: 2 });
  expect(namesIn(cut)).toEqual(["_SUCCESS", "part-00000.snappy.avro", "part-00000_00001.snappy.avro"]);
  expect(await avro(await saved(spark.range(3).where("id > 5"))).dtypes()).toEqual([["id", "bigint"]]);
});

test("binaryFile gives a row for each file", async () => {
  const folder = folderOf({ "kind=a/x y.gz": Buffer.from([0, 255]), "kind=b/empty.png": "" });
  fs.utimesSync(`${folder}/kind=a/x y.gz`, 0, 86_400);
  const files = spark.read.format("binaryFile").load(folder);
  expect(await files.collect()).toMatchObject([
    {
      path: `file:${folder}/kind=a/x y.gz`,
      modificationTime: new Date("1970-01-02"),
      length: 2,
      content: Buffer.from([0, 255]),
      kind: "a",
    },
    { length: 0, content: Buffer.alloc(0), kind: "b" },
  ]);
  await expect(files.write.format("binaryFile").save(`${folder}/out`)).rejects.toThrow(/read, but not written/);
});
