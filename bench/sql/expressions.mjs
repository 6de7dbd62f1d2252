// The CPU time for each row that a slot spends on the expressions in expressions.txt, beside DuckDB's nearest. Linux only.
//   node bench/sql/expressions.mjs [--only PATTERN] [--zone NAME] [--rows N] [--runs N] [--project FOLDER]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { DuckDBInstance } from "@duckdb/node-api";

const DEFAULTS = { only: "", zone: "UTC", rows: "300000", runs: "1", project: path.join(import.meta.dirname, "../..") };
const { only, zone, rows, runs, project } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]),
  ),
}).values;

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-expressions-"));
const file = path.join(folder, "rows.parquet");
const duckdb = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
await duckdb.run(`SET TimeZone = '${zone}';
  COPY (SELECT id, i, k, d, CAST(d AS DECIMAL(12,2)) AS m, s, CAST(i AS VARCHAR) AS si, CAST(d AS VARCHAR) AS sd,
      'The Quick order ' || id || ' of ' || s || ' went to user' || i || '@example.com, by road and rail' AS line,
      CAST(clock AS DATE) AS day, make_timestamptz(epoch_us(clock)) AS ts, strftime(clock, '%Y-%m-%d') AS sday,
      strftime(clock, '%Y-%m-%d %H:%M:%S') AS sts, strftime(clock, '%Y-%m-%dT%H:%M:%S.%gZ') AS iso,
      strftime(clock, '%-m/%-d/%Y %-I:%M %p') AS us, strftime(clock, '%d/%b/%Y:%H:%M:%S +0200') AS logged,
      [k, i % 7, i % 100, 3, i % 11] AS a, ['red', s, 'tag' || k] AS tags, MAP {'a': k, 'b': i} AS mp, {'k': k, 's': s} AS st,
      CAST(json_object('id', id, 'name', s, 'price', d, 'tags', [k, 3], 'home', {'city': 'c' || k}) AS VARCHAR) AS js
    FROM (SELECT range AS id, CASE WHEN id % 50 > 0 THEN CAST(hash(id) % 1000000 AS INTEGER) END AS i,
      CAST(hash(id, 1) % 1000 AS INTEGER) AS k, hash(id, 2) % 10000000 / 1000 AS d,
      CASE WHEN id % 20 = 0 THEN 'Zoë ' ELSE 'Name ' END || i AS s,
      make_timestamp(1500000000000000 + CAST(hash(id, 3) % 200000000000 AS BIGINT) * 1000) AS clock FROM range(${rows}))
  ) TO '${file}';
  CREATE VIEW t AS FROM '${file}'`);

const { SparkSession } = await import(path.resolve(project, "dist/index.js"));
const spark = await SparkSession.builder().master("local[1]").config("spark.sql.session.timeZone", zone).getOrCreate();
await spark.read.parquet(file).createOrReplaceTempView("t");

const wordsOf = name => fs.readFileSync(name, "utf8").split(" ").filter(Boolean);
const slotNanos = () =>
  wordsOf(`/proc/self/task/${process.pid}/children`)
    .flatMap(pid => fs.readdirSync(`/proc/${pid}/task`).map(thread => `/proc/${pid}/task/${thread}/schedstat`))
    .reduce((sum, name) => sum + Number(wordsOf(name)[0]), 0);
const ownNanos = () => (process.cpuUsage().user + process.cpuUsage().system) * 1000;

/** `first` makes every row's value be computed, and adds almost nothing. */
async function cost(text, run, nanos) {
  const query = `SELECT first(x) FROM (${text.startsWith("SELECT") ? text : `SELECT ${text} FROM t`}) AS q(x)`;
  let least = Infinity;
  for (let round = 0; round < runs; round++) {
    const before = nanos();
    await run(query);
    least = Math.min(least, nanos() - before);
  }
  return Math.round(least / rows);
}
const inHibana = text => cost(text, query => spark.sql(query).collect(), slotNanos);

for (const warmUp of ["crc32(s)", "SELECT max(d) FROM t GROUP BY k", "hour(ts)"]) await inHibana(warmUp);
console.log("ns a row, with the reading of its columns\nhibana duckdb");
for (const line of fs.readFileSync(path.join(import.meta.dirname, "expressions.txt"), "utf8").split("\n")) {
  if (!line || line.startsWith("#") || !new RegExp(only).test(line)) continue;
  const [ours, theirs = ours] = line.split(" ~ ");
  const costs = [await inHibana(ours), await cost(theirs, query => duckdb.run(query), ownNanos)];
  console.log(...costs.map(nanos => String(nanos).padStart(6)), ours);
}
await spark.stop();
fs.rmSync(folder, { recursive: true });
