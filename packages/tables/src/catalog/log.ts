// A catalog is a folder of numbered commits, each a small file that is never changed or removed. A program commits by
// creating the next number, which only one can do; one that loses reads what it missed and decides again. So changes
// are atomic and in one order, with no lock to leave behind. Every hundredth commit holds the whole catalog, and a
// reader starts from the last of those.

import fs from "node:fs";
import { HibanaError } from "#base";
import { baseName, childOf, type FileSystem, mapConcurrently, readWhole, writeOnce } from "#storage";
import { type CatalogChange, type CatalogEntries, keyOf } from "./entries.ts";

const FORMAT_VERSION = 1;
const COMMITS_BETWEEN_WHOLES = 100;

interface Snapshot {
  entries: CatalogEntries;
  /** The number of the next commit. */
  next: number;
  /** Of the last commit, by which a catalog that was deleted and begun again is told from this one. */
  stamp?: string;
}

const EMPTY: Snapshot = { entries: new Map(), next: 0 };

const isWhole = (commit: number): boolean => commit % COMMITS_BETWEEN_WHOLES === 0;

/** The commits to read, given the names in the folder and the first that is not known yet. */
function commitsToRead(names: string[], unknown: number): number[] {
  const last = names.reduce((most, name) => (/^\d+\.json$/.test(name) ? Math.max(most, parseInt(name, 10)) : most), -1);
  if (last < unknown) return [];
  const first = Math.max(unknown, last - (last % COMMITS_BETWEEN_WHOLES));
  return Array.from({ length: last + 1 - first }, (_, i) => first + i);
}

function changed(entries: CatalogEntries, { put = [], remove = [] }: CatalogChange): CatalogEntries {
  const result = new Map(entries);
  for (const key of remove) result.delete(key);
  for (const entry of put) result.set(keyOf(entry), entry);
  return result;
}

export class CatalogLog {
  readonly #folder: string;
  readonly #files: () => Promise<FileSystem>;
  #known = EMPTY;

  constructor(folder: string, files: () => Promise<FileSystem>) {
    this.#folder = folder;
    this.#files = files;
  }

  /** The catalog as it is now. Reading creates nothing. */
  async read(): Promise<CatalogEntries> {
    return (await this.#latest()).entries;
  }

  /** As `read`, for a catalog on this machine's disk. */
  readSync(): CatalogEntries {
    const commits = commitsToRead(fs.existsSync(this.#folder) ? fs.readdirSync(this.#folder) : [], 0);
    const texts = commits
      .map(commit => this.#pathOf(commit))
      .map(path => (fs.existsSync(path) ? fs.readFileSync(path, "utf8") : ""));
    return this.#replay(EMPTY.entries, commits, texts);
  }

  /** Commits what `decide` makes of the latest catalog. It is asked again whenever another program commits first. */
  async commit(decide: (entries: CatalogEntries) => CatalogChange | undefined): Promise<void> {
    const files = await this.#files();
    for (;;) {
      const { entries, next } = await this.#latest();
      const change = decide(entries);
      if (!change) return;
      const after = changed(entries, change);
      // A write that has succeeded may be reported as taken, as when a store retries it: the id tells whose it is.
      const stored = {
        version: FORMAT_VERSION,
        id: crypto.randomUUID(),
        ...(isWhole(next) ? { put: [...after.values()] } : change),
      };
      const [path, text] = [this.#pathOf(next), `${JSON.stringify(stored)}\n`];
      if (next === 0) await files.makeFolder(this.#folder);
      if (!(await writeOnce(files, path, text)) && (await this.#text(next)) !== text) continue;
      await files.flush(path);
      this.#known = { entries: after, next: next + 1, stamp: await files.stamp(path) };
      return;
    }
  }

  async #latest(): Promise<Snapshot> {
    const files = await this.#files();
    let known = this.#known;
    if (known.next > 0) {
      const [last, next] = await Promise.all([known.next - 1, known.next].map(n => files.stamp(this.#pathOf(n))));
      if (last !== known.stamp) known = EMPTY;
      else if (next === undefined) return known;
    }
    const names = (await files.list(this.#folder)).map(({ path }) => baseName(path));
    const commits = commitsToRead(names, known.next);
    const last = commits.at(-1);
    if (last !== undefined) {
      const entries = this.#replay(known.entries, commits, await mapConcurrently(commits, n => this.#text(n)));
      known = { entries, next: last + 1, stamp: await files.stamp(this.#pathOf(last)) };
    }
    this.#known = known;
    return known;
  }

  #pathOf(commit: number): string {
    return childOf(this.#folder, `${String(commit).padStart(10, "0")}.json`);
  }

  async #text(commit: number): Promise<string> {
    const files = await this.#files();
    const entry = await files.stat(this.#pathOf(commit));
    return entry?.kind === "file" ? String(await readWhole(files, entry)) : "";
  }

  #replay(start: CatalogEntries, commits: number[], texts: string[]): CatalogEntries {
    return commits.reduce(
      (entries, commit, i) => changed(isWhole(commit) ? EMPTY.entries : entries, this.#parse(commit, texts[i])),
      start,
    );
  }

  #parse(commit: number, text: string): CatalogChange {
    const path = this.#pathOf(commit);
    let stored: (CatalogChange & { version?: number }) | undefined;
    try {
      stored = JSON.parse(text);
    } catch {
      // It is reported below, like JSON that is no commit.
    }
    if (stored?.version === FORMAT_VERSION) return stored;
    throw new HibanaError(
      typeof stored?.version === "number"
        ? `${path} has version ${stored.version} of the catalog's format, and this hibana reads ${FORMAT_VERSION}. Upgrade hibana.`
        : `The catalog's file ${path} is missing or damaged. Restore it from a backup. The tables' own files are not affected.`,
    );
  }
}
