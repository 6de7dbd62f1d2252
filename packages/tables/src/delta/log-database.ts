// DuckDB as the reader and writer of a log's checkpoints. It reads only local files, so what it needs is put in some.

import fs from "node:fs/promises";
import os from "node:os";
import type { Connection } from "#duckdb";
import { quoteText } from "#schema";
import { type Action, actionLines } from "./actions.ts";

const TEXT_MAP = "MAP(VARCHAR, VARCHAR)";
const VECTOR = `STRUCT(storageType VARCHAR, pathOrInlineDv VARCHAR, "offset" INTEGER, sizeInBytes INTEGER, cardinality BIGINT)`;
const LAST_FIELDS = `deletionVector ${VECTOR}, baseRowId BIGINT, defaultRowCommitVersion BIGINT`;
export const ADD_FIELDS: string = `path VARCHAR, partitionValues ${TEXT_MAP}, size BIGINT, modificationTime BIGINT, dataChange BOOLEAN, tags ${TEXT_MAP}, ${LAST_FIELDS}, stats VARCHAR`;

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
export class LogDatabase {
  readonly #connection: Connection;
  readonly newPath: () => string;

  private constructor(connection: Connection, newPath: () => string) {
    this.#connection = connection;
    this.newPath = newPath;
  }

  static #instance?: Promise<{ connect(): Promise<Connection> }>;

  static async use<R>(work: (database: LogDatabase) => Promise<R>): Promise<R> {
    const { createInstance, Scratch } = await import("#duckdb");
    const connection = await (await (LogDatabase.#instance ??= createInstance({}))).connect();
    const scratch = new Scratch(os.tmpdir());
    try {
      return await work(new LogDatabase(connection, () => scratch.newPath()));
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
