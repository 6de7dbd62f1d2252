// What tasks measure of a DataFrame's query. A query is cut into parts, each of which tasks run as one statement, and a
// part is a tree of steps.

export type QueryId = number;

export type QueryStepKind =
  "scan" | "filter" | "compute" | "explode" | "aggregate" | "window" | "sort" | "limit" | "join" | "output";

/** A column of a shuffle's rows that its keys are made from. */
export interface KeyColumn {
  position: number;
  label: string;
}

/** What a task needs to tell that its share of a shuffle is skewed, and by which keys. */
export interface ShuffleKeys {
  columns: KeyColumn[];
  /** Over the tasks that read the shuffle. */
  averageRows: number;
}

/** A step as a task knows it. `tables` are the indexes of the statement's inputs that its rows come from. */
export interface ProfiledStep {
  id: number;
  kind: QueryStepKind;
  tables: number[];
  /** Set for the scan of a shuffle by keys. */
  keys?: ShuffleKeys;
}

/** Asks a task to measure its statement. Each step comes after those that it reads. */
export interface ProfileRequest {
  query: QueryId;
  part: number;
  steps: ProfiledStep[];
}

/** What a step gave. It has no rows or bytes if DuckDB did its work in a way that does not show them. */
export interface StepFigures {
  rows?: number;
  bytes?: number;
  ms: number;
}

export interface TaskProfile {
  query: QueryId;
  part: number;
  partition: number;
  steps: (StepFigures & { id: number })[];
}
