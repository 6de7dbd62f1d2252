// What is put around the front's SQL before DuckDB reads it.
import type { PlanColumn, UserNames } from "#duckdb";
import type { Query } from "../contract.ts";
import { type SourceTable, sourcesOf } from "../sources.ts";

const namesOf = (fields: unknown[]): string[] => fields.map((_, index) => `c${index}`);

/** Defines a query's sources around it. `tableOf` gives the query of each. */
export function withSources<Part>(query: Query, tableOf: (table: SourceTable) => Part): (string | Part)[] {
  const definitions = sourcesOf(query).flatMap((table, index) => [
    `${index === 0 ? "WITH" : ","} ${table.sql}(${namesOf(table.fields).join() || "c0"}) AS NOT MATERIALIZED (`,
    tableOf(table),
    ")",
  ]);
  return [...definitions, ` SELECT * FROM (${query.sql}\n)`];
}

/** What the SQL leaves out. `columns` are the query's fields. */
export function userNamesOf(query: Query, columns: PlanColumn[]): UserNames {
  const { read = [], computed = [], madeUp } = query.names?.() ?? {};
  const ids = new Map(sourcesOf(query).map(({ sql, id }) => [sql, id]));
  return {
    read: read.map(column => ({ ...column, source: ids.get(column.source.sql)! })),
    computed,
    outputs: columns.map(({ label }) => (madeUp?.has(label) ? undefined : label)),
  };
}

/** The query with more columns after its fields, each of them SQL over `c0` to `cN`. */
export function withColumns(query: Query, added: string[]): Query {
  if (added.length === 0) return query;
  const names = namesOf(query.fields);
  return { ...query, sql: `SELECT ${[...names, ...added].join()} FROM (${query.sql}\n) AS t(${names.join() || "c0"})` };
}
