// From names as users write them to the entries of a catalog.

import { fail, repeatedName, sameName, suggest } from "#schema";
import {
  type CatalogEntries,
  type DatabaseEntry,
  keyOf,
  type QualifiedName,
  type TableEntry,
  type ViewEntry,
} from "#tables";
import type { Catalog, View } from "../model/relation.ts";

export const CATALOG_NAME = "spark_catalog";
export const DEFAULT_DATABASE = "default";
export const GLOBAL_DATABASE = "global_temp";

/** Names become folders, and most disks allow 255 bytes. */
const MAX_NAME_LENGTH = 128;

/** It is there from the start, with no commit. */
const DEFAULT_ENTRY: DatabaseEntry = {
  kind: "database",
  name: DEFAULT_DATABASE,
  comment: "default database",
  properties: {},
};

export const fullName = (table: QualifiedName): string => `${CATALOG_NAME}.${keyOf(table)}`;

export function checkNewName(name: string): void {
  if (/^\w+$/.test(name) && name.length <= MAX_NAME_LENGTH) return;
  fail(
    "INVALID_SCHEMA_OR_RELATION_NAME",
    `\`${name}\` cannot name a table or a database. Use up to ${MAX_NAME_LENGTH} ASCII letters, digits and underscores.`,
  );
}

export function databaseNamed(path: string[]): string {
  if (path.length === 1 || (path.length === 2 && sameName(path[0], CATALOG_NAME))) return path.at(-1)!.toLowerCase();
  return fail("SCHEMA_NOT_FOUND", `There is no database \`${path.join(".")}\`. The only catalog is ${CATALOG_NAME}.`);
}

export function tableNamed(path: string[], currentDatabase: string): QualifiedName {
  const database = path.length > 1 ? databaseNamed(path.slice(0, -1)) : currentDatabase;
  return { database, name: path.at(-1)!.toLowerCase() };
}

export type TemporaryView = View & { isGlobal: boolean };

export function temporaryViewIn({ views, globalViews }: Catalog, path: string[]): TemporaryView | undefined {
  const own = views.get(path.join(".").toLowerCase());
  const isGlobal = !own && path.length === 2 && sameName(path[0], GLOBAL_DATABASE);
  const view = isGlobal ? globalViews.get(path[1].toLowerCase()) : own;
  return view && { ...view, isGlobal };
}

const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);

export function databasesIn(entries: CatalogEntries): DatabaseEntry[] {
  const stored = [...entries.values()].filter(entry => entry.kind === "database");
  return (entries.has(DEFAULT_DATABASE) ? stored : [DEFAULT_ENTRY, ...stored]).sort(byName);
}

export function findDatabase(entries: CatalogEntries, name: string): DatabaseEntry | undefined {
  const entry = entries.get(name) ?? (name === DEFAULT_DATABASE ? DEFAULT_ENTRY : undefined);
  return entry?.kind === "database" ? entry : undefined;
}

export function requireDatabase(entries: CatalogEntries, name: string): DatabaseEntry {
  const known = (): string[] => databasesIn(entries).map(database => database.name);
  return (
    findDatabase(entries, name) ??
    fail("SCHEMA_NOT_FOUND", `There is no database \`${name}\`.${suggest(name, known())}`)
  );
}

export const tablesIn = (entries: CatalogEntries, database: string): (TableEntry | ViewEntry)[] =>
  [...entries.values()]
    .filter(entry => entry.kind === "table" || entry.kind === "view")
    .filter(entry => entry.database === database)
    .sort(byName);

export function findEntry(entries: CatalogEntries, name: QualifiedName): TableEntry | ViewEntry | undefined {
  const entry = entries.get(keyOf(name));
  return entry?.kind === "table" || entry?.kind === "view" ? entry : undefined;
}

export function noSuchTable(name: string, known: string[]): never {
  const cure = suggest(name, known) || " Make one with CREATE TABLE, saveAsTable or createOrReplaceTempView.";
  return fail("TABLE_OR_VIEW_NOT_FOUND", `There is no table or view \`${name}\`.${cure}`);
}

export function requireEntry(entries: CatalogEntries, name: QualifiedName): TableEntry | ViewEntry {
  const known = (): string[] => tablesIn(entries, name.database).map(keyOf);
  return findEntry(entries, name) ?? noSuchTable(keyOf(name), known());
}

export function requireTable(entries: CatalogEntries, name: QualifiedName, statement: string): TableEntry {
  const entry = requireEntry(entries, name);
  return entry.kind === "table" ? entry : refuseView(fullName(name), statement);
}

export const refuseView = (name: string, statement: string): never =>
  fail("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", `\`${name}\` is a view, and ${statement} needs a table.`);

export const refuseTaken = (name: QualifiedName, cure: string): never =>
  fail("TABLE_OR_VIEW_ALREADY_EXISTS", `There is already a table or view \`${keyOf(name)}\`. ${cure}`);

/** Spark's patterns for SHOW: `*` is any text, and `|` parts choices. */
export function matchesPattern(name: string, pattern = "*"): boolean {
  const text = name.toLowerCase();
  return pattern
    .trim()
    .toLowerCase()
    .split("|")
    .some(choice => {
      const [first, ...others] = choice.split("*");
      const last = others.pop();
      if (last === undefined) return text === first;
      let at = first.length;
      for (const part of others) {
        const found = text.indexOf(part, at);
        if (found < 0) return false;
        at = found + part.length;
      }
      return text.startsWith(first) && text.slice(at).endsWith(last);
    });
}

export function columnNamed<Column extends { name: string }>(columns: Column[], name: string): Column {
  const known = columns.map(column => column.name);
  return (
    columns.find(column => sameName(column.name, name)) ??
    fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", `The table has no column \`${name}\`.${suggest(name, known)}`)
  );
}

export function checkDistinct(names: string[]): void {
  const repeated = repeatedName(names);
  if (repeated !== undefined)
    fail("COLUMN_ALREADY_EXISTS", `The column \`${repeated}\` is named twice. Rename or drop one.`);
}
