import type { ErrorReport, TaskFailure } from "#plan";
import { MB } from "./memory.ts";
import type { SlotEnd, SlotShape } from "./slot/process.ts";

export const WITHDRAWN: TaskFailure = { status: "withdrawn" };

const MEMORY_ADVICE =
  "Use more partitions, hold less in the task's own variables, or give the executor more memory (--memory, or spark.executor.memory in local mode).";

const megabytes = (bytes: number): string => `${Math.round(bytes / MB)} MB`;

export function failed(error: ErrorReport, retryable = true): TaskFailure {
  return { status: "failed", error, retryable };
}

/** For an error of the executor's own, met while it gathered a task's input. */
export function failedToPrepare(thrown: unknown): TaskFailure {
  const { name, message, code } = thrown as NodeJS.ErrnoException;
  return failed({ name, message: `The executor could not store the task's input: ${message}`, code });
}

/** Why the task that was running in a slot did not finish. */
export function describeSlotEnd(end: SlotEnd, shape: SlotShape): ErrorReport {
  const outOfMemory = (how: string): ErrorReport => ({
    name: "OutOfMemoryError",
    message: `The task ran out of memory: ${how}. ${MEMORY_ADVICE}`,
  });
  switch (end.cause) {
    case "heap-full":
      return outOfMemory(
        `it filled its heap of ${shape.memory.heapMb} MB, or outgrew the largest array or table that V8 allows`,
      );
    case "over-memory":
      return outOfMemory(
        `it held ${megabytes(end.usedBytes)}, which took the executor past its ${megabytes(end.limitBytes)}`,
      );
    case "exit":
      return {
        name: "Error",
        message: `The task ended its process with process.exit(${end.code}). Return or throw instead.`,
      };
    case "signal": {
      const hint =
        end.signal === "SIGKILL" ? " The system does that when the machine or the container is out of memory." : "";
      return { name: "Error", message: `The task's process was killed by ${end.signal}.${hint}` };
    }
    case "no-start":
      return { name: "Error", message: `The executor could not start a process for the task: ${end.reason}` };
  }
}

/** Says plainly that a disk is full, which Node's message leaves to an error code. */
export function explainFullDisk(error: ErrorReport, workFolder: string): ErrorReport {
  if (error.code !== "ENOSPC" && error.code !== "EDQUOT") return error;
  const advice = `Shuffles, spills and cached blocks are kept in ${workFolder}. Free some space, or move them with --work-dir (spark.local.dir in local mode).`;
  return { ...error, message: `The disk is full (${error.message}). ${advice}` };
}
