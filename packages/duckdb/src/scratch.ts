import fs from "node:fs";
import path from "node:path";

/** One at a time, since queries need the thread pool too. */
async function removeInTurn(folder: string): Promise<void> {
  const inside = await fs.promises.readdir(folder, { recursive: true, withFileTypes: true });
  for (const entry of inside.reverse()) {
    await fs.promises[entry.isDirectory() ? "rmdir" : "unlink"](path.join(entry.parentPath, entry.name));
  }
  await fs.promises.rmdir(folder);
}

let removal: Promise<void> | undefined;

/**
 * Starts to remove a folder, once the last one has gone. DuckDB truncates each file that it makes, for which ext4 writes
 * it to the disk as it is closed, and then deleting it waits for the disk. What cannot be removed goes with the slot.
 */
export async function removeSoon(folder: string): Promise<void> {
  const before = removal;
  removal = Promise.resolve(before)
    .then(() => removeInTurn(folder))
    .catch(() => {});
  await before;
}

/** A folder for the files that pass to or from DuckDB. It is made when first used. */
export class Scratch {
  readonly #parent: string;
  #folder?: string;
  #files = 0;

  constructor(parent: string) {
    this.#parent = parent;
  }

  newPath(): string {
    this.#folder ??= fs.mkdtempSync(path.join(this.#parent, "hibana-table-"));
    return path.join(this.#folder, String(this.#files++));
  }

  remove(): void {
    if (this.#folder) fs.rmSync(this.#folder, { recursive: true, force: true });
  }

  /** For a slot's folder, if DuckDB has written in it. */
  async removeSoon(): Promise<void> {
    if (this.#folder) await removeSoon(this.#folder);
  }
}
