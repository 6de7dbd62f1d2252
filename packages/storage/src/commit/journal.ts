// The commit where folders cannot be moved, or files are added to one. Writing the journal decides it: a crash before
// leaves the old output untouched, and after it anyone can finish the steps, which may be repeated.
//
//   1. write _COMMITTING   2. remove _SUCCESS   3. publish each part   4. remove what is old
//   5. write _SUCCESS      6. remove _COMMITTING
import { text } from "node:stream/consumers";
import { HibanaError } from "#base";
import type { StagedPart } from "#plan";
import { mapConcurrently } from "../concurrency.ts";
import type { Entry, FileSystem } from "../file-system.ts";
import { baseName, childOf, parentOf } from "../paths.ts";
import { chunksOf } from "../streams.ts";
import { type Commit, existsError, SUCCESS_FILE, stagingIn } from "./protocol.ts";
import { isWorkFolder } from "./work-folder.ts";

export const JOURNAL_FILE = "_COMMITTING";
const JOURNAL_VERSION = 1;

interface Journal {
  version: number;
  /** The name of the work folder, within the output. */
  work: string;
  keepsOld: boolean;
  parts: StagedPart[];
}

/** Whether there is more at a path than the work folders of saves. */
export async function holdsOutput(files: FileSystem, output: string): Promise<boolean> {
  const entry = await files.stat(output);
  if (!entry || entry.kind === "file" || files.movesFolders) return entry !== undefined;
  return (await files.list(output)).some(child => !isWorkFolder(child.path));
}

async function removeAllBut(files: FileSystem, output: string, names: string[]): Promise<void> {
  const kept = new Set([JOURNAL_FILE, SUCCESS_FILE, ...names].map(name => childOf(output, name)));
  const folders = new Set([output]);
  for (const path of kept) for (let up = parentOf(path); !folders.has(up); up = parentOf(up)) folders.add(up);
  const isKept = ({ kind, path }: Entry): boolean => (kind === "file" ? kept : folders).has(path) || isWorkFolder(path);
  const entries = (await mapConcurrently([...folders], folder => files.list(folder))).flat();
  // In an object store, a file can have the same name as a folder.
  const namesake = await files.stat(output);
  if (namesake?.kind === "file") entries.push(namesake);
  await mapConcurrently(
    entries.filter(entry => !isKept(entry)),
    entry => files.remove(entry),
  );
}

async function apply(files: FileSystem, output: string, journal: Journal): Promise<void> {
  const staging = stagingIn(childOf(output, journal.work));
  await files.remove({ kind: "file", path: childOf(output, SUCCESS_FILE) });
  await mapConcurrently(journal.parts, async ({ staged, name, bytes }) => {
    try {
      await files.move(childOf(staging, staged), childOf(output, name));
    } catch (error) {
      // It may have been published before a crash, or just now by someone else who finishes this commit.
      const published = await files.stat(childOf(output, name));
      if (published?.kind !== "file" || published.size !== bytes || (await files.stat(childOf(staging, staged)))) {
        throw error;
      }
    }
  });
  const names = journal.parts.map(part => part.name);
  if (!journal.keepsOld) await removeAllBut(files, output, names);
  await files.writeNew(childOf(output, SUCCESS_FILE), "");
  await files.remove({ kind: "file", path: childOf(output, JOURNAL_FILE) });
}

/** Whoever can write to the output can write a journal, so it must not name anything outside. */
function parseJournal(json: string, path: string): Journal {
  const isInside = (name: unknown): boolean =>
    typeof name === "string" && !name.split(/[/\\]/).some(s => /^\.{0,2}$/.test(s));
  try {
    const journal: Journal = JSON.parse(json);
    const names = [journal.work, ...journal.parts.flatMap(part => [part.staged, part.name])];
    if (journal.version === JOURNAL_VERSION && isWorkFolder(journal.work) && names.every(isInside)) return journal;
  } catch {}
  throw new HibanaError(
    `${path} marks an unfinished save, but is damaged or from a later version of hibana. Upgrade, or remove the folder.`,
  );
}

/** Finishes the commit whose journal is in `output`, if there is one. */
export async function finishJournal(files: FileSystem, output: string): Promise<boolean> {
  const entry = await files.stat(childOf(output, JOURNAL_FILE));
  if (entry?.kind !== "file") return false;
  const input = files.open(entry);
  const json = await text(chunksOf(input.range(0, entry.size))).finally(input.close);
  const journal = parseJournal(json, entry.path);
  await apply(files, output, journal);
  await files.remove({ kind: "folder", path: childOf(output, journal.work) });
  return true;
}

export async function commitByJournal({ files, output, work, mode, parts }: Commit): Promise<void> {
  const journal: Journal = { version: JOURNAL_VERSION, work: baseName(work), keepsOld: mode === "append", parts };
  do {
    await finishJournal(files, output);
    if (mode === "error" && (await holdsOutput(files, output))) throw existsError(output);
  } while (!(await files.writeNew(childOf(output, JOURNAL_FILE), JSON.stringify(journal))));
  await apply(files, output, journal);
}
