import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { ExecutorLog } from "./contract.ts";

/** A named pipe in a work folder, which its reaper holds open. It shows life where a process id cannot: across containers. */
export const LIFE_SIGN = "alive";

/** Each line of input lists the slots' process groups. The input ends when the executor does, however it ends. */
const SCRIPT = `trap '' INT TERM HUP
mkfifo "$1/new" && exec 3<>"$1/new" && mv "$1/new" "$1/${LIFE_SIGN}"
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`;

/**
 * Kills an executor's slots and removes its folder once the executor is gone, even by SIGKILL, so that neither signal
 * handlers nor a slot's attention are needed. It is a shell because that starts in a millisecond and takes a megabyte.
 * Windows has no need of one: it ends a process's children with it.
 */
export class Reaper {
  readonly #groups = new Set<number>();
  readonly #shell: ChildProcess | undefined;
  readonly #ended: Promise<unknown> | undefined;

  constructor(folder: string, log: ExecutorLog) {
    if (process.platform === "win32") return;
    // It holds our stderr as descriptor 4, so whoever waits for our output to end also waits for the clearing up.
    const shell = spawn("/bin/sh", ["-c", SCRIPT, "hibana-reaper", folder], {
      env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
      stdio: ["pipe", "ignore", "ignore", "ignore", 2],
      detached: true,
    });
    shell.on("error", error => log.warn({ err: error }, "Without /bin/sh, busy slots would outlive a killed executor"));
    shell.unref();
    (shell.stdin as Socket | null)?.on("error", () => {}).unref();
    this.#shell = shell;
    this.#ended = new Promise(resolve => shell.on("close", resolve));
  }

  watch(group: number): void {
    this.#groups.add(group);
    this.#tell();
  }

  forget(group: number): void {
    this.#groups.delete(group);
    this.#tell();
  }

  /** Has it clear up now. */
  async finish(): Promise<void> {
    this.#shell?.ref();
    this.#shell?.stdin?.end();
    await this.#ended;
  }

  #tell(): void {
    this.#shell?.stdin?.write(`${[...this.#groups].join(" ")}\n`);
  }
}
