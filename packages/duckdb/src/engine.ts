import { randomUUID } from "node:crypto";
import path from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { HibanaError } from "#base";
import { QUERY_TOO_DEEP } from "#plan";
import { formatSize } from "#settings";

export type Connection = DuckDBConnection;

const FAULTY_OPTIMISERS = [
  // It moves a TRY_CAST into a reader, where it throws.
  "type_pushdown",
  // It scans a window's input twice, which a stream of records does not allow.
  "window_self_join",
];

export interface EngineSetup {
  memoryBytes?: number;
  /** Where to spill. Without it, nothing is spilled. */
  tempDir?: string;
  disabledOptimisers?: string[];
}

/** An in-memory database that works on one thread, so that a query gives its rows in the same order each time. */
export function createInstance(setup: EngineSetup): Promise<DuckDBInstance> {
  const { memoryBytes, tempDir = "", disabledOptimisers = [] } = setup;
  return DuckDBInstance.create(":memory:", {
    threads: "1",
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    // The operating system caches files already, and knows when they change.
    enable_external_file_cache: "false",
    default_null_order: "nulls_first_on_asc_last_on_desc",
    disabled_optimizers: [...FAULTY_OPTIMISERS, ...disabledOptimisers].join(),
    temp_directory: tempDir,
    ...(memoryBytes && { memory_limit: `${Math.floor(memoryBytes)}B` }),
  });
}

let shared: Promise<DuckDBInstance> | undefined;
let sharedMemoryBytes: number | undefined;

/** The process's database. The first call's `setup` holds, but a later one may raise its memory. */
export async function sharedInstance(setup: EngineSetup): Promise<DuckDBInstance> {
  const { memoryBytes = 0 } = setup;
  if (!shared) [shared, sharedMemoryBytes] = [createInstance(setup), setup.memoryBytes];
  const instance = await shared;
  if (sharedMemoryBytes !== undefined && memoryBytes > sharedMemoryBytes) {
    sharedMemoryBytes = memoryBytes;
    const connection = await instance.connect();
    await connection.run(`SET memory_limit = '${Math.floor(memoryBytes)}B'`).finally(() => connection.closeSync());
  }
  return instance;
}

const FILES_MEMORY_BYTES = 256 * 2 ** 20;

/** For reading or writing the Parquet files of an RDD. */
export async function connectForFiles(scratchDir: string): Promise<Connection> {
  const tempDir = path.join(scratchDir, `duckdb-${randomUUID()}`);
  return (await sharedInstance({ memoryBytes: FILES_MEMORY_BYTES, tempDir })).connect();
}

/** The kinds of error that come from the data or the query, and so would come again. */
const USERS_FAULT =
  /^(?:[^\n]*?: )??(?:Invalid Input|Conversion|Out of Range|Binder|Divide by Zero|Invalid type|Not implemented) Error: /;

/** By their bits. Only a sum has 128. */
const INTEGER_NAMES: Record<string, string> = { 8: "TINYINT", 16: "SMALLINT", 32: "INT", 64: "BIGINT", 128: "DECIMAL" };

/** An error of DuckDB's in the user's terms, without the SQL that was made for the query. */
export function asQueryError(error: unknown, memoryBytes?: number): unknown {
  if (!(error instanceof Error) || error instanceof HibanaError) return error;
  const message = error.message.replace(/\n\nLINE \d+:.*/s, "").replace(/ when casting from source column \S+/, "");
  if (memoryBytes && message.includes("Out of Memory Error: ")) {
    return new HibanaError(
      `A step of the query needs more than its task's ${formatSize(memoryBytes)} of memory, and cannot spill. ` +
        "Give executors more with --memory or spark.executor.memory, or gather fewer values into one row.",
    );
  }
  if (message.includes("Max expression depth limit")) return new HibanaError(QUERY_TOO_DEEP);
  if (!USERS_FAULT.test(message)) return new Error(message);
  const inSparksTerms = (whole: string, lead: string, bits: string): string =>
    bits in INTEGER_NAMES ? lead + INTEGER_NAMES[bits] : whole;
  return new HibanaError(message.replace(USERS_FAULT, "").replace(/(of |[Tt]ype )INT(\d+)/g, inSparksTerms));
}
