// What a query fetches of Parquet files in S3, and that it answers as it does for the same files on a disk.
import fs from "node:fs";
import os from "node:os";
import { DuckDBInstance } from "@duckdb/node-api";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { s3Settings } from "../../packages/storage/test/connect.ts";
import { MockS3, serveMockS3 } from "../../packages/storage/test/mock-s3.ts";

const folder = fs.mkdtempSync(`${os.tmpdir()}/hibana-remote-`);
const store = new MockS3();
const stopStore = await serveMockS3(store);
const settings = s3Settings({ endpoint: `http://${store.host}`, accessKey: "mock", secretKey: "mock-secret" });
const builder = SparkSession.builder().master("local[1]").config("spark.sql.session.timeZone", "Asia/Kolkata");
for (const [key, value] of Object.entries(settings)) builder.config(key, value);
const spark = await builder.create();
afterAll(async () => {
  await spark.stop();
  stopStore();
  fs.rmSync(folder, { recursive: true });
});

const GROUP_ROWS = 2048;
const duckdb = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();

async function write(name: string, columns: string, groups: number): Promise<number> {
  const query = `SELECT ${columns} FROM range(${groups * GROUP_ROWS}) AS rows(n)`;
  await duckdb.run(`COPY (${query}) TO '${folder}/${name}' (FORMAT parquet, ROW_GROUP_SIZE ${GROUP_ROWS})`);
  store.put(name, fs.readFileSync(`${folder}/${name}`));
  return fs.statSync(`${folder}/${name}`).size;
}

async function fetching<T>(query: () => Promise<T>) {
  const fetched = { bytes: 0, requests: 0 };
  store.before = call => {
    if (call.name !== "Get") return undefined;
    fetched.bytes += store.handle(call).body.length;
    fetched.requests++;
  };
  const answer = await query();
  return { answer, ...fetched };
}

const wide = Array.from({ length: 50 }, (_, index) => `(hash(n, ${index}) >> 24)::BIGINT AS c${index}`);
const wideBytes = await write("wide", wide.join(", "), 8);

test.each([
  ["a DataFrame", path => spark.read.parquet(path).selectExpr("sum(c7)", "max(c31)").collect()],
  ["an RDD", path => spark.sparkContext.parquetFile(path, { columns: ["c7", "c31"] }).collect()],
])("%s of 2 columns in 50 fetches under a tenth of the bytes", async (_, query) => {
  const { answer, bytes, requests } = await fetching(() => query("s3://lake/wide"));
  expect(answer).toEqual(await query(`${folder}/wide`));
  expect(bytes).toBeLessThan(wideBytes / 10);
  expect(requests).toBeLessThanOrEqual(2 * 8 + 4);
});

test("a file that is read whole takes one request for its footer, and one for the rest", async () => {
  const { answer, requests } = await fetching(() => spark.sparkContext.parquetFile("s3://lake/wide").count());
  expect([answer, requests]).toEqual([8 * GROUP_ROWS, 2]);
});

// Each column but the payload rises from group to group. Those with few values get Bloom filters.
const GROUPS = 10;
const mixedBytes = await write(
  "mixed",
  `n AS id, (n // ${GROUP_ROWS})::INT AS lot, 'é' || n // ${GROUP_ROWS} AS name, DATE '2027-01-01' + lot AS day,
   TIMESTAMPTZ '2027-01-01 00:00:00+00' + to_hours(lot) + to_microseconds(n % 2) AS seen, (n / 100)::DECIMAL(12, 2) AS price,
   CASE WHEN n = 5000 THEN 'NaN'::DOUBLE ELSE n END AS ratio, CASE WHEN lot <> 4 THEN lot END AS sparse,
   {a: lot, b: [n]} AS nested, md5(n::VARCHAR) || md5(n || 'x') AS payload`,
  GROUPS,
);

test.each([
  ["id = 2048", 1],
  ["id >= 2047 AND id <= 2048", 2],
  ["id > 2047 AND id < 4096", 1],
  ["lot IN (1, 5, 8)", 3],
  ["lot = 0 OR name = 'é7'", 2],
  ["name > 'z'", GROUPS],
  ["name = 'absent'", 0],
  ["day = DATE '2027-01-04'", 1],
  ["seen > TIMESTAMP '2027-01-01 14:30:00'", 1],
  ["price <= 20.48", 2],
  ["ratio > 1e9", GROUPS],
  ["sparse IS NULL", 1],
  ["nested.a = 3", GROUPS],
])("the filter %s fetches at most %i row groups", async (condition, groups) => {
  const query = (path: string) =>
    spark.read.parquet(path).where(condition).selectExpr("count(*)", "sum(id)", "max(payload)").collect();
  const { answer, bytes } = await fetching(() => query("s3://lake/mixed"));
  expect(answer).toEqual(await query(`${folder}/mixed`));
  expect(bytes).toBeLessThan(((groups + 0.5) / GROUPS) * mixedBytes);
});

test("the first rows by an order come from the row groups that were fetched", async () => {
  const top = spark.read.parquet("s3://lake/mixed").where("lot IN (2, 6)").orderBy("price", "id").limit(1);
  expect(await top.select("id", "name").collect()).toEqual([{ id: 2 * GROUP_ROWS, name: "é2" }]);
});
