// A lowered relation. Every column has a name of its own in the whole query (a1, a2, …), so that SQL needs no
// qualifiers, a subquery can mention an outer column, and each step can keep `*` for DuckDB to prune.

import { type Field, fail } from "#schema";
import type { RowOrder } from "../execution/contract.ts";
import { columnsRead, listed, type Sql, type SqlTree, sql, treeOf, Unprinted } from "../values/sql.ts";
import type { Attribute } from "../values/value.ts";
import { addsColumns, ColumnLayer, type Layer, withLayer } from "./layer.ts";
import { noteName } from "./user-names.ts";

/** The columns that tell rows apart. See row-numbers.ts. */
export type NumberColumns = readonly [id: SqlTree, position: SqlTree];

/** What stands after FROM, and layers on it, which are kept apart so that chains.ts can rewrite them. */
export class From extends Unprinted {
  readonly order: RowOrder;
  /** Set from when the rows are numbered until some are dropped, repeated or sorted. */
  readonly numbers?: NumberColumns;
  readonly layers: readonly Layer[];
  readonly #base: SqlTree;
  #sql?: SqlTree;

  constructor(base: Sql, order: RowOrder = "arbitrary", numbers?: NumberColumns, layers: readonly Layer[] = []) {
    super();
    this.order = order;
    this.numbers = numbers;
    this.#base = treeOf(base);
    this.layers = layers;
  }

  /** Columns that do not depend on each other share one SELECT, which keeps long chains of steps shallow. */
  add(column: SqlTree, value: Sql): From {
    const last = this.layers.at(-1);
    const layers =
      !last || !addsColumns(last) || columnsRead(value).some(read => last.has(read))
        ? [...this.layers, new ColumnLayer([[column, value]])]
        : this.layers.with(-1, last.with(column, value));
    return new From(this.#base, this.#orderAfter(value, this.order), this.numbers, layers);
  }

  where(test: Sql): From {
    return new From(this.#base, this.#orderAfter(test, this.#streamedOrder), undefined, [
      ...this.layers,
      { test: treeOf(test) },
    ]);
  }

  firstLayers(count: number): From {
    return new From(this.#base, this.order, this.numbers, this.layers.slice(0, count));
  }

  /** `clause` is LIMIT or OFFSET. */
  limited(clause: string): From {
    return this.streamed(sql`(SELECT * FROM ${this} ${clause})`);
  }

  /** A query that reads these rows in turn, and drops or repeats some by what `computed` says. */
  streamed(query: Sql, computed: Sql = ""): From {
    return new From(query, this.#orderAfter(computed, this.#streamedOrder));
  }

  orderedBy(keys: Sql[]): From {
    return new From(sql`(SELECT * FROM ${this} ORDER BY ${listed(keys)})`, "set");
  }

  get #streamedOrder(): RowOrder {
    return this.order === "source" ? "streamed" : this.order;
  }

  /** A subquery becomes a join, and a window a shuffle. */
  #orderAfter(computed: Sql, usual: RowOrder): RowOrder {
    const { hasSubquery, hasWindow } = treeOf(computed);
    return (hasSubquery || hasWindow) && usual !== "set" ? "arbitrary" : usual;
  }

  get sql(): SqlTree {
    return (this.#sql ??= this.layers.reduce(withLayer, this.#base));
  }
}

export interface LoweredRelation {
  from: From;
  columns: Attribute[];
  /** Columns that a projection or a join left out. A filter or a sort may still use them. */
  hidden: Attribute[];
}

/** The table under another name, and with `names` for its columns. */
export function aliased(table: LoweredRelation, qualifier?: string, names?: string[]): LoweredRelation {
  if (names && names.length !== table.columns.length) {
    const own = table.columns.map(column => column.name);
    fail("ASSIGNMENT_ARITY_MISMATCH", `${names.length} names are given for ${own.length} columns (${own.join(", ")}).`);
  }
  for (const [i, label] of names?.entries() ?? []) noteName(table.columns[i].value.sql, { label });
  const columns = table.columns.map((column, i) => ({
    ...(names ? { name: names[i], value: column.value, metadata: column.metadata } : column),
    qualifier,
    namespace: undefined,
  }));
  const hidden = table.hidden.filter(column => column.isMetadata).map(column => ({ ...column, qualifier }));
  return { from: table.from, columns, hidden };
}

export const fieldFor = ({ name, metadata, value: { type, nullable } }: Attribute): Field => ({
  name,
  type,
  nullable,
  ...(metadata && { metadata }),
});
