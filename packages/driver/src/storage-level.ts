import type { CachePolicy } from "#plan";

/**
 * Where a persisted RDD is kept. Records are always stored encoded, so the `_SER` forms and `OFF_HEAP` behave as
 * their plain forms do. Levels compare with `===`.
 * @example rdd.persist(StorageLevel.MEMORY_AND_DISK)
 */
export class StorageLevel {
  /** Not kept. */
  static readonly NONE: StorageLevel = new StorageLevel("NONE", false, false);
  /** Kept within the executor's memory budget. Past it, blocks are evicted and computed again when needed. */
  static readonly MEMORY_ONLY: StorageLevel = new StorageLevel("MEMORY_ONLY", true, false);
  static readonly MEMORY_ONLY_2: StorageLevel = new StorageLevel("MEMORY_ONLY_2", true, false, 2);
  static readonly MEMORY_ONLY_SER: StorageLevel = new StorageLevel("MEMORY_ONLY_SER", true, false);
  static readonly MEMORY_ONLY_SER_2: StorageLevel = new StorageLevel("MEMORY_ONLY_SER_2", true, false, 2);
  /** Kept within the memory budget, and on disk past it. */
  static readonly MEMORY_AND_DISK: StorageLevel = new StorageLevel("MEMORY_AND_DISK", true, true);
  static readonly MEMORY_AND_DISK_2: StorageLevel = new StorageLevel("MEMORY_AND_DISK_2", true, true, 2);
  static readonly MEMORY_AND_DISK_SER: StorageLevel = new StorageLevel("MEMORY_AND_DISK_SER", true, true);
  static readonly MEMORY_AND_DISK_SER_2: StorageLevel = new StorageLevel("MEMORY_AND_DISK_SER_2", true, true, 2);
  static readonly MEMORY_AND_DISK_DESER: StorageLevel = new StorageLevel("MEMORY_AND_DISK_DESER", true, true);
  /** Kept on disk, taking nothing from the memory budget. */
  static readonly DISK_ONLY: StorageLevel = new StorageLevel("DISK_ONLY", false, true);
  static readonly DISK_ONLY_2: StorageLevel = new StorageLevel("DISK_ONLY_2", false, true, 2);
  static readonly DISK_ONLY_3: StorageLevel = new StorageLevel("DISK_ONLY_3", false, true, 3);
  static readonly OFF_HEAP: StorageLevel = new StorageLevel("OFF_HEAP", true, true);

  readonly name: string;
  readonly useMemory: boolean;
  readonly useDisk: boolean;
  /** How many executors keep each block. */
  readonly replication: number;

  private constructor(name: string, useMemory: boolean, useDisk: boolean, replication = 1) {
    this.name = name;
    this.useMemory = useMemory;
    this.useDisk = useDisk;
    this.replication = replication;
    Object.freeze(this);
  }

  toString(): string {
    return this.name;
  }
}

export function cachePolicyOf(level: StorageLevel): CachePolicy | undefined {
  if (level === StorageLevel.NONE) return undefined;
  return { memory: level.useMemory, disk: level.useDisk, replicas: level.replication };
}
