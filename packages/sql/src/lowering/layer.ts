import { listed, type Sql, type SqlTree, sql } from "../values/sql.ts";

type Entry = [column: SqlTree, value: Sql];

/**
 * Computed columns that do not read each other. A layer never changes, but it is only the first `size` entries of a list
 * that it shares with the layers made from it, so that a SELECT of thousands of columns is not copied for each.
 */
export class ColumnLayer implements Iterable<Entry> {
  readonly #entries: Entry[];
  readonly #places: Map<SqlTree, number>;
  readonly #size: number;

  constructor(
    entries: Entry[],
    places: Map<SqlTree, number> = new Map(entries.map(([column], place) => [column, place])),
  ) {
    this.#entries = entries;
    this.#places = places;
    this.#size = entries.length;
  }

  has(column: SqlTree): boolean {
    return (this.#places.get(column) ?? Infinity) < this.#size;
  }

  with(column: SqlTree, value: Sql): ColumnLayer {
    const canExtend = this.#entries.length === this.#size && !this.has(column);
    if (!canExtend) return new ColumnLayer([...new Map(this).set(column, value)]);
    this.#places.set(column, this.#size);
    this.#entries.push([column, value]);
    return new ColumnLayer(this.#entries, this.#places);
  }

  [Symbol.iterator](): Iterator<Entry> {
    return this.#entries.slice(0, this.#size).values();
  }
}

/** One SELECT around the last. It adds columns, or keeps the rows that pass a test. */
export type Layer = ColumnLayer | { test: SqlTree };

export const addsColumns = (layer: Layer): layer is ColumnLayer => layer instanceof ColumnLayer;

export function withLayer(table: SqlTree, layer: Layer): SqlTree {
  if (!addsColumns(layer)) return sql`(SELECT * FROM ${table} WHERE ${layer.test})`;
  return sql`(SELECT *, ${listed([...layer].map(([column, value]) => sql`${value} AS ${column}`))} FROM ${table})`;
}
