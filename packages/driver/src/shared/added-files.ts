import { readFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { HibanaError } from "#base";
import type { BlobId } from "#plan";
import { driverFiles } from "#runtime";
import type { Engine } from "../engine/index.ts";

/** Those of every running session. On the driver, `SparkFiles` cannot tell which session asks, and so sees them all. */
const inUse = new Set<AddedFiles>();

/** The files that every task can read, by name. */
export class AddedFiles {
  /** Replaced and never changed, since running jobs hold it. */
  blobs: Record<string, BlobId> = {};
  readonly #engine: Engine;
  readonly #files = new Map<string, { path: string; bytes: Buffer }>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async add(given: string): Promise<void> {
    const path = given.startsWith("file:") ? fileURLToPath(given) : resolve(given);
    const name = basename(path);
    const bytes = await readFile(path).catch((error: Error) => {
      throw new HibanaError(`Cannot add the file ${given} (${error.message}). Name one file on the driver's machine.`);
    });
    const earlier = this.#files.get(name);
    if (earlier?.bytes.equals(bytes)) return;
    if (earlier) throw new HibanaError(`A file named ${name} was already added, with other contents. Rename this one.`);
    const blob = `file-${this.#files.size}`;
    this.#engine.blobs.add(blob, bytes);
    this.#files.set(name, { path, bytes });
    this.blobs = { ...this.blobs, [name]: blob };
    inUse.add(this);
    driverFiles.set(name, path);
  }

  forget(): void {
    inUse.delete(this);
    this.#files.clear();
    driverFiles.clear();
    for (const other of inUse) for (const [name, { path }] of other.#files) driverFiles.set(name, path);
  }
}
