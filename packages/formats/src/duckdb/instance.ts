import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type { DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";

// Required, since importing CommonJS first scans all of its hundreds of files for their exports.
const require = createRequire(import.meta.url);
export const api: typeof import("@duckdb/node-api") = require("@duckdb/node-api");
export const native: typeof import("@duckdb/node-bindings") = require("@duckdb/node-bindings");

const DEFAULT_MEMORY_BYTES = 256 * 2 ** 20;

export interface DuckDBOptions {
  /** Where it spills. The first caller's is kept. */
  tempDir: string;
  memoryBytes?: number;
}

let instance: Promise<DuckDBInstance> | undefined;
let memoryLimitBytes = DEFAULT_MEMORY_BYTES;

/** A new connection to the one DuckDB of this process. It has one thread, since a task has one core. */
export async function connect({ tempDir, memoryBytes }: DuckDBOptions): Promise<DuckDBConnection> {
  instance ??= api.DuckDBInstance.create(":memory:", {
    threads: "1",
    memory_limit: `${memoryLimitBytes}B`,
    temp_directory: path.join(tempDir, `duckdb-${randomUUID()}`),
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    // The operating system caches files already, and knows when they change.
    enable_external_file_cache: "false",
    default_null_order: "nulls_first_on_asc_last_on_desc",
    // In 2.0.0 it moves a TRY_CAST into a scan, where it throws.
    disabled_optimizers: "type_pushdown",
  });
  const connection = await (await instance).connect();
  await connection.run("SET TimeZone = 'UTC'");
  if (memoryBytes !== undefined && memoryBytes !== memoryLimitBytes) {
    await connection.run(`SET memory_limit = '${Math.floor((memoryLimitBytes = memoryBytes))}B'`);
  }
  return connection;
}

/** A folder for the files that pass to or from DuckDB. It is made when first used. */
export class Scratch {
  readonly #parent: string;
  #folder?: string;
  #files = 0;

  constructor(parent: string) {
    this.#parent = parent;
  }

  newPath(): string {
    this.#folder ??= fs.mkdtempSync(path.join(this.#parent, "hibana-table-"));
    return path.join(this.#folder, String(this.#files++));
  }

  remove(): void {
    if (this.#folder) fs.rmSync(this.#folder, { recursive: true, force: true });
  }
}
