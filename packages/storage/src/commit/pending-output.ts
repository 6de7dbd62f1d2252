// Every attempt of a task writes a file of its own into a hidden work folder, and the commit publishes those of the
// attempts that count. Where folders can be moved and the whole output is new, that folder lies beside the output and is
// swapped in (swap.ts). Otherwise it lies within the output, and a journal decides the commit (journal.ts).

import { HibanaError } from "#base";
import type { StagedPart } from "#plan";
import type { FileSystem } from "../file-system.ts";
import { tablesAbove } from "../partition-folders.ts";
import { baseName, childOf, isRemote, parentOf } from "../paths.ts";
import { commitByJournal, finishJournal, holdsOutput } from "./journal.ts";
import { journalIn, readJournal } from "./journal-file.ts";
import { finalNames } from "./part-names.ts";
import { addsToOutput, type Commit, existsError, foldersOf, type SaveMode, stagingIn } from "./protocol.ts";
import { stampIfAllowed, statCommitted } from "./recovery.ts";
import { type FolderTypes, otherSpellings } from "./same-partitions.ts";
import { commitBySwap, finishSwap, newOutputIn, oldOutputIn } from "./swap.ts";
import { sweepAtDeath } from "./sweeper.ts";
import { besideName, besideWhich, insideName, isAbandoned } from "./work-folder.ts";

/** Whether a finished output, or anything else, is at a path. */
export async function outputExists(files: FileSystem, output: string): Promise<boolean> {
  // A table's unfinished commit would later replace what is saved into one of its partitions now.
  for (const table of tablesAbove(output)) {
    if (await stampIfAllowed(files, journalIn(table))) await finishJournal(files, table);
  }
  if (await statCommitted(files, output)) await finishJournal(files, output);
  return holdsOutput(files, output);
}

/** A save in progress. Attempts write into `staging`, and `commit` publishes the files of those that won. */
export class PendingOutput {
  readonly staging: string;
  readonly #files: FileSystem;
  readonly #output: string;
  readonly #mode: SaveMode;
  #work: string;
  /** Whether the work folder is within the output, and not beside it. */
  #inside: boolean;
  #commitStarted = false;
  #callOffSweep?: () => void;

  private constructor(files: FileSystem, output: string, mode: SaveMode, exists: boolean) {
    this.#files = files;
    this.#output = output;
    this.#mode = mode;
    this.#inside = !files.movesFolders || (addsToOutput(mode) && exists);
    this.#work = this.#inside ? childOf(output, insideName()) : childOf(parentOf(output), besideName(output));
    this.staging = stagingIn(this.#work);
  }

  static async begin(files: FileSystem, output: string, mode: SaveMode): Promise<PendingOutput> {
    const exists = await outputExists(files, output);
    if (exists && mode === "error") throw existsError(output);
    const pending = new PendingOutput(files, output, mode, exists);
    await pending.#removeAbandoned();
    await pending.#makeWorkFolder().catch(error => {
      if (!(error instanceof HibanaError)) throw error;
      throw new HibanaError(error.message.replace(pending.staging, () => output).replace(pending.#work, () => output));
    });
    return pending;
  }

  /** What is staged beside a private folder must be as private. */
  async #makeWorkFolder(): Promise<void> {
    await this.#files.makeFolder(this.#work);
    if (!this.#inside) await this.#files.copyPermissions?.(this.#output, this.#work);
    await this.#files.makeFolder(this.staging);
  }

  /** Has the work folder removed if this process ends before `close`, unless recovery may need it then. */
  sweepIfInterrupted(): void {
    if (process.platform === "win32") return;
    this.#callOffSweep = isRemote(this.#work)
      ? this.#files.removeAtDeath?.(this.#work)
      : sweepAtDeath(
          this.#work,
          this.#inside ? [journalIn(this.#output)] : [oldOutputIn(this.#work), newOutputIn(this.#work)],
        );
  }

  /** Tidying is a courtesy, so what cannot be listed or removed is left. */
  async #removeAbandoned(): Promise<void> {
    const owner = this.#inside ? undefined : baseName(this.#output);
    for (const entry of await this.#files.list(parentOf(this.#work)).catch(() => [])) {
      if (besideWhich(entry.path) !== owner || !isAbandoned(entry.path)) continue;
      // Its owner may have died just now, with its commit decided.
      await outputExists(this.#files, this.#output);
      await this.#files.remove(entry).catch(() => {});
    }
  }

  async #checkStaged(parts: StagedPart[]): Promise<void> {
    const entries = await this.#files.list(this.staging);
    const sizes = new Map(entries.map(entry => [baseName(entry.path), entry.kind === "file" && entry.size]));
    const lost = parts.find(part => sizes.get(part.staged) !== part.bytes);
    if (lost) {
      throw new HibanaError(
        `${lost.name} was written for ${this.#output}, but is missing from ${this.staging} or cut short, so nothing ` +
          "was saved. Make sure that no other program clears that folder, and save again.",
      );
    }
  }

  /** With "overwrite-partitions", the partitions `emptied` go in the same step, even if they get no part. */
  async commit(parts: StagedPart[], folders?: FolderTypes, emptied: string[] = []): Promise<void> {
    await this.#checkStaged(parts);
    const commit: Commit = { files: this.#files, output: this.#output, work: this.#work, mode: this.#mode, parts };
    commit.parts = await finalNames(commit);
    if (this.#mode === "overwrite-partitions") {
      const written = new Set(commit.parts.flatMap(part => foldersOf(part.name)));
      const others = [...(await otherSpellings(commit, folders)), ...emptied.filter(name => !written.has(name))];
      commit.superseded = [...new Set(others)];
    }
    this.#commitStarted = true;
    // A journal could reach a remote store after the sweeper had looked for one, and then name parts that are gone.
    if (this.#files.removeAtDeath) this.#callOffSweep?.();
    if (this.#inside) return commitByJournal(commit);
    if (await commitBySwap(commit)) return;
    if (!addsToOutput(this.#mode)) throw existsError(this.#output);
    await this.#addInstead(commit);
  }

  /** Another save has made the output since this one began. */
  async #addInstead(commit: Commit): Promise<void> {
    const work = childOf(this.#output, insideName());
    await this.#files.move(newOutputIn(commit.work), stagingIn(work));
    [this.#work, this.#inside] = [work, true];
    await this.#files.remove({ kind: "folder", path: commit.work });
    await commitByJournal({ ...commit, work, parts: commit.parts.map(part => ({ ...part, staged: part.name })) });
  }

  /** Removes the work folder, unless a commit that failed half way still needs it. Never fails. */
  async close(): Promise<void> {
    const files = this.#files;
    try {
      const unfinished = this.#commitStarted && this.#inside ? await readJournal(files, this.#output) : undefined;
      if (unfinished?.journal?.work === baseName(this.#work)) return;
      if (this.#commitStarted && !this.#inside) await finishSwap(files, this.#work, this.#output);
      await files.remove({ kind: "folder", path: this.#work });
    } catch {
      // The folder is hidden, and the next save to this path removes it.
    } finally {
      this.#callOffSweep?.();
    }
  }
}
