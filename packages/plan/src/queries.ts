// What the driver tells of a DataFrame's query. See profiles.ts for its parts and steps.
import type { JobId } from "./events.ts";
import type { NodeId } from "./graph.ts";
import type { QueryId, QueryStepKind, StepFigures } from "./profiles.ts";
import type { ErrorReport, StageId } from "./tasks.ts";

/** Its figures are totals over the partitions that have been computed, each counted once. */
export interface QueryStep extends StepFigures {
  id: number;
  kind: QueryStepKind;
  label: string;
  /** The steps that it reads, of its own part or an earlier one. */
  inputs: number[];
  /** Whether every task computes all of it. Its rows and bytes are then one task's. */
  isBroadcast?: boolean;
  /** The most that it took in one task. */
  longestMs: number;
}

export interface QueryPart {
  id: number;
  /** A few words for its main steps. */
  title: string;
  partitions: number;
  computedPartitions: number;
  /** The stages that ran it. */
  stages: StageId[];
  /** The last of the nodes that compute its branches, once it has been planned. */
  lastNode?: NodeId;
  steps: QueryStep[];
}

/** A call that the user made to build a query. */
export interface QueryCall {
  method: string;
  callSite?: string;
  /** What `sql` was given. */
  text?: string;
}

export interface QueryLabels {
  /** The action, such as `collect`. */
  label: string;
  callSite?: string;
  description?: string;
  /** In the order in which they were made. */
  calls: QueryCall[];
}

export interface QueryProgress {
  status: "running" | "succeeded" | "failed" | "cancelled";
  endedMs?: number;
  error?: ErrorReport;
  jobs: JobId[];
  parts: QueryPart[];
  /** How many later parts are left out. */
  omittedParts: number;
}

export type QueryEvent =
  | ({ type: "query-started"; query: QueryId } & QueryLabels)
  /** It has only the parts that have changed. */
  | ({ type: "query-changed"; query: QueryId } & QueryProgress);

export const slowestStep = (parts: QueryPart[]): QueryStep | undefined =>
  parts.flatMap(({ steps }) => steps.filter(({ ms }) => ms > 0)).sort((a, b) => b.ms - a.ms)[0];
