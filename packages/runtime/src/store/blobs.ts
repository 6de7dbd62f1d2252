import type { BlobId, TaskFailure } from "#plan";
import { current } from "../shared/task-context.ts";
import type { SlotSetup } from "../slot-setup.ts";
import { isLostFile } from "./input-blocks.ts";

/** The outcome of a task whose files changed under it. The executor mends them, and the task runs again. */
export function damagedFiles(what: string): TaskFailure {
  const message = `${what} Something deletes or changes files in the executor's work folder, or its disk is failing. Name another folder with --work-dir (spark.local.dir in local mode).`;
  return { status: "failed", error: { name: "Error", message }, retryable: true, damaged: true };
}

/** If the error shows that a blob is damaged, fails the running task, even should the user's code catch it. */
export function blameBlob(blob: BlobId, error: unknown): unknown {
  if (current.task && isLostFile(error))
    current.task.lostInput ??= damagedFiles(`The copy of ${blob} is missing or damaged: ${(error as Error).message}.`);
  return error;
}

export function useBlob<T>(slot: SlotSetup, blob: BlobId, read: (path: string, name: string) => T): T {
  try {
    return read(slot.blobPath(blob), blob);
  } catch (error) {
    throw blameBlob(blob, error);
  }
}
