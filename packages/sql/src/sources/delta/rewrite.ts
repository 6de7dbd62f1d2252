// UPDATE and DELETE. One query finds the files that have a matching row, and only those are written again.

import { type AddFile, bytesOf, liveRowsOf } from "#tables";
import type { Assignment } from "../../model/delta-statements.ts";
import { call, type Expression, literal, ordinal, STAR } from "../../model/expression.ts";
import { filter, type Relation, select } from "../../model/relation.ts";
import { collect } from "../contract.ts";
import { afterClauses, type BoundClause, withoutAlias } from "./clauses.ts";
import { rowsIn, TableEdit } from "./edit.ts";
import type { NumberedRows, TablePlace } from "./scan.ts";

/** A table as a statement names it. */
export interface Target extends TablePlace {
  alias?: string;
}

/** The rows with which a statement answers, and their columns as DDL. */
export type Answer = [ddl: string, rows: unknown[][]];

export const NO_ANSWER: Answer = ["", []];

export const named = ({ relation }: NumberedRows, name: string | undefined): Relation => ({
  kind: "alias",
  input: relation,
  name,
});

/** A condition as the history shows it. */
export async function describe(edit: TableEdit, rows: Relation, condition: Expression): Promise<string> {
  return (await edit.place.host.lower(select(rows, [condition]))).fields[0].name;
}

export interface Rewrite {
  added: AddFile[];
  removed: AddFile[];
  matchedRows: number;
  /** For the history. */
  predicate: string[];
}

/** Applies one clause, and commits nothing. */
export async function rewrite(
  edit: TableEdit,
  label: string,
  alias: string | undefined,
  clause: BoundClause,
): Promise<Rewrite> {
  const { host } = edit.place;
  const { condition = literal(true) } = clause;
  edit.transaction.checkChanging(clause.action === "delete");
  const all = await edit.allRows();
  const rows = named(all, alias);
  // A mistake shows even if no row matches.
  await host.lower(await afterClauses(host, edit.table, rows, [clause]));
  const file = ordinal(edit.table.fields.length);
  const counted = { ...select(filter(rows, condition), [file, call("count", STAR)]), groupBy: [[file]] };
  const matches = (await collect<[number, number]>(host, label, counted)).sort(([a], [b]) => a - b);
  const removed = matches.map(([number]) => all.fileNumbered(number));
  const remaining = removed.filter(
    (each, index) => clause.action !== "delete" || liveRowsOf(each) !== matches[index][1],
  );
  let added: AddFile[] = [];
  if (remaining.length > 0) {
    edit.transaction.checkChanging(false);
    const changed = await afterClauses(host, edit.table, named(edit.rowsOf(remaining), alias), [clause]);
    added = await edit.write(label, changed, { isUnchecked: clause.action === "delete" });
  }
  const predicate = clause.condition ? [await describe(edit, rows, condition)] : [];
  return { added, removed, matchedRows: matches.reduce((sum, [, count]) => sum + count, 0), predicate };
}

export const fileMetrics = ({ added, removed }: Pick<Rewrite, "added" | "removed">): Record<string, number> => ({
  numRemovedFiles: removed.length,
  numRemovedBytes: bytesOf(removed),
  numAddedFiles: added.length,
  numAddedBytes: bytesOf(added),
});

/** With no assignments, it deletes. */
export async function changeRows(target: Target, condition?: Expression, assignments?: Assignment[]): Promise<Answer> {
  return TableEdit.run(target, await target.log.latest(), async edit => {
    const action = assignments ? "update" : "delete";
    const clause = { action, condition, assignments: withoutAlias(assignments ?? [], target.alias) } as const;
    const { added, removed, matchedRows, predicate } = await rewrite(edit, action, target.alias, clause);
    const metrics = {
      ...fileMetrics({ added, removed }),
      numCopiedRows: rowsIn(added) - (assignments ? matchedRows : 0),
      [assignments ? "numUpdatedRows" : "numDeletedRows"]: matchedRows,
      executionTimeMs: edit.elapsedMs,
    };
    await edit.commit({ operation: action.toUpperCase(), parameters: { predicate }, metrics, added, removed });
    return ["num_affected_rows long", [[matchedRows]]];
  });
}
