import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { HibanaError, VERSION } from "#base";
import type { SparkSession } from "#hibana";
import { splitStatements } from "#schema";
import type { Given } from "../options.ts";
import { exitWhenOutputCloses } from "../process-ends.ts";
import { startSession } from "../start-session.ts";

interface Options {
  execute?: string;
  file?: string;
  init?: string;
  format: "table" | "json";
  rows: string;
}

const HISTORY_SIZE = 1000;

async function runStatement(spark: SparkSession, statement: string, { format, rows }: Options): Promise<void> {
  const result = spark.sql(statement);
  const columns = await result.columns();
  if (columns.length === 0) return;
  if (/^\s*explain\b/i.test(statement)) return console.log((await result.first())!.plan);
  if (format === "table") return result.show(Number(rows), false);
  for await (const line of result.toJSON().toLocalIterator()) {
    if (!process.stdout.write(`${line}\n`)) await once(process.stdout, "drain");
  }
}

async function runScript(spark: SparkSession, script: string, options: Options): Promise<void> {
  const { complete, rest } = splitStatements(script);
  for (const statement of rest ? [...complete, rest] : complete) await runStatement(spark, statement, options);
}

function readScript(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch (error) {
    throw new HibanaError(`Cannot read the script ${file}: ${(error as Error).message}`);
  }
}

async function prompt(spark: SparkSession, historyFile: string, options: Options): Promise<void> {
  const sc = spark.sparkContext;
  console.log(`hibana ${VERSION} on ${sc.master}. End a statement with ";". Ctrl-C cancels it, and Ctrl-D leaves.`);
  const history = fs.existsSync(historyFile) ? fs.readFileSync(historyFile, "utf8").split("\n").filter(Boolean) : [];
  const lines = readline.createInterface({
    input: process.stdin,
    output: process.stdout,
    history,
    historySize: HISTORY_SIZE,
  });
  let pending = "";
  let isRunning = false;
  const ask = (): void => {
    lines.setPrompt(pending ? "  -> " : "sql> ");
    lines.prompt();
  };
  lines.on("history", entries => fs.writeFileSync(historyFile, entries.join("\n"), { mode: 0o600 }));
  lines.on("SIGINT", () => {
    if (isRunning) return sc.cancelAllJobs();
    pending = "";
    lines.write(null, { ctrl: true, name: "e" });
    lines.write(null, { ctrl: true, name: "u" });
    ask();
  });
  ask();
  for await (const line of lines) {
    const { complete, rest } = splitStatements(`${pending}${line}\n`);
    [pending, isRunning] = [rest, true];
    try {
      for (const statement of complete) await runStatement(spark, statement, options);
    } catch (error) {
      console.error((error as Error).message);
    }
    isRunning = false;
    ask();
  }
}

export async function run(given: Given, command: Command): Promise<void> {
  const options = command.opts<Options>();
  if (!/^\d+$/.test(options.rows)) throw new HibanaError(`--rows must be a whole number, not "${options.rows}".`);
  const [setUp, fromFile] = [options.init, options.file].map(file =>
    file === undefined ? undefined : readScript(file),
  );
  const script = options.execute ?? fromFile ?? (process.stdin.isTTY ? undefined : await text(process.stdin));
  exitWhenOutputCloses();
  const { spark, home } = await startSession({ "spark.app.name": "sql", ...given });
  try {
    if (setUp) await runScript(spark, setUp, options);
    await (script === undefined
      ? prompt(spark, path.join(home, "sql-history"), options)
      : runScript(spark, script, options));
  } catch (error) {
    console.error(`hibana: ${(error as Error).message}`);
    process.exitCode = 1;
  }
  await spark.stop();
}
