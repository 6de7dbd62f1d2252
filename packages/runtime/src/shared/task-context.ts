import { AsyncLocalStorage } from "node:async_hooks";
import { HibanaError } from "#base";
import type { TaskFailure } from "#plan";

/** What the user's code can reach of a task: its context, its added files and its accumulators. */
interface VisibleTask {
  readonly context: TaskContext;
  readonly stage: { addedFile(name: string): string | undefined };
  readonly accumulators: {
    add<T>(scope: number, accumulator: number, value: T, merge: (total: T, value: T) => T): void;
  };
  readonly scope: number;
  lostInput: TaskFailure | undefined;
}

/** The task that this process is running. A slot runs one at a time, and a driver none. */
export const current: { task: VisibleTask | undefined } = { task: undefined };

/** One of `mapAsync`'s calls. They interleave, so each must carry what a task otherwise keeps in one place. */
export interface ConcurrentCall {
  task: VisibleTask;
  scope: number;
  context: TaskContext;
}

export const concurrentCalls: AsyncLocalStorage<ConcurrentCall> = new AsyncLocalStorage();

/** The present call, unless this is a callback that a call of an earlier task left behind, as in a pool's socket. */
export function concurrentCall(): ConcurrentCall | undefined {
  const call = concurrentCalls.getStore();
  return call?.task === current.task ? call : undefined;
}

/** What a function can know of the task that runs it. */
export interface TaskContext {
  readonly partitionId: number;
  readonly stageId: number;
  /** 0 on the first attempt at this partition. */
  readonly attemptNumber: number;
  readonly executorId: string;
  /** Aborted when the task is cancelled, or when a call of `mapAsync` runs out of time. Pass it to `fetch`. */
  readonly signal: AbortSignal;
}

export const TaskContext = {
  /**
   * The running task's context. On the driver there is none, and this gives `null`.
   * @example rdd.map(x => [TaskContext.get().partitionId, x])
   */
  get(): TaskContext {
    return concurrentCall()?.context ?? current.task?.context ?? (null as never);
  },
};

/** On the driver, the path of each file given to `addFile`, by name. */
export const driverFiles: Map<string, string> = new Map();

export const SparkFiles = {
  /**
   * The path of the local copy of a file given to `sc.addFile`.
   * @example rdd.map(x => x * Number(readFileSync(SparkFiles.get("rate.txt"), "utf8")))
   */
  get(name: string): string {
    const path = current.task ? current.task.stage.addedFile(name) : driverFiles.get(name);
    if (path !== undefined) return path;
    throw new HibanaError(`No file named "${name}" has been added. Call await sc.addFile(path) before the action.`);
  },
};
