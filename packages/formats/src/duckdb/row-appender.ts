import type { DuckDBAppender, DuckDBConnection, DuckDBDataChunk } from "@duckdb/node-api";
import { type Column, HibanaError } from "#plan";
import { copyRecord, describeRecord } from "#records";
import { isRow, valuesFromRow } from "../table/row-template.ts";
import { api, native } from "./instance.ts";
import { sqlColumns } from "./sql-text.ts";
import { writeVector } from "./write-vectors.ts";

export const CHUNK_ROWS = 2048;

/** Rows with long strings are passed on sooner, since a column of a chunk is joined into one. */
const CHUNK_CHARACTERS = 2 ** 23;

/** Some rows as columns. A row is copied as it is added, since its maker may go on to change it. */
export class RowBuffer {
  columns: unknown[][] = [];
  length = 0;
  names: string[] = [];
  #takeFields!: (row: object, values: unknown[]) => boolean;
  readonly #fields: unknown[] = [];
  readonly #grows: boolean;
  #characters = 0;

  /** Without `names`, each new field of a row becomes a column. With them, other fields are left out. */
  constructor(names?: string[]) {
    this.#grows = names === undefined;
    this.#addColumns(names ?? []);
  }

  #addColumns(names: string[]): void {
    this.names = [...new Set([...this.names, ...names])];
    while (this.columns.length < this.names.length) this.columns.push(new Array(this.length).fill(null));
    this.#takeFields = valuesFromRow(this.names);
  }

  get isFull(): boolean {
    return this.length === CHUNK_ROWS || this.#characters >= CHUNK_CHARACTERS;
  }

  /** A row is an object, or with given names an array of their values. */
  add(row: unknown): void {
    let fields = this.#fields;
    if (isRow(row)) {
      if (!this.#takeFields(row, fields) && this.#grows) {
        this.#addColumns(Object.keys(row));
        this.#takeFields(row, fields);
      }
    } else if (!this.#grows && Array.isArray(row) && row.length === this.names.length) {
      fields = row;
    } else {
      const shape = this.#grows
        ? "an object with named fields"
        : `an object, or an array of ${this.names.length} values`;
      throw new HibanaError(`A row must be ${shape}, but got ${describeRecord(row)}. Map each record to one.`);
    }
    const { columns } = this;
    for (let i = 0; i < columns.length; i++) {
      const value = fields[i];
      if (typeof value === "string") this.#characters += value.length;
      columns[i].push(
        typeof value !== "object" || value === null
          ? value
          : value instanceof Date
            ? new Date(value.getTime())
            : copyRecord(value),
      );
    }
    this.length++;
  }

  clear(): void {
    this.columns = this.columns.map(() => []);
    this.length = this.#characters = 0;
  }
}

let tables = 0;

export const newTableName = (): string => `hibana_rows_${tables++}`;

/** Fills a table of one connection, which goes with it. */
export class RowAppender {
  readonly table: string;
  readonly columns: Column[];
  readonly #appender: DuckDBAppender;
  readonly #chunk: DuckDBDataChunk;
  readonly #rows: RowBuffer;

  private constructor(table: string, columns: Column[], appender: DuckDBAppender) {
    this.table = table;
    this.columns = columns;
    this.#appender = appender;
    this.#chunk = api.DuckDBDataChunk.create(columns.map((_, index) => appender.columnType(index)));
    this.#rows = new RowBuffer(columns.map(column => column.name));
  }

  /** The table's columns are named `c0`, `c1` and so on, unless it `keepsNames`. */
  static async create(connection: DuckDBConnection, columns: Column[], keepsNames = false): Promise<RowAppender> {
    const table = newTableName();
    const stored = keepsNames ? columns : columns.map(({ type }, index) => ({ name: `c${index}`, type }));
    await connection.run(`CREATE TEMP TABLE ${table} (${sqlColumns(stored)})`);
    return new RowAppender(table, columns, await connection.createAppender(table, "main", "temp"));
  }

  add(row: unknown): void {
    this.#rows.add(row);
    if (this.#rows.isFull) this.#flush();
  }

  /** Appends at most `CHUNK_ROWS` rows, given as columns. */
  addColumns(values: unknown[][], count: number): void {
    const chunk = this.#chunk;
    chunk.reset();
    chunk.rowCount = count;
    for (const [index, { name, type }] of this.columns.entries()) {
      writeVector(native.data_chunk_get_vector(chunk.chunk, index), type, values[index], name);
    }
    this.#appender.appendDataChunk(chunk);
  }

  #flush(): void {
    if (this.#rows.length > 0) this.addColumns(this.#rows.columns, this.#rows.length);
    this.#rows.clear();
  }

  /** The rows are in the table only after this. */
  close(): void {
    this.#flush();
    this.#appender.closeSync();
  }

  abort(): void {
    try {
      this.#appender.clear();
      this.#appender.closeSync();
    } catch {
      // It was closed already.
    }
  }
}
