import type { BlobId, TaskId } from "#plan";
import type { Settings } from "#settings";

/** What a slot's process gives the runtime. */
export interface SlotSetup {
  executorId: string;
  settings: Settings;
  blocksDir: string;
  scratchDir: string;
  packagesDir: string;
  blobPath(id: BlobId): string;
  /** This slot's share of the executor's memory. */
  memoryBytes: number;
  callDriver(task: TaskId, method: string, argument: unknown): Promise<unknown>;
}
