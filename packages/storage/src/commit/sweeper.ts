import { REMOVE_FOLDER, spawnWatcher } from "../watcher.ts";

const SCRIPT = `read -r _
folder=$1
shift
for mark; do [ -e "$mark" ] || { ${REMOVE_FOLDER}; exit; }; done`;

/**
 * Removes a local folder when this process ends, unless all of `keptIf` exist then. Gives the function that calls it
 * off. A signal handler would make Ctrl-C wait for a busy program, and miss SIGKILL.
 */
export function sweepAtDeath(folder: string, keptIf: [string, ...string[]]): () => void {
  if (process.platform === "win32") return () => {};
  const shell = spawnWatcher("hibana-sweeper", SCRIPT, [folder, ...keptIf]);
  // Without a shell, the folder is left to the next save.
  shell.on("error", () => {});
  return () => void (shell.pid && shell.kill("SIGKILL"));
}
