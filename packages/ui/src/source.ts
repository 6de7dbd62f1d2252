import type { ApplicationSummary, ExecutorSummary, JobId } from "#plan";
import type { OutputLine } from "./application-folder.ts";
import type { Metrics } from "./metrics.ts";
import type { ApplicationState } from "./model/state.ts";

export interface ApplicationListing extends Omit<ApplicationSummary, "state"> {
  /** `unfinished` is for a log with no ending: its application still runs, or was cut off. */
  state: ApplicationSummary["state"] | "unfinished";
}

/** What the pages are about: a cluster, one local application, or a folder of event logs. */
export interface Source {
  kind: "cluster" | "local" | "history";
  /** The master's URL, or the folder. */
  title: string;
  metrics?: Metrics;
  executors(): ExecutorSummary[];
  applications(): ApplicationListing[];
  application(id: string): ApplicationListing | undefined;
  /** Undefined until the application has sent events. */
  stateOf(id: string): ApplicationState | undefined;
  /** The end of what a submitted application's driver has printed. */
  driverOutput?(id: string): Promise<OutputLine[] | undefined>;
  /** False if the driver cannot be told. */
  cancelJob?(id: string, job: JobId): boolean;
}
