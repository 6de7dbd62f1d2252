// Async functions. DuckDB cannot wait for a promise, so each call in a select or a filter is made a column first: the
// rows leave the query as batches, and come back with the results. As with Spark's Python functions, it is therefore
// made for every row, even inside a CASE.
import { types } from "node:util";
import { library } from "#driver";
import { column, fail } from "#schema";
import { byPlace } from "../execution/sources.ts";
import { childrenOf, type Expression, type ExpressionOf, type UserFunction } from "../model/expression.ts";
import type { RelationOf } from "../model/relation.ts";
import type { Value } from "../values/value.ts";
import type { Context, Scope } from "./context.ts";
import { hasAggregate, lowerAll } from "./descent.ts";
import type { LoweredRelation } from "./lowered-relation.ts";
import { RowNumbers } from "./row-numbers.ts";

type Call = ExpressionOf<"udf" | "call">;

export const isAwaited = ({ run }: UserFunction): boolean => types.isAsyncFunction(run);

function functionOf(expression: Expression, { catalog }: Context): UserFunction | undefined {
  if (expression.kind === "udf") return expression.function;
  return expression.kind === "call" ? catalog.functions.get(expression.name.toLowerCase()) : undefined;
}

/** Each comes after those inside it. */
function awaitedCalls(roots: Expression[], context: Context): Call[] {
  const all = [...roots];
  for (const each of all) if (each.kind !== "lambda") for (const child of childrenOf(each)) all.push(child);
  const calls = all.reverse().filter((each): each is Call => {
    const own = functionOf(each, context);
    return own !== undefined && isAwaited(own) && !hasAggregate(each);
  });
  return [...new Set(calls)];
}

/** The table with a hidden column for each async call of a step, and the context in which the calls are those. */
export function withAwaited(
  step: RelationOf<"select" | "filter">,
  input: LoweredRelation,
  context: Context,
): [LoweredRelation, Context] {
  const keys = step.kind === "select" && Array.isArray(step.groupBy) ? step.groupBy.flat() : [];
  const calls = awaitedCalls(step.kind === "select" ? [...step.items, ...keys] : [step.condition], context);
  if (calls.length === 0 || context.outer) return [input, context];
  const { lowering } = context;
  let [table, awaited] = [input, new Map<Expression, Value>()];
  for (const [done, call] of calls.entries()) {
    const { name, run, returns, concurrency } = functionOf(call, context)!;
    const rows = RowNumbers.of(table, context);
    const seesHidden = step.kind === "filter";
    const scope: Scope = {
      context: { ...context, awaited },
      table,
      rows,
      seesHidden,
      place: `the async function ${name}`,
    };
    const args = lowerAll(call.args, scope);
    const { from, columns, hidden } = rows.addTo(table);
    const kept = [...columns, ...hidden];
    const query = byPlace(
      lowering.query({ from, columns: [...kept, ...args.map(value => ({ name, value }))], hidden: [] }),
    );
    const source = lowering.environment.execution.mapBatches(name, query, {
      layout: { valueColumns: args.length },
      fn: library("awaitEach", run, { returns, concurrency }),
      gives: "batches",
      fields: [...query.fields.slice(0, kept.length), column(`${name}(…)`, returns)],
    });
    const read = lowering.read(source, kept);
    table = {
      from: read.from,
      columns: read.columns.slice(0, columns.length),
      hidden: read.columns.slice(columns.length),
    };
    awaited = new Map(read.columns.slice(-done - 1).map(({ value }, i) => [calls[i], value]));
  }
  return [table, { ...context, awaited }];
}

/** The column that `withAwaited` has made of a call. */
export const awaitedValue = (call: Expression, { name }: UserFunction, { context, grouping }: Scope): Value =>
  (!grouping && context.awaited?.get(call)) ||
  fail(
    `The async function ${name} can stand only in a select or a filter, outside lambdas and subqueries, and before ` +
      "any grouping. Make a column of it in a step of its own.",
  );
