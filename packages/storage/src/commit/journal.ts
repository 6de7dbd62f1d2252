// The commit where folders cannot be moved, or only a part of one changes. Writing the journal decides it: a crash
// before leaves the old output untouched, and after it anyone can finish the steps, which may be repeated.
//
//   1. write _COMMITTING   2. remove _SUCCESS          3. publish each part   4. remove what is old
//   5. write _SUCCESS      6. remove the work folder   7. remove _COMMITTING
//
// The journal is also the lock. Others wait for its writer, and take over only if that is dead or slow. Two may then
// be at work, and the one behind must not touch the next commit's files. So each step first checks that the journal
// is still there, and the staged parts go before the journal does, which leaves a late copy nothing to copy.
import { setTimeout as sleep } from "node:timers/promises";
import { HibanaError } from "#base";
import type { StagedPart } from "#plan";
import { mapConcurrently } from "../concurrency.ts";
import type { Entry, FileSystem } from "../file-system.ts";
import { baseName, childOf } from "../paths.ts";
import { damagedError, JOURNAL_FILE, type Journal, journalIn, readJournal, writeJournal } from "./journal-file.ts";
import { type Commit, existsError, foldersOf, SUCCESS_FILE, stagingIn } from "./protocol.ts";
import { isAbandoned, isWorkFolder } from "./work-folder.ts";

const LONGEST_PAUSE_MS = 200;

/** The work folders of the commits that failed in this process, for which there is no use in waiting. */
const givenUp = new Set<string>();

/** Whether there is more at a path than the work folders of saves. */
export async function holdsOutput(files: FileSystem, output: string): Promise<boolean> {
  const entry = await files.stat(output);
  if (!entry || entry.kind === "file" || files.movesFolders) return entry !== undefined;
  return (await files.list(output)).some(child => !isWorkFolder(child.path));
}

async function replacedEntries(
  files: FileSystem,
  output: string,
  { replaces, superseded, parts }: Journal,
): Promise<Pick<Entry, "kind" | "path">[]> {
  if (replaces === "nothing") return [];
  const keptFiles = new Set([JOURNAL_FILE, SUCCESS_FILE, ...parts.map(part => part.name)].map(n => childOf(output, n)));
  const chains = parts.map(part => foldersOf(part.name).map(folder => childOf(output, folder)));
  const keptFolders = new Set(chains.flat());
  const searched =
    replaces === "all" ? [output, ...keptFolders] : [...new Set(chains.flatMap(chain => chain.slice(-1)))];
  const entries = (await mapConcurrently(searched, folder => files.list(folder))).flat();
  const old = entries.filter(
    ({ kind, path }) => !(kind === "file" ? keptFiles : keptFolders).has(path) && !isWorkFolder(path),
  );
  // In an object store, a file can have the same name as a folder.
  const hasNamesake = replaces === "all" && !files.movesFolders && (await files.stamp(output)) !== undefined;
  if (hasNamesake) return [...old, { kind: "file", path: output }];
  return [...old, ...superseded.map(name => ({ kind: "folder" as const, path: childOf(output, name) }))];
}

async function publish(files: FileSystem, from: string, to: string, { bytes }: StagedPart): Promise<void> {
  try {
    await files.move(from, to);
  } catch (error) {
    // It may have been published before a crash, or just now by someone else who finishes this commit.
    const published = await files.stat(to);
    if (published?.kind !== "file" || published.size !== bytes || (await files.stat(from))) throw error;
  }
}

/** Gives false if it stopped because the journal with that stamp has gone. Until `aloneUntil`, nobody takes over. */
async function apply(
  files: FileSystem,
  output: string,
  journal: Journal,
  stamp: string,
  aloneUntil = 0,
): Promise<boolean> {
  const work = childOf(output, journal.work);
  let hasGone = false;
  const isCurrent = async (): Promise<boolean> => {
    if (!hasGone && Date.now() >= aloneUntil && (await files.stamp(journalIn(output))) !== stamp) hasGone = true;
    return !hasGone;
  };
  const step = async (change: () => Promise<unknown>): Promise<unknown> => (await isCurrent()) && change();
  try {
    await step(() => files.remove({ kind: "file", path: childOf(output, SUCCESS_FILE) }));
    await mapConcurrently(journal.parts, part =>
      step(() => publish(files, childOf(stagingIn(work), part.staged), childOf(output, part.name), part)),
    );
    const old = await replacedEntries(files, output, journal);
    await mapConcurrently(old, entry => step(() => files.remove(entry, isCurrent)));
    await step(() => files.writeNew(childOf(output, SUCCESS_FILE), ""));
    await step(() => files.remove({ kind: "folder", path: work }));
    await step(() => files.remove({ kind: "file", path: journalIn(output) }));
  } catch (error) {
    if (!(await isCurrent().catch(() => true))) return false;
    givenUp.add(journal.work);
    throw new HibanaError(
      `A save to ${output} cannot be finished. ${(error as Error).message}\nIf its writer is still running, wait for it. ` +
        "Otherwise, once that is mended, the next program " +
        `that reads or saves the path finishes it, from the parts in ${work}. To give it up, remove ` +
        `${journalIn(output)} and overwrite the folder, which may hold both old and new parts.`,
      { cause: error },
    );
  }
  return !hasGone;
}

/** Sees the commit whose journal is in `output` to its end, if there is one. Another may have begun by then. */
export async function finishJournal(files: FileSystem, output: string): Promise<boolean> {
  let found = await readJournal(files, output);
  if (!found) return false;
  const deadline = Date.now() + files.commitPatienceMs;
  for (let pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const { journal, stamp }: NonNullable<typeof found> = found;
    if (Date.now() >= deadline || (journal && (isAbandoned(journal.work) || givenUp.has(journal.work)))) {
      if (!journal) throw damagedError(output);
      if (await apply(files, output, journal, stamp)) return true;
    } else {
      await sleep(pause);
    }
    if ((await files.stamp(journalIn(output))) === stamp) continue;
    found = await readJournal(files, output);
    if (!found || (journal && found.journal?.work !== journal.work)) return true;
  }
}

/** A save in the default mode deletes nothing, even if it has misjudged the folder. */
const REPLACED_BY = {
  error: "nothing",
  append: "nothing",
  "overwrite-partitions": "partitions",
  overwrite: "all",
} as const;

export async function commitByJournal({ files, output, work, mode, parts, superseded = [] }: Commit): Promise<void> {
  const journal: Journal = { work: baseName(work), replaces: REPLACED_BY[mode], superseded, parts };
  const staged = parts.map(part => childOf(stagingIn(work), part.staged));
  // The old data is about to go, so the new must be able to outlast a power cut.
  if (mode === "overwrite-partitions") await mapConcurrently(staged, files.flush);
  for (let isDecided = false; ; ) {
    while (await finishJournal(files, output));
    // The journal has gone without this process removing it. Whoever finished it has removed the staged parts too.
    if (isDecided && !(await mapConcurrently(staged, files.stamp)).some(Boolean)) return;
    const mustBeFirst: boolean = mode === "error" && !isDecided;
    if (mustBeFirst && (await holdsOutput(files, output))) throw existsError(output);
    const aloneUntil = Date.now() + files.commitPatienceMs / 2;
    if (await writeJournal(files, output, journal)) isDecided = true;
    // A write whose answer was lost is sent again, and then meets its own journal.
    const found = await readJournal(files, output);
    if (found?.journal?.work !== journal.work) continue;
    isDecided = true;
    // A whole commit may have come between the check and the journal.
    if (mustBeFirst && (await files.stamp(childOf(output, SUCCESS_FILE))) && Date.now() < aloneUntil) {
      await files.remove({ kind: "file", path: journalIn(output) });
      throw existsError(output);
    }
    if (await apply(files, output, journal, found.stamp, aloneUntil)) return;
  }
}
