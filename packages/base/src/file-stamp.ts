import fs from "node:fs";

export const NO_FILE = "missing";

/** Text that differs once a file has been written to, replaced or deleted. */
export function fileStamp(file: string): string {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.mode}` : NO_FILE;
}
