// What the statements that change the catalog do. Those about temporary views take effect at once.

import { fail } from "#schema";
import { keyOf, type QualifiedName, type TableEntry } from "#tables";
import {
  alterDatabase,
  alterTable,
  createDatabase,
  dropDatabase,
  dropTable,
  moveTable,
  renameTable,
} from "../catalog/alter.ts";
import { createTable, createView } from "../catalog/create.ts";
import { insert, truncate } from "../catalog/insert.ts";
import { databaseNamed, refuseView, requireDatabase, requireEntry, tableNamed } from "../catalog/names.ts";
import { addPartition, dropPartitions } from "../catalog/partitions.ts";
import { NO_ROWS, type Relation } from "../model/relation.ts";
import type { TableStatement } from "../parser/table-statements.ts";
import type { Workspace } from "./workspace.ts";

/** Later statements are bound to the database at once, though whether it exists is known only later. */
export function useDatabase(workspace: Workspace, database: string): () => Promise<void> {
  const before = workspace.catalog.database;
  workspace.catalog = { ...workspace.catalog, database };
  return async () => {
    try {
      requireDatabase(await workspace.metastore.log.read(), database);
    } catch (error) {
      if (workspace.catalog.database === database) workspace.catalog = { ...workspace.catalog, database: before };
      throw error;
    }
  };
}

/** Gives whether the statement was about a temporary view. */
function changeTemporaryView(workspace: Workspace, statement: TableStatement): boolean {
  const view = workspace.temporaryView(statement.path);
  if (!view) return false;
  const { name, relation, isGlobal } = view;
  switch (statement.kind) {
    case "drop":
      return workspace.dropView(name, isGlobal);
    case "rename":
      if (statement.to.length > 1 && !isGlobal) fail("A temporary view is in no database, so its name has no dot.");
      workspace.createView(statement.to.at(-1)!, relation, false, { isGlobal, database: view.database });
      return workspace.dropView(name, isGlobal);
    case "alter-view":
      workspace.createView(name, { kind: "alias", input: statement.query }, true, { isGlobal });
      return true;
    case "alter":
    case "move":
      return refuseView(name, "ALTER TABLE");
    default:
      return statement.kind === "check";
  }
}

async function change(workspace: Workspace, statement: Exclude<TableStatement, { kind: "use" }>): Promise<void> {
  const { path } = statement;
  const name = (): QualifiedName => tableNamed(path, workspace.names.database);
  const table = (what: string): Promise<TableEntry> => workspace.tableAt(path, what);
  switch (statement.kind) {
    case "create-database": {
      const { comment, location, properties, ifNotExists } = statement;
      return createDatabase(
        workspace,
        { kind: "database", name: databaseNamed(path), comment, location, properties },
        ifNotExists,
      );
    }
    case "alter-database":
      return alterDatabase(workspace, databaseNamed(path), statement.change);
    case "drop-database":
      return dropDatabase(workspace, databaseNamed(path), statement);
    case "create-table":
      await createTable(workspace, statement);
      return;
    case "create-view":
      return createView(workspace, statement);
    case "alter-view": {
      const { comment, properties } = requireEntry(await workspace.metastore.log.read(), name());
      return createView(workspace, { path, ifExists: "replace", text: statement.text, comment, properties });
    }
    case "alter":
      return alterTable(workspace, await workspace.entryAt(path, "ALTER TABLE"), statement.change);
    case "move":
      return moveTable(workspace, name(), statement.location);
    case "rename":
      await renameTable(workspace, name(), tableNamed(statement.to, name().database));
      return workspace.cachedTables.delete(keyOf(name()));
    case "add-partitions":
      for (const spec of statement.partitions)
        await addPartition(workspace, await table("ADD PARTITION"), spec, statement.ifNotExists);
      return;
    case "drop-partitions":
      return dropPartitions(workspace, await table("DROP PARTITION"), statement.partitions, statement.ifExists);
    case "drop":
      await dropTable(workspace, name(), statement.what, statement.ifExists);
      return workspace.cachedTables.delete(keyOf(name()));
    case "truncate":
      return truncate(workspace, await table("TRUNCATE"), statement.partition);
    case "insert":
      return insert(workspace, await table("INSERT"), statement);
    case "check":
      return workspace.metastore.noteChange(keyOf(await workspace.entryAt(path, "this statement")));
  }
}

export function runTableStatement(workspace: Workspace, statement: TableStatement): Relation {
  if (statement.kind === "use") return workspace.command(useDatabase(workspace, databaseNamed(statement.path)));
  if (changeTemporaryView(workspace, statement)) return NO_ROWS;
  return workspace.command(() => change(workspace, statement));
}
