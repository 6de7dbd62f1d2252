import { type DuckDBAppender, DuckDBDataChunk } from "@duckdb/node-api";
import type { Field } from "#schema";
import type { Connection } from "./engine.ts";
import { asQueryError } from "./errors.ts";
import { type ChunkValues, writeChunk } from "./record-chunk.ts";
import { engineTypeOf } from "./types.ts";

/** An appender writes whenever it has gathered enough, and so any call may find no memory or no disk. */
function appending(work: () => void): void {
  try {
    work();
  } catch (error) {
    throw asQueryError(error);
  }
}

/** Appends rows to a new temporary table, whose columns are `c0` to `cN`. It holds on to them for a while. */
export class TableWriter {
  readonly #columns: Field[];
  readonly #appender: DuckDBAppender;
  readonly #chunk: DuckDBDataChunk;

  private constructor(columns: Field[], appender: DuckDBAppender) {
    this.#columns = columns;
    this.#appender = appender;
    this.#chunk = DuckDBDataChunk.create(columns.map(({ type }) => engineTypeOf(type)));
  }

  static async create(connection: Connection, table: string, columns: Field[]): Promise<TableWriter> {
    const definitions = columns.map(({ type }, index) => `c${index} ${engineTypeOf(type)}`);
    await connection.run(`CREATE TEMP TABLE ${table} (${definitions.join()})`);
    return new TableWriter(columns, await connection.createAppender(table, "main", "temp"));
  }

  /** Appends up to `CHUNK_ROWS` rows, given as columns. */
  addColumns(values: ChunkValues): void {
    this.#chunk.reset();
    writeChunk(this.#chunk, this.#columns, values);
    appending(() => this.#appender.appendDataChunk(this.#chunk));
  }

  finish(): void {
    appending(() => this.#appender.closeSync());
  }

  /** Lets go of the table, whether or not it was finished. */
  discard(): void {
    this.#chunk.reset();
    appending(() => this.#appender.closeSync());
  }
}
