// Finds a table's versions. The latest snapshot is kept, and brought up to date from the commits after it.

import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import { type FileSystem, mapConcurrently } from "#storage";
import { damagedLog } from "./actions.ts";
import { readCheckpoint, UnreadableCheckpoint } from "./checkpoints.ts";
import { LogFiles, type LogListing } from "./log-files.ts";
import { DeltaSnapshot, NO_TABLE, replayed, type TableState } from "./snapshot.ts";

/** Past this many commits, one listing and a newer checkpoint cost less than asking for each. */
const MAX_PROBED_COMMITS = 32;

const isSameFile = (a: ListedFile, b: ListedFile): boolean => a.size === b.size && a.version === b.version;

export class DeltaLog {
  readonly root: string;
  readonly files: FileSystem;
  readonly entries: LogFiles;
  #known?: DeltaSnapshot;

  constructor(files: FileSystem, root: string) {
    this.root = root;
    this.files = files;
    this.entries = new LogFiles(files, root);
  }

  /** The latest version, if there is a table. */
  async find(): Promise<DeltaSnapshot | undefined> {
    const snapshot = (this.#known && (await this.#caughtUp(this.#known))) ?? (await this.#listed());
    this.#known = snapshot;
    return snapshot;
  }

  async exists(): Promise<boolean> {
    return (await this.entries.list()).latest >= 0;
  }

  async latest(): Promise<DeltaSnapshot> {
    return (await this.find()) ?? this.#refuseMissing();
  }

  async at(version: number): Promise<DeltaSnapshot> {
    const listing = await this.entries.list();
    if (listing.latest < 0) return this.#refuseMissing();
    const earliest = DeltaLog.earliestIn(listing);
    if (version >= earliest && version <= listing.latest) return this.#load(listing, version);
    throw new HibanaError(
      `The Delta table ${this.root} has no version ${version}. Choose one from ${earliest} to ${listing.latest}.`,
    );
  }

  /** The first version that the log can still rebuild. */
  static earliestIn({ commits, checkpoints }: LogListing): number {
    return commits.has(0) ? 0 : (checkpoints.at(-1)?.version ?? 0);
  }

  /** Has the next snapshot start from the newest checkpoint. */
  forget(): void {
    this.#known = undefined;
  }

  async #refuseMissing(): Promise<never> {
    const exists = await this.files.stat(this.root);
    throw new HibanaError(
      exists
        ? `${this.root} is not a Delta table: it has no commits in _delta_log. Check the path, or read it in its own format.`
        : `There is no Delta table at ${this.root}. Check the path, or make one with df.write.format("delta").save(path).`,
    );
  }

  /** Undefined if the log must be listed, as when the table has been deleted and made again. */
  async #caughtUp(known: DeltaSnapshot): Promise<DeltaSnapshot | undefined> {
    const last = await this.files.stat(known.lastFile.path);
    if (last?.kind !== "file" || !isSameFile(last, known.lastFile)) return undefined;
    const newer: ListedFile[] = [];
    for (;;) {
      const next = await this.entries.findCommit(known.version + newer.length + 1);
      if (!next) break;
      newer.push(next);
      const mayHaveCheckpoint = (known.version + newer.length) % known.table.property("delta.checkpointInterval") === 0;
      if (newer.length + (mayHaveCheckpoint ? known.replayedCommits : 0) > MAX_PROBED_COMMITS) return undefined;
    }
    if (newer.length === 0) return known;
    const state = await this.#replay(known.state, newer);
    const { length } = newer;
    return new DeltaSnapshot(this.root, known.version + length, state, newer.at(-1)!, known.replayedCommits + length);
  }

  async #listed(): Promise<DeltaSnapshot | undefined> {
    const listing = await this.entries.list();
    return listing.latest < 0 ? undefined : this.#load(listing, listing.latest);
  }

  async #replay(state: TableState, commits: ListedFile[]): Promise<TableState> {
    return replayed(state, (await mapConcurrently(commits, file => this.entries.readActions(file))).flat());
  }

  /** Those after `base`, up to `version`. */
  async #commitsBetween({ commits }: LogListing, base: number, version: number): Promise<ListedFile[]> {
    const found: ListedFile[] = [];
    for (let next = base + 1; next <= version; next++) {
      // A listing may miss a file that was made while it ran, and yet show a later one.
      const file = commits.get(next) ?? (await this.entries.findCommit(next));
      if (!file) throw damagedLog(this.entries.pathOf(next), "is missing");
      found.push(file);
    }
    return found;
  }

  async #load(listing: LogListing, version: number): Promise<DeltaSnapshot> {
    let unreadable: unknown;
    const usable = listing.checkpoints.filter(checkpoint => checkpoint.version <= version);
    for (const { version: base, parts } of [...usable, { version: -1, parts: [] }]) {
      const commits = await this.#commitsBetween(listing, base, version).catch(error => {
        throw unreadable ?? error;
      });
      try {
        const state = await this.#replay(base < 0 ? NO_TABLE : await readCheckpoint(this.entries, parts), commits);
        return new DeltaSnapshot(this.root, version, state, commits.at(-1) ?? parts[0], commits.length);
      } catch (error) {
        if (!(error instanceof UnreadableCheckpoint)) throw error;
        unreadable ??= error;
      }
    }
    throw unreadable;
  }
}
