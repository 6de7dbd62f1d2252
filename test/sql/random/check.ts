// Compares hibana with real Spark on random queries. PYSPARK_PYTHON names a Python that has pyspark.
//   --seeds FROM-TO,SEED…  the queries to run (default 1-1000)
//   --plan NAME            one of PLANS for all of them. By default they take turns
//   --answers FILE         keeps Spark's answers, so that another run asks it only for new ones
//   --record               writes Spark's answers to recorded.json, for differential.slow.test.ts
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { digestOf, linesOf, PLANS, type Plan, type Rows, rowsOf, SETTINGS, startSession } from "./answers.ts";
import { randomQuery } from "./queries.ts";
import { TABLES } from "./tables.ts";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-queries-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));

const { values: args } = parseArgs({
  options: {
    seeds: { type: "string", default: "1-1000" },
    plan: { type: "string" },
    answers: { type: "string", default: path.join(folder, "answers.jsonl") },
    record: { type: "boolean" },
  },
});
const queries = args.seeds
  .split(",")
  .flatMap(range => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, at) => first + at);
  })
  .map(seed => ({ seed, ...randomQuery(seed) }));

function keptAnswers(): Map<string, { rows?: Rows; error?: string }> {
  const lines = fs.existsSync(args.answers) ? fs.readFileSync(args.answers, "utf8").split("\n").slice(0, -1) : [];
  return new Map(lines.map(line => JSON.parse(line)).map(answer => [answer.sql, answer]));
}

function askSpark(questions: string[]): void {
  const job = path.join(folder, "queries.json");
  const tables = Object.fromEntries(TABLES.map(({ sql, query }) => [sql, query]));
  fs.writeFileSync(job, JSON.stringify({ settings: SETTINGS, tables, queries: questions }));
  const script = path.join(import.meta.dirname, "spark.py");
  const run = spawnSync(process.env.PYSPARK_PYTHON ?? "python3", [script, job, path.resolve(args.answers)], {
    cwd: folder,
    env: { ...process.env, SPARK_LOCAL_IP: "127.0.0.1" },
    stdio: "inherit",
  });
  if (run.status !== 0) throw new Error("Spark did not finish.", { cause: run.error });
}

const known = keptAnswers();
const unknown = queries.map(({ sql }) => sql).filter(sql => !known.has(sql));
if (unknown.length > 0) askSpark(unknown);
const answers = keptAnswers();
const answered = queries.flatMap(query => {
  const { rows } = answers.get(query.sql)!;
  return rows ? [{ ...query, rows }] : [];
});

function record(): void {
  const digests = Object.fromEntries(answered.map(query => [query.seed, digestOf(query.rows, query)]));
  fs.writeFileSync(path.join(import.meta.dirname, "recorded.json"), `${JSON.stringify(digests, null, 2)}\n`);
}

function difference(expected: string[], actual: string[]): string | undefined {
  const at = [...expected, undefined].findIndex((line, index) => line !== actual[index]);
  if (at < 0) return undefined;
  return `row ${at + 1}\n  Spark, of ${expected.length}: ${expected[at]}\n  hibana, of ${actual.length}: ${actual[at]}`;
}

async function compare(): Promise<void> {
  const plans = (args.plan ? [args.plan] : Object.keys(PLANS)) as Plan[];
  let differing = 0;
  for (const [turn, plan] of plans.entries()) {
    const spark = await startSession(plan, folder);
    for (const query of answered.filter(({ seed }) => seed % plans.length === turn)) {
      const problem = await rowsOf(spark, query).then(
        rows => difference(linesOf(query.rows, query), linesOf(rows, query)),
        error => error.message,
      );
      if (!problem) continue;
      differing++;
      console.log(`Seed ${query.seed}, ${plan}: ${problem}\n${query.sql}\n`);
    }
    await spark.stop();
  }
  console.log(`${differing} of ${answered.length} differ. Spark failed ${queries.length - answered.length} more.`);
  process.exitCode = differing > 0 ? 1 : 0;
}

if (args.record) record();
else await compare();
