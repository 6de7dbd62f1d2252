// Async functions and Python's. DuckDB cannot wait for either, so each call in a select, filter, sort or join is made a
// column first: the rows leave the query as batches, and come back with the results. As in Spark, the call is therefore
// made for every row, even inside a CASE.
import { isDeepStrictEqual, types } from "node:util";
import { library } from "#driver";
import { column, fail, holdsType } from "#schema";
import type { BatchStep } from "../execution/contract.ts";
import { byPlace } from "../execution/sources.ts";
import { childrenOf, type Expression, type ExpressionOf, type UserFunction } from "../model/expression.ts";
import type { RelationOf } from "../model/relation.ts";
import { print } from "../values/sql.ts";
import type { Value } from "../values/value.ts";
import { inOrder } from "./arguments.ts";
import type { Context, Scope } from "./context.ts";
import { contains, hasAggregate, lowerAll, lowerExpression } from "./descent.ts";
import type { LoweredRelation } from "./lowered-relation.ts";
import { RowNumbers } from "./row-numbers.ts";
import { candidates } from "./scope.ts";

type Call = ExpressionOf<"udf" | "call">;
type Step = RelationOf<"select" | "filter" | "sort">;

interface Arguments {
  args: Value[];
  /** "" for one that is given by its place. */
  names: string[];
}

export const isAwaited = (own: UserFunction): boolean => "python" in own || types.isAsyncFunction(own.run);

const titleOf = (own: UserFunction): string => `${"python" in own ? "Python" : "async"} function ${own.name}`;

function functionOf(expression: Expression, { catalog }: Context): UserFunction | undefined {
  if (expression.kind === "udf") return expression.function;
  return expression.kind === "call" ? catalog.functions.get(expression.name.toLowerCase()) : undefined;
}

export function isAwaitedCall(expression: Expression, context: Context): expression is Call {
  const own = functionOf(expression, context);
  return own !== undefined && isAwaited(own);
}

/** Only a Python function's may have names. */
export function argumentsOf(call: Call, own: UserFunction, scope: Scope): Arguments {
  const keywords = "python" in own ? call.args.flatMap(arg => (arg.kind === "named" ? arg.name : [])) : [];
  const placed = call.args.length - keywords.length;
  const parameters = [...Array(placed).fill(""), ...keywords];
  const given = keywords.length > 0 ? inOrder(own.name, call.args, parameters, () => undefined) : call.args;
  const values = lowerAll(given.slice(0, placed), scope);
  return {
    args: [...values, ...given.slice(placed).map(arg => lowerExpression(arg, scope))],
    names: [...values.map(() => ""), ...keywords],
  };
}

function expressionsOf(step: Step): Expression[] {
  if (step.kind !== "select") return step.kind === "sort" ? step.keys : [step.condition];
  return [...step.items, ...(Array.isArray(step.groupBy) ? step.groupBy.flat() : [])];
}

/** Each comes after those inside it. */
function awaitedCalls(roots: Expression[], context: Context): Call[] {
  const all = [...roots];
  for (const each of all) if (each.kind !== "lambda") for (const child of childrenOf(each)) all.push(child);
  return [
    ...new Set(
      all.reverse().filter((each): each is Call => isAwaitedCall(each, context) && !hasAggregate(each, context)),
    ),
  ];
}

/** Whether one column can serve both calls, as it must for `SELECT f(x) … GROUP BY f(x)`. */
function isSameCall(a: Call, b: Call, scope: Scope): boolean {
  const [first, second] = [a, b].map(call => functionOf(call, scope.context)!);
  if (!("python" in first && "python" in second && first.isDeterministic && second.isDeterministic)) return false;
  if (!isDeepStrictEqual(first.python(), second.python())) return false;
  const [one, other] = [a, b].map(call => argumentsOf(call, first, { ...scope, isTrial: true }));
  const written = ({ args, names }: Arguments): unknown => [names, args.map(arg => [arg.type, print(arg)])];
  return !one.args.some(arg => arg.sql.isVolatile) && isDeepStrictEqual(written(one), written(other));
}

/** The step that puts a function's result in the place of its arguments, which follow `kept` other columns. */
function stepOf(own: UserFunction, kept: number, { args, names }: Arguments): Pick<BatchStep, "layout" | "fn"> {
  if (!("python" in own)) {
    const { run, returns, concurrency } = own;
    return { layout: { valueColumns: args.length }, fn: library("awaitEach", run, { returns, concurrency }) };
  }
  if (args.some(({ type }) => holdsType(type, ({ kind }) => kind === "variant")))
    fail(`The ${titleOf(own)} cannot take a variant. Give it to_json of that.`);
  return { fn: library("runPython", own.python(), { kind: "scalar", kept, names }, undefined) };
}

/** The table with a hidden column for each call, and the context in which the calls are those. */
function withResults(
  calls: Call[],
  input: LoweredRelation,
  context: Context,
  role: string,
  sight?: Pick<Scope, "seesHidden" | "windows">,
): [LoweredRelation, Context] {
  if (calls.length === 0 || context.outer) return [input, context];
  const { lowering } = context;
  let table = input;
  /** The calls that each added column serves. */
  const made: Call[][] = [];
  const within = (): Context => {
    const results = table.hidden.slice(table.hidden.length - made.length);
    return { ...context, awaited: new Map(made.flatMap((same, i) => same.map(call => [call, results[i].value]))) };
  };
  for (const call of calls) {
    const own = functionOf(call, context)!;
    const { name } = own;
    const rows = new RowNumbers(context, `${role} of call ${made.length}`, table.from.numbers);
    const scope: Scope = { ...sight, context: within(), table, rows, place: `the ${titleOf(own)}` };
    if (made.find(([other]) => isSameCall(other, call, scope))?.push(call)) continue;
    const given = argumentsOf(call, own, scope);
    const { from, columns, hidden } = rows.addTo(table);
    const kept = [...columns, ...hidden];
    const query = byPlace(
      lowering.query({ from, columns: [...kept, ...given.args.map(value => ({ name, value }))], hidden: [] }),
    );
    const source = lowering.environment.execution.mapBatches(name, query, {
      ...stepOf(own, kept.length, given),
      gives: "batches",
      fields: [...query.fields.slice(0, kept.length), column(`${name}(…)`, own.returns)],
    });
    const read = lowering.read(source, kept);
    table = {
      from: read.from,
      columns: read.columns.slice(0, columns.length),
      hidden: read.columns.slice(columns.length),
    };
    made.push([call]);
  }
  return [table, within()];
}

export function withAwaited(step: Step, input: LoweredRelation, context: Context): [LoweredRelation, Context] {
  const sight = step.kind === "select" ? { windows: step.windows ?? new Map() } : { seesHidden: true };
  return withResults(awaitedCalls(expressionsOf(step), context), input, context, "input", sight);
}

/** A call in a join's condition that reads only one side is made on that side, so it can be a key. */
export function withAwaitedSides(
  { on, lateral }: RelationOf<"join">,
  left: LoweredRelation,
  right: LoweredRelation,
  context: Context,
): [sides: LoweredRelation[], Context] {
  const calls = on && !lateral ? awaitedCalls([on], context) : [];
  if (calls.length === 0) return [[left, right], context];
  const table = { columns: [...left.columns, ...right.columns], hidden: [...left.hidden, ...right.hidden] };
  function readsOnly({ columns, hidden }: LoweredRelation, call: Call): boolean {
    const isOwn = (reference: ExpressionOf<"column">): boolean =>
      candidates(reference, { table })[0].every(column => columns.includes(column) || hidden.includes(column));
    return !contains(call, each => (each.kind === "column" ? !isOwn(each) : each.kind === "star"));
  }
  const onLeft = calls.filter(call => readsOnly(left, call));
  const onRight = calls.filter(call => !onLeft.includes(call) && readsOnly(right, call));
  const [first, afterLeft] = withResults(onLeft, left, context, "left");
  const [second, afterRight] = withResults(onRight, right, context, "right");
  const awaited = new Map([...(afterLeft.awaited ?? []), ...(afterRight.awaited ?? [])]);
  return [[first, second], { ...context, awaited }];
}

/** The column that `withResults` has made of a call. */
export const awaitedValue = (call: Expression, own: UserFunction, { context, grouping }: Scope): Value =>
  (!grouping && context.awaited?.get(call)) ||
  fail(
    `The ${titleOf(own)} can stand only in a select, a filter, a DataFrame's orderBy, or over one side of a join; ` +
      "outside lambdas and subqueries; and after a grouping only around aggregates. Make a column of it in a step " +
      "of its own.",
  );
