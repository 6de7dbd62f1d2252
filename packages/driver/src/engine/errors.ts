import { HibanaError } from "#base";
import type { ErrorReport, ExecutorId, StageId } from "#plan";
import { describeFailure, type JobFailure, type TaskFault } from "#scheduler";

/** A task has failed for the last time. `report` is what its last attempt threw. */
export class TaskError extends Error implements TaskFault {
  override name = "TaskError";
  readonly report: ErrorReport;
  readonly stage: StageId;
  readonly partition: number;
  readonly attempts: number;
  readonly executor: ExecutorId;

  constructor({ report, stage, partition, attempts, executor }: TaskFault) {
    const times = attempts === 1 ? "" : ` ${attempts} times`;
    super(`${report.message} (partition ${partition} of stage ${stage} failed${times})`);
    this.report = report;
    this.stage = stage;
    this.partition = partition;
    this.attempts = attempts;
    this.executor = executor;
  }
}

/** Results that an action has already been given came from data that has since been recomputed differently. */
export class DataChangedError extends HibanaError {
  constructor() {
    super(describeFailure({ kind: "data-changed" }).message);
  }
}

/** A job was given only the end of its lineage, and has come to need the rest. */
export class LineageNeededError extends HibanaError {}

/** A partition of a local checkpoint is gone. */
export class CheckpointLostError extends HibanaError {}

export function errorOf(failure: JobFailure): Error {
  if (failure.kind === "task") return new TaskError(failure);
  if (failure.kind === "data-changed") return new DataChangedError();
  const { message } = describeFailure(failure);
  if (failure.kind === "checkpoint-lost") return new CheckpointLostError(message);
  return failure.kind === "lineage-needed" ? new LineageNeededError(message) : new HibanaError(message);
}

export function reportOf(error: unknown): ErrorReport {
  if (!(error instanceof Error)) return { name: "Error", message: String(error) };
  return { name: error.name, message: error.message, stack: error.stack, code: (error as NodeJS.ErrnoException).code };
}
