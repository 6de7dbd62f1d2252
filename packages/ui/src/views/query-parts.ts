// From a job or a stage to the query that it ran for.
import type { JobId, QueryId, QueryPart, QueryStep, StageId, StageOperator, StageOutline } from "#plan";
import type { QueryState } from "../model/queries.ts";
import type { ApplicationState } from "../model/state.ts";

export interface PartOfQuery {
  query: QueryState;
  part: QueryPart;
}

interface Index {
  sequence: number;
  byStage: Map<StageId, PartOfQuery>;
  byJob: Map<JobId, QueryId>;
}

const indexes = new WeakMap<ApplicationState, Index>();

function indexOf(state: ApplicationState): Index {
  let index = indexes.get(state);
  if (index?.sequence === state.sequence) return index;
  index = { sequence: state.sequence, byStage: new Map(), byJob: new Map() };
  for (const query of Object.values(state.queries)) {
    for (const job of query.jobs) index.byJob.set(job, query.id);
    for (const part of query.parts) for (const stage of part.stages) index.byStage.set(stage, { query, part });
  }
  indexes.set(state, index);
  return index;
}

/** The last, if the stage ran several. */
export const partRunBy = (state: ApplicationState, stage: StageId): PartOfQuery | undefined =>
  indexOf(state).byStage.get(stage);

export const queryOfJob = (state: ApplicationState, job: JobId): QueryId | undefined => indexOf(state).byJob.get(job);

/** A step that is not its part's last, as a stage shows it. No node has a negative number. */
export const operatorOf = ({ id, label, isBroadcast }: QueryStep): StageOperator => ({
  node: -1 - id,
  label: isBroadcast ? `broadcast side: ${label}` : label,
  role: "computed",
  persisted: false,
});

/** The scheduler knows a part as one operator. This gives it a line for each step. */
export function withSteps(outline: StageOutline, { lastNode = Infinity, steps }: QueryPart): StageOutline {
  const at = outline.operators.findIndex(({ node }) => node >= lastNode);
  const whole = outline.operators[at];
  if (whole?.role !== "computed") return outline;
  const earlier = steps.slice(0, -1).map(operatorOf);
  const operators = outline.operators.toSpliced(at, 1, ...earlier, { ...whole, label: steps.at(-1)!.label });
  // A shuffle is named for the stage that writes it, and the steps say that it is read.
  const isShuffle = ({ node }: StageOperator): boolean => outline.reads.includes(node);
  return { ...outline, operators: operators.filter((operator, index) => index >= at || !isShuffle(operator)) };
}
