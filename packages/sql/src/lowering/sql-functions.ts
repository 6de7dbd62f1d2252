// Calls of the functions that CREATE FUNCTION defines. A body is written out in place of each call, so it costs no more
// than the same SQL would. To the body, the parameters are the columns of a table that has the function's name.

import { fail } from "#schema";
import { findFunction } from "../functions/table.ts";
import type { Call, Expression } from "../model/expression.ts";
import type { SqlFunction } from "../model/relation.ts";
import { NO_NAMES, type RelationOf } from "../model/relation.ts";
import { cast } from "../values/casts.ts";
import { sharing, typed, type Value } from "../values/value.ts";
import { inOrder } from "./arguments.ts";
import { type Context, emptyScope, type Scope, singleRow } from "./context.ts";
import { lowerAll, lowerExpression, lowerRelation } from "./descent.ts";
import { aliased, type LoweredRelation } from "./lowered-relation.ts";

type Caller = Call | RelationOf<"table-function">;

export function findSqlFunction(name: string, { catalog, lookUps, lowering }: Context): SqlFunction | undefined {
  if (findFunction(name)) return undefined;
  const found =
    catalog.sqlFunctions?.get(name.toLowerCase())?.value ??
    lowering.environment.findFunction(name.split("."), catalog.database);
  if (found) lookUps.push(found);
  return found;
}

/** The scope of a body with no parameters yet. It sees nothing of its caller but which row it is on. */
function insideOf(own: SqlFunction, caller: Caller, scope: Scope): Scope {
  const { context, isTrial, turns } = scope;
  const identity = own.lasting?.key ?? own;
  if (context.instance.includes(identity))
    fail("CYCLIC_FUNCTION_REFERENCE", `The function \`${own.name}\` calls itself.`);
  const instance = [...context.instance, caller, identity];
  const catalog = own.lasting ? { ...NO_NAMES, database: own.lasting.database } : context.catalog;
  const inside = { ...context, catalog, commonTables: new Map(), outer: undefined, instance };
  return { ...emptyScope(inside, `the function ${own.name}`), rows: (scope.grouping ?? scope).rows, isTrial, turns };
}

const withParameters = (inside: Scope, { name, parameters }: SqlFunction, args: Value[]): Scope => ({
  ...inside,
  table: { columns: args.map((value, i) => ({ name: parameters[i].name, qualifier: name, value })), hidden: [] },
});

function argumentsOf({ name, parameters }: SqlFunction, caller: Caller, scope: Scope, inside: Scope): Value[] {
  const names = parameters.map(parameter => parameter.name);
  const fallbacks = parameters.map(parameter => parameter.fallback);
  const lower = (arg: Expression): Value[] => lowerAll([arg], fallbacks.includes(arg) ? inside : scope);
  const args = inOrder(name, caller.args, names, index => fallbacks[index]).flatMap(lower);
  const count = args.length;
  while (fallbacks[args.length]) args.push(...lower(fallbacks[args.length]!));
  if (args.length !== parameters.length) {
    const usage = `${name}(${names.map((each, i) => (fallbacks[i] ? `[${each}]` : each)).join(", ")})`;
    fail(
      "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
      `${name} cannot take ${count} argument${count === 1 ? "" : "s"}. It is called as ${usage}.`,
    );
  }
  return args.map((arg, i) => cast(arg, parameters[i].type).with({ label: undefined, digits: undefined }));
}

export function callSqlFunction(own: SqlFunction, call: Call, scope: Scope): Value {
  const { name, result } = own;
  if (result.kind === "table") fail("NOT_A_SCALAR_FUNCTION", `${name} makes a table, so it can only stand in FROM.`);

  const inside = insideOf(own, call, scope);
  const args = argumentsOf(own, call, scope, inside);
  const body = (...given: Value[]): Value => {
    const value = lowerExpression(result.body, withParameters(inside, own, given));
    return result.type ? cast(value, result.type) : value;
  };
  const direct = body(...args);
  // A subquery cannot read the parameters of a lambda, by which arguments are otherwise computed once.
  const isMovable = ({ sql }: Value): boolean => !sql.isVolatile && !sql.hasWindow;
  const computedFirst = (arg: Value): Value =>
    isMovable(arg) || !scope.computeFirst ? arg : arg.with({ sql: scope.computeFirst(arg.sql) });
  let value = direct;
  if (!direct.sql.hasSubquery)
    value = sharing(args, (...given) => (given.every((arg, i) => arg === args[i]) ? direct : body(...given)));
  else if (!args.every(isMovable)) value = body(...args.map(computedFirst));
  return typed(value, value.type).with({ shown: `${call.name}(${args.map(arg => arg.shown).join(", ")})` });
}

export function callTableFunction(own: SqlFunction, caller: Caller, context: Context): LoweredRelation {
  const { name, result } = own;
  if (result.kind === "scalar") fail("NOT_A_TABLE_FUNCTION", `${name} gives one value, so it cannot stand in FROM.`);
  const scope = singleRow(context, `the arguments of ${name}`);
  const inside = insideOf(own, caller, scope);
  const outer = { ...withParameters(inside, own, argumentsOf(own, caller, scope, inside)), reads: [] };
  const table = lowerRelation(result.body, { ...inside.context, outer });
  const { fields } = result;
  if (!fields) return aliased(table, name);
  const named = aliased(
    table,
    name,
    fields.map(field => field.name),
  );
  let { from } = named;
  const columns = named.columns.map((column, i) => {
    const typedValue = cast(column.value, fields[i].type);
    const value = context.lowering.freshColumn(typedValue);
    from = from.add(value.sql, typedValue);
    return { ...column, value };
  });
  return { ...named, from, columns };
}
