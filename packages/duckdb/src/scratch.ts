import fs from "node:fs";
import path from "node:path";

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
}
