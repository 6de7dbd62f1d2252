// A lowered relation. Every column has a name of its own in the whole query (a1, a2, …), so that SQL needs no
// qualifiers, a subquery can mention an outer column, and each step can keep `*` for DuckDB to prune.

import type { Field } from "#schema";
import type { Execution, Query, Source, Udf } from "../execution/contract.ts";
import type { UserFunction } from "../model/expression.ts";
import type { Catalog, CommonTable, Relation } from "../model/relation.ts";
import type { Scope } from "./scope.ts";
import { typed, type Value } from "./value.ts";

/** The relations that a column has passed through, latest first, by which `df.col(name)` finds it. */
export interface History {
  relation: Relation;
  /** The column's place there. A hidden column has none. */
  index?: number;
  earlier?: History;
}

export interface Attribute {
  name: string;
  value: Value;
  qualifier?: string;
  history?: History;
  /** A key that a join by name left out. `t.*` still includes it. */
  shadowed?: boolean;
}

/** Text for after FROM, and columns to compute beside its own. */
export class From {
  readonly #base: string;
  readonly #added: ReadonlyMap<string, string>;

  constructor(base: string, added: ReadonlyMap<string, string> = new Map()) {
    this.#base = base;
    this.#added = added;
  }

  /** Columns that do not depend on each other share one SELECT, which keeps long chains of steps shallow. */
  add(name: string, sql: string): From {
    const isDependent = sql.match(/\ba\d+\b/g)?.some(used => this.#added.has(used));
    return isDependent
      ? new From(this.toString()).add(name, sql)
      : new From(this.#base, new Map(this.#added).set(name, sql));
  }

  /** With a clause such as WHERE or LIMIT. */
  followedBy(clause: string): From {
    return new From(`(SELECT * FROM ${this} ${clause})`);
  }

  toString(): string {
    if (this.#added.size === 0) return this.#base;
    return `(SELECT *, ${[...this.#added].map(([name, sql]) => `${sql} AS ${name}`).join(", ")} FROM ${this.#base})`;
  }
}

export interface Table {
  from: From;
  columns: Attribute[];
  /** Columns that a projection or a join left out. A filter or a sort may still use them. */
  hidden: Attribute[];
}

/** What is kept of a cached relation, so that what it was made from need not be lowered again. */
export interface Cache {
  store(query: Query): Source;
  stored?: { source: Source; columns: Attribute[] };
}

/** What lowering needs from a session. */
export interface Environment {
  execution: Execution;
  caches: ReadonlyMap<Relation, Cache>;
}

/** The state of lowering one query. */
export class Lowering {
  readonly environment: Environment;
  readonly udfs = new Map<UserFunction["run"], Map<string, Udf>>();
  readonly #used = new Set<Source | Udf>();
  #namesMade = 0;

  constructor(environment: Environment) {
    this.environment = environment;
  }

  freshName(): string {
    return `a${++this.#namesMade}`;
  }

  /** A new column to hold a value. */
  freshColumn({ type, nullable }: Pick<Value, "type" | "nullable">): Value {
    return typed(this.freshName(), type, nullable);
  }

  use(used: Source | Udf): string {
    this.#used.add(used);
    return used.sql;
  }

  read(source: Source, like?: Attribute[]): Table {
    const columns = source.fields.map((field, i) => ({
      name: field.name,
      ...like?.[i],
      value: this.freshColumn(field),
    }));
    const list = columns.map(({ value }, i) => `c${i} AS ${value}`).join(", ") || `1 AS ${this.freshName()}`;
    return { from: new From(`(SELECT ${list} FROM ${this.use(source)})`), columns, hidden: [] };
  }

  query({ from, columns }: Table): Query {
    const sql = `SELECT ${columns.map(({ value }, i) => `${value} AS c${i}`).join(", ") || "1 AS c0"} FROM ${from}`;
    return { sql, fields: columns.map(fieldFor), uses: [...this.#used].filter(used => sql.includes(used.sql)) };
  }
}

/** What names mean at one place in a query. */
export interface Context {
  lowering: Lowering;
  catalog: Catalog;
  commonTables: ReadonlyMap<string, { table: CommonTable; context: Context }>;
  /** The views being expanded, to catch one that refers to itself. */
  openViews: Relation[];
  /** The query around a subquery. */
  outer?: Scope;
}

export const fieldFor = ({ name, value: { type, nullable } }: Attribute): Field => ({ name, type, nullable });
