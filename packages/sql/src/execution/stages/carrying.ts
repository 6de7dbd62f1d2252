// A query that only filters an RDD and computes columns often gives some of its strings back unchanged. Those need not
// pass through DuckDB: it gets a number for each row, and the task looks the strings up by the numbers that come out.

import { bareColumn, PlanColumn, type PlanTree, passed, project, type Subplan } from "#duckdb";
import type { CarriedColumn } from "#plan";
import type { SourceTable } from "../sources.ts";

/** The relation with the row's number in place of each column that can be carried, and which those are. */
export function withRowNumbers(relation: Subplan, tables: SourceTable[]): [Subplan, CarriedColumn[]] {
  const steps: (PlanTree & { kind: "project" | "filter" })[] = [];
  let scan = relation.node;
  for (; scan.kind === "project" || scan.kind === "filter"; scan = scan.input) steps.push(scan);
  if (scan.kind !== "scan") return [relation, []];
  const { origin, fields } = tables.find(({ id }) => id === scan.source)!;
  if (origin.kind !== "records" || origin.rows !== undefined) return [relation, []];

  const sourceOf = (output: PlanColumn): PlanColumn | undefined =>
    steps.reduce<PlanColumn | undefined>((column, step) => {
      const item = step.kind === "project" && step.items.find(item => item.column === column);
      return item ? bareColumn(item.expression) : column;
    }, output);
  const carried = relation.outputs
    .map((column, output) => ({ output, position: scan.columns.indexOf(sourceOf(column)!) }))
    .filter(({ position }) => fields[position]?.type.kind === "string");
  if (carried.length === 0) return [relation, []];

  const number = new PlanColumn("row");
  const node = steps.reduceRight<PlanTree>(
    (input, step) =>
      step.kind === "project"
        ? project(input, [...step.items, passed(number)])
        : { ...step, input, columns: [...step.columns, number] },
    { ...scan, columns: [...scan.columns, number] },
  );
  const outputs = relation.outputs.map((column, index) =>
    carried.some(({ output }) => output === index) ? number : column,
  );
  return [{ node, outputs }, carried];
}
