// Databases, tables and lasting views, and the sessions that share them.
import fs from "node:fs";
import path from "node:path";
import { functions as F, SparkSession } from "hibana";
import { afterAll, expect, test, vi } from "vitest";
import { folderOf } from "../files/folder.ts";

const root = folderOf();
const warehouse = path.join(root, "warehouse");
const spark = await SparkSession.builder()
  .master("local[1]")
  .config({ "spark.sql.warehouse.dir": warehouse, "spark.sql.session.timeZone": "UTC" })
  .getOrCreate();
afterAll(() => spark.stop());

const run = async (...statements) => {
  for (const statement of statements) await spark.sql(statement);
};
const rows = async (text, session = spark) =>
  (await session.sql(text).collect()).map(row => Object.values(row).map(String).join(" ")).sort();
const refusal = text =>
  run(text).then(
    () => "it ran",
    error => error.message,
  );

test("a program that makes no table creates no folder", async () => {
  await run("DROP TABLE IF EXISTS absent", "SHOW TABLES", "USE default");
  await expect(rows("SELECT * FROM absent")).rejects.toThrow("There is no table or view `absent`");
  expect(spark.catalog.tableExists("absent")).toBe(false);
  expect(fs.existsSync(warehouse)).toBe(false);
});

test("statements run in order unawaited, and a failure stops what follows", async () => {
  spark.sql("CREATE TABLE ordered (n INT)");
  spark.sql("SELECT 1").createOrReplaceTempView("next");
  spark.sql("INSERT INTO ordered SELECT * FROM next");
  spark.sql("SELECT 2").createOrReplaceTempView("next");
  expect(await spark.catalog.tableExists("ordered")).toBe(true);
  spark.sql("INSERT INTO absent VALUES (1)");
  spark.sql("DROP TABLE ordered");
  await expect(rows("SELECT 1")).rejects.toThrow(/not awaited failed.*`default.absent`.*tables\.test\.ts/s);
  expect(await rows("SELECT * FROM ordered")).toEqual(["1"]);
  await expect(spark.sql("DROP TABLE absent").collect()).rejects.toThrow(/^There is no table/);
});

test("an insert stores values as Spark's ANSI policy does, or changes nothing", async () => {
  await run(
    "CREATE TABLE typed (n TINYINT NOT NULL, code CHAR(3) DEFAULT 'x', pair STRUCT<a: INT, b: VARCHAR(2)>)",
    "INSERT INTO typed VALUES (1.9, DEFAULT, NULL)",
    "INSERT INTO typed BY NAME SELECT named_struct('b', 'ab  ', 'a', 7) AS pair, 2 AS n",
  );
  expect(await refusal("INSERT INTO typed (n) VALUES ('3')")).toMatch("cannot safely take string");
  expect(await refusal("INSERT INTO typed (n) VALUES (300)")).toMatch("cannot be cast to TINYINT");
  expect(await refusal("INSERT INTO typed (code) VALUES ('a')")).toMatch("is NOT NULL");
  expect(await refusal("INSERT INTO typed (n, code) VALUES (3, 'long')")).toMatch("too long for the char(3)");
  expect(await refusal("INSERT INTO typed VALUES (3)")).toMatch("needs 3 columns");
  expect(await rows("SELECT n, code || '.', pair.a, pair.b FROM typed WHERE code = 'x'")).toEqual([
    "1 x  . null null",
    "2 x  . 7 ab",
  ]);
});

test("an overwrite replaces the partitions that it names, or those that it writes", async () => {
  await run(
    "CREATE TABLE parts (y INT, m STRING, v INT) PARTITIONED BY (y, m)",
    "INSERT INTO parts VALUES (1, 1, '01'), (2, 1, 'a/b'), (3, 2, NULL), (4, 3, 'x')",
    "INSERT OVERWRITE parts PARTITION (y = '01', m) SELECT v + 10, m FROM parts WHERE m = '01'",
  );
  await spark.sql("SELECT 'x' AS m, 3 AS y, 14 AS v").writeTo("parts").overwritePartitions();
  expect(await rows("SELECT * FROM parts")).toEqual(["11 1 01", "14 3 x", "3 2 null"]);
  await expect(spark.table("parts").writeTo("parts").overwrite(F.col("y").eq(1))).rejects.toThrow("does not match");
  await run("ALTER TABLE parts DROP PARTITION (y = 2)");
  expect(await rows("SHOW PARTITIONS parts")).toEqual(["y=1/m=01", "y=3/m=x"]);
  await run("TRUNCATE TABLE parts");
  expect(await rows("SELECT * FROM parts")).toEqual([]);
});

test("only a managed table's files are deleted with it", async () => {
  const folder = path.join(root, "external");
  await spark.sql("SELECT 1 AS id, 'a' AS day").write.partitionBy("day").csv(folder, { header: true });
  await run(
    "CREATE DATABASE shop",
    `CREATE TABLE shop.outer USING csv OPTIONS (header true, inferSchema true) LOCATION '${folder}'`,
    "INSERT INTO shop.outer VALUES (2, 'b')",
    "CREATE TABLE shop.inner AS SELECT * FROM shop.outer",
    "ALTER TABLE shop.inner RENAME TO renamed",
    "CREATE TABLE shop.inner LIKE shop.renamed",
    "DROP TABLE shop.inner",
  );
  expect(await rows("SELECT shop.renamed.* FROM shop.renamed")).toEqual(["1 a", "2 b"]);
  expect(await refusal("TRUNCATE TABLE shop.outer")).toMatch("external table");
  expect(await refusal("DROP DATABASE shop")).toMatch("say CASCADE");
  expect(await refusal("CREATE TABLE `../escape` (n INT)")).toMatch("cannot name a table");
  await run("DROP DATABASE shop CASCADE");
  expect(fs.existsSync(path.join(warehouse, "shop.db"))).toBe(false);
  expect(await spark.read.csv(folder, { header: true }).count()).toBe(2);
});

test("a table is replaced whole or not at all, and views and caches follow it", async () => {
  await spark.range(2).write.saveAsTable("saved");
  await run("CREATE VIEW seen AS SELECT * FROM saved", "CACHE TABLE seen", "ALTER TABLE saved ADD COLUMN note STRING");
  const cached = spark.table("saved").cache();
  expect([await cached.count(), await rows("TABLE seen")]).toEqual([2, ["0", "1"]]);
  await spark.sql("SELECT 'new' AS note, 2 AS id").write.mode("append").saveAsTable("saved");
  expect([await cached.count(), await rows("TABLE seen")]).toEqual([3, ["0", "1", "2"]]);
  expect(await refusal("CREATE OR REPLACE TABLE saved AS SELECT 1 / (id - 2) AS id FROM saved")).toMatch(/zero/i);
  await run("CREATE OR REPLACE TABLE saved AS SELECT note, id FROM saved WHERE id > 1");
  expect(await rows("TABLE saved")).toEqual(["new 2"]);
  expect(fs.readdirSync(warehouse).filter(name => name.startsWith("saved"))).toHaveLength(1);
  const climbing = "WITH RECURSIVE r(n) AS (SELECT 0L UNION ALL SELECT n + id FROM r, saved WHERE n < 3) TABLE r";
  expect(await rows(climbing)).toEqual(["0", "2", "4"]);
  expect(await refusal("CREATE OR REPLACE VIEW seen AS TABLE seen")).toMatch("refer to itself");
  expect(await refusal("CREATE VIEW passing AS TABLE next")).toMatch("would outlast the temporary view");
});

test("a new session has its own settings, views and database, and shares tables and global views", async () => {
  const other = spark.newSession();
  other.conf.set("spark.sql.session.timeZone", "Asia/Tokyo");
  const hour = "SELECT hour(timestamp_seconds(0))";
  expect(await Promise.all([rows(hour), rows(hour, other)])).toEqual([["0"], ["9"]]);
  spark.range(1).createGlobalTempView("shared");
  other.sql("CREATE DATABASE own");
  other.sql("USE own");
  await other.sql("CREATE TABLE made AS TABLE global_temp.shared");
  expect([spark.catalog.currentDatabase(), other.catalog.tableExists("next")]).toEqual(["default", false]);
  await other.close();
  expect(await rows("DESCRIBE own.made")).toEqual(["id bigint null"]);
});

test("of several that create one table at once, one wins and all appends count", async () => {
  const sessions = [0, 1, 2].map(() => spark.newSession());
  await Promise.all(
    sessions.map((each, i) =>
      each
        .range(i, i + 1)
        .write.mode("append")
        .saveAsTable("raced"),
    ),
  );
  expect(await rows("TABLE raced")).toEqual(["0", "1", "2"]);
  expect(fs.readdirSync(warehouse).filter(name => name.startsWith("raced"))).toHaveLength(1);
});

test("replacing a table does not overwrite files that were not its own", async () => {
  const folder = folderOf({ "notes.txt": "keep" });
  expect(await refusal(`CREATE OR REPLACE TABLE strange LOCATION '${folder}' AS SELECT 1 AS n`)).toMatch(
    "already exists",
  );
  expect([fs.readdirSync(folder), spark.catalog.tableExists("strange")]).toEqual([["notes.txt"], false]);
});

test("a question that cannot be answered at once fails unless it is awaited, and what follows it is not run", async () => {
  spark.sql("CREATE TABLE asked (n INT)");
  if (spark.catalog.tableExists("absent")) spark.sql("DROP TABLE asked");
  await expect(rows("SELECT 1")).rejects.toThrow(/Put await before it.*tables\.test\.ts/s);
  spark.sql("USE default");
  expect(await Promise.all(["asked", "absent"].map(name => spark.catalog.tableExists(name)))).toEqual([true, false]);
  spark.catalog.functionExists("absent");
  await expect(rows("SELECT 1")).rejects.toThrow("Put await before it");
});

test("a view keeps the time zone that it was made in", async () => {
  const tokyo = spark.newSession();
  tokyo.conf.set("spark.sql.session.timeZone", "Asia/Tokyo");
  await run("CREATE TABLE instants AS SELECT timestamp_micros(1) AS t");
  await tokyo.sql("CREATE VIEW zoned AS SELECT hour(t) AS h, date(t - INTERVAL 1 HOUR) AS day, t FROM instants");
  const query = "SELECT h, hour(t), unix_micros(t) FROM zoned WHERE day = '1970-01-01' AND h > 0";
  expect(await rows(query)).toEqual(["9 0 1"]);
  const cached = spark.table("zoned").cache();
  expect(await cached.count()).toBe(1);
  await run("INSERT INTO instants VALUES (NULL)", "CREATE VIEW above AS TABLE zoned");
  expect([await cached.count(), await rows("SELECT count(*) FROM zoned")]).toEqual([2, ["2"]]);
  await expect(tokyo.sql("CREATE OR REPLACE VIEW zoned AS TABLE above").collect()).rejects.toThrow("refer to itself");
});

test("the partitions that an overwrite empties go in its commit, which a reader finishes", async () => {
  await run("CREATE TABLE months (v INT, y INT, m INT) PARTITIONED BY (y, m)", "INSERT INTO months VALUES (1, 1, 1)");
  const remove = fs.promises.rm;
  const failing = vi
    .spyOn(fs.promises, "rm")
    .mockImplementation((target, how) =>
      target.endsWith("m=1") ? Promise.reject(new Error("cut")) : remove(target, how),
    );
  expect(await refusal("INSERT OVERWRITE months PARTITION (y = 1, m) VALUES (2, 2)")).toMatch("cut");
  failing.mockRestore();
  expect(await rows("TABLE months")).toEqual(["2 1 2"]);
});

test.each([
  ["(n INT) CLUSTERED BY (n) INTO 4 BUCKETS", "no bucketed tables"],
  ["USING jdbc OPTIONS (url 'jdbc:mysql://127.0.0.1/shop', PASSWORD 'hush')", "passwordEnv"],
  ["USING jdbc OPTIONS (url 'jdbc:mysql://127.0.0.1/shop?user=etl&password=hush')", "passwordEnv"],
  ["USING jdbc OPTIONS (url 'jdbc:mysql://etl:hush@127.0.0.1/shop')", "passwordEnv"],
  ["USING jdbc OPTIONS (url 'jdbc:mysql://127.0.0.1/shop', passwordEnv 'hush')", "the driver lacks"],
  ["USING csv LOCATION 'https://127.0.0.1/a.csv?sig=hush'", "TEMP VIEW"],
])("CREATE TABLE t %s is refused", async (rest, cure) => {
  const message = await refusal(`CREATE TABLE refused ${rest}`);
  expect([message.includes(cure), message.includes("hush")], message).toEqual([true, false]);
});

test("rows are not inserted where the table would not read them", async () => {
  const folder = folderOf({ "a.csv": "1\n2\n" });
  await run(
    `CREATE TABLE globbed (n INT) USING csv LOCATION '${folder}/*.csv'`,
    `CREATE TABLE titled (n INT) USING csv OPTIONS (skipRows 1) LOCATION '${folder}'`,
  );
  expect(await refusal("INSERT OVERWRITE globbed VALUES (3)")).toMatch("is a pattern");
  expect(await refusal("INSERT INTO titled VALUES (3)")).toMatch("would hide rows");
  await run(`CREATE TABLE headless (n STRING) USING csv LOCATION '${folder}'`);
  await expect(spark.range(1).write.option("header", true).insertInto("headless")).rejects.toThrow("cannot set header");
  expect(fs.readdirSync(folder)).toEqual(["a.csv"]);
});

test("saveAsTable does not delete the partitions that a dynamic overwrite would keep", async () => {
  const writer = spark.table("months").write.mode("overwrite").partitionBy("y", "m");
  await expect(writer.option("partitionOverwriteMode", "dynamic").saveAsTable("months")).rejects.toThrow("insertInto");
});
