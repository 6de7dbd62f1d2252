import type { NodeId } from "#plan";

/** A block that counts towards the memory budget. */
export interface CacheEntry {
  /** With `node`, tells which RDD the block belongs to. */
  owner: object;
  node: NodeId | undefined;
  bytes: number;
  /** Tasks that will read it, or are reading it. */
  readers: number;
  /** Called when it loses its place in the budget. */
  displace(): void;
}

/** Keeps the memory-level blocks of all applications within one budget. */
export class BlockCache {
  readonly budgetBytes: number;
  #usedBytes = 0;
  /** Least recently used first. */
  readonly #entries = new Set<CacheEntry>();

  constructor(budgetBytes: number) {
    this.budgetBytes = budgetBytes;
  }

  get usedBytes(): number {
    return this.#usedBytes;
  }

  /** Displaces older blocks to make room, or else displaces nothing and returns false. */
  admit(entry: CacheEntry): boolean {
    let excessBytes = this.#usedBytes + entry.bytes - this.budgetBytes;
    const victims: CacheEntry[] = [];
    for (const other of this.#entries) {
      if (excessBytes <= 0) break;
      // If an RDD's blocks displaced each other, a scan of one too large would always have just lost what it needs next.
      if (other.readers || (other.owner === entry.owner && other.node === entry.node)) continue;
      victims.push(other);
      excessBytes -= other.bytes;
    }
    if (excessBytes > 0) return false;
    for (const victim of victims) {
      this.remove(victim);
      victim.displace();
    }
    this.#entries.add(entry);
    this.#usedBytes += entry.bytes;
    return true;
  }

  touch(entry: CacheEntry): void {
    if (this.#entries.delete(entry)) this.#entries.add(entry);
  }

  remove(entry: CacheEntry): void {
    if (this.#entries.delete(entry)) this.#usedBytes -= entry.bytes;
  }
}
