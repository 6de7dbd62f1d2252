// What a format must do to be read by `spark.read`, written by `df.write` and named in `USING`.

import type { SparkContext } from "#driver";
import type { Field } from "#schema";
import type { Settings } from "#settings";
import type { TableColumn } from "#tables";
import type { Execution, Query, Source } from "../execution/contract.ts";
import type { Destination } from "../lowering/output.ts";
import type { Relation, TimeTravel } from "../model/relation.ts";
import type { TableChange } from "../model/table-statements.ts";
import type { Options } from "./options.ts";

/** What a source needs of the session that uses it. */
export interface SourceHost {
  readonly context: SparkContext;
  readonly execution: Execution;
  /** The session's own, which may differ from those of `context`. */
  readonly settings: Settings;
  readonly metastore: { noteChange(changeKey: string): void };
  lower(relation: Relation, destination?: Destination): Promise<Query>;
}

export interface ReadRequest {
  /** As the user gave them. A database has none. */
  paths: string[];
  options: Options;
  /** The user's schema, if there is one. */
  fields?: Field[];
  asOf?: TimeTravel;
}

export const WRITE_MODES = ["error", "overwrite", "append", "ignore"] as const;

export type WriteMode = (typeof WRITE_MODES)[number];

export interface WriteRequest {
  path?: string | URL;
  mode: WriteMode;
  partitionBy: string[];
  options: Options;
  /** Set where the catalog vouches that the rows suit what the path holds. */
  fitsTable?: boolean;
  /** For a dynamic overwrite of plain files: lists the partitions that go even if they get no rows. */
  emptied?: () => Promise<string[]>;
}

/** Where a table is, and how it is read and written. */
export interface TableLocation {
  /** For messages: `spark_catalog.db.table`, or the format and the path. */
  name: string;
  format: string;
  /** A table of a database server has none. */
  path?: string;
  options: Options;
  properties: Record<string, string>;
}

export interface TableDefinition extends TableLocation {
  columns: TableColumn[];
  partitionBy: string[];
  comment?: string;
}

export interface Creating {
  /** What becomes of a table that is there. To "adopt" it, the statement must agree with it. */
  ifExists: "replace" | "adopt" | "ignore" | "error";
  /** Those of this one write. */
  options?: Options;
}

/** It refuses an option that it does not know. */
export interface TableSource {
  /** Set for a folder of files, whose schema only the catalog knows. Any other format is the truth about its own. */
  isPlainFiles?: boolean;
  /** Set where options, and no path, say where a table is. */
  isServer?: boolean;
  /** Makes a table for CREATE TABLE or REPLACE TABLE, with `rows` if there are any. Without it, `write` does. */
  create?(host: SourceHost, table: TableDefinition, rows: Relation | undefined, how: Creating): Promise<void>;
  alter?(host: SourceHost, table: TableLocation, change: TableChange): Promise<void>;
  /** What the format itself keeps about a table. Without it, `open` gives the columns. */
  describe?(host: SourceHost, table: TableLocation): Promise<Partial<TableDefinition>>;
  /** Whether it is a Delta table: it takes a request's `asOf`, and the statements of delta/operations.ts. */
  keepsVersions?: boolean;
  /** Whether an overwrite takes the option `replaceWhere`. Any other would replace all the rows. */
  replacesSomeRows?: boolean;
  /** Finds the table's schema and what it holds now. */
  open(host: SourceHost, request: ReadRequest): Promise<Source>;
  /** Commits all of the rows or none. */
  write?(host: SourceHost, rows: Relation, request: WriteRequest): Promise<void>;
}

/** Runs a query of hibana's own, and gives each row as an array. */
export async function collect<Row extends unknown[]>(host: SourceHost, label: string, rows: Relation): Promise<Row[]> {
  return host.execution.collect<Row>(label, await host.lower(rows), "array");
}
