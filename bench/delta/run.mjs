// Times merges of 1% into a partitioned Delta table beside writing all of it again, and the planning of queries over a
// log of 10,000 commits and 100,000 files, each in a new process. Every result is checked.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { DeltaTable, SparkSession } from "hibana";
import { cpuSecondsOf } from "../../test/support/processes.mjs";

const { values } = parseArgs({
  options: {
    rows: { type: "string", default: "20000000" },
    commits: { type: "string", default: "10000" },
    only: { type: "string" },
    // How it calls itself, to plan a query with nothing loaded or remembered.
    plan: { type: "string" },
  },
});
const [ROWS, COMMITS] = [values.rows, values.commits].map(Number);
const DAYS = 100;
const FILES_IN_A_COMMIT = 10;

const spark = await SparkSession.builder().master("local[2]").getOrCreate();
const read = table => spark.read.format("delta").load(table);

async function timed(title, work, baseline) {
  const [startMs, startCpu] = [performance.now(), cpuSecondsOf(process.pid)];
  await work();
  const [seconds, cpu] = [(performance.now() - startMs) / 1000, cpuSecondsOf(process.pid) - startCpu];
  const share = baseline
    ? `   ${(seconds / baseline.seconds).toFixed(2)} and ${(cpu / baseline.cpu).toFixed(2)} of a rewrite`
    : "";
  console.log(`${title.padEnd(58)} ${seconds.toFixed(2).padStart(6)} s ${cpu.toFixed(2).padStart(6)} s of CPU${share}`);
  return { seconds, cpu };
}

/** An order's `id` grows with its day, and its `code` is in no order, so that statistics cannot find it. */
const orders = (start, end, day = `int(id div ${ROWS / DAYS})`) =>
  spark
    .range(start, end, 1, 8)
    .selectExpr(
      "id",
      "id * 2654435761 % 1000000007 AS code",
      "int(id * 7919 % 100003) AS customer",
      "cast(id * 31 % 1000003 / 100 AS decimal(12, 2)) AS price",
      "concat('order ', id * 2654435761 % 1000000007) AS note",
      "timestamp_micros(1700000000000000 + id * 1000003) AS placed",
      `date_add(DATE '2027-01-01', ${day}) AS day`,
    );

async function timeMerges(folder) {
  const table = path.join(folder, "orders");
  await orders(0, ROWS).write.format("delta").partitionBy("day").save(table);
  const rewrite = await timed(`Write ${ROWS} rows in ${DAYS} partitions again`, () =>
    read(table).write.format("delta").mode("overwrite").save(table),
  );
  const few = ROWS / 100;
  const merges = [
    ["1% new rows, of a new day", orders(ROWS, ROWS + few), "id", 0],
    ["1% of rows, half new and half of the last day", orders(ROWS - few / 2, ROWS + few / 2), "id", few / 2],
    ["1% new rows, by a key in no order", orders(ROWS, ROWS + few), "code", 0],
    ["1% new rows, by such a key, into every partition", orders(ROWS, ROWS + few, `int(id % ${DAYS})`), "code", 0],
  ];
  const delta = DeltaTable.forPath(spark, table);
  for (const [title, source, key, updates] of merges) {
    const merge = delta
      .as("t")
      .merge(source.alias("s"), `t.${key} = s.${key}`)
      .whenMatchedUpdateAll()
      .whenNotMatchedInsertAll();
    let result;
    await timed(`Merge ${title}`, async () => (result = await merge.execute()), rewrite);
    assert.equal((await result.first()).num_updated_rows, updates);
    assert.equal(await read(table).count(), ROWS + few - updates);
    await delta.restoreToVersion(1);
  }
}

/** Each file of the log is a link to a real one with a single row, though its statistics claim others. */
async function writeLongLog(table) {
  const row = orders(0, 1).coalesce(1);
  await row.write.format("delta").partitionBy("day").save(table);
  const commit = version => path.join(table, "_delta_log", `${String(version).padStart(20, "0")}.json`);
  const { add } = JSON.parse(fs.readFileSync(commit(0), "utf8").trim().split("\n").at(-1));
  const stats = JSON.parse(add.stats);
  for (let version = 1; version < COMMITS; version++) {
    const day = new Date(Date.UTC(2028, 0, version / 10)).toISOString().slice(0, 10);
    const names = Array.from(
      { length: FILES_IN_A_COMMIT },
      (_, index) => `day=${day}/${crypto.randomUUID()}-${index}.parquet`,
    );
    fs.mkdirSync(path.join(table, `day=${day}`), { recursive: true });
    fs.copyFileSync(path.join(table, add.path), path.join(table, names[0]));
    const lines = names.map((name, index) => {
      if (index > 0) fs.linkSync(path.join(table, names[0]), path.join(table, name));
      stats.minValues.id = stats.maxValues.id = version * FILES_IN_A_COMMIT + index;
      return JSON.stringify({ add: { ...add, path: name, partitionValues: { day }, stats: JSON.stringify(stats) } });
    });
    fs.writeFileSync(commit(version), lines.join("\n"));
  }
  // This commit writes a checkpoint.
  await row.write.format("delta").mode("append").save(table);
}

async function timePlans(table) {
  const plan = async (condition, files) => {
    const [{ plan: text }] = await spark
      .sql(`EXPLAIN SELECT sum(price) FROM delta.\`${table}\` WHERE ${condition}`)
      .collect();
    assert.match(text, new RegExp(`\\(${files} files?;`));
  };
  await timed("Plan a first query, for one day of the long log", () =>
    plan("day = '2028-01-02'", 10 * FILES_IN_A_COMMIT),
  );
  await timed("Plan another, for one id", () => plan("id = 42", 1));
  await timed("Plan another, for every file", () => plan("true", (COMMITS - 1) * FILES_IN_A_COMMIT + 2));
  await timed("Append to it", () => orders(0, 1).coalesce(1).write.format("delta").mode("append").save(table));
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-delta-"));
try {
  if (values.plan) await timePlans(values.plan);
  else {
    if (values.only !== "plans") await timeMerges(folder);
    if (values.only !== "merges") {
      await writeLongLog(path.join(folder, "long"));
      const again = [import.meta.filename, "--commits", values.commits, "--plan", path.join(folder, "long")];
      execFileSync(process.execPath, again, { stdio: "inherit" });
    }
  }
} finally {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
}
