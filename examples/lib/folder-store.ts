// A file system of your own. This one keeps each object as a file in one flat folder, which every machine has mounted.
import { randomUUID } from "node:crypto";
import fs from "node:fs/promises";
import path from "node:path";
import type { ObjectStore, StoredObject } from "hibana";

export function folderStore(folder: string): ObjectStore {
  const fileOf = (key: string): string => path.join(folder, `object-${encodeURIComponent(key)}`);
  const ignoring = (code: string) => (error: NodeJS.ErrnoException) =>
    error.code === code ? undefined : Promise.reject(error);

  /** Writes aside and then puts in place, so that nobody sees half an object. */
  async function drafting<T>(fill: (draft: string) => Promise<void>, place: (draft: string) => Promise<T>): Promise<T> {
    const draft = path.join(folder, randomUUID());
    try {
      await fill(draft);
      // The disk's own clock is too coarse to tell two writings apart.
      const seconds = (performance.timeOrigin + performance.now()) / 1000;
      await fs.utimes(draft, seconds, seconds);
      return await place(draft);
    } finally {
      await fs.rm(draft, { force: true });
    }
  }

  async function head(key: string): Promise<StoredObject | undefined> {
    const stats = await fs.stat(fileOf(key)).catch(ignoring("ENOENT"));
    return stats && { key, size: stats.size, version: `${stats.mtimeMs}`, modifiedMs: stats.mtimeMs };
  }

  return {
    head,
    async *list(prefix) {
      const keys = (await fs.readdir(folder)).flatMap(name =>
        name.startsWith("object-") ? decodeURIComponent(name.slice(7)) : [],
      );
      for (const key of keys.filter(key => key.startsWith(prefix))) {
        const slash = key.indexOf("/", prefix.length);
        const found = slash < 0 ? await head(key) : { key: key.slice(0, slash), isFolder: true as const };
        if (found) yield found;
      }
    },
    async read({ key, version }, start, end) {
      const file = await fs.open(fileOf(key)).catch(ignoring("ENOENT"));
      if (file && `${(await file.stat()).mtimeMs}` === version) return file.createReadStream({ start, end: end - 1 });
      await file?.close();
      return undefined;
    },
    write: (key, body) =>
      drafting(
        draft => fs.writeFile(draft, body),
        draft => fs.rename(draft, fileOf(key)),
      ),
    async writeNew(key, bytes) {
      const link = (draft: string) => fs.link(draft, fileOf(key)).then(() => true, ignoring("EEXIST"));
      return (await drafting(draft => fs.writeFile(draft, bytes), link)) ?? false;
    },
    copy: (from, to) =>
      drafting(
        draft => fs.copyFile(fileOf(from), draft),
        draft => fs.rename(draft, fileOf(to)),
      ),
    delete: key => fs.rm(fileOf(key), { force: true }),
  };
}
