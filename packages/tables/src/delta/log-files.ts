// The files of `_delta_log`: their names, and how they are read and replaced on any store.

import { randomUUID } from "node:crypto";
import type { ListedFile } from "#plan";
import { baseName, childOf, type FileSystem, parentOf, readWhole, writeWhole } from "#storage";
import { type Action, parseActions } from "./actions.ts";

export interface LogListing {
  /** By version. */
  commits: Map<number, ListedFile>;
  /** Those that have all their parts, newest first. */
  checkpoints: { version: number; parts: ListedFile[] }[];
  /** Every file whose name begins with a version. */
  numbered: { version: number; file: ListedFile }[];
  /** -1 if there is no table. */
  latest: number;
}

const COMMIT = /^\d{20}\.json$/;
const CHECKPOINT = /^\d{20}\.checkpoint\.(?:parquet|\d{10}\.(\d{10})\.parquet|[\da-f-]{36}\.(?:json|parquet))$/i;

export class LogFiles {
  readonly files: FileSystem;
  readonly folder: string;

  constructor(files: FileSystem, root: string) {
    this.files = files;
    this.folder = childOf(root, "_delta_log");
  }

  pathOf(version: number, ending = "json"): string {
    return childOf(this.folder, `${String(version).padStart(20, "0")}.${ending}`);
  }

  async findCommit(version: number): Promise<ListedFile | undefined> {
    const entry = await this.files.stat(this.pathOf(version));
    return entry?.kind === "file" ? entry : undefined;
  }

  async readActions(file: ListedFile): Promise<Action[]> {
    return parseActions((await readWhole(this.files, file)).toString(), file.path);
  }

  async list(): Promise<LogListing> {
    const listing: LogListing = { commits: new Map(), checkpoints: [], numbered: [], latest: -1 };
    const unfinished = new Map<string, ListedFile[]>();
    for (const file of await this.files.list(this.folder)) {
      const name = baseName(file.path);
      if (file.kind !== "file" || !/^\d{20}\./.test(name) || Number.isNaN(file.size)) continue;
      const version = Number(name.slice(0, 20));
      listing.numbered.push({ version, file });
      if (COMMIT.test(name)) listing.commits.set(version, file);
      else {
        const checkpoint = CHECKPOINT.exec(name);
        if (!checkpoint || file.size === 0) continue;
        const [, count] = checkpoint;
        const parts = count ? [...(unfinished.get(`${version} ${count}`) ?? []), file] : [file];
        unfinished.set(`${version} ${count}`, parts);
        if (parts.length < Number(count ?? 1)) continue;
        listing.checkpoints.push({ version, parts });
      }
      listing.latest = Math.max(listing.latest, version);
    }
    listing.checkpoints.sort((a, b) => b.version - a.version);
    return listing;
  }

  /** No reader sees a part of the file. An object store shows none until it is whole, and elsewhere it is renamed. */
  async replace(path: string, bytes: Uint8Array): Promise<void> {
    const { files } = this;
    const draft = files.movesFolders ? childOf(parentOf(path), `.${randomUUID()}.tmp`) : path;
    await writeWhole(files.create(draft), output => output.write(bytes));
    if (draft === path) return;
    await files.flush(draft);
    await files.move(draft, path);
  }
}
