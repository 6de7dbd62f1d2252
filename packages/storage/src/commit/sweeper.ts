import type { ChildProcess } from "node:child_process";
import { entryFile } from "#base";
import { REMOVE_FOLDER, spawnWatcher } from "../watcher.ts";

const LOCAL_SCRIPT = `read -r _
folder=$1
shift
for mark; do [ -e "$mark" ] || { ${REMOVE_FOLDER}; exit; }; done`;

/** Executors end a dead driver's tasks after 4 s, and until then those may finish their uploads. */
const SECOND_SWEEP_AFTER_S = 6;

/** `printf` is built in, so the order is in no process list. No one is kept waiting for the second sweep. */
const STORE_SCRIPT = `read -r order || exit
read -r _
node=$1 entry=$2
sweep() { printf %s "$order" | NODE_EXTRA_CA_CERTS=$3 "$node" "$entry"; }
sweep "$@"
exec 4>&-
sleep ${SECOND_SWEEP_AFTER_S}
sweep "$@"`;

function callingOff(shell: ChildProcess): () => void {
  // Without a shell, the folder is left to the next save.
  shell.on("error", () => {});
  return () => void (shell.pid && shell.kill("SIGKILL"));
}

/**
 * Removes a local folder when this process ends, unless all of `keptIf` exist then. Gives the function that calls it
 * off. A signal handler would make Ctrl-C wait for a busy program, and miss SIGKILL.
 */
export function sweepAtDeath(folder: string, keptIf: [string, ...string[]]): () => void {
  return callingOff(spawnWatcher("hibana-sweeper", LOCAL_SCRIPT, [folder, ...keptIf]));
}

/** The same for a folder in a store. `order` is the input of store-sweeper.entry.ts, and holds credentials. */
export function sweepStoreAtDeath(order: Promise<object>): () => void {
  const parameters = [process.execPath, entryFile("store-sweeper"), process.env.NODE_EXTRA_CA_CERTS ?? ""];
  const shell = spawnWatcher("hibana-sweeper", STORE_SCRIPT, parameters);
  const callOff = callingOff(shell);
  order.then(known => shell.stdin?.write(`${JSON.stringify(known)}\n`), callOff);
  return callOff;
}
