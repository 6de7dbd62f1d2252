import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { errorCode, explained } from "./errors.ts";
import type { Entry, FileSystem } from "./file-system.ts";
import { describeFile, LOCAL_ACCESS } from "./local-access.ts";
import { childOf, parentOf } from "./paths.ts";

const isMissing = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "");

async function explaining<T>(verb: string, path: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw explained(error, verb, path);
  }
}

// Synchronous, which lists a folder of many files several times faster than the thread pool does.
function stat(path: string): Entry | undefined {
  let stats: fs.BigIntStats;
  try {
    stats = fs.statSync(path, { bigint: true });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw explained(error, "read", path);
  }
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

function writeNew(path: string, text: string): boolean {
  try {
    if (text === "") {
      fs.writeFileSync(path, text, { flag: "wx" });
      return true;
    }
    // Linked into place, so that nobody sees half of it.
    const draft = childOf(parentOf(path), `.${randomUUID()}`);
    fs.writeFileSync(draft, text);
    try {
      fs.linkSync(draft, path);
    } finally {
      fs.rmSync(draft);
    }
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw explained(error, "write", path);
  }
}

async function flush(path: string): Promise<void> {
  const file = await fs.promises.open(path, "r");
  await file.sync().finally(() => file.close());
}

/** The disk of this process. */
export const LOCAL_FILES: FileSystem = {
  ...LOCAL_ACCESS,
  movesFolders: true,
  flush,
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
