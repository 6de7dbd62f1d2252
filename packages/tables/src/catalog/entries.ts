// What a catalog holds. These are stored as JSON, so a change to them, or to `DataType`, needs a new format version.

import type { Field } from "#schema";

export type Properties = Record<string, string>;

export interface TableColumn extends Field {
  comment?: string;
  /** SQL for the value that an insert gives the column if it names none. */
  default?: string;
}

interface Annotated {
  comment?: string;
  properties: Properties;
}

export interface DatabaseEntry extends Annotated {
  kind: "database";
  name: string;
  /** Where its managed tables go, if not in the warehouse. */
  location?: string;
}

export interface QualifiedName {
  database: string;
  name: string;
}

export interface TableEntry extends QualifiedName, Annotated {
  kind: "table";
  format: string;
  /** For a format that keeps its own schema, what that was when the table was made. */
  columns: TableColumn[];
  partitionBy: string[];
  options: Properties;
  /** Set for an external table of files. */
  location?: string;
  /** Set for a managed table, whose files go when it is dropped. */
  folder?: ManagedFolder;
}

export interface ManagedFolder {
  /** Relative to `within`, or else to the warehouse, which can therefore be moved. */
  path: string;
  within?: string;
}

export interface ViewEntry extends QualifiedName, Annotated {
  kind: "view";
  columns: TableColumn[];
  text: string;
  /** The database in which `text` looks for tables. */
  textDatabase: string;
  /** What `text` called each of `columns` when the view was made. A `*` may give more by now. */
  textColumns: string[];
  /** In which `text` is computed: that of the session that made it. Without one, the reader's. */
  timeZone?: string;
}

export interface FunctionEntry extends QualifiedName {
  kind: "function";
  /** What followed its name in CREATE FUNCTION. */
  text: string;
  /** The database in which `text` looks for tables and functions. */
  textDatabase: string;
}

export type CatalogEntry = DatabaseEntry | TableEntry | ViewEntry | FunctionEntry;

/** By `keyOf`. */
export type CatalogEntries = ReadonlyMap<string, CatalogEntry>;

/** A function may have the name of a table. */
export const keyOf = ({ kind, database, name }: { kind?: string; database?: string; name: string }): string =>
  database === undefined ? name : `${database}.${name}${kind === "function" ? "()" : ""}`;

/** What one commit does. */
export interface CatalogChange {
  put?: CatalogEntry[];
  /** Keys. */
  remove?: string[];
}
