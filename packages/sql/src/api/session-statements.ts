// The statements about the session: its temporary views, caches and settings.

import { StorageLevel } from "#driver";
import { fail, parseSchema, sparkName, typeName } from "#schema";
import { keyOf } from "#tables";
import { noRows } from "../catalog/contents.ts";
import { tableNamed } from "../catalog/names.ts";
import { Deferred } from "../model/deferred.ts";
import { derive, NO_ROWS, type Relation } from "../model/relation.ts";
import type { FileView, SessionStatement } from "../parser/session-statements.ts";
import { Catalog } from "./catalog.ts";
import { DataFrameReader } from "./reader.ts";
import { isOfSql, isUsersOwn, RuntimeConfig } from "./runtime-config.ts";
import type { Workspace } from "./workspace.ts";

export function runSessionStatement(workspace: Workspace, statement: SessionStatement): Relation {
  const { execution } = workspace;
  const catalog = new Catalog(workspace);
  const answer = (ddl: string, rows: () => unknown[] | Promise<unknown[]>): Relation => ({
    kind: "source",
    source: new Deferred(async () => execution.fromRows(await rows(), parseSchema(ddl))),
  });
  const onTable = (path: string[], act: (name: string) => void | Promise<void>): Relation => {
    const name = path.map(sparkName).join(".");
    if (!workspace.temporaryView(path)) return workspace.command(async () => act(name));
    void act(name);
    return NO_ROWS;
  };
  switch (statement.kind) {
    case "explain":
    case "analyze": {
      const query = workspace.scoped(statement.query);
      const method = statement.kind === "analyze" ? "analyze" : "explain";
      return answer("plan string", async () => [await execution[method](await workspace.lower(query))]);
    }
    case "describe": {
      const query = workspace.scoped(statement.query);
      return answer("col_name string, data_type string, comment string", async () =>
        (await workspace.lower(query)).fields.map(({ name, type }) => [name, typeName(type), null]),
      );
    }
    case "set": {
      const conf = new RuntimeConfig(workspace);
      if (statement.value !== undefined) conf.set(statement.key, statement.value);
      const row = [statement.key, conf.get(statement.key)];
      return answer("key string, value string", () => [row]);
    }
    case "reset": {
      const conf = new RuntimeConfig(workspace);
      const changeable = Object.keys(conf.getAll).filter(key => isOfSql(key) || isUsersOwn(key));
      for (const key of statement.key === undefined ? changeable : [statement.key]) conf.unset(key);
      return NO_ROWS;
    }
    case "create-view": {
      const { name, from, replace, isGlobal } = statement;
      const relation = "kind" in from ? from : fileView(workspace, from);
      // Other sessions have other temporary views.
      workspace.createView(name, isGlobal && "kind" in from ? workspace.scoped(from) : relation, replace, { isGlobal });
      // An action on the result checks the view.
      return derive(workspace.scoped(relation), () => NO_ROWS);
    }
    case "cache": {
      const { path, query, level } = statement;
      if (query) workspace.createView(path.join("."), { kind: "alias", input: query }, false);
      return onTable(path, name => catalog.cacheTable(name, level === undefined ? undefined : levelNamed(level)));
    }
    case "refresh":
      return onTable(statement.path, name => catalog.refreshTable(name));
    case "uncache":
      return onTable(statement.path, name =>
        statement.ifExists && !workspace.temporaryView(statement.path)
          ? workspace.cachedTables.delete(keyOf(tableNamed(statement.path, workspace.names.database)))
          : catalog.uncacheTable(name),
      );
    case "refresh-path":
      return workspace.command(async () => catalog.refreshByPath(statement.path));
    case "clear-cache":
      return workspace.command(async () => catalog.clearCache());
  }
}

function fileView(workspace: Workspace, { format, options, fields }: FileView): Relation {
  if (fields && Object.keys(options).length === 0) return noRows(workspace, fields);
  return new DataFrameReader(workspace, fields).format(format).options(options).load().relation;
}

function levelNamed(name: string): StorageLevel {
  const level: unknown = Reflect.get(StorageLevel, name.toUpperCase());
  return level instanceof StorageLevel ? level : fail(`There is no storage level ${name}. Give one such as DISK_ONLY.`);
}
