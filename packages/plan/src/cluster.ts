import { escapeRegExp } from "#base";
import type { ExecutorInfo } from "./messages.ts";

/** The variable that tells a driver on the cluster which submitted application it is. */
export const APPLICATION_ID_VARIABLE = "HIBANA_APPLICATION_ID";

/** The variable that tells it below which folder its files lie, each at the path that it had where it was submitted. */
export const UNPACKED_ROOT_VARIABLE = "HIBANA_UNPACKED_ROOT";

/** Gives each `file:line` below `root` the path that its author knows. Other paths stay, since they mean files here. */
export function asSubmitted(text: string, root: string | undefined): string {
  if (!root) return text;
  const forms = [root, encodeURI(root)].map(escapeRegExp);
  return text.replace(new RegExp(`(?:${forms.join("|")})(?=/[^\\n:'"]*:\\d)`, "g"), "");
}

export interface ExecutorSummary extends ExecutorInfo {
  /** A draining executor finishes what it runs, and takes nothing new. */
  state: "alive" | "draining" | "lost";
  /** As of its last heartbeat. */
  coresInUse: number;
  /** The size of its memory-level blocks. */
  cachedBytes: number;
  /** When it registered with this run of the master. Times count milliseconds from the Unix epoch. */
  joinedMs: number;
  /** Why it was lost. */
  reason?: string;
}

export interface ApplicationSummary {
  id: string;
  name: string;
  state: "waiting" | "running" | "finished" | "failed" | "killed";
  /** Whether its driver runs where it was started, or on the cluster. */
  deployMode: "client" | "cluster";
  coresInUse: number;
  submittedMs: number;
  endedMs?: number;
  /** Absent until its driver exits, and if it was killed or lost. */
  exitCode?: number;
  /** The executor that runs its driver, in cluster deploy mode. */
  executor?: string;
  /** Why it waits, or why it failed other than by its own exit code. */
  reason?: string;
}

/** What `hibana status --json` prints. Applications are in the order in which they came. */
export interface ClusterSummary {
  executors: ExecutorSummary[];
  applications: ApplicationSummary[];
}

export function hasEnded({ state }: Pick<ApplicationSummary, "state">): boolean {
  return state !== "waiting" && state !== "running";
}
