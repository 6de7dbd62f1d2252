import { types } from "node:util";
import { HibanaError } from "#base";
import type { ErrorReport, ExecutorId, JobLabels, StageId } from "#plan";
import { isCondition, sparkError } from "#schema";
import type { TaskError } from "../engine/errors.ts";

const MAX_FRAMES_SHOWN = 5;

/**
 * An action failed because one of its tasks did. The message is the task's own, with where it was thrown,
 * and `cause` is that error, with its class, its fields and its whole stack.
 * @example try { await rdd.count(); } catch (error) { if (error instanceof JobFailedError) console.log(error.partition); }
 */
export class JobFailedError extends HibanaError {
  override name = "JobFailedError";
  readonly stage: StageId;
  readonly partition: number;
  readonly attempts: number;
  readonly executor: ExecutorId;
  declare readonly cause: Error & { code?: string };

  /** @internal `stack` is the task's, in the coordinates of the user's source files. */
  constructor(
    { report, stage, partition, attempts, executor }: TaskError,
    stack: string,
    { label, callSite }: JobLabels,
    thrown?: unknown,
  ) {
    const { message } = report;
    const name = isCondition(report.code) ? "HibanaError" : report.name;
    const headline = name === "Error" || name === "HibanaError" ? message : `${name}: ${message}`;
    const times = attempts > 1 ? ` ${attempts} times` : "";
    const action = callSite ? `${label} at ${callSite}` : label;
    const place = `Partition ${partition} of stage ${stage} failed${times}, which ended ${action}.`;
    const cause = causeOf(thrown, report, stack);
    // A stack that mapping left alone has no frame of the user's, and a HibanaError needs none of the engine's.
    const frames = name === "HibanaError" && stack === report.stack ? [] : leadingFrames(stack);
    super([headline, ...frames, place].join("\n"), { cause });
    this.stage = stage;
    this.partition = partition;
    this.attempts = attempts;
    this.executor = executor;
  }
}

/** As in PySpark, a query's error has the same class wherever it arose. */
export function withQueryErrorClass(failure: JobFailedError): HibanaError {
  const { code } = failure.cause;
  return isCondition(code) ? sparkError(code, failure.message, { cause: failure }) : failure;
}

/** What the task threw, if that is an error. Otherwise an error with its fields. */
function causeOf(thrown: unknown, { name, message, code }: ErrorReport, stack: string): Error {
  const isError = thrown instanceof Error || types.isNativeError(thrown);
  const cause = isError ? thrown : Object.assign(new Error(message), { name }, thrown);
  for (const [key, value] of Object.entries({ stack, code })) {
    if (value === undefined || Reflect.get(cause, key) === value) continue;
    Object.defineProperty(cause, key, { value, enumerable: key === "code", writable: true, configurable: true });
  }
  return cause;
}

function leadingFrames(stack: string): string[] {
  const isInFile = (line: string): boolean => /^\s+at .*:\d+:\d+\)?$/.test(line) && !line.includes("node:");
  return stack.split("\n").filter(isInFile).slice(0, MAX_FRAMES_SHOWN);
}

/**
 * An action was cancelled.
 * @example rdd.count().catch(error => error instanceof JobCancelledError); sc.cancelAllJobs();
 */
export class JobCancelledError extends HibanaError {
  override name = "JobCancelledError";
}

function reportUncaught(error: Error): void {
  const isFatal = process.listenerCount("uncaughtException") === 0 && !process.hasUncaughtExceptionCaptureCallback();
  if (!isFatal || !(error instanceof HibanaError)) return;
  console.error(`${error.name}: ${error.message}`);
  process.exit(1);
}

/** When a HibanaError is about to end the process, shows its message in place of Node's dump. Handlers are left alone. */
export function reportUncaughtErrorsPlainly(): void {
  process.off("uncaughtExceptionMonitor", reportUncaught).on("uncaughtExceptionMonitor", reportUncaught);
}
