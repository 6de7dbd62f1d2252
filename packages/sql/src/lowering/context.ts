// What lowering carries down a query: the state of the whole, and what names mean at one place.

import { type Condition, LONG } from "#schema";
import type { Execution, Query, Source, Udf } from "../execution/contract.ts";
import type { RowIdentity } from "../functions/definition.ts";
import type { Expression, ScriptFunction, WindowDefinition } from "../model/expression.ts";
import type { Catalog, CommonTable, Relation, SqlFunction, TimeTravel } from "../model/relation.ts";
import { columnNamed, listed, print, type Sql, type SqlTree, sourceSql, sql, usesOf } from "../values/sql.ts";
import { type Attribute, as, typed, type Value } from "../values/value.ts";
import { From, fieldFor, type LoweredRelation } from "./lowered-relation.ts";
import type { Occasion } from "./sites.ts";
import { namesIn, noteRead } from "./user-names.ts";

/** The recursion. Expressions hold relations and relations hold expressions, so their files meet only here. */
export interface Descent {
  expression(expression: Expression, scope: Scope): Value;
  relation(relation: Relation, context: Context): LoweredRelation;
}

/** What is kept of a cached relation, so that what it was made from need not be lowered again. */
export interface CacheEntry {
  store(query: Query, viewsFound: readonly string[]): Source;
  stored?: { source: Source; columns: Attribute[]; isNumbered: boolean };
}

/** What lowering needs from a session. */
export interface Environment {
  execution: Execution;
  caches: ReadonlyMap<Relation, CacheEntry>;
  /** The keys of the lasting views that `findTable` has given so far. */
  viewsFound: readonly string[];
  /** A lasting table or view, or else the names that there are. It may wait, as `Deferred.now` does. */
  findTable(path: string[], database: string): { relation: Relation; namespace: string[] } | { known: string[] };
  /** A lasting function. It may wait too. */
  findFunction(path: string[], database: string): SqlFunction | undefined;
  /** Whether a map may be given a key twice. */
  lastKeyWins: boolean;
  isFormat(name: string): boolean;
  /** For a table that is named as parquet.`path`. */
  openPath(format: string, path: string): Promise<Source>;
  openAsOf(table: string[], asOf: TimeTravel): Promise<Source>;
}

/** The state of lowering one query. */
export class Lowering {
  readonly environment: Environment;
  readonly udfs = new Map<ScriptFunction["run"], Map<string, Udf>>();
  /** Whether sources of files have their hidden `_metadata`. */
  readonly hasMetadata: boolean;
  #namesMade = 0;

  constructor(environment: Environment, hasMetadata = false) {
    this.environment = environment;
    this.hasMetadata = hasMetadata;
  }

  freshName(): SqlTree {
    return columnNamed(`a${++this.#namesMade}`);
  }

  /** A new column to hold a value. */
  freshColumn({ type, nullable }: Pick<Value, "type" | "nullable">): Value {
    return typed(this.freshName(), type, nullable);
  }

  read(source: Source, like?: Attribute[]): LoweredRelation {
    const columns = source.fields.map((field, i) => ({
      name: field.name,
      metadata: field.metadata,
      ...like?.[i],
      value: this.freshColumn(field),
    }));
    for (const [place, { value }] of columns.entries()) noteRead(value.sql, source, place);
    const list = listed(columns.map(({ value }, i) => sql`c${i} AS ${value}`)) || sql`1 AS ${this.freshName()}`;
    return { from: new From(sql`(SELECT ${list} FROM ${sourceSql(source)})`, "source"), columns, hidden: [] };
  }

  query({ from, columns }: LoweredRelation): Query {
    const whole = sql`SELECT ${listed(columns.map(({ value }, i) => sql`${value} AS c${i}`)) || "1 AS c0"} FROM ${from}`;
    const outputs = columns.map(({ value }) => value.sql);
    return {
      sql: print(whole),
      fields: columns.map(fieldFor),
      uses: usesOf(whole),
      names: () => namesIn(whole, outputs),
    };
  }
}

/** What the name of a common table stands for. */
export type CommonEntry =
  | { table: CommonTable; context: Context }
  /** Inside its own definition. */
  | { read(context: Context): LoweredRelation };

/** What names mean at one place in a query. */
export interface Context {
  lowering: Lowering;
  descent: Descent;
  catalog: Catalog;
  commonTables: ReadonlyMap<string, CommonEntry>;
  /** The views being expanded, to catch one that refers to itself. */
  openViews: Relation[];
  occasion: Occasion;
  /** The views and functions that have been found in `catalog` so far. */
  lookUps: object[];
  /** The calls of SQL functions and the levels of recursions around this place, for each of which it is lowered anew. */
  instance: (object | string)[];
  /** In the step of a recursive query, the rows of the level before. */
  levelBefore?: Source;
  /** Set under LIMIT ALL. */
  isUnlimited?: boolean;
  /** The columns that hold the results of a step's calls of async and Python functions. */
  awaited?: ReadonlyMap<Expression, Value>;
  /** The columns that hold the calls of `window` that are inside a step's expressions. */
  timeWindows?: ReadonlyMap<Expression, Attribute>;
  /** The query around a subquery, and what the subquery has read of it so far. */
  outer?: Scope & { reads: Value[] };
}

/** The rows that an expression is computed for. A trial only compares the expression with others. */
export interface Rows {
  identity(isTrial?: boolean): RowIdentity;
}

/** The keys and aggregates of a query that groups. Expressions above it may use nothing else. */
export interface Grouping {
  /** Each key's column, by its printed SQL. */
  keys: Map<string, Value>;
  /** Each aggregate and its column, by its printed SQL. */
  aggregates: Map<string, { call: Sql; column: SqlTree }>;
  hasSets: boolean;
  rows: Rows;
  /** Whether some key is more than a column. */
  hasComputedKeys?: boolean;
  /** The keys whose columns are in every set (0) or in none (1), which is then what `grouping` gives. */
  fixedBits?: Map<Value, 0 | 1>;
  /** A subquery has new names each time that it is lowered, so a key with one is known by how it was written. */
  subqueryKeys?: [written: Expression, key: Value][];
}

export interface Scope {
  context: Context;
  table: Pick<LoweredRelation, "columns" | "hidden">;
  /** Where this is, for errors: "a filter". */
  place: string;
  /** Spark's name for the mistake of an aggregate in this place. */
  ifAggregated?: Condition;
  seesHidden?: boolean;
  rows?: Rows;
  isTrial?: boolean;
  /** What tells apart the calls of the lambdas around this place. */
  turns?: Sql[];
  variables?: ReadonlyMap<string, Value>;
  /** Finds an item of the same SELECT by its name. */
  output?(name: string): Value | undefined;
  prefersOutput?: boolean;
  grouping?: Grouping;
  /** A test that rows must pass to be aggregated. */
  restriction?: Value;
  /** Set where window functions are allowed. */
  windows?: ReadonlyMap<string, WindowDefinition>;
  /** Makes a column of some SQL before the items are computed, and gives its name. */
  computeFirst?(piece: Sql): SqlTree;
  isInWindow?: boolean;
  onRead?(column: Attribute): void;
}

/** Each expression there is computed once, and has a seed of its own. */
const ONLY_ROW: Rows = { identity: () => ({ id: () => as("0", LONG), key: ["0"] }) };

/** A place with no columns. */
export const emptyScope = (context: Context, place: string): Scope => ({
  context,
  table: { columns: [], hidden: [] },
  place,
});

/** A place with no columns, which is computed once, and so may draw. */
export const singleRow = (context: Context, place: string): Scope => ({
  ...emptyScope(context, place),
  rows: ONLY_ROW,
});
