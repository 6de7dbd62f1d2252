// What each SQL statement does. One that changes the session takes effect at once, and gives no rows.

import { parseSchema, typeName } from "#schema";
import { Deferred } from "../model/deferred.ts";
import { derive, NO_ROWS, type Relation } from "../model/relation.ts";
import type { SessionStatement } from "../parser/session-statements.ts";
import { Catalog } from "./catalog.ts";
import { DataFrameReader } from "./reader.ts";
import { RuntimeConfig } from "./runtime-config.ts";
import { loadLowering, type Workspace } from "./workspace.ts";

export function runSessionStatement(workspace: Workspace, statement: SessionStatement): Relation {
  const { execution } = workspace;
  const catalog = new Catalog(workspace);
  const answer = (ddl: string, rows: () => unknown[] | Promise<unknown[]>): Relation => ({
    kind: "source",
    source: new Deferred(async () => execution.fromRows(await rows(), parseSchema(ddl))),
  });
  switch (statement.kind) {
    case "explain": {
      const query = workspace.scoped(statement.query);
      return answer("plan string", async () => [await execution.explain(await workspace.lower(query))]);
    }
    case "describe": {
      const query = workspace.scoped(statement.query);
      return answer("col_name string, data_type string, comment string", async () =>
        (await workspace.lower(query)).fields.map(({ name, type }) => [name, typeName(type), null]),
      );
    }
    case "show-views": {
      const rows = catalog.listTables().map(({ name }) => ["", name, true]);
      return answer("namespace string, tableName string, isTemporary boolean", () => rows);
    }
    case "show-functions": {
      const own = [...workspace.catalog.functions.keys()];
      return answer("function string", async () =>
        [...new Set([...(await loadLowering()).functionNames(), ...own])].sort(),
      );
    }
    case "set": {
      const conf = new RuntimeConfig(workspace);
      if (statement.value !== undefined) conf.set(statement.key, statement.value);
      const row = [statement.key, conf.get(statement.key)];
      return answer("key string, value string", () => [row]);
    }
    case "create-view": {
      const { name, from, replace } = statement;
      const relation =
        "kind" in from
          ? from
          : new DataFrameReader(workspace, from.fields).format(from.format).options(from.options).load().relation;
      workspace.createView(name, relation, replace);
      // An action on the result checks the view.
      return derive(workspace.scoped(relation), () => NO_ROWS);
    }
    case "drop-view":
      if (!statement.ifExists) catalog.relationOf(statement.name);
      catalog.dropTempView(statement.name);
      return NO_ROWS;
    case "cache":
      catalog.cacheTable(statement.name);
      return NO_ROWS;
    case "refresh":
      catalog.refreshTable(statement.name);
      return NO_ROWS;
    case "uncache":
      catalog.uncacheTable(statement.name);
      return NO_ROWS;
  }
}
