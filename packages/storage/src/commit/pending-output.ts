import { randomBytes } from "node:crypto";
import { HibanaError } from "#base";
import type { StagedPart } from "#plan";
import type { FileSystem } from "../file-system.ts";
import { baseName, childOf, parentOf } from "../paths.ts";
import { commitByJournal, finishJournal, holdsOutput, JOURNAL_FILE } from "./journal.ts";
import { type Commit, existsError, type SaveMode, stagingIn } from "./protocol.ts";
import { statCommitted } from "./recovery.ts";
import { commitBySwap, finishSwap, newOutputIn, oldOutputIn } from "./swap.ts";
import { sweepAtDeath } from "./sweeper.ts";
import { besideName, besideWhich, insideName, isAbandoned } from "./work-folder.ts";

/** Whether a finished output, or anything else, is at a path. */
export async function outputExists(files: FileSystem, output: string): Promise<boolean> {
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
    this.#inside = !files.movesFolders || (mode === "append" && exists);
    this.#work = this.#inside ? childOf(output, insideName()) : childOf(parentOf(output), besideName(output));
    this.staging = stagingIn(this.#work);
  }

  static async begin(files: FileSystem, output: string, mode: SaveMode): Promise<PendingOutput> {
    const exists = await outputExists(files, output);
    if (exists && mode === "error") throw existsError(output);
    const pending = new PendingOutput(files, output, mode, exists);
    await pending.#removeAbandoned();
    await files.makeFolder(pending.staging).catch(error => {
      if (!(error instanceof HibanaError)) throw error;
      throw new HibanaError(error.message.replace(pending.staging, () => output));
    });
    return pending;
  }

  /** Has the work folder removed if this process ends before `close`, unless recovery may need it then. */
  sweepIfInterrupted(): void {
    if (process.platform === "win32") return;
    this.#callOffSweep =
      this.#files.removeAtDeath?.(this.#work) ??
      sweepAtDeath(
        this.#work,
        this.#inside ? [childOf(this.#output, JOURNAL_FILE)] : [oldOutputIn(this.#work), newOutputIn(this.#work)],
      );
  }

  /** Tidying is a courtesy, so what cannot be listed or removed is left. */
  async #removeAbandoned(): Promise<void> {
    const owner = this.#inside ? undefined : baseName(this.#output);
    for (const entry of await this.#files.list(parentOf(this.#work)).catch(() => [])) {
      if (besideWhich(entry.path) === owner && isAbandoned(entry.path)) await this.#files.remove(entry).catch(() => {});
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

  async commit(parts: StagedPart[]): Promise<void> {
    await this.#checkStaged(parts);
    // Appended parts need names that no earlier save has used.
    const tag = this.#mode === "append" ? `-${randomBytes(8).toString("hex")}` : "";
    const named = parts.map(part => ({ ...part, name: part.name.replace(/(?=(\.[^/]*)?$)/, tag) }));
    const commit = { files: this.#files, output: this.#output, work: this.#work, mode: this.#mode, parts: named };
    this.#commitStarted = true;
    // A journal could reach a remote store after the sweeper had looked for one, and then name parts that are gone.
    if (this.#files.removeAtDeath) this.#callOffSweep?.();
    if (this.#inside) return commitByJournal(commit);
    if (await commitBySwap(commit)) return;
    if (this.#mode !== "append") throw existsError(this.#output);
    await this.#appendInstead(commit);
  }

  /** Another save has made the output since this one began. */
  async #appendInstead(commit: Commit): Promise<void> {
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
      if (this.#commitStarted && this.#inside && (await files.stat(childOf(this.#output, JOURNAL_FILE)))) return;
      if (this.#commitStarted && !this.#inside) await finishSwap(files, this.#work, this.#output);
      await files.remove({ kind: "folder", path: this.#work });
    } catch {
      // The folder is hidden, and the next save to this path removes it.
    } finally {
      this.#callOffSweep?.();
    }
  }
}
