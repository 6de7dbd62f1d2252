import { randomUUID } from "node:crypto";
import path from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";

export type Connection = DuckDBConnection;

const FAULTY_OPTIMISERS = [
  // It moves a TRY_CAST into a reader, where it throws.
  "type_pushdown",
  // It scans a window's input twice, which a stream of records does not allow.
  "window_self_join",
  // Under a LIMIT, it fails with an internal error on a Parquet scan that is filtered by `file_row_number`.
  "late_materialization",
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
    // With threads for I/O, a query that fails while it writes Parquet can hang, and timing decides how much it holds.
    async_threads: "0",
    errors_as_json: "true",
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

const FILES_MEMORY_BYTES = 256 * 2 ** 20;

let shared: Promise<DuckDBInstance> | undefined;
let sharedMemoryBytes: number | undefined;

export const memoryLimitBytes = (): number => sharedMemoryBytes ?? FILES_MEMORY_BYTES;

/** Its files are all local. Prefetching them gains nothing, and its time would be no step's in a profile. */
async function createReader(setup: EngineSetup): Promise<DuckDBInstance> {
  const instance = await createInstance(setup);
  await runOnce(instance, "SET GLOBAL disable_parquet_prefetching = true");
  return instance;
}

/** The process's database. The first call's `setup` holds, but a later one may raise its memory. */
export async function sharedInstance(setup: EngineSetup): Promise<DuckDBInstance> {
  const { memoryBytes = 0 } = setup;
  if (!shared) [shared, sharedMemoryBytes] = [createReader(setup), setup.memoryBytes];
  const instance = await shared;
  if (sharedMemoryBytes !== undefined && memoryBytes > sharedMemoryBytes) {
    sharedMemoryBytes = memoryBytes;
    await limitMemory(memoryBytes);
  }
  return instance;
}

async function runOnce(instance: DuckDBInstance, sql: string): Promise<void> {
  const connection = await instance.connect();
  await connection.run(sql).finally(() => connection.closeSync());
}

const limitMemory = async (bytes: number): Promise<void> =>
  runOnce(await shared!, `SET memory_limit = '${Math.floor(bytes)}B'`);

/** What a value takes in a vector at most, apart from the text of a long string. */
export const VALUE_BYTES = 16;

/** Each of a query's few steps that keep rows reserves a whole vector for every column, however few rows it has. */
const RESERVED_BYTES_PER_COLUMN = 6 * 2048 * VALUE_BYTES;

const FEW_COLUMNS = 32;

/**
 * Lets the process's database count what the columns of `queries` reserve, which is mostly never touched. As a
 * `lastResort`, tables and sorts also spill early, and the batches on their way between them may take a third more.
 * Gives the way to undo it.
 */
export async function makeRoom(connection: Connection, queries: string[], lastResort: boolean): Promise<() => unknown> {
  let columns = 0;
  for (const query of queries) {
    const statement = await connection.prepare(query);
    columns = Math.max(columns, statement.columnCount);
    statement.destroySync();
  }
  if (columns <= FEW_COLUMNS && !lastResort) return () => {};
  const limit = memoryLimitBytes();
  if (lastResort) await connection.run(`SET operator_memory_limit = '${Math.floor(limit / 4)}B'`);
  await limitMemory(limit + (lastResort ? limit / 3 : 0) + columns * RESERVED_BYTES_PER_COLUMN);
  return () => limitMemory(memoryLimitBytes());
}

/** How many bytes of rows a writer may gather. It makes several copies, while the rest of its query holds rows too. */
export const workingBytes = (): number => Math.floor(Math.min(memoryLimitBytes(), 2 ** 30) / 8);

/** For reading or writing the Parquet files of an RDD. */
export async function connectForFiles(scratchDir: string): Promise<Connection> {
  const tempDir = path.join(scratchDir, `duckdb-${randomUUID()}`);
  return (await sharedInstance({ memoryBytes: FILES_MEMORY_BYTES, tempDir })).connect();
}
