import fs from "node:fs";
import { discard, writeFully } from "./files.ts";

let lastFile = 0;

/** A file that arrives in pieces. It is made with its first bytes, under a name that no block or blob can have. */
export class IncomingFile {
  readonly path: string;
  #fd: number | undefined;
  #bytes = 0;

  constructor(folder: string) {
    this.path = `${folder}/.incoming${++lastFile}`;
  }

  get bytes(): number {
    return this.#bytes;
  }

  append(bytes: Uint8Array): void {
    this.#fd ??= fs.openSync(this.path, "w");
    writeFully(this.#fd, bytes);
    this.#bytes += bytes.length;
  }

  close(): void {
    if (this.#fd !== undefined) fs.closeSync(this.#fd);
    this.#fd = undefined;
  }

  /** Gives the whole file its real name. */
  publish(path: string): void {
    if (!this.#bytes) this.append(new Uint8Array());
    this.close();
    fs.renameSync(this.path, path);
  }

  discard(): void {
    this.close();
    if (this.#bytes || fs.existsSync(this.path)) discard(this.path);
  }
}
