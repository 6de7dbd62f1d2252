import type { Command } from "commander";
import { HibanaError } from "#base";
import { existingFile } from "#settings";
import type { Given } from "../options.ts";
import { handOverSettings, runProgram } from "../run-program.ts";
import type { SubmitFlags } from "../submit-to-cluster.ts";

export async function run(conf: Given, command: Command): Promise<void> {
  const [file, ...args] = command.args;
  const flags: SubmitFlags = command.opts();
  const entry = existingFile(file);
  if (flags.deployMode === "cluster") {
    const { submitToCluster } = await import("../submit-to-cluster.ts");
    return submitToCluster(entry, args, conf, flags);
  }
  if (flags.id) throw new HibanaError("--id is for --deploy-mode cluster.");

  await runProgram(entry, args, handOverSettings(conf).settings["hibana.external"]);
}
