import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { entryFile, passedVariables, VERSION } from "#plan";
import { homeFolder } from "#protocol";
import type { Given } from "../options.ts";
import { handOverSettings } from "../run-program.ts";
import { runRepl } from "../shell/repl.ts";

export async function run(given: Given, command: Command): Promise<void> {
  // The command line may hold the value of a secret, and anyone can list it.
  process.title = "hibana shell";
  const passed = passedVariables(command.getOptionValue("env") ?? []);
  const { connection } = handOverSettings({ "spark.app.name": "shell", ...given, ...passed });
  // The library as a program has it, and not a copy within this command, so that closures can refer to its classes.
  const hibana: typeof import("#hibana") = await import(pathToFileURL(entryFile("index")).href);
  const spark = await hibana.SparkSession.builder().getOrCreate();
  const sc = spark.sparkContext;
  Object.assign(globalThis, hibana, { hibana, spark, sc });

  const home = homeFolder(connection);
  if (process.stdin.isTTY) {
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    console.log(
      `hibana ${VERSION} on ${sc.master}. \`sc\` and \`spark\` are ready. Ctrl-C cancels a job, and Ctrl-D leaves.`,
    );
  }
  const succeeded = await runRepl({
    historyFile: path.join(home, "shell-history"),
    interrupt: () => sc.cancelAllJobs(),
  });
  process.exitCode = succeeded ? 0 : 1;
  await spark.stop();
  process.exit();
}
