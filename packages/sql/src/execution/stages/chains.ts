// A long chain of computed columns joins its input's stage as text. See lowering/chains.ts.
import {
  build,
  columnsIn,
  type Item,
  isVolatile,
  PlanColumn,
  type PlanExpression,
  passed,
  type Statement,
  statementText,
} from "#duckdb";
import type { Query } from "../contract.ts";
import type { Origin } from "../sources.ts";
import { Flow, type Input } from "./flow.ts";

const byPosition = (columns: PlanColumn[]): Item[] =>
  columns.map((column, index) => ({ column, expression: build.position(index) }));

/** So that a filter after the chain still skips files, and the rows on which the chain would fail. */
function filtered(query: Query, columns: PlanColumn[], conditions: PlanExpression[]): Query {
  const where = conditions.filter(
    test => !isVolatile(test) && columnsIn([test]).every(column => columns.includes(column)),
  );
  if (where.length === 0) return query;
  const from: Statement<Input> = {
    kind: "select",
    items: byPosition(columns),
    from: { kind: "text", parts: [query.sql] },
  };
  const statement: Statement<Input> = { kind: "select", items: columns.map(passed), from, where };
  return { ...query, sql: statementText(statement, input => input.empty) };
}

export async function chained(
  { query, chain }: Extract<Origin, { kind: "chain" }>,
  all: PlanColumn[],
  needed: PlanColumn[],
  conditions: PlanExpression[],
  plan: (query: Query, columns: PlanColumn[], needed: PlanColumn[]) => Promise<Flow>,
): Promise<Flow> {
  const wanted = new Set(needed);
  const columns = all.filter(column => wanted.has(column));
  const { reads, before, after } = chain.write(all.flatMap((column, place) => (wanted.has(column) ? place : [])));
  const inputs = Array.from({ length: chain.inputs }, (_, place) =>
    place < query.fields.length ? all[place] : new PlanColumn("a value"),
  );
  const read = reads.map(place => inputs[place]);
  const { branches, facts } = (await plan(filtered(query, inputs, conditions), inputs, read)).select(read);
  const items = byPosition(columns);
  const name = { label: "compute a chain of columns" };
  return new Flow(
    branches.map(({ statement, partitions }) => ({
      statement: { kind: "select", items, from: { kind: "text", name, parts: [before, statement, after] } },
      partitions,
    })),
    { ...facts, columns, hashing: undefined, isRepeatable: facts.isRepeatable && !chain.isVolatile },
  );
}
