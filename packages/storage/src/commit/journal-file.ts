// The file that decides a commit, in each of its versions.

import { HibanaError } from "#base";
import type { StagedPart } from "#plan";
import type { FileSystem } from "../file-system.ts";
import { childOf } from "../paths.ts";
import { readWhole } from "../whole-files.ts";
import { isWorkFolder } from "./work-folder.ts";

export const JOURNAL_FILE = "_COMMITTING";
const JOURNAL_VERSION = 2;

const REPLACED = ["nothing", "partitions", "all"] as const;

export interface Journal {
  /** The name of the work folder, within the output. No two commits have the same. */
  work: string;
  /** What goes of the old output. The partitions are the folders that get a part. */
  replaces: (typeof REPLACED)[number];
  /** Folders that go too: partitions that are emptied, and other spellings of those that are replaced. */
  superseded: string[];
  parts: StagedPart[];
}

/** One writing of the journal's file. Without `journal` it is cut short, or is being written. */
export interface FoundJournal {
  stamp: string;
  journal?: Journal;
}

export const journalIn = (output: string): string => childOf(output, JOURNAL_FILE);

export function damagedError(output: string): HibanaError {
  return new HibanaError(
    `${journalIn(output)} marks an unfinished save, but is damaged or from a later version of hibana. Upgrade; or ` +
      "remove that file and overwrite the folder, which may hold only a part of the save.",
  );
}

/** Whoever can write to the output can write a journal, so it must not name anything outside. */
function parseJournal(json: string, output: string): Journal | undefined {
  const isInside = (name: unknown): boolean =>
    typeof name === "string" && !name.split(/[/\\]/).some(s => /^\.{0,2}$/.test(s));
  try {
    const { version, work, parts, keepsOld, replaces, superseded = [] } = JSON.parse(json);
    const journal: Journal = {
      work,
      parts,
      superseded,
      replaces: version === 1 ? (keepsOld ? "nothing" : "all") : replaces,
    };
    const names = [work, ...superseded, ...journal.parts.flatMap(part => [part.staged, part.name])];
    const isKnown = [1, JOURNAL_VERSION].includes(version) && REPLACED.includes(journal.replaces);
    if (isKnown && isWorkFolder(work) && names.every(isInside)) return journal;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
  }
  throw damagedError(output);
}

export async function readJournal(files: FileSystem, output: string): Promise<FoundJournal | undefined> {
  const path = journalIn(output);
  const read = async (): Promise<string> => {
    const entry = await files.stat(path);
    return entry?.kind === "file" ? String(await readWhole(files, entry)) : "";
  };
  // The next commit may write its own journal meanwhile, which the stamps show.
  for (let stamp = await files.stamp(path); stamp !== undefined; ) {
    const [json] = await Promise.allSettled([read()]);
    const now = await files.stamp(path);
    if (now === stamp) {
      if (json.status === "rejected") throw json.reason;
      return { stamp, journal: parseJournal(json.value, output) };
    }
    stamp = now;
  }
  return undefined;
}

/** Gives false if another commit is under way. */
export const writeJournal = (files: FileSystem, output: string, journal: Journal): Promise<boolean> =>
  files.writeNew(journalIn(output), JSON.stringify({ version: JOURNAL_VERSION, ...journal }));
