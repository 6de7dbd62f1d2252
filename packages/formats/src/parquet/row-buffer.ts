import { describeRecord, HibanaError } from "#base";
import { CHUNK_ROWS } from "#duckdb";
import { type ColumnFiller, columnsFromRow, copyRecord, isRow } from "#records";

/** Rows with long strings are passed on sooner, so that few are held at once. */
const CHUNK_CHARACTERS = 2 ** 23;

/** Some rows as columns. A row is copied as it is added, since its maker may go on to change it. */
export class RowBuffer {
  length = 0;
  names: string[] = [];
  #columns: unknown[][] = [];
  #takeFields!: ColumnFiller;
  readonly #grows: boolean;
  #characters = 0;

  /** Without `names`, each new field of a row becomes a column. With them, other fields are left out. */
  constructor(names?: string[]) {
    this.#grows = names === undefined;
    this.#addColumns(names ?? []);
  }

  #addColumns(names: string[]): void {
    this.names = [...new Set([...this.names, ...names])];
    while (this.#columns.length < this.names.length) this.#columns.push(new Array(CHUNK_ROWS));
    this.#takeFields = columnsFromRow(this.names, this.#grows);
  }

  readonly #keep = (value: unknown): unknown => {
    if (typeof value === "string") this.#characters += value.length;
    if (typeof value !== "object" || value === null) return value;
    return value instanceof Date ? new Date(value.getTime()) : copyRecord(value);
  };

  get isFull(): boolean {
    return this.length === CHUNK_ROWS || this.#characters >= CHUNK_CHARACTERS;
  }

  /** A row is an object, or with given names an array of their values. */
  add(row: unknown): void {
    const columns = this.#columns;
    if (isRow(row)) {
      if (!this.#takeFields(row, columns, this.length, this.#keep)) {
        this.#addColumns(Object.keys(row));
        this.#takeFields(row, columns, this.length, this.#keep);
      }
    } else if (!this.#grows && Array.isArray(row) && row.length === columns.length) {
      for (let i = 0; i < columns.length; i++) columns[i][this.length] = this.#keep(row[i]);
    } else {
      const shape = this.#grows
        ? "an object with named fields"
        : `an object, or an array of ${this.names.length} values`;
      throw new HibanaError(`A row must be ${shape}, but got ${describeRecord(row)}. Map each record to one.`);
    }
    this.length++;
  }

  /** Gives the columns, and starts again. A column that came late has holes for the rows before. */
  take(): unknown[][] {
    const columns = this.#columns;
    for (const column of columns) column.length = this.length;
    this.#columns = columns.map(() => new Array(CHUNK_ROWS));
    this.length = this.#characters = 0;
    return columns;
  }
}
