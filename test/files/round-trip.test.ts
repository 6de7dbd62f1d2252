// Any table, written by either API in any format and read by either, in any time zone, comes back equal.
// ROUND_TRIP_SEED and ROUND_TRIP_RUNS choose other tables, and more.
import { inspect } from "node:util";
import fc from "fast-check";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "./folder.ts";
import { randomTable } from "./random-tables.ts";

const spark = await SparkSession.builder().master("local[2]").create();
const sc = spark.sparkContext;
afterAll(() => spark.stop());

const seed = Number(process.env.ROUND_TRIP_SEED ?? 1);
const numRuns = Number(process.env.ROUND_TRIP_RUNS ?? 4);
const zones = fc.constantFrom("UTC", "Asia/Tokyo", "America/Los_Angeles", "Asia/Kathmandu", "Pacific/Apia");
const setZone = (zone: string) => spark.conf.set("spark.sql.session.timeZone", zone);

/** Parts may be read in any order. */
const unordered = (rows: unknown[]) =>
  rows.map(row => inspect(row, { depth: null, maxStringLength: null, breakLength: Infinity })).sort();

const emptyAsNull = row => Object.fromEntries(Object.entries(row).map(([name, v]) => [name, v === "" ? null : v]));

const RDD_APIS = {
  csv: {
    save: (rdd, path, _, options) => rdd.saveAsCsvFile(path, options),
    read: (path, schema, options) => sc.csvFile(path, { ...options, schema }),
  },
  json: { save: (rdd, path, _, options) => rdd.saveAsJsonFile(path, options), read: path => sc.jsonFile(path) },
  parquet: {
    save: (rdd, path, schema, options) => rdd.saveAsParquetFile(path, { ...options, schema }),
    read: path => sc.parquetFile(path),
  },
};

test.each(["csv", "json", "parquet"])("a table comes back equal from %s", { timeout: numRuns * 20_000 }, format => {
  const tables = randomTable({ isFlat: format === "csv" });
  const flags = fc.record({ isCompressed: fc.boolean(), namesNull: fc.boolean() });
  const property = fc.asyncProperty(
    tables,
    zones,
    zones,
    flags,
    async (table, from, to, { isCompressed, namesNull }) => {
      const { schema, rows } = table;
      const options = format === "csv" ? { header: true, nullValue: namesNull ? "<none>" : undefined } : {};
      // As in Spark, CSV tells an empty string from null only where null has a text of its own.
      const kept = format === "csv" && !namesNull ? rows.map(emptyAsNull) : rows;
      const saving = isCompressed ? { ...options, compression: "gzip" } : options;
      const [byRdd, byFrame] = [`${folderOf()}/rdd`, `${folderOf()}/frame`];
      setZone(from);
      await RDD_APIS[format].save(sc.parallelize(rows, 2), byRdd, schema, saving);
      await spark.createDataFrame(rows, schema).write.format(format).save(byFrame, saving);
      setZone(to);
      for (const path of [byRdd, byFrame]) {
        const expected = unordered(kept);
        const frame = spark.read.format(format).load(path, format === "parquet" ? options : { ...options, schema });
        expect(unordered(await frame.collect()), `${path} as a DataFrame`).toEqual(expected);
        const records = await RDD_APIS[format].read(path, schema, options).collect();
        const typed = format === "json" ? records.map(table.fromJson) : records;
        expect(unordered(typed), `${path} as an RDD`).toEqual(expected);
      }
    },
  );
  return fc.assert(property, { seed, numRuns, endOnFailure: true });
});

test.each(["csv", "json", "parquet"])(
  "columns come back from the folders of %s",
  { timeout: numRuns * 20_000 },
  format => {
    const property = fc.asyncProperty(randomTable({ isFlat: true }), zones, async (table, zone) => {
      // The last two columns become folders, where an empty string is null. They are named in the session's zone.
      const rows = table.rows.map((row, place) => ({ place, ...emptyAsNull(row) }));
      const schema = `place int, ${table.schema}`;
      const folders = Object.keys(table.rows[0]).slice(-2);
      const path = `${folderOf()}/out`;
      setZone(zone);
      await spark.createDataFrame(rows, schema).write.partitionBy(folders).format(format).save(path);
      expect(unordered(await spark.read.schema(schema).format(format).load(path).collect())).toEqual(unordered(rows));
      if (format === "csv") expect(unordered(await sc.csvFile(path, { schema }).collect())).toEqual(unordered(rows));
    });
    return fc.assert(property, { seed, numRuns, endOnFailure: true });
  },
);

test.each(["csv", "json"])("doubles beside a power of ten come back from %s", async format => {
  const powers = Array.from({ length: 632 }, (_, index) => Number(`1e${index - 323}`));
  const rows = powers.flatMap(power => [power, power * (1 - 2 ** -53), -power * (1 + 2 ** -52)]).map(v => ({ v }));
  const path = `${folderOf()}/out`;
  await spark.createDataFrame(rows, "v double").write.format(format).save(path);
  expect(unordered(await spark.read.schema("v double").format(format).load(path).collect())).toEqual(unordered(rows));
});

test.each(["csv", "json", "parquet"])("a DataFrame's microseconds come back from %s", async format => {
  const [first, last] = [-62_135_596_800_000_000n, 253_402_300_799_999_999n];
  const micros = fc.sample(fc.bigInt(first, last), { seed, numRuns: 200 }).map(value => ({ micros: String(value) }));
  const [from, to] = fc.sample(zones, { seed, numRuns: 2 });
  const path = `${folderOf()}/out`;
  setZone(from);
  const times = spark.createDataFrame(micros).selectExpr("timestamp_micros(bigint(micros)) AS at");
  await times.write.format(format).save(path);
  setZone(to);
  const back = spark.read.schema("at timestamp").format(format).load(path);
  expect(unordered(await back.selectExpr("string(unix_micros(at)) AS micros").collect())).toEqual(unordered(micros));
});
