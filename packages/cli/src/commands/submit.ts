import type { Command } from "commander";
import { existingFile, HibanaError, passedVariables } from "#plan";
import type { Given } from "../options.ts";
import { handOverSettings, runProgram } from "../run-program.ts";

export interface SubmitFlags {
  deployMode?: "client" | "cluster";
  env?: string[];
  wait?: boolean;
  id?: string;
}

export async function run(given: Given, command: Command): Promise<void> {
  const [file, ...args] = command.args;
  const flags: SubmitFlags = command.opts();
  // The command line may hold the value of a secret, and anyone can list it.
  if (flags.env || command.getOptionValue("conf")) process.title = `hibana submit ${file}`;
  const entry = existingFile(file);
  const conf = { ...given, ...passedVariables(flags.env ?? []) };
  if (flags.deployMode === "cluster") {
    const { submitToCluster } = await import("../submit-to-cluster.ts");
    return submitToCluster(entry, args, conf, flags);
  }
  if (flags.id) throw new HibanaError("--id is for --deploy-mode cluster.");

  await runProgram(entry, args, handOverSettings(conf).settings["hibana.external"]);
}
