import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";

/** Removes `$folder`. A process that is being killed may still be writing to it at the first try. */
export const REMOVE_FOLDER = 'rm -rf -- "$folder" || { sleep 1; rm -rf -- "$folder"; }';

/**
 * Starts a shell that clears up after this process. Its input ends when this process does, however it ends, so no
 * signal handler is needed. It is a shell because that starts in a millisecond and takes a megabyte.
 */
export function spawnWatcher(name: string, script: string, parameters: string[]): ChildProcess {
  // It holds our stderr as descriptor 4, so whoever waits for our output to end also waits for the clearing up.
  const shell = spawn("/bin/sh", ["-c", `trap '' INT TERM HUP\n${script}`, name, ...parameters], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "ignore", "ignore", "ignore", 2],
    detached: true,
  });
  shell.unref();
  (shell.stdin as Socket | null)?.on("error", () => {}).unref();
  return shell;
}
