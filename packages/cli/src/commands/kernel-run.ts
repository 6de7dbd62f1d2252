import fs from "node:fs";
import type { Command } from "commander";
import { runKernel } from "#notebook";
import type { Given } from "../options.ts";
import { startEvaluator } from "../shell/start-evaluator.ts";
import { loadLibrary } from "../start-session.ts";

export async function run(given: Given, command: Command): Promise<void> {
  const { settings } = command.opts<{ settings?: string }>();
  const installed: Given = settings ? JSON.parse(fs.readFileSync(settings, "utf8")) : {};
  const { hibana } = await loadLibrary({
    "spark.app.name": "notebook",
    "spark.ui.enabled": "true",
    ...installed,
    ...given,
  });
  await runKernel(command.args[0], hibana, await startEvaluator(hibana));
  process.exit();
}
