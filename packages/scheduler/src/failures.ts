import type { Ending, ErrorReport } from "#plan";
import type { JobFailure } from "./interface.ts";

const mebibytes = (bytes: number): string =>
  `${(bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 2 })} MiB`;

/** Says why a job failed, and what to do about it. */
export function describeFailure(failure: JobFailure): ErrorReport {
  const advice = (message: string): ErrorReport => ({ name: "HibanaError", message });
  switch (failure.kind) {
    case "cancelled":
      return { name: "AbortError", message: "The job was cancelled." };
    case "task":
      return failure.report;
    case "data-changed":
      return advice(
        "Data that was lost came out differently when it was computed again, and this action had already used " +
          "results from the first version. Make the functions before the shuffle or cache deterministic (no " +
          "Math.random() or clock), or checkpoint() their output, and run the action again.",
      );
    case "lineage-needed":
      return advice("A cached block has gone, so the job must run again with the lineage that makes it.");
    case "checkpoint-lost":
      return advice(
        `Partition ${failure.lost.partition} of a localCheckpoint() is gone, because its executor was lost or the RDD ` +
          "was unpersisted, and it has no lineage to be computed from. Use checkpoint() for data that must " +
          "outlive an executor.",
      );
    case "inputs-lost":
      return advice(
        `Stage ${failure.stage} could not read its input ${failure.attempts} times in a row, though it was computed ` +
          `afresh each time (spark.stage.maxConsecutiveAttempts). The last cause: ${failure.message}. Check the ` +
          "executors' disks, and that executors can reach one another.",
      );
    case "results-too-large":
      return advice(
        `The results have reached ${mebibytes(failure.bytes)}, more than spark.driver.maxResultSize ` +
          `(${mebibytes(failure.limitBytes)}). Stream them with toLocalIterator(), save them to files, take fewer, ` +
          "or raise that setting.",
      );
    case "unschedulable":
      return advice(failure.reason);
  }
}

export function endingOf(failure: JobFailure | undefined): Ending {
  if (!failure) return { status: "succeeded" };
  const isCancelled = failure.kind === "cancelled" || failure.kind === "lineage-needed";
  return { status: isCancelled ? "cancelled" : "failed", error: describeFailure(failure) };
}
