// One warehouse in S3 that several applications share, a table of PostgreSQL, and statements that nobody awaits.
import { SparkSession } from "hibana";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { s3Settings } from "../../packages/storage/test/connect.ts";
import { startMockS3 } from "../../packages/storage/test/mock-s3.ts";
import { folderOf } from "../files/folder.ts";
import { PASSWORD, startPostgres } from "../support/databases.mjs";
import { hibana, ROOT, TestProcess } from "../support/processes.mjs";
import { startS3 } from "../support/s3.mjs";

const store = await startS3("lake");
const start = () =>
  SparkSession.builder()
    .master("local[1]")
    .config({
      "spark.sql.warehouse.dir": "s3://lake/warehouse",
      "spark.hadoop.fs.s3a.endpoint": store.endpoint,
      "spark.hadoop.fs.s3a.access.key": store.accessKey,
      "spark.hadoop.fs.s3a.secret.key": store.secretKey,
    })
    .create();
const [first, second] = await Promise.all([start(), start()]);
afterAll(() => Promise.all([first.stop(), second.stop()]).finally(() => store.stop()));

const ids = async (spark, table) => (await spark.table(table).collect()).map(({ id }) => id).sort();

test("two applications create, fill and drop tables in S3 at once", async () => {
  await Promise.all(
    [first, second].map(async (spark, i) => {
      await spark.sql("CREATE DATABASE IF NOT EXISTS shop");
      await spark.sql(`CREATE TABLE shop.own${i} (id INT)`);
      await spark.sql(`SELECT ${i} AS id, 'a' AS day`).write.mode("append").partitionBy("day").saveAsTable("shop.both");
    }),
  );
  expect((await first.catalog.listTables("shop")).map(({ name }) => name)).toEqual(["both", "own0", "own1"]);
  expect([await ids(second, "shop.both"), await ids(second, "shop.own0")]).toEqual([[0, 1], []]);
  await first.sql("INSERT OVERWRITE shop.both PARTITION (day = 'a') VALUES (7)");
  expect(await ids(second, "shop.both")).toEqual([7]);
  await second.sql("DROP DATABASE shop CASCADE");
  expect(await first.catalog.tableExists("shop.both")).toBe(false);
  expect(await store.keys("warehouse/shop.db")).toEqual([]);
});

test("a JDBC table follows its database, keeps no password, and outlives DROP TABLE", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  await postgres.query("create table people (id int primary key); insert into people values (1)");
  vi.stubEnv("SHOP_PASSWORD", PASSWORD);
  await first.sql("CREATE TABLE people USING jdbc OPTIONS (url :url, dbtable 'people', passwordEnv 'SHOP_PASSWORD')", {
    url: postgres.url.replace(/&password=.*/, ""),
  });
  await postgres.query("alter table people add column name text");
  await second.sql("INSERT OVERWRITE people VALUES (2, 'Ines')");
  await second.sql("INSERT INTO people (id) VALUES (3)");
  expect(await ids(first, "people")).toEqual([2, 3]);
  await expect(second.sql("INSERT INTO people (id) VALUES (3)").collect()).rejects.toThrow(/people_pkey/);
  expect(JSON.stringify(await first.sql("DESCRIBE EXTENDED people").collect())).not.toContain("w0rd");
  await first.sql("DROP TABLE people");
  expect(await postgres.query("select count(*) from people")).toEqual([["2"]]);
});

test("a program's last statement runs unawaited, and its failure fails the program", async () => {
  const cwd = folderOf({
    "job.mjs": `
      import { SparkSession } from "hibana";
      const spark = await SparkSession.builder().master("local[1]").getOrCreate();
      spark.sql("CREATE TABLE once AS SELECT 1 AS id");`,
  });
  expect((await hibana(["submit", "job.mjs"], { cwd }).done).code).toBe(0);
  const { code, stderr } = await hibana(["submit", "job.mjs"], { cwd }).done;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/not awaited failed.*already a table.*job\.mjs:4/s)]);
});

test("a driver that is killed while it replaces a table leaves the old one or the new, and blocks nobody", async () => {
  const mock = await startMockS3();
  const conf = {
    "spark.sql.warehouse.dir": "s3://lake/warehouse",
    ...s3Settings({ endpoint: `http://${mock.host}`, accessKey: "mock", secretKey: "mock-secret" }),
  };
  const job = `
    import { SparkSession } from "hibana";
    const spark = await SparkSession.builder().master("local[1]").config(${JSON.stringify(conf)}).getOrCreate();
    await spark.sql("CREATE OR REPLACE TABLE t AS SELECT 'new' AS id");`;
  const spark = await SparkSession.builder().master("local[1]").config(conf).create();
  onTestFinished(() => spark.stop());
  const isCommit = ({ name, key }) => name === "Put" && /catalog\/\d+\.json$/.test(key);
  const deletesOld = ({ name, key }) => name === "Delete" && /^warehouse\/t[^/]*\/part-/.test(key);
  for (const [isFatal, arrives, expected] of [
    [isCommit, false, 1],
    [isCommit, true, "new"],
    [deletesOld, true, "new"],
  ]) {
    await spark.sql("CREATE OR REPLACE TABLE t AS SELECT 1 AS id");
    const driver = new TestProcess([process.execPath, "--input-type=module", "--eval", job], { cwd: ROOT });
    mock.before = async call => {
      if (!isFatal(call)) return undefined;
      await driver.kill();
      return arrives ? undefined : { status: 500 };
    };
    expect((await driver.done).signal, driver.stderr).toBe("SIGKILL");
    mock.before = () => undefined;
    expect(await ids(spark, "t")).toEqual([expected]);
  }
  await spark.sql("DROP TABLE t");
  expect(await spark.catalog.tableExists("t")).toBe(false);
});
