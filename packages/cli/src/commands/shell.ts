import path from "node:path";
import { VERSION } from "#base";
import type { Given } from "../options.ts";
import { runRepl } from "../shell/repl.ts";
import { startEvaluator } from "../shell/start-evaluator.ts";
import { startSession } from "../start-session.ts";

export async function run(given: Given): Promise<void> {
  const { hibana, spark, home } = await startSession({ "spark.app.name": "shell", ...given });
  const evaluator = await startEvaluator(hibana);
  const sc = spark.sparkContext;
  Object.assign(globalThis, { spark, sc });

  if (process.stdin.isTTY) {
    console.log(
      `hibana ${VERSION} on ${sc.master}. \`sc\` and \`spark\` are ready. Ctrl-C cancels a job, and Ctrl-D leaves.`,
    );
  }
  const succeeded = await runRepl(evaluator, path.join(home, "shell-history"));
  process.exitCode = succeeded ? 0 : 1;
  await spark.stop();
  process.exit();
}
