import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { HibanaError, stateOfOwner } from "#base";
import { LIFE_SIGN } from "../reaper.ts";
import { discardFolder, makePrivateFolder } from "./files.ts";

/** Holds the host's name, because only its own host can tell whether a folder's owner lives. */
const prefix = (): string => `hibana-${os.hostname().replace(/\W/g, "_")}-`;

/** Makes a folder that only this user can enter, named for this process. */
export function makeWorkFolder(workDir: string): string {
  try {
    return fs.mkdtempSync(path.join(makePrivateFolder(path.resolve(workDir)), `${prefix()}${process.pid}-`));
  } catch (error) {
    throw new HibanaError(
      `Cannot make a work folder in ${workDir} (${(error as Error).message}). Name another with --work-dir, or with spark.local.dir in local mode.`,
    );
  }
}

/** Removes the folders of executors that died together with their reapers, as when a container is killed. */
export async function clearLeftovers(workDir: string): Promise<void> {
  const pattern = new RegExp(`^${prefix()}(\\d+)-\\w{6}$`);
  for (const name of await fs.promises.readdir(workDir).catch(() => [])) {
    const pid = pattern.exec(name)?.[1];
    const folder = path.join(workDir, name);
    if (pid && isAbandoned(folder, Number(pid))) await discardFolder(folder);
  }
}

function isAbandoned(folder: string, pid: number): boolean {
  const stats = fs.lstatSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory() || (process.getuid && stats.uid !== process.getuid())) return false;
  const sign = { path: path.join(folder, LIFE_SIGN), heldBy: "watcher" } as const;
  return stateOfOwner({ pid, isOnThisHost: true, seenAtMs: stats.mtimeMs, sign }) === "dead";
}
