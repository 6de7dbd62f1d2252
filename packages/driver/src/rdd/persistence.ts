import { HibanaError } from "#base";
import { badArgument } from "../arguments.ts";
import { StorageLevel } from "../storage-level.ts";
import { Joins } from "./joins.ts";

/** Keeping an RDD's records for later actions, and cutting its lineage. */
export abstract class Persistence<T> extends Joins<T> {
  /**
   * `persist(StorageLevel.MEMORY_ONLY)`.
   * @example const points = sc.textFile("points.txt").map(parse).cache();
   */
  cache(): this {
    return this.persist();
  }

  /**
   * Keeps each partition on the executor that first computes it, so that later actions read it. Returns this RDD.
   * @example rdd.persist(StorageLevel.MEMORY_AND_DISK_2)
   */
  persist(level: StorageLevel = StorageLevel.MEMORY_ONLY): this {
    if (!(level instanceof StorageLevel)) {
      throw badArgument("persist's level", "a StorageLevel, such as StorageLevel.MEMORY_AND_DISK", level);
    }
    const present = this.lineage.storageLevel;
    if (present !== StorageLevel.NONE && present !== level) {
      throw new HibanaError(`This RDD is already persisted as ${present}. Call unpersist() before choosing ${level}.`);
    }
    this.lineage.storageLevel = level;
    return this;
  }

  /**
   * Drops the kept partitions, and keeps no more. A local checkpoint stays, since it is the only copy. Returns this RDD.
   * @example points.unpersist();
   */
  unpersist(): this {
    this.lineage.storageLevel = StorageLevel.NONE;
    this.lineage.dropCache();
    return this;
  }

  /**
   * The level given to `persist`, or `StorageLevel.NONE`.
   * @example rdd.cache().getStorageLevel() === StorageLevel.MEMORY_ONLY // true
   */
  getStorageLevel(): StorageLevel {
    return this.lineage.storageLevel;
  }

  /**
   * Has the next action that uses this RDD save it under the checkpoint directory, and forget how it was made.
   * Returns this RDD.
   * @example sc.setCheckpointDir("checkpoints"); await ranks.checkpoint().count();
   */
  checkpoint(): this {
    const directory = this.application.checkpointDirectory;
    if (directory === null) throw new HibanaError("checkpoint() needs a folder. Call sc.setCheckpointDir(path) first.");
    this.lineage.checkpoint ??= { directory };
    return this;
  }

  /**
   * Like `checkpoint`, but keeps the records on the executors. It is faster, but losing an executor loses them for good,
   * unless the RDD is persisted at a `_2` level. Returns this RDD.
   * @example await ranks.localCheckpoint().count();
   */
  localCheckpoint(): this {
    this.lineage.checkpoint ??= {};
    return this;
  }

  /**
   * Whether a checkpoint of either kind has been made.
   * @example await rdd.checkpoint().count(); rdd.isCheckpointed() // true
   */
  isCheckpointed(): boolean {
    return this.lineage.isCheckpointed;
  }

  /**
   * Whether this RDD is marked for a local checkpoint.
   * @example rdd.localCheckpoint().isLocallyCheckpointed() // true
   */
  isLocallyCheckpointed(): boolean {
    return this.lineage.checkpoint !== undefined && this.lineage.checkpoint.directory === undefined;
  }

  /**
   * The folder that holds this RDD's checkpoint, or null if there is none.
   * @example console.log(rdd.getCheckpointFile());
   */
  getCheckpointFile(): string | null {
    return this.lineage.checkpoint?.path ?? null;
  }
}
