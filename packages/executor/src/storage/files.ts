import fs from "node:fs";
import path from "node:path";
import { STORED_NAME } from "#plan";

/** The path of a block or a blob. Names come from other processes, and must not lead out of the folder. */
export function storedPath(folder: string, name: string): string {
  if (!STORED_NAME.test(name)) throw new Error(`${JSON.stringify(name)} is not the name of a block or a blob`);
  return folder + path.sep + name;
}

export function writeFully(fd: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) written += fs.writeSync(fd, bytes, written);
}

export function makePrivateFolder(...parts: string[]): string {
  const folder = path.join(...parts);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** Makes those of the folders that are gone, and tells whether there were any. */
export function remakeFolders(folders: string[]): boolean {
  const missing = folders.filter(folder => !fs.existsSync(folder));
  for (const folder of missing) makePrivateFolder(folder);
  return missing.length > 0;
}

/** Removes a file in the background. One that cannot be removed goes later, with its application's folder. */
export function discard(file: string): void {
  fs.unlink(file, () => {});
}

/** Removes a folder. What cannot be removed now is left to the reaper, or to the next executor. */
export function discardFolder(folder: string): Promise<void> {
  return fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 2 }).catch(() => {});
}
