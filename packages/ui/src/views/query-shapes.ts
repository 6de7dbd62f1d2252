// What /api/v1 answers about DataFrames' queries.
import type { ErrorReport, QueryId, QueryLabels, QueryPart, QueryStep } from "#plan";
import type { ApplicationHead, Finding, JobSummary, StageSummary, Timing } from "./shapes.ts";

export type { QueryPart, QueryStep };

export interface QuerySummary extends Omit<QueryLabels, "calls">, Timing {
  id: QueryId;
  /** The start of its text, or the names of its calls. */
  excerpt: string;
  /** The first line of its error. */
  failure?: string;
  jobs: number;
  slowestStep?: QueryStep;
}

export interface QueriesView extends ApplicationHead {
  queries: QuerySummary[];
}

export interface QueryView extends ApplicationHead {
  query: QuerySummary;
  calls: QueryLabels["calls"];
  error?: ErrorReport;
  parts: QueryPart[];
  omittedParts: number;
  jobs: JobSummary[];
  stages: StageSummary[];
  findings: Finding[];
}
