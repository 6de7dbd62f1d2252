// The rows of SHOW and DESCRIBE, with Spark's columns.

import { fail, sameName } from "#schema";
import type { CatalogEntries } from "#tables";
import {
  columnLine,
  creationOf,
  type Described,
  described,
  descriptionOf,
  detailsOf,
  shownProperties,
  uriOf,
} from "../catalog/describe.ts";
import {
  CATALOG_NAME,
  columnNamed,
  databaseNamed,
  databasesIn,
  fullName,
  GLOBAL_DATABASE,
  matchesPattern,
  refuseView,
  requireDatabase,
  tablesIn,
} from "../catalog/names.ts";
import { partitionsMatching } from "../catalog/partitions.ts";
import type { Relation } from "../model/relation.ts";
import type { ShowStatement } from "../parser/show-statements.ts";
import type { Workspace } from "./workspace.ts";

type Answer = [ddl: string, rows: unknown[]];

/** The lasting tables and views of a database, and then the temporary views, as SHOW TABLES lists them. */
export function listingOf(
  workspace: Workspace,
  entries: CatalogEntries,
  database: string,
  pattern?: string,
): { database: string; name: string; entry?: Described }[] {
  const temporary = (views: Workspace["names"]["views"], within: string): { database: string; name: string }[] =>
    [...views.values()]
      .map(({ name }) => name)
      .sort()
      .map(name => ({ database: within, name }));
  const { views, globalViews } = workspace.names;
  const own =
    database === GLOBAL_DATABASE
      ? temporary(globalViews, database)
      : tablesIn(entries, requireDatabase(entries, database).name).map(entry => ({
          database,
          name: entry.name,
          entry,
        }));
  return [...own, ...temporary(views, "")].filter(({ name }) => matchesPattern(name, pattern));
}

/** A temporary view is described as a view with nothing but columns. */
export async function describedAt(workspace: Workspace, path: string[]): Promise<Described> {
  if (!workspace.temporaryView(path)) return described(workspace, await workspace.entryAt(path, "DESCRIBE"));
  const { fields } = await workspace.lower({ kind: "table", path });
  return {
    kind: "view",
    database: "",
    name: path.join("."),
    columns: fields,
    properties: {},
    text: "",
    textDatabase: "",
    textColumns: [],
  };
}

async function aboutTable(
  workspace: Workspace,
  statement: Extract<ShowStatement, { kind: "table" | "columns" | "creation" | "properties" }>,
): Promise<Answer> {
  let { path } = statement;
  if (statement.kind === "columns" && statement.database) {
    const database = databaseNamed(statement.database);
    if (path.length > 1 && !sameName(path.at(-2)!, database))
      fail(`SHOW COLUMNS names two databases, ${path.at(-2)} and ${database}.`);
    path = [database, path.at(-1)!];
  }
  const table = await describedAt(workspace, path);
  const isTemporary = workspace.temporaryView(path) !== undefined;
  switch (statement.kind) {
    case "columns":
      return ["col_name string", table.columns.map(({ name }) => name)];
    case "creation":
      return isTemporary ? refuseView(table.name, "SHOW CREATE TABLE") : ["createtab_stmt string", [creationOf(table)]];
    case "properties": {
      const [{ key }, all] = [statement, shownProperties(table.properties)];
      if (key === undefined || isTemporary) return ["key string, value string", all];
      const missing = [key, `Table ${fullName(table)} does not have property: ${key}`];
      return ["key string, value string", [all.find(([name]) => name === key) ?? missing]];
    }
    case "table": {
      if (statement.column === undefined) {
        return [
          "col_name string, data_type string, comment string",
          descriptionOf(table, statement.isExtended && !isTemporary),
        ];
      }
      const [name, type, comment] = columnLine(columnNamed(table.columns, statement.column));
      return [
        "info_name string, info_value string",
        Object.entries({ col_name: name, data_type: type, comment: comment ?? "NULL" }),
      ];
    }
  }
}

async function answer(workspace: Workspace, statement: ShowStatement): Promise<Answer> {
  const { log, folders } = workspace.metastore;
  switch (statement.kind) {
    case "catalogs":
      return ["catalog string", matchesPattern(CATALOG_NAME, statement.pattern) ? [CATALOG_NAME] : []];
    case "current-database":
      return ["catalog string, namespace string", [[CATALOG_NAME, workspace.names.database]]];
    case "databases": {
      const names = databasesIn(await log.read()).map(({ name }) => name);
      return ["namespace string", names.filter(name => matchesPattern(name, statement.pattern))];
    }
    case "database": {
      const database = requireDatabase(await log.read(), databaseNamed(statement.path));
      const properties = shownProperties(database.properties)
        .map(pair => `(${pair})`)
        .join(", ");
      const facts = {
        "Catalog Name": CATALOG_NAME,
        "Namespace Name": database.name,
        Comment: database.comment ?? "",
        Location: uriOf(folders.pathOfDatabase(database)),
        ...(statement.isExtended && { Properties: properties && `(${properties})` }),
      };
      return ["info_name string, info_value string", Object.entries(facts)];
    }
    case "tables":
    case "views":
    case "table-details": {
      const within = statement.database ? databaseNamed(statement.database) : workspace.names.database;
      const listed = listingOf(workspace, await log.read(), within, statement.pattern).filter(
        ({ entry }) => statement.kind !== "views" || entry?.kind !== "table",
      );
      const ddl = `namespace string, ${statement.kind === "views" ? "viewName" : "tableName"} string, isTemporary boolean`;
      if (statement.kind !== "table-details")
        return [ddl, listed.map(({ database, name, entry }) => [database, name, !entry])];
      const rows = listed.map(async ({ database, name, entry }) => {
        const details = entry
          ? detailsOf(await described(workspace, entry))
          : Object.entries({ Table: name, Type: "VIEW" });
        return [database, name, !entry, details.map(pair => `${pair.join(": ")}\n`).join("")];
      });
      return [`${ddl}, information string`, await Promise.all(rows)];
    }
    case "partitions": {
      const table = await workspace.tableAt(statement.path, "SHOW PARTITIONS");
      return [
        "partition string",
        (await partitionsMatching(workspace, table, statement.partition)).map(({ name }) => name),
      ];
    }
    default:
      return aboutTable(workspace, statement);
  }
}

export const runShowStatement = (workspace: Workspace, statement: ShowStatement): Relation =>
  workspace.command(async () => workspace.rows(...(await answer(workspace, statement))));
