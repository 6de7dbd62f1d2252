// A round trip through PostgreSQL on a cluster whose executors and connections die.
import fs from "node:fs";
import { functions as F } from "hibana";
import { afterAll, expect, test } from "vitest";
import { startCluster } from "../support/cluster.mjs";
import { startPostgres } from "../support/databases.mjs";
import { entriesIn } from "../support/files.mjs";

const ROWS = 200_000;

const [postgres, cluster] = await Promise.all([startPostgres(), startCluster({ executors: 2, memory: "512m" })]);
afterAll(() => Promise.all([cluster.stop(), postgres.stop()]));
const spark = await cluster.session();

const rows = spark
  .range(0, ROWS, 1, 4)
  .selectExpr("id", "cast(id / 8 as decimal(12,3)) as price", "concat('é', id) as note");
const digestOf = frame => frame.selectExpr("count(*) as n", "bit_xor(xxhash64(id, price, note)) as hash").first();

/** The same rows, but the first task to get well into the third quarter kills its executor. */
function fatal(frame, name: string) {
  const marker = `${cluster.folder}/${name}`;
  const passed = F.udf(id => {
    if (id === ROWS * 0.7 && !fs.existsSync(marker)) {
      fs.writeFileSync(marker, String(process.ppid));
      process.kill(process.ppid, "SIGKILL");
      process.kill(process.pid, "SIGKILL");
    }
    return id;
  }, "long");
  return frame.withColumn("id", passed("id"));
}

async function replaceVictim(name: string) {
  const victim = cluster.executors.find(
    ({ pid }) => String(pid) === fs.readFileSync(`${cluster.folder}/${name}`, "utf8"),
  );
  await cluster.addExecutor({ workDir: victim.workDir });
}

test("rows go in and come back once each, through the death of an executor each way", async () => {
  await fatal(rows, "in").write.jdbc(postgres.url, "orders");
  await replaceVictim("in");
  const stored = spark.read.jdbc(postgres.url, "orders", {
    column: "id",
    lowerBound: 0,
    upperBound: ROWS,
    numPartitions: 4,
  });
  await fatal(stored, "out").write.parquet(`${cluster.folder}/back`);
  await replaceVictim("out");
  expect(await digestOf(spark.read.parquet(`${cluster.folder}/back`))).toEqual(await digestOf(rows));
});

test.each(["overwrite", "append"])("an %s leaves out the rows of attempts that were never reported", async mode => {
  const sessionInitStatement = `do $$ declare staging text; begin
    for staging in select tablename from pg_tables where tablename like 'hibana_staging%' loop
      execute format('insert into %I values (-1, 1000000)', staging);
    end loop; end $$`;
  await postgres.query("drop table if exists ids; create table ids (id bigint)");
  await spark.range(0, 100, 1, 2).write.jdbc(postgres.url, "ids", { mode, sessionInitStatement });
  expect(await postgres.query("select count(*), min(id) from ids")).toEqual([["100", "0"]]);
});

test("a read whose connection is ended half way is tried again", async () => {
  await postgres.query("create sequence tries");
  const query = `select id from generate_series(1, 50000) id
    where case when id = 40000 then case when nextval('tries') = 1 then pg_terminate_backend(pg_backend_pid()) else true end else true end`;
  expect(await spark.read.format("jdbc").options({ url: postgres.url, query }).load().count()).toBe(50000);
  expect(await postgres.query("select last_value from tries")).toEqual([["2"]]);
});

test("no log or file of the cluster holds the password", async () => {
  await expect(spark.sql("select 'x' as id").write.mode("append").jdbc(postgres.url, "ids")).rejects.toThrow("Cast it");
  await spark.stop();
  const texts = entriesIn(cluster.home)
    .filter(({ path }) => fs.statSync(path).isFile())
    .map(({ path }) => fs.readFileSync(path, "latin1"));
  const all = [
    ...texts,
    ...[cluster.master, ...cluster.executors].flatMap(({ stdout, stderr }) => [stdout, stderr]),
  ].join();
  expect(all).toContain("scan jdbc orders");
  expect(all).not.toContain("w0rd");
});
