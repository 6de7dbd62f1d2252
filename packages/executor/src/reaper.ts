import type { ChildProcess } from "node:child_process";
import { REMOVE_FOLDER, spawnWatcher } from "#storage";
import type { ExecutorLog } from "./contract.ts";

/** A named pipe in a work folder, which its reaper holds open. It shows life where a process id cannot: across containers. */
export const LIFE_SIGN = "alive";

/** Each line of input lists the slots' process groups. */
const SCRIPT = `folder=$1
mkfifo "$folder/new" && exec 3<>"$folder/new" && mv "$folder/new" "$folder/${LIFE_SIGN}"
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
${REMOVE_FOLDER}`;

/**
 * Kills an executor's slots and removes its folder once the executor is gone, even by SIGKILL, so that neither signal
 * handlers nor a slot's attention are needed.
 * Windows has no need of one: it ends a process's children with it.
 */
export class Reaper {
  readonly #groups = new Set<number>();
  readonly #shell: ChildProcess | undefined;
  readonly #ended: Promise<unknown> | undefined;

  constructor(folder: string, log: ExecutorLog) {
    if (process.platform === "win32") return;
    const shell = spawnWatcher("hibana-reaper", SCRIPT, [folder]);
    shell.on("error", error => log.warn({ err: error }, "Without /bin/sh, busy slots would outlive a killed executor"));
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
