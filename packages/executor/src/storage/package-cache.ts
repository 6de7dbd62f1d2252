import fs from "node:fs";
import path from "node:path";
import { discardFolder } from "./files.ts";

const DEFAULT_LIMIT_BYTES = 2 * 2 ** 30;
/** File systems round the times that they record. */
const CLOCK_SLACK_MS = 2000;

/** The npm packages that slots have unpacked, which later applications reuse. A slot touches each entry that it uses. */
export class PackageCache {
  readonly folder: string;
  readonly #limitBytes: number;
  /** An entry is named by its content, so it is measured once. */
  #sizes = new Map<string, number>();

  constructor(folder: string, limitBytes = DEFAULT_LIMIT_BYTES) {
    this.folder = folder;
    this.#limitBytes = limitBytes;
  }

  /** Removes the least recently used entries past the limit, but none used since the oldest live application began. */
  async prune(inUseSince: number): Promise<void> {
    const sizes = new Map<string, number>();
    for (const name of await fs.promises.readdir(this.folder)) {
      const entry = path.join(this.folder, name);
      sizes.set(entry, this.#sizes.get(entry) ?? (await treeBytes(entry)));
    }
    this.#sizes = sizes;
    let excessBytes = [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0) - this.#limitBytes;
    if (excessBytes <= 0) return;
    const usedAt = (entry: string): number => fs.statSync(entry).mtimeMs;
    for (const entry of [...sizes.keys()].sort((a, b) => usedAt(a) - usedAt(b))) {
      if (excessBytes <= 0 || usedAt(entry) > inUseSince - CLOCK_SLACK_MS) break;
      // Renamed first, so that no slot finds half of a package.
      const doomed = `${this.folder}-pruned-${path.basename(entry)}`;
      fs.renameSync(entry, doomed);
      await discardFolder(doomed);
      excessBytes -= sizes.get(entry)!;
    }
  }
}

async function treeBytes(entry: string): Promise<number> {
  const stats = await fs.promises.lstat(entry);
  let bytes = stats.size;
  if (stats.isDirectory())
    for (const name of await fs.promises.readdir(entry)) bytes += await treeBytes(path.join(entry, name));
  return bytes;
}
