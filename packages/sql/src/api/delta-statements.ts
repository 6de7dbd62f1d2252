import { fail, sameName } from "#schema";
import type { DeltaStatement } from "../model/delta-statements.ts";
import { NO_ROWS, type Relation } from "../model/relation.ts";
import { sourceFor } from "../sources/registry.ts";
import type { Workspace } from "./workspace.ts";

export const loadDelta = (): Promise<typeof import("../sources/delta/operations.ts")> =>
  import("../sources/delta/operations.ts");

/** A table that is named by its format and its folder has no `name`. */
export async function deltaPathOf(workspace: Workspace, table: string[]): Promise<{ name?: string; path: string }> {
  const { name, format, path } = await workspace.locateTable(table);
  const isInCatalog = table.length !== 2 || !sameName(table[0], format);
  if ((await sourceFor(format)).keepsVersions) return { name: isInCatalog ? name : undefined, path: path! };
  return fail(`Only a Delta table can do this, and ${name} is ${format}. Save its rows with df.write.format("delta").`);
}

/** Gives the rows of the answer. */
export async function performOnDelta(
  workspace: Workspace,
  { table, alias, operation }: DeltaStatement,
): Promise<Relation> {
  const [{ name, path }, { logAt, perform }] = await Promise.all([deltaPathOf(workspace, table), loadDelta()]);
  const target = { host: workspace, log: await logAt(workspace, path), alias };

  const [ddl, rows] = await perform(target, operation, name);
  return ddl ? workspace.rows(ddl, rows) : NO_ROWS;
}

export const runDeltaStatement = (workspace: Workspace, statement: DeltaStatement): Relation =>
  workspace.command(() => performOnDelta(workspace, statement));
