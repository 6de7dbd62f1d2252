// Shorter forms of the steps that `explain` prints, for the names of stages and jobs.
import { columnsIn, type Item, type PlanColumn, type PlanExpression, type StepName } from "#duckdb";

const MAX_NAMED = 6;

/** Such as "a, b, c and 20 more". */
export function listed(names: string[]): string {
  const distinct = [...new Set(names)];
  const more = distinct.length - MAX_NAMED;
  return distinct.slice(0, MAX_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export const filterLabel = (conditions: PlanExpression[]): string =>
  ["filter", listed(columnsIn(conditions).map(({ label }) => label))].filter(Boolean).join(" on ");

export const itemsLabel = (step: string, items: Item[]): string =>
  [step, listed(items.map(({ column }) => column.label))].filter(Boolean).join(": ");

export const computeLabel = (columns: string[]): string => `compute: ${listed(columns)}`;

/** A column that is only cast has the label of its input, and is mentioned only if there is nothing else. */
export function computeStep(items: Item[], inputs: PlanColumn[]): StepName {
  const given = new Set(inputs.map(({ label }) => label));
  const labels = items.map(({ column }) => column.label);
  const computes = labels.filter(label => !given.has(label));
  return { label: computeLabel(computes.length > 0 ? computes : labels), computes };
}

/** `explain` numbers the stages of one query, and the scheduler those of the application. */
export const withoutStageNumber = (step: string): string =>
  step.replace(/^read stage \d+$/, "read shuffle").replace(/^coalesce stage \d+$/, "coalesce");

/** Without the steps nested in it, a scan's columns, or the folders above its files. */
const plain = (step: string): string =>
  withoutStageNumber(step)
    .replace(/( with)?\n.*/s, "")
    .replace(/^(scan \w+ ).*\/(?=[^/]+ \(\d+ (of \d+ )?files?;)/, "$1")
    .replace(/(?<= files?); columns .*/s, ")");

export function stageLabel(steps: string[], ending: string, partitions: number): string {
  return [...new Set(steps.map(plain)), ending].join(", ") + (partitions === 1 ? " (on one partition)" : "");
}

/** Such as "scan parquet orders, broadcast inner join, partial aggregate". */
export function stageTitle(steps: string[], ending: string): string {
  const all = [...steps, ending].map(step => plain(step).split(/ (?:by|on|into|over|because) | \(|:/)[0]);
  const main = all.filter(step => !/^(filter|read shuffle|shuffle|gather|give \w+|keep for .*)$/.test(step));
  const names = [...new Set(main.length > 0 ? main : all)];
  return (names.length > 4 ? [names[0], "…", ...names.slice(-2)] : names).join(", ");
}
