// A whole file system from the few things that every object store can do. Its folders are the prefixes of keys.
import type { Readable } from "node:stream";
import { once } from "#base";
import { ANY_VERSION, type ListedFile } from "#plan";
import { limiter, mapConcurrently } from "../concurrency.ts";
import type { Entry, FileSystem, InputFile } from "../file-system.ts";
import { keyOf, rootOf } from "../paths.ts";
import { streamedOutput } from "../streams.ts";
import type { Bytes } from "./download.ts";
import { doing, versionedInput } from "./faults.ts";
import { COMMIT_PATIENCE_MS, REQUESTS_AT_ONCE } from "./limits.ts";

export interface StoredObject {
  /** The path after the root, such as `logs/part-00000`. */
  key: string;
  size: number;
  /** Differs each time that the key is written, even with the same contents. */
  version: string;
  modifiedMs?: number;
}

export interface StoredFolder {
  /** With no slash at its end. */
  key: string;
  isFolder: true;
}

/**
 * What `sc.registerFileSystem` needs of a store. Each method must see what any process has written before it.
 * @example const store: ObjectStore = { head, list, read, write, writeNew, copy, delete: remove };
 */
export interface ObjectStore {
  /** What has just this key. Only a store with real folders gives one. */
  head(key: string): Promise<StoredObject | StoredFolder | undefined>;
  /** The objects and folders directly under a prefix, which is empty or ends with a slash. */
  list(prefix: string): AsyncIterable<StoredObject | StoredFolder>;
  /** The bytes from `start` up to `end`, or undefined if that version is no longer there. */
  read(object: StoredObject, start: number, end: number): Promise<Bytes | undefined>;
  write(key: string, body: Readable): Promise<void>;
  /** Writes in one step, or gives false if the key is taken. Of two calls at once, only one may succeed. */
  writeNew(key: string, bytes: Buffer): Promise<boolean>;
  /** Replaces `to` in one step. It fails, and leaves `to` alone, if `from` is missing. */
  copy(from: string, to: string): Promise<void>;
  /** Deletes an object, or a real folder that is empty. A missing one is no error. */
  delete(key: string): Promise<void>;
}

type Stored = StoredObject | StoredFolder;

const prefixOf = (key: string): string => key && `${key}/`;

function entryOf(root: string, stored: Stored): Entry {
  const path = `${root}/${stored.key}`;
  if ("isFolder" in stored) return { kind: "folder", path };
  return { kind: "file", path, size: stored.size, version: stored.version, modifiedMs: stored.modifiedMs };
}

export function objectFiles(store: ObjectStore): FileSystem {
  const limited = limiter(REQUESTS_AT_ONCE);
  const head = async (key: string): Promise<Stored | undefined> => (key ? limited(() => store.head(key)) : undefined);
  const under = (key: string, most = Infinity): Promise<Stored[]> =>
    limited(async () => {
      const found: Stored[] = [];
      for await (const stored of store.list(prefixOf(key))) if (found.push(stored) === most) break;
      return found;
    });

  async function stat(path: string): Promise<Entry | undefined> {
    const key = keyOf(path);
    const stored = await head(key);
    if (stored && ("isFolder" in stored || stored.size > 0)) return entryOf(rootOf(path), stored);
    // An empty object may only mark a folder.
    if ((await under(key, 1)).length > 0 || key === "") return { kind: "folder", path };
    return stored && entryOf(rootOf(path), stored);
  }

  async function list(folder: string): Promise<Entry[]> {
    const key = keyOf(folder);
    const all = (await under(key)).filter(stored => stored.key !== prefixOf(key));
    const folders = new Map(all.filter(stored => "isFolder" in stored).map(stored => [stored.key, stored]));
    const objects = all.filter(stored => "size" in stored && (stored.size > 0 || !folders.has(stored.key)));
    return [...folders.values(), ...objects].map(stored => entryOf(rootOf(folder), stored));
  }

  /** From the leaves up, since a real folder must be empty to go. */
  async function removeFolder(key: string, mayGoOn: () => Promise<boolean>): Promise<void> {
    const remove = async (key: string): Promise<unknown> => (await mayGoOn()) && limited(() => store.delete(key));
    const inside = await under(key);
    const folders = new Set(inside.flatMap(stored => ("isFolder" in stored ? stored.key : [])));
    await mapConcurrently([...folders], folder => removeFolder(folder, mayGoOn));
    const objects = inside.filter(stored => "size" in stored);
    await mapConcurrently(objects, object => remove(object.key));
    const own = await head(key);
    if (own && "isFolder" in own) await remove(key);
  }

  /** A table's log names files with no version, of which the one that is there is read. */
  function open(file: ListedFile): InputFile {
    const key = keyOf(file.path);
    const find = once(async () =>
      file.version === ANY_VERSION ? head(key) : { key, size: file.size, version: file.version },
    );
    return versionedInput(file, async (start, end) => {
      const object = await find();
      return object && "version" in object ? store.read(object, start, end) : undefined;
    });
  }

  return {
    movesFolders: false,
    commitPatienceMs: COMMIT_PATIENCE_MS,
    open,
    create: path => streamedOutput(body => doing("write", path, () => store.write(keyOf(path), body))),
    stat: path => doing("look up", path, () => stat(path)),
    async stamp(path) {
      const stored = await doing("look up", path, () => head(keyOf(path)));
      return stored && "version" in stored ? stored.version : undefined;
    },
    list: folder => doing("list", folder, () => list(folder)),
    writeNew: (path, text) => doing("write", path, () => store.writeNew(keyOf(path), Buffer.from(text))),
    move: (from, to) => doing("write", to, () => store.copy(keyOf(from), keyOf(to))),
    remove: ({ kind, path }, mayGoOn = async () => true) =>
      doing("remove", path, () => (kind === "file" ? store.delete(keyOf(path)) : removeFolder(keyOf(path), mayGoOn))),
    async makeFolder() {},
    async flush() {},
  };
}
