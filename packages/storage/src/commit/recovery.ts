// Whoever looks at a path first finishes any commit that was interrupted there, and so never sees half of one.
import { HibanaError } from "#base";
import type { Entry, FileSystem } from "../file-system.ts";
import { baseName, childOf, parentOf } from "../paths.ts";
import { finishJournal } from "./journal.ts";
import { JOURNAL_FILE } from "./journal-file.ts";
import { finishSwap } from "./swap.ts";
import { besideWhich } from "./work-folder.ts";

export async function listCommitted(files: FileSystem, folder: string): Promise<Entry[]> {
  const entries = await files.list(folder);
  let finished = false;
  for (const { path } of entries) {
    const output = besideWhich(path);
    if (output && (await finishSwap(files, path, childOf(folder, output)))) finished = true;
    if (baseName(path) === JOURNAL_FILE && (await finishJournal(files, folder))) finished = true;
  }
  return finished ? files.list(folder) : entries;
}

export async function statCommitted(files: FileSystem, path: string): Promise<Entry | undefined> {
  const entry = await files.stat(path);
  const parent = parentOf(path);
  if (entry || !files.movesFolders || parent === path || !(await statCommitted(files, parent))) return entry;
  // A folder that cannot be listed, or another user's work folder, holds nothing for us to finish.
  await listCommitted(files, parent).catch(() => {});
  return files.stat(path);
}

/** A user may be allowed into a partition, but not into the folders above it. Any other failure may pass, and is thrown. */
export const stampIfAllowed = (files: FileSystem, path: string): Promise<string | undefined> =>
  files.stamp(path).catch(error => (error instanceof HibanaError ? undefined : Promise.reject(error)));
