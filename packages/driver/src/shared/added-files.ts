import { readFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { HibanaError } from "#base";
import type { BlobId } from "#plan";
import { driverFiles } from "#runtime";
import type { Engine } from "../engine/index.ts";

/** The files that every task can read, by name. */
export class AddedFiles {
  /** Replaced and never changed, since running jobs hold it. */
  blobs: Record<string, BlobId> = {};
  readonly #engine: Engine;
  readonly #contents = new Map<string, Buffer>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async add(given: string): Promise<void> {
    const path = given.startsWith("file:") ? fileURLToPath(given) : resolve(given);
    const name = basename(path);
    const bytes = await readFile(path).catch((error: Error) => {
      throw new HibanaError(`Cannot add the file ${given} (${error.message}). Name one file on the driver's machine.`);
    });
    const earlier = this.#contents.get(name);
    if (earlier?.equals(bytes)) return;
    if (earlier) throw new HibanaError(`A file named ${name} was already added, with other contents. Rename this one.`);
    const blob = `file-${this.#contents.size}`;
    this.#engine.blobs.add(blob, bytes);
    this.#contents.set(name, bytes);
    this.blobs = { ...this.blobs, [name]: blob };
    driverFiles.set(name, path);
  }

  forget(): void {
    for (const name of this.#contents.keys()) driverFiles.delete(name);
    this.#contents.clear();
  }
}
