// Moves rows from Parquet to PostgreSQL and back on two executors of 512 MB, beside psql's \copy of the same rows as CSV.
// Then it does so again, and kills an executor in each direction. Every copy is checked. It needs Linux.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { parseArgs, promisify } from "node:util";
import { DuckDBConnection } from "@duckdb/node-api";
import { eventually, startCluster } from "../../test/support/cluster.mjs";
import { PASSWORD, startPostgres } from "../../test/support/databases.mjs";
import { cpuSecondsOf } from "../../test/support/processes.mjs";

const { values } = parseArgs({ options: { rows: { type: "string", default: "10000000" } } });
const ROWS = Number(values.rows);
const PARTITIONS = 4;

const COLUMNS = [
  "id",
  "int(id * 7919 % 100003) as customer",
  "cast(id * 31 % 1000003 / 100 as decimal(12, 2)) as price",
  "id / 7 as weight",
  "if(id % 11 = 0, null, concat('order ', id * 2654435761 % 1000000007, ' é')) as note",
  "timestamp_micros(1700000000000000 + id * 1000003) as at",
  "id % 3 = 0 as paid",
];

const postgres = await startPostgres({ max_wal_size: "4GB", autovacuum: "off" });
const cluster = await startCluster({ executors: 2, cores: 1, memory: "512m" });
try {
  const spark = await cluster.session({ "spark.sql.session.timeZone": "America/New_York" });
  const file = name => `${cluster.folder}/${name}`;
  const server = Number.parseInt(fs.readFileSync(`${postgres.folder}/data/postmaster.pid`, "utf8"), 10);
  const [program, ...connection] = postgres.psql;
  const psql = command =>
    promisify(execFile)(program, [...connection, "-c", command], { env: { PGPASSWORD: PASSWORD } });

  const figures = {};
  async function measure(name, work) {
    await postgres.query("set role postgres; checkpoint; set role etl");
    const clock = () => [performance.now() / 1000, cpuSecondsOf(process.pid), cpuSecondsOf(server)];
    const before = clock();
    await work();
    const [seconds, clientCpu, serverCpu] = clock().map((now, index) => Number((now - before[index]).toFixed(2)));
    figures[name] = { seconds, clientCpu, serverCpu };
  }

  const digestOfTable = table => postgres.query(`select count(*), sum(hash_record_extended(t, 0)) from ${table} t`);
  const checker = await DuckDBConnection.create();
  const digestOfFiles = async name =>
    (await checker.runAndReadAll(`select count(*), sum(hash(t)) from '${file(name)}/*.parquet' t`)).getRows();
  const store = () => spark.read.parquet(file("orders")).write.jdbc(postgres.url, "orders");
  const bounds = { partitionColumn: "id", lowerBound: 0, upperBound: ROWS };
  const fetch = numPartitions =>
    spark.read
      .jdbc(postgres.url, "orders", { ...bounds, numPartitions })
      .write.mode("overwrite")
      .parquet(file("back"));
  async function check() {
    assert.deepEqual(await digestOfTable("orders"), expected.table);
    assert.deepEqual(await digestOfFiles("back"), expected.files);
    await postgres.query("drop table orders");
  }

  async function throughDeath(work) {
    const victim = cluster.executors.at(-1);
    const running = work();
    const copying = async () =>
      (await postgres.query("select 1 from pg_stat_progress_copy where tuples_processed > 0")).length;
    const busy = eventually(async () => (await copying()) === 2, "both executors to copy");
    assert(await Promise.race([busy, running]), "The job ended before an executor could be killed. Use more rows.");
    await victim.kill("SIGKILL");
    await Promise.all([running, cluster.addExecutor({ workDir: victim.workDir })]);
  }

  await spark.range(0, ROWS, 1, PARTITIONS).selectExpr(COLUMNS).write.parquet(file("orders"));
  await spark.read.parquet(file("orders")).write.csv(file("csv"));
  const parts = fs.readdirSync(file("csv")).filter(name => name.startsWith("part-"));
  for (const part of parts) fs.appendFileSync(file("in.csv"), fs.readFileSync(file(`csv/${part}`)));
  fs.rmSync(file("csv"), { recursive: true });

  await spark.read.parquet(file("orders")).limit(0).write.jdbc(postgres.url, "copied");
  await measure("psql in", () => psql(`\\copy copied from '${file("in.csv")}' csv`));
  await measure("psql out", () => psql(`\\copy copied to '${file("in.csv")}' csv`));
  const expected = { table: await digestOfTable("copied"), files: await digestOfFiles("orders") };
  assert.equal(Number(expected.table[0][0]), ROWS);
  await postgres.query("drop table copied");

  await measure("hibana in", store);
  await measure("hibana out", () => fetch(2));
  console.table(figures);
  await check();
  await throughDeath(store);
  await throughDeath(() => fetch(PARTITIONS));
  await check();

  const total = (tool, ...keys) =>
    keys.reduce((sum, key) => sum + figures[`${tool} in`][key] + figures[`${tool} out`][key], 0);
  const ratio = (...keys) => (total("hibana", ...keys) / total("psql", ...keys)).toFixed(2);
  console.log(`${ROWS} rows came back exactly, with and without the death of an executor.`);
  console.log(
    `hibana took ${ratio("seconds")} of psql's time, and ${ratio("clientCpu", "serverCpu")} of its CPU time.`,
  );
} finally {
  await Promise.all([cluster.stop(), postgres.stop()]);
}
