// Changing and dropping tables, lasting views and databases.

import { declaredTypeName, fail, isSized, sameName } from "#schema";
import { locate } from "#storage";
import {
  type DatabaseEntry,
  keyOf,
  type Properties,
  type QualifiedName,
  type TableColumn,
  type TableEntry,
  type ViewEntry,
} from "#tables";
import { literal } from "../model/expression.ts";
import type { Relation } from "../model/relation.ts";
import type { ColumnChange, TableChange } from "../model/table-statements.ts";
import { collect } from "../sources/contract.ts";
import { takeOption } from "../sources/options.ts";
import { sourceFor } from "../sources/registry.ts";
import { contentsOf } from "./contents.ts";
import { checkDefaults } from "./create.ts";
import { functionsIn } from "./functions.ts";
import type { CatalogHost } from "./metastore.ts";
import {
  checkDistinct,
  checkNewName,
  columnNamed,
  DEFAULT_DATABASE,
  findDatabase,
  findEntry,
  fullName,
  GLOBAL_DATABASE,
  refuseTaken,
  refuseView,
  requireDatabase,
  requireEntry,
  requireTable,
  tablesIn,
} from "./names.ts";
import { refuseSecrets } from "./secrets.ts";

const REWRITE = "Rewrite the table with CREATE OR REPLACE TABLE … AS SELECT.";

function annotated<Entry extends { comment?: string; properties: Properties }>(
  entry: Entry,
  change: TableChange,
): Entry | undefined {
  if (change.kind === "set-comment") return { ...entry, comment: change.comment };
  if (change.kind === "set-properties") {
    const { comment = entry.comment, ...properties } = change.properties;
    return { ...entry, comment, properties: { ...entry.properties, ...properties } };
  }
  if (change.kind !== "unset-properties") return undefined;
  const kept = Object.entries(entry.properties).filter(([key]) => !change.keys.includes(key));
  return {
    ...entry,
    comment: change.keys.includes("comment") ? undefined : entry.comment,
    properties: Object.fromEntries(kept),
  };
}

function changedColumn(
  column: TableColumn,
  { type = column.type, default: given, ...change }: ColumnChange,
): TableColumn {
  const old = column.type;
  const isWider =
    old.kind === "string" &&
    type.kind === "string" &&
    isSized(old) &&
    (!isSized(type) || (!type.isPadded && type.length >= old.length));
  if (!isWider && declaredTypeName(type) !== declaredTypeName(old)) {
    fail(`The files hold \`${column.name}\` as ${declaredTypeName(old)}, so its type cannot change. ${REWRITE}`);
  }
  if (change.nullable === false && column.nullable)
    fail(`The files may hold nulls for \`${column.name}\`, so it cannot become NOT NULL.`);
  return { ...column, ...change, type, default: given === undefined ? column.default : (given ?? undefined) };
}

/** Only what needs no file to be rewritten. */
function withColumnsChanged(table: TableEntry, change: TableChange): TableEntry {
  const { columns, partitionBy } = table;
  if (change.kind === "add-columns") {
    checkDistinct([...columns, ...change.columns].map(({ name }) => name));
    return { ...table, columns: columns.toSpliced(columns.length - partitionBy.length, 0, ...change.columns) };
  }
  if (change.kind !== "change-column")
    return fail(`The columns of a ${table.format} table cannot be dropped or renamed. ${REWRITE}`);
  const old = columnNamed(columns, change.name);
  return { ...table, columns: columns.with(columns.indexOf(old), changedColumn(old, change.change)) };
}

/** Rows that are there already would read a new column as null. */
async function checkAddable(host: CatalogHost, table: TableEntry, columns: TableColumn[]): Promise<void> {
  if (takeOption({ ...host.metastore.locationOf(table).options }, "header")) {
    fail(`The files of ${fullName(table)} have a header, which a new column would not be in. ${REWRITE}`);
  }
  const needsValue = columns.find(column => column.default !== undefined || !column.nullable);
  if (!needsValue) return;
  const first: Relation = { kind: "limit", input: contentsOf(host, table), count: literal(1) };
  if ((await collect(host, "sql", first)).length === 0) return;
  fail(
    `The rows of ${fullName(table)} have no value for \`${needsValue.name}\`. Add it without DEFAULT or NOT NULL, and SET DEFAULT for new rows. Or: ${REWRITE}`,
  );
}

export async function alterTable(host: CatalogHost, found: TableEntry | ViewEntry, change: TableChange): Promise<void> {
  const { metastore } = host;
  const name: QualifiedName = found;
  const source = found.kind === "table" ? await sourceFor(found.format) : undefined;
  const changed = (entry: TableEntry | ViewEntry): TableEntry | ViewEntry =>
    annotated(entry, change) ??
    (entry.kind === "table" ? withColumnsChanged(entry, change) : refuseView(fullName(name), "a change of columns"));
  if (found.kind === "table" && !annotated(found, change) && !source!.alter) {
    if (!source!.isPlainFiles) fail(`The columns of a ${found.format} table cannot be changed with ALTER TABLE.`);
    if (change.kind === "add-columns") await checkAddable(host, found, change.columns);
    await checkDefaults(host, changed(found).columns);
  }
  if (found.kind === "table" && source?.alter) await source.alter(host, metastore.locationOf(found), change);
  else await metastore.log.commit(entries => ({ put: [changed(requireEntry(entries, name))] }));
  metastore.noteChange(keyOf(name));
}

/** The table becomes external, so that DROP TABLE never deletes a folder that the user named. */
export async function moveTable({ metastore }: CatalogHost, name: QualifiedName, given: string): Promise<void> {
  const location = locate(given, process.cwd());
  refuseSecrets({}, location);
  await metastore.log.commit(entries => ({
    put: [{ ...requireTable(entries, name, "SET LOCATION"), location, folder: undefined }],
  }));
  metastore.noteChange(keyOf(name));
}

/** No file moves, so it is one step on any file system. */
export async function renameTable({ metastore }: CatalogHost, name: QualifiedName, to: QualifiedName): Promise<void> {
  checkNewName(to.name);
  await metastore.log.commit(entries => {
    const entry = requireEntry(entries, name);
    requireDatabase(entries, to.database);
    if (findEntry(entries, to)) refuseTaken(to, "Drop it first, or choose another name.");
    return { remove: [keyOf(name)], put: [{ ...entry, ...to }] };
  });
  for (const each of [name, to]) metastore.noteChange(keyOf(each));
}

async function forget({ metastore }: CatalogHost, dropped: (TableEntry | ViewEntry)[]): Promise<void> {
  for (const entry of dropped) metastore.noteChange(keyOf(entry));
  for (const entry of dropped) if (entry.kind === "table") await metastore.removeFiles(entry);
}

export async function dropTable(
  host: CatalogHost,
  name: QualifiedName,
  kind: "table" | "view",
  ifExists: boolean,
): Promise<void> {
  let dropped: TableEntry | ViewEntry | undefined;
  await host.metastore.log.commit(entries => {
    dropped = ifExists ? findEntry(entries, name) : requireEntry(entries, name);
    if (dropped && dropped.kind !== kind) {
      fail(
        "WRONG_COMMAND_FOR_OBJECT_TYPE",
        `${fullName(name)} is a ${dropped.kind}. Use DROP ${dropped.kind.toUpperCase()}.`,
      );
    }
    return dropped && { remove: [keyOf(name)] };
  });
  await forget(host, dropped ? [dropped] : []);
}

export async function createDatabase(
  { metastore }: CatalogHost,
  given: DatabaseEntry,
  ifNotExists: boolean,
): Promise<void> {
  const { name } = given;
  checkNewName(name);
  if (sameName(name, GLOBAL_DATABASE)) fail(`The name ${GLOBAL_DATABASE} is kept for global temporary views.`);
  const location = given.location === undefined ? undefined : locate(given.location, process.cwd());
  await metastore.log.commit(entries => {
    if (!findDatabase(entries, name)) return { put: [{ ...given, location }] };
    return ifNotExists
      ? undefined
      : fail("SCHEMA_ALREADY_EXISTS", `There is already a database \`${name}\`. Say IF NOT EXISTS.`);
  });
}

export function alterDatabase(
  { metastore }: CatalogHost,
  name: string,
  change: TableChange | { kind: "move"; location: string },
): Promise<void> {
  return metastore.log.commit(entries => {
    const old = requireDatabase(entries, name);
    return {
      put: [
        change.kind === "move" ? { ...old, location: locate(change.location, process.cwd()) } : annotated(old, change)!,
      ],
    };
  });
}

/** Only the folders of its managed tables are deleted: anything else in the database's folder stays. */
export async function dropDatabase(
  host: CatalogHost,
  name: string,
  how: { ifExists: boolean; cascades: boolean },
): Promise<void> {
  if (name === DEFAULT_DATABASE) fail("The default database cannot be dropped.");
  const { metastore } = host;
  let [database, dropped]: [DatabaseEntry | undefined, (TableEntry | ViewEntry)[]] = [undefined, []];
  await metastore.log.commit(entries => {
    database = how.ifExists ? findDatabase(entries, name) : requireDatabase(entries, name);
    dropped = tablesIn(entries, name);
    const held = [...dropped, ...functionsIn(entries, name)];
    if (held.length > 0 && !how.cascades) {
      fail(
        "SCHEMA_NOT_EMPTY",
        `The database \`${name}\` still has \`${held[0].name}\`. Drop its tables, views and functions, or say CASCADE.`,
      );
    }
    return database && { remove: [name, ...held.map(keyOf)] };
  });
  await forget(host, dropped);
  if (database) await metastore.folders.removeIfEmpty(database);
}
