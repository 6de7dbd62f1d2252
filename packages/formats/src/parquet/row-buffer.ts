import { HibanaError } from "#plan";
import { copyRecord, describeRecord } from "#records";
import { CHUNK_ROWS } from "../duckdb/to-engine.ts";
import { isRow, valuesFromRow } from "../table/row-template.ts";

/** Rows with long strings are passed on sooner, so that few are held at once. */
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
