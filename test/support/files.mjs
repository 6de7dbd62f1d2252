// Looks into folders that running processes are still changing.
import fs from "node:fs";
import path from "node:path";

/** The file or process that `act` needs may have gone since it was listed. */
export function unlessGone(act, otherwise) {
  try {
    return act();
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return otherwise;
    throw error;
  }
}

/** Everything under a folder. What goes while it looks is left out. */
export function entriesIn(folder) {
  return unlessGone(() => fs.readdirSync(folder, { withFileTypes: true }), []).flatMap(entry => {
    const found = { path: path.join(folder, entry.name), isFile: entry.isFile() };
    return entry.isDirectory() ? [found, ...entriesIn(found.path)] : [found];
  });
}

export const filesIn = folder => entriesIn(folder).flatMap(entry => (entry.isFile ? [entry.path] : []));

export const textsIn = folder => filesIn(folder).map(file => unlessGone(() => fs.readFileSync(file, "latin1"), ""));
