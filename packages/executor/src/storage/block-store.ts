import fs from "node:fs";
import path from "node:path";
import type { BlockId, CachePolicy, NodeId, TaskId } from "#plan";
import type { BlockCache, CacheEntry } from "./block-cache.ts";
import { discard, storedPath } from "./files.ts";

/** One application's block files on one executor. */
export class BlockStore {
  readonly folder: string;
  readonly #cache: BlockCache;
  readonly #onEvicted: (block: BlockId) => void;
  readonly #cached = new Map<BlockId, CacheEntry>();

  constructor(folder: string, cache: BlockCache, onEvicted: (block: BlockId) => void) {
    this.folder = folder;
    this.#cache = cache;
    this.#onEvicted = onEvicted;
  }

  path(block: BlockId): string {
    return storedPath(this.folder, block);
  }

  /** Takes charge of a cached block that has just been written. Returns false if there was no room for it. */
  keep(block: BlockId, bytes: number, node: NodeId | undefined, policy: CachePolicy): boolean {
    const displace = (): void => {
      if (policy.disk) return;
      this.drop(block);
      this.#onEvicted(block);
    };
    const entry: CacheEntry = { owner: this, node, bytes, readers: 0, displace };
    this.#cached.set(block, entry);
    if (policy.memory && !this.#cache.admit(entry)) displace();
    return this.#cached.has(block);
  }

  has(block: BlockId): boolean {
    return this.#cached.has(block);
  }

  /** Keeps a cached block's file in place until the returned function is called. */
  hold(block: BlockId): () => void {
    const entry = this.#cached.get(block);
    if (!entry) return () => {};
    entry.readers++;
    this.#cache.touch(entry);
    return () => {
      if (--entry.readers === 0 && !this.#cached.has(block)) discard(this.path(block));
    };
  }

  drop(block: BlockId): void {
    const entry = this.#cached.get(block);
    this.#cached.delete(block);
    if (entry) this.#cache.remove(entry);
    if (!entry?.readers) discard(this.path(block));
  }

  /** For a task whose slot died before it could remove what it had written. */
  async dropWrittenBy(task: TaskId): Promise<void> {
    for (const name of await fs.promises.readdir(this.folder).catch(() => [])) {
      if (name.endsWith(`-${task}`)) discard(path.join(this.folder, name));
    }
  }

  /** Gives the application's part of the budget back. */
  close(): void {
    for (const entry of this.#cached.values()) this.#cache.remove(entry);
  }
}
