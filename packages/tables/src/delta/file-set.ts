// A table's files, which may be millions. Those of the last checkpoint stay in its Parquet, and only the actions since
// then are objects. DuckDB joins the two for each question, so a new version costs no more than its own actions.

import fs from "node:fs/promises";
import os from "node:os";
import type { Connection } from "#duckdb";
import { quoteText } from "#schema";
import { type Action, actionLines, damagedLog, fileKey, fileKeySql } from "./actions.ts";

const TEXT_MAP = "MAP(VARCHAR, VARCHAR)";
const VECTOR = `STRUCT(storageType VARCHAR, pathOrInlineDv VARCHAR, "offset" INTEGER, sizeInBytes INTEGER, cardinality BIGINT)`;
const LAST_FIELDS = `deletionVector ${VECTOR}, baseRowId BIGINT, defaultRowCommitVersion BIGINT`;
const ADD_FIELDS = `path VARCHAR, partitionValues ${TEXT_MAP}, size BIGINT, modificationTime BIGINT, dataChange BOOLEAN, tags ${TEXT_MAP}, ${LAST_FIELDS}, stats VARCHAR`;

/** The columns of a checkpoint, in the types and the order that Spark gives them. */
export const ACTION_TYPES = {
  txn: `STRUCT(appId VARCHAR, "version" BIGINT, lastUpdated BIGINT)`,
  add: `STRUCT(${ADD_FIELDS})`,
  remove: `STRUCT(path VARCHAR, deletionTimestamp BIGINT, dataChange BOOLEAN, extendedFileMetadata BOOLEAN, partitionValues ${TEXT_MAP}, size BIGINT, ${LAST_FIELDS})`,
  metaData: `STRUCT(id VARCHAR, "name" VARCHAR, description VARCHAR, format STRUCT(provider VARCHAR, "options" ${TEXT_MAP}), schemaString VARCHAR, partitionColumns VARCHAR[], "configuration" ${TEXT_MAP}, createdTime BIGINT)`,
  protocol:
    "STRUCT(minReaderVersion INTEGER, minWriterVersion INTEGER, readerFeatures VARCHAR[], writerFeatures VARCHAR[])",
  domainMetadata: `STRUCT("domain" VARCHAR, "configuration" VARCHAR, removed BOOLEAN)`,
};

/** A connection of its own, and a folder for the files that pass to DuckDB and back. */
export class Bench {
  readonly #connection: Connection;
  readonly newPath: () => string;

  private constructor(connection: Connection, newPath: () => string) {
    this.#connection = connection;
    this.newPath = newPath;
  }

  static #instance?: Promise<{ connect(): Promise<Connection> }>;

  static async use<R>(work: (bench: Bench) => Promise<R>): Promise<R> {
    const { createInstance, Scratch } = await import("#duckdb");
    const connection = await (await (Bench.#instance ??= createInstance({}))).connect();
    const scratch = new Scratch(os.tmpdir());
    try {
      return await work(new Bench(connection, () => scratch.newPath()));
    } finally {
      connection.closeSync();
      scratch.remove();
    }
  }

  async rows(sql: string): Promise<unknown[][]> {
    return (await this.#connection.runAndReadAll(sql)).getRowsJS();
  }

  /** Gives the path as SQL. */
  async #file(contents: string | Uint8Array): Promise<string> {
    const path = this.newPath();
    await fs.writeFile(path, contents);
    return quoteText(path);
  }

  /** A table of the actions' `kinds`. */
  async actions(actions: Iterable<Action>, kinds: (keyof typeof ACTION_TYPES)[]): Promise<string> {
    const columns = kinds.map(kind => `"${kind}": ${quoteText(ACTION_TYPES[kind])}`);
    const file = await this.#file(actionLines(actions));
    return `read_json(${file}, format = 'newline_delimited', hive_partitioning = false, columns = {${columns}})`;
  }

  /** A table of Parquet files, which has the columns `names` even if they do not. */
  async checkpoint(parts: Uint8Array[], names: string[]): Promise<string> {
    const paths = await Promise.all(parts.map(part => this.#file(part)));
    const nulls = `SELECT ${names.map(name => `NULL AS "${name}"`)} WHERE false`;
    if (parts.length === 0) return `(${nulls})`;
    return `(FROM read_parquet([${paths}], union_by_name = true, hive_partitioning = false) UNION ALL BY NAME ${nulls})`;
  }
}

export class FileSet {
  readonly #parts: Uint8Array[];
  /** The last `add` or `remove` of each file since the checkpoint. */
  readonly #recent: ReadonlyMap<string, Action>;

  constructor(parts: Uint8Array[] = [], recent: ReadonlyMap<string, Action> = new Map()) {
    this.#parts = parts;
    this.#recent = recent;
  }

  after(actions: Action[]): FileSet {
    const recent = new Map(this.#recent);
    for (const action of actions) {
      const file = action.add ?? action.remove;
      if (file) recent.set(fileKey(file), action);
    }
    return new FileSet(this.#parts, recent);
  }

  /**
   * A WITH clause that makes the tables `live` and `tombstones`. Each has a column `file`, and `live` has `stats` too,
   * which is JSON even if the checkpoint holds them as a struct.
   */
  async tables(bench: Bench): Promise<string> {
    const recent = await bench.actions(this.#recent.values(), ["add", "remove"]);
    const stored = await bench.checkpoint(this.#parts, ["add", "remove"]);
    const unchanged = (kind: string, type: string): string =>
      `FROM (SELECT CAST("${kind}" AS ${type}) AS file FROM ${stored}) WHERE file.path IS NOT NULL` +
      (this.#recent.size > 0 ? ` AND ${fileKeySql("file")} NOT IN (FROM changed)` : "");
    return `WITH recent AS (FROM ${recent}),
      changed AS (SELECT coalesce(${fileKeySql('"add"')}, ${fileKeySql('"remove"')}) FROM recent),
      live AS (
        SELECT CAST(file AS ${ACTION_TYPES.add}) AS file, coalesce(file.stats, file.stats_parsed::VARCHAR) AS stats
        ${unchanged("add", `STRUCT(${ADD_FIELDS}, stats_parsed JSON)`)}
        UNION ALL SELECT "add", "add".stats FROM recent WHERE "add" IS NOT NULL),
      tombstones AS (
        SELECT file ${unchanged("remove", ACTION_TYPES.remove)}
        UNION ALL SELECT "remove" FROM recent WHERE "remove" IS NOT NULL)`;
  }

  /** Runs a query of the tables `live` and `tombstones`. Times that name no zone are in `timeZone`. */
  query(sql: string, timeZone?: string): Promise<unknown[][]> {
    return Bench.use(async bench => {
      if (timeZone) await bench.rows(`SET TimeZone = ${quoteText(timeZone)}`);
      return bench.rows(`${await this.tables(bench)} ${sql}`).catch(async error => {
        const { message } = (await import("#duckdb")).asQueryError(error) as Error;
        throw damagedLog("_delta_log", `has a checkpoint or a commit whose files cannot be listed (${message})`, error);
      });
    });
  }
}
