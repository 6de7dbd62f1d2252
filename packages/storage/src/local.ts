import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { errorCode, explained } from "./errors.ts";
import type { Entry, FileSystem } from "./file-system.ts";
import { describeFile, LOCAL_ACCESS } from "./local-access.ts";
import { childOf, isWindowsPath, parentOf } from "./paths.ts";

const isMissing = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "");

async function explaining<T>(verb: string, path: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw explained(error, verb, path);
  }
}

// Synchronous, which lists a folder of many files several times faster than the thread pool does.
function statsOf(path: string): fs.BigIntStats | undefined {
  try {
    return fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw explained(error, "read", path);
  }
}

function stat(path: string): Entry | undefined {
  const stats = statsOf(path);
  if (!stats) return undefined;
  if (stats.isDirectory()) return { kind: "folder", path };
  return { kind: "file", ...describeFile(path, stats), ...(stats.isFile() ? {} : { size: Number.NaN }) };
}

function list(folder: string): Entry[] {
  let names: string[];
  try {
    names = fs.readdirSync(folder);
  } catch (error) {
    if (isMissing(error)) return [];
    throw explained(error, "list", folder);
  }
  return names.map(name => {
    const path = childOf(folder, name);
    return stat(path) ?? { kind: "file", path, size: Number.NaN, version: "" };
  });
}

const LACKS_LINKS = ["EPERM", "ENOTSUP", "EOPNOTSUPP", "ENOSYS", "EISDIR"];

/** Linked into place, so that nobody sees half of it. exFAT and some network disks can only copy. */
function placeNew(draft: string, path: string): void {
  try {
    fs.linkSync(draft, path);
  } catch (error) {
    if (!LACKS_LINKS.includes(errorCode(error) ?? "")) throw error;
    fs.copyFileSync(draft, path, fs.constants.COPYFILE_EXCL);
  }
}

/** The kernel's own times move in ticks of milliseconds, which is too coarse for a stamp. */
function setExactTime(path: string): void {
  const seconds = (performance.timeOrigin + performance.now()) / 1000;
  try {
    fs.utimesSync(path, seconds, seconds);
  } catch {
    // Some disks let nobody set a time.
  }
}

function writeNew(path: string, text: string): boolean {
  const draft = childOf(parentOf(path), `.${randomUUID()}`);
  try {
    if (text === "") {
      fs.writeFileSync(path, text, { flag: "wx" });
      setExactTime(path);
    } else {
      // Flushed before it has its name, or a power cut could leave a commit that is empty.
      fs.writeFileSync(draft, text, { flush: true });
      setExactTime(draft);
      placeNew(draft, path);
    }
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw explained(error, "write", path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function stamp(path: string): string | undefined {
  const stats = statsOf(path);
  return stats && `${stats.ino}:${stats.size}:${stats.mtimeNs}`;
}

async function flush(path: string): Promise<void> {
  // Windows flushes only a file that is open for writing.
  const file = await fs.promises.open(path, isWindowsPath(path) ? "r+" : "r");
  await file.sync().finally(() => file.close());
}

const [OWNER_BITS, GROUP_BITS, PERMISSION_BITS] = [0o700, 0o070, 0o7777];

function copyPermissions(from: string, to: string): void {
  const [old, fresh] = [statsOf(from), statsOf(to)];
  if (!old?.isDirectory() || !fresh) return;
  let mode = (Number(old.mode) & PERMISSION_BITS) | OWNER_BITS;
  try {
    if (old.gid !== fresh.gid) fs.chownSync(to, -1, Number(old.gid));
  } catch {
    // What one group was allowed must not pass to another.
    mode &= ~GROUP_BITS;
  }
  // Some disks have one mode for all, and refuse chmod.
  if (mode !== (Number(fresh.mode) & PERMISSION_BITS)) fs.chmodSync(to, mode);
}

/** The disk of this process. */
export const LOCAL_FILES: FileSystem = {
  ...LOCAL_ACCESS,
  movesFolders: true,
  commitPatienceMs: 5000,
  flush,
  stamp: async path => stamp(path),
  copyPermissions: (from, to) => explaining("set the permissions of", to, () => copyPermissions(from, to)),
  stat: async path => stat(path),
  list: async folder => list(folder),
  makeFolder: path => explaining("create", path, () => void fs.mkdirSync(path, { recursive: true })),
  writeNew: async (path, text) => writeNew(path, text),
  move: (from, to) =>
    explaining("move", `${from} to ${to}`, () => {
      fs.mkdirSync(parentOf(to), { recursive: true });
      fs.renameSync(from, to);
    }),
  remove: ({ path }) =>
    explaining("remove", path, () => fs.promises.rm(path, { recursive: true, force: true, maxRetries: 3 })),
};
