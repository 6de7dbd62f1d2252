import { AsyncLocalStorage } from "node:async_hooks";
import type { JobLabels } from "#plan";
import { JobCancelledError } from "./errors.ts";

export interface JobGroup {
  group?: string;
  description?: string;
  /** In place of the caller's line, for work that another process asked for. */
  callSite?: string;
}

interface RunningAction {
  readonly labels: JobLabels;
  cancel(reason: Error): void;
}

/** The labels that new actions get, and the running actions that they can cancel. */
export class JobControl {
  readonly running: Set<RunningAction> = new Set();
  readonly #everywhere: JobGroup = {};
  /** Costs nothing until `within` is first used. */
  readonly #scoped = new AsyncLocalStorage<JobGroup>();

  get current(): JobGroup {
    return this.#scoped.getStore() ?? this.#everywhere;
  }

  within<R>(group: JobGroup, work: () => R): R {
    return this.#scoped.run(group, work);
  }

  /** Cancels the running actions of one group, or all of them. */
  cancel(group?: string): void {
    const by = group === undefined ? "cancelAllJobs()" : `cancelJobGroup(${JSON.stringify(group)})`;
    for (const action of this.running) {
      if (group !== undefined && action.labels.group !== group) continue;
      action.cancel(new JobCancelledError(`${action.labels.label} was cancelled by ${by}.`));
    }
  }
}
