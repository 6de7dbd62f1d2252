import type { PlanColumn, PlanExpression } from "#duckdb";
import type { Input } from "./flow.ts";

export interface ScanRequest {
  /** One for each field. */
  columns: PlanColumn[];
  needed: PlanColumn[];
  /** Those of the needed columns, or else the first: a table needs a column, even when only its rows are counted. */
  positions: number[];
  /** What the rows will be filtered by. A source may use them to read less, and need not. */
  conditions: PlanExpression[];
}

export interface Opened extends Pick<Input, "spec" | "from" | "bytes"> {
  partitions: number;
  step: string;
  isRepeatable: boolean;
  wideBytes?: number;
}
