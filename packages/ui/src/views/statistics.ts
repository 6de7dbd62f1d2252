import { TASK_COLUMN, TASK_ROW_LENGTH, TASK_STATUSES } from "#plan";
import { byMeasure, type Measure, type StageState } from "../model/state.ts";
import type { Percentiles } from "./shapes.ts";

const SUCCEEDED = TASK_STATUSES.indexOf("succeeded");

/** A stage's rows only grow, until thinning replaces the array. */
const remembered = new WeakMap<number[], { length: number; percentiles: Record<Measure, Percentiles> | null }>();

/** Where each row starts. */
export function rowOffsets({ rows }: StageState): number[] {
  return Array.from({ length: rows.length / TASK_ROW_LENGTH }, (_, index) => index * TASK_ROW_LENGTH);
}

function compute(stage: StageState): Record<Measure, Percentiles> | null {
  const { rows, largest } = stage;
  const offsets = rowOffsets(stage).filter(at => rows[at + TASK_COLUMN.status] === SUCCEEDED);
  if (offsets.length === 0) return null;
  return byMeasure(measure => {
    const column = TASK_COLUMN[measure];
    const values = new Float64Array(offsets.map(at => rows[at + column])).sort();
    const rank = (share: number): number => values[Math.ceil(share * values.length) - 1];
    const max = largest[measure].value;
    return { min: values[0], p25: rank(0.25), median: rank(0.5), p75: rank(0.75), p95: rank(0.95), max };
  });
}

/** By nearest rank, over the tasks that succeeded. Null if none has. */
export function percentilesOf(stage: StageState): Record<Measure, Percentiles> | null {
  const { rows } = stage;
  if (remembered.get(rows)?.length !== rows.length) {
    remembered.set(rows, { length: rows.length, percentiles: compute(stage) });
  }
  return remembered.get(rows)!.percentiles;
}
