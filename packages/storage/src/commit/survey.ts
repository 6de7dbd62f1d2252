// A listing takes many requests, and a commit may come between them. Every commit removes _SUCCESS before its first
// change and writes a new one after its last, so a listing is whole if it began and ended with the same _SUCCESS.
import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import { mapConcurrently } from "../concurrency.ts";
import type { Entry, FileSystem } from "../file-system.ts";
import { tablesAbove } from "../partition-folders.ts";
import { baseName, childOf } from "../paths.ts";
import { finishJournal } from "./journal.ts";
import { JOURNAL_FILE, journalIn } from "./journal-file.ts";
import { tagOf } from "./part-names.ts";
import { SUCCESS_FILE } from "./protocol.ts";
import { listCommitted, stampIfAllowed, statCommitted } from "./recovery.ts";
import { isWorkFolder } from "./work-folder.ts";

const MAX_LISTINGS = 100;

const marksOutput = ({ path }: Entry): boolean =>
  [SUCCESS_FILE, JOURNAL_FILE].includes(baseName(path)) || isWorkFolder(path);

/** One try at a listing, which remembers the state of each output that it came upon. */
export class Survey {
  readonly #watched = new Map<string, { files: FileSystem; stamp: Promise<string | undefined> }>();
  #metCommit = false;

  async #stampOf(files: FileSystem, folder: string): Promise<string | undefined> {
    const stamp = await stampIfAllowed(files, childOf(folder, SUCCESS_FILE));
    if (stamp) return stamp;
    if (await stampIfAllowed(files, journalIn(folder))) {
      this.#metCommit = true;
      await finishJournal(files, folder);
    }
    if (files.movesFolders) await statCommitted(files, folder);
    return stampIfAllowed(files, childOf(folder, SUCCESS_FILE));
  }

  /** Call it before looking into a folder that the user named. */
  async watch(files: FileSystem, folder: string): Promise<void> {
    for (const output of [...tablesAbove(folder), folder]) {
      if (!this.#watched.has(output)) this.#watched.set(output, { files, stamp: this.#stampOf(files, output) });
      await this.#watched.get(output)!.stamp;
    }
  }

  /** Most folders below a named one are not outputs themselves, and cost no more than their listing. */
  async list(files: FileSystem, folder: string): Promise<Entry[]> {
    const wasWatched = this.#watched.has(folder);
    await this.#watched.get(folder)?.stamp;
    const entries = await listCommitted(files, folder);
    if (wasWatched || (entries.length > 0 && !entries.some(marksOutput))) return entries;
    await this.watch(files, folder);
    return listCommitted(files, folder);
  }

  async isWhole(): Promise<boolean> {
    const same = await mapConcurrently(
      [...this.#watched],
      async ([folder, { files, stamp }]) => (await stamp) === (await this.#stampOf(files, folder)),
    );
    return !this.#metCommit && !same.includes(false);
  }
}

/**
 * Appends may come faster than a large table is listed. Each of which the earlier listing saw a part was over before
 * the later one began, so those are whole in it. Gives nothing if more has happened than appends.
 */
function wholeAppends<T extends { file: ListedFile }>(earlier: T[], later: T[]): T[] | undefined {
  const keyOf = ({ file }: T): string => `${file.path}\0${file.version}`;
  const [before, after] = [new Set(earlier.map(keyOf)), new Set(later.map(keyOf))];
  const added = later.filter(found => !before.has(keyOf(found)));
  if (earlier.some(found => !after.has(keyOf(found))) || added.some(({ file }) => !tagOf(file.path))) return undefined;
  const begun = new Set(earlier.map(({ file }) => tagOf(file.path)));
  return later.filter(found => before.has(keyOf(found)) || begun.has(tagOf(found.file.path)));
}

/** Lists as often as it takes to see all or none of each commit. `subject` names the paths. */
export async function listWhole<T extends { file: ListedFile }>(
  subject: string,
  list: (survey: Survey) => Promise<T[]>,
): Promise<T[]> {
  let earlier: T[] = [];
  for (let tries = 0; tries < MAX_LISTINGS; tries++) {
    const survey = new Survey();
    const [outcome] = await Promise.allSettled([list(survey)]);
    const isWhole = await survey.isWhole();
    if (outcome.status === "rejected") {
      if (isWhole || tries === MAX_LISTINGS - 1) throw outcome.reason;
      earlier = [];
      continue;
    }
    const whole = isWhole ? outcome.value : earlier.length > 0 && wholeAppends(earlier, outcome.value);
    if (whole) return whole;
    earlier = outcome.value;
  }
  throw new HibanaError(`${subject} is overwritten faster than it can be listed. Read it when the saves pause.`);
}
