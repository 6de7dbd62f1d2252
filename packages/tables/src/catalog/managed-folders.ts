// A managed table's folder is deleted with the table, so it must be that table's alone. It is named for the table, as in
// Spark, if the name can be claimed and nothing is there yet. Otherwise, as when two programs create one table at once,
// or a renamed table still has the folder, it gets a suffix.

import { randomBytes } from "node:crypto";
import { rmdir } from "node:fs/promises";
import { HibanaError } from "#base";
import { childOf, type FileSystem, isRemote } from "#storage";
import type { DatabaseEntry, ManagedFolder } from "./entries.ts";

const OWN_PATH = /^(\w+\.db\/)?\w+(-[0-9a-f]+)?$/;

export class ManagedFolders {
  readonly #warehouse: string;
  readonly #claims: string;
  readonly #fileSystemOf: (path: string) => Promise<FileSystem>;

  constructor(warehouse: string, claims: string, fileSystemOf: (path: string) => Promise<FileSystem>) {
    this.#warehouse = warehouse;
    this.#claims = claims;
    this.#fileSystemOf = fileSystemOf;
  }

  pathOf({ path, within = this.#warehouse }: ManagedFolder): string {
    if (!OWN_PATH.test(path)) throw new HibanaError(`The catalog is damaged: ${path} is not the folder of a table.`);
    return childOf(within, path);
  }

  pathOfDatabase({ name, location }: DatabaseEntry): string {
    return location ?? (name === "default" ? this.#warehouse : childOf(this.#warehouse, `${name}.db`));
  }

  async claim({ name: database, location: within }: DatabaseEntry, table: string): Promise<ManagedFolder> {
    const usual = { path: within || database === "default" ? table : `${database}.db/${table}`, within };
    const path = this.pathOf(usual);
    const files = await this.#fileSystemOf(this.#claims);
    await files.makeFolder(this.#claims);
    // In a store with no conditional write, two programs could both believe that they have the name.
    if (await files.writeNew(this.#claimOf(usual), "", async () => false)) {
      if (!(await (await this.#fileSystemOf(path)).stat(path))) return usual;
      await this.#release(usual);
    }
    return { path: `${usual.path}-${randomBytes(6).toString("hex")}`, within };
  }

  /** Deletes a folder that no table has any more. */
  async remove(folder: ManagedFolder): Promise<void> {
    const path = this.pathOf(folder);
    await (await this.#fileSystemOf(path)).remove({ kind: "folder", path });
    await this.#release(folder);
  }

  /** For a database that was dropped. A table may be on its way into the folder, so it is never removed whole. */
  async removeIfEmpty(database: DatabaseEntry): Promise<void> {
    const path = this.pathOfDatabase(database);
    if (database.location === undefined && !isRemote(path)) await rmdir(path).catch(() => {});
  }

  async #release(folder: ManagedFolder): Promise<void> {
    await (await this.#fileSystemOf(this.#claims)).remove({ kind: "file", path: this.#claimOf(folder) });
  }

  #claimOf({ path }: ManagedFolder): string {
    return childOf(this.#claims, path.replace("/", "."));
  }
}
