// The `hibana` command. Each subcommand is loaded only when it is run, so that `submit` starts fast.
import { constants } from "node:os";
import { Command, Option } from "commander";
import { VERSION } from "#base";
import { CONNECTION_SETTINGS, type SettingTable } from "#settings";
import { addKnownSettings, addSessionSettings, type Given } from "./options.ts";
import {
  FOR_CLIENT,
  FOR_CLUSTER,
  FOR_CONNECT_SERVER,
  FOR_EXECUTOR,
  FOR_HISTORY,
  FOR_MASTER,
  FOR_PROGRAM,
} from "./tables.ts";

const program = new Command("hibana")
  .description("Apache Spark's RDD engine in TypeScript")
  .version(VERSION)
  .enablePositionalOptions();

type Load = () => Promise<{ run(given: Given, command: Command): Promise<void> }>;

function define(usage: string, description: string, table: SettingTable, load: Load, add = addKnownSettings): Command {
  const group = program.commands.find(known => usage.startsWith(`${known.name()} `));
  const command = (group ? group.command(usage.slice(group.name().length + 1)) : program.command(usage)).description(
    description,
  );
  const given = add(command, table);
  return command.action(async () => {
    // These may hold the value of a secret, and anyone can list a command line.
    const { conf, env } = command.opts();
    if (conf || env) process.title = ["hibana", command.name(), ...command.args.slice(0, 1)].join(" ");
    await (await load()).run(given(), command);
  });
}

define(
  "submit <file> [args...]",
  "Run a program",
  FOR_PROGRAM,
  () => import("./commands/submit.ts"),
  addSessionSettings,
)
  .addOption(
    new Option("--deploy-mode <mode>", "Whether its driver runs here or on the cluster.").choices([
      "client",
      "cluster",
    ]),
  )
  .option("--wait", "In cluster deploy mode, print its output until it ends, and exit with its code.")
  .option("--id <id>", "In cluster deploy mode, its id. If the master knows that id, nothing new is started.")
  .passThroughOptions();
define("shell", "Explore data in a REPL", FOR_PROGRAM, () => import("./commands/shell.ts"), addSessionSettings);
define(
  "sql",
  "Run SQL, at a prompt or from a script",
  FOR_PROGRAM,
  () => import("./commands/sql.ts"),
  addSessionSettings,
)
  .addOption(new Option("-e, --execute <statements>", "Run these statements.").conflicts("file"))
  .option("-f, --file <script>", "Run the statements of this file.")
  .option("-i, --init <script>", "Run this file first, such as one that makes views.")
  .addOption(
    new Option("--format <format>", "A table, or every row as a line of JSON.")
      .choices(["table", "json"])
      .default("table"),
  )
  .option("--rows <count>", "The most rows of a table.", "100");
define(
  "connect",
  "Serve Spark Connect, for PySpark",
  { ...FOR_CONNECT_SERVER, ...FOR_PROGRAM },
  () => import("./commands/connect.ts"),
  addSessionSettings,
);
program.command("kernel").description("Use hibana in Jupyter");
define(
  "kernel install",
  "Register the kernel with Jupyter, with these settings",
  FOR_PROGRAM,
  () => import("./commands/kernel-install.ts"),
  addSessionSettings,
)
  .option("--kernel-name <name>", "Its name in Jupyter.", "hibana")
  .option("--prefix <folder>", "Install it in this Python environment, and not for the user.");
define(
  "kernel run <connection-file>",
  "Run the kernel, as Jupyter does",
  FOR_PROGRAM,
  () => import("./commands/kernel-run.ts"),
  addSessionSettings,
).option("--settings <file>", "The settings that it was installed with.");
define("cluster", "Run a master and executors here, until Ctrl-C", FOR_CLUSTER, () => import("./commands/cluster.ts"));
define("master", "Run a master", FOR_MASTER, () => import("./commands/master.ts"));
define("executor", "Run an executor", FOR_EXECUTOR, () => import("./commands/executor.ts"));
define("status [app]", "Show a cluster, or one application", FOR_CLIENT, () => import("./commands/status.ts")).option(
  "--json",
  "Print JSON.",
);
define("logs <app>", "Print a submitted application's output", FOR_CLIENT, () => import("./commands/logs.ts")).option(
  "-f, --follow",
  "Go on until it has ended.",
);
define("kill <app>", "End an application", FOR_CLIENT, () => import("./commands/kill.ts"));
define("history [folder]", "Serve the pages of past applications", FOR_HISTORY, () => import("./commands/history.ts"));
define("token", "Print the token, making one if need be", CONNECTION_SETTINGS, () => import("./commands/token.ts"));

// What the user can mend is shown without a stack. It is told by name, since a program has its own copy of the class.
process.on("uncaughtExceptionMonitor", error => {
  if (error?.name !== "HibanaError" || process.listenerCount("uncaughtException")) return;
  console.error(`hibana: ${error.message}`);
  process.exit(1);
});

// A container's first process is spared the signals that it does not handle, so a deleted job would run on.
if (process.pid === 1) {
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () => process.listenerCount(signal) === 1 && process.exit(128 + constants.signals[signal]));
  }
}

await program.parseAsync();
