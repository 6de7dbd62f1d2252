import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/** The input ends when this process does, however it ends. A task may still be writing at the first try. */
const SCRIPT = `trap '' INT TERM HUP
read -r _
work=$1
shift
for mark; do [ -e "$mark" ] || { rm -rf -- "$work" || { sleep 1; rm -rf -- "$work"; }; exit; }; done`;

/**
 * Removes a local folder when this process ends, unless all of `keptIf` exist then. Gives the function that calls it
 * off. It is a shell because a signal handler would make Ctrl-C wait for a busy program, and miss SIGKILL.
 */
export function sweepAtDeath(folder: string, keptIf: [string, ...string[]]): () => void {
  if (process.platform === "win32") return () => {};
  // It holds our stderr as descriptor 3, so whoever waits for our output to end also waits for the removal.
  const shell = spawn("/bin/sh", ["-c", SCRIPT, "hibana-sweeper", folder, ...keptIf], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "ignore", "ignore", 2],
    detached: true,
  });
  // Without a shell, the folder is left to the next save.
  shell.on("error", () => {}).unref();
  (shell.stdin as Socket | null)?.unref();
  return () => void (shell.pid && shell.kill("SIGKILL"));
}
