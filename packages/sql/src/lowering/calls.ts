// Calls of functions: those in the table, and the user's own.

import { fail, NULL, repeatedName, suggest, typeName } from "#schema";
import type { Definition, Fold, FoldOptions, Generated } from "../functions/definition.ts";
import { memberName } from "../functions/maps.ts";
import { fitArguments, parameterAt, parametersOf } from "../functions/parameters.ts";
import { findFunction, functionNames } from "../functions/table.ts";
import {
  type Call,
  type Expression,
  type ExpressionOf,
  literal,
  reference,
  type UserFunction,
} from "../model/expression.ts";
import { refuseFunction } from "../parser/missing.ts";
import { parseExpression } from "../parser/statements.ts";
import { sortSql } from "../values/ordering.ts";
import { columnsRead, isColumn, listed, marked, type Sql, sql, treeOf, udfSql } from "../values/sql.ts";
import type { Attribute } from "../values/value.ts";
import { as, sharing, typed, type Value, when } from "../values/value.ts";
import { inOrder } from "./arguments.ts";
import { argumentsOf, awaitedValue, isAwaited } from "./awaited.ts";
import type { Scope } from "./context.ts";
import { builtInCalled, lowerAll, lowerCondition, lowerExpression, readsOnlyOuter } from "./descent.ts";
import { onlyMetadata } from "./file-metadata.ts";
import { aggregateColumn, groupingBits } from "./grouping.ts";
import { notGrouped, readOuter, valueIn } from "./scope.ts";
import { seedOf } from "./sites.ts";
import { callSqlFunction, findSqlFunction } from "./sql-functions.ts";
import { noteCall } from "./user-names.ts";
import { insideWindow, lowerWindow } from "./windows.ts";

export function callUdf(call: ExpressionOf<"udf" | "call">, own: UserFunction, scope: Scope): Value {
  const { name, returns } = own;
  const { lowering } = scope.context;
  const { args, names } = argumentsOf(call, own, isAwaited(own) ? { ...scope, isTrial: true } : scope);
  const shown = `${name}(${args.map((arg, i) => (names[i] ? `${names[i]} => ${arg.shown}` : arg.shown)).join(", ")})`;
  if ("python" in own || isAwaited(own)) return awaitedValue(call, own, scope).with({ shown });
  const { run } = own;
  const types = args.map(arg => arg.type);
  const key = [returns, ...types].map(typeName).join(";");
  const made = lowering.udfs.get(run) ?? new Map();
  if (!made.has(key)) lowering.udfs.set(run, made.set(key, lowering.environment.execution.udf(run, types, returns)));
  const piece = sql`${udfSql(made.get(key))}(${listed(args)})`;
  noteCall(piece, name);
  return typed(piece, returns).with({ shown });
}

const VARIABLE = "namedlambdavariable()";

/** One with no parameters takes any arguments, and ignores them. */
function lambdaValue({ parameters, body }: ExpressionOf<"lambda">, scope: Scope): Value {
  const repeated = repeatedName(parameters);
  if (repeated !== undefined) fail(`This lambda has two parameters named \`${repeated}\`. Rename one.`);
  const apply = (...args: Value[]): Value => {
    if (parameters.length > 0 && args.length !== parameters.length)
      fail(
        "INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
        `This lambda must take ${args.length} arguments, not ${parameters.length}.`,
      );
    const variables = new Map(scope.variables);
    for (const [index, name] of parameters.entries())
      variables.set(name.toLowerCase(), args[index].with({ shown: VARIABLE, label: name }));
    const turns = [...(scope.turns ?? []), args[0].turn ?? sql`hash(${listed(args)})`];
    const result = lowerExpression(body, { ...scope, variables, turns });
    if (result.sql.hasSubquery)
      fail(
        "A lambda cannot hold a subquery, or a SQL function that has one. Explode the array, or make a column of it.",
      );
    // How the body is printed is known only once its parameters have types.
    Object.assign(lambda, { shown: `lambdafunction(${[result.shown, ...args.map(() => VARIABLE)].join(", ")})` });
    return result;
  };
  const lambda = typed("NULL", NULL, false).with({ apply, arity: parameters.length });
  return lambda;
}

function lowerArguments(name: string, given: Expression[], { signature }: Definition, scope: Scope): Value[] {
  const parameters = parametersOf(signature);
  const names = parameters.map(parameter => parameter.name);
  const defaultAt = (index: number): Expression | undefined => {
    const text = parameters[index].fallback;
    return text === undefined ? undefined : parseExpression(text);
  };
  const args = inOrder(name, given, names, defaultAt).flatMap((arg, index) => {
    if (arg.kind === "lambda") return lambdaValue(arg, scope);
    const type = parameterAt(parameters, index)?.type;
    if (type === "lambda") return lambdaValue({ kind: "lambda", parameters: [], body: arg }, scope);
    if (arg.kind !== "argument") return lowerAll([arg], scope);
    return lowerAll([type === "text" || type === "value" ? literal(arg.text) : reference(arg.text)], scope);
  });
  for (let next = parameters[args.length]; next?.fallback; next = parameters[args.length]) {
    args.push(lowerExpression(parseExpression(next.fallback), scope));
  }
  return fitArguments(name, signature, args);
}

function shownCall(
  { name, distinct, operator }: Call,
  { shown = name.toLowerCase() }: Definition,
  args: Value[],
): string {
  const names = args.map(arg => arg.shown);
  if (operator === ",")
    return `named_struct(${args.map((arg, i) => `${memberName(arg, i)}, ${arg.shown}`).join(", ")})`;
  if (operator) return `(${names.join(` ${operator} `)})`;
  return typeof shown === "string" ? `${shown}(${distinct ? "DISTINCT " : ""}${names.join(", ")})` : shown(...names);
}

const isStar = (arg: Expression): boolean =>
  (arg.kind === "star" && arg.path.length === 0 && !arg.except && arg.pattern === undefined) ||
  (arg.kind === "argument" && arg.text === "*");

function insideAggregate(scope: Scope): Scope {
  const onRead = ({ name, value }: Attribute): void => {
    // A parameter of a SQL function may be a constant.
    if (columnsRead(value).length > 0)
      fail(`An aggregate in a subquery cannot use \`${name}\`, a column of the query around it.`);
  };
  const context = { ...scope.context, outer: scope.context.outer && { ...scope.context.outer, onRead } };
  return {
    ...scope,
    context,
    grouping: undefined,
    windows: undefined,
    prefersOutput: false,
    output: undefined,
    place: "another aggregate",
    ifAggregated: "NESTED_AGGREGATE_FUNCTION",
  };
}

function lowerFold(call: Call, definition: Extract<Definition, { kind: "aggregate" | "window" }>, scope: Scope): Value {
  const { name, over, distinct = false, ignoreNulls = false } = call;
  if (definition.kind === "window" && !over)
    fail(
      "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE",
      `${name} is a window function, so it needs OVER (…), or .over(window).`,
    );
  const { outer } = scope.context;
  // In a subquery's condition, an aggregate of outer columns is over the groups of the outer query.
  if (outer && !over && !scope.windows && readsOnlyOuter(call, scope))
    return readOuter(lowerExpression(call, outer), outer);
  const inside = over ? insideWindow(scope, "another window function") : insideAggregate(scope);
  const countsRows = name.toLowerCase() === "count" && !distinct && call.args.length === 1 && isStar(call.args[0]);
  const args = lowerArguments(name, countsRows ? [literal(1)] : call.args, definition, inside);
  const window =
    over && lowerWindow(over, definition.kind === "window" ? { name: name.toLowerCase(), args } : undefined, scope);
  const filter = call.filter && lowerCondition(call.filter, inside);
  const guards = [filter, window ? undefined : scope.restriction].filter(test => test !== undefined);
  /** DuckDB computes arguments before it filters, and they may fail for the rows that FILTER is there to leave out. */
  const guarded = (argument: Sql): Sql => {
    const isComputed = !isColumn(treeOf(argument)) && columnsRead(argument).length > 0;
    return guards.length > 0 && isComputed ? when(listed(guards, " AND "), argument) : argument;
  };
  const apply = (engineName: string, values: Sql[], options: FoldOptions = {}): Sql => {
    const tests = [...guards, ...(options.where ? [guarded(options.where)] : [])];
    const inner = sql`${(options.distinct ?? distinct) ? "DISTINCT " : ""}${listed(values.map(guarded))}${options.orderBy ? sql` ORDER BY ${options.orderBy}` : ""}`;
    const piece = sql`${engineName}(${inner}${options.ignoreNulls ? " IGNORE NULLS" : ""})${tests.length > 0 ? sql` FILTER (${listed(tests, " AND ")})` : ""}`;
    noteCall(piece, name.toLowerCase());
    if (!window) return aggregateColumn(piece, scope);
    const windowed = marked(sql`${piece} OVER (${window.sql})`, { hasWindow: true });
    return scope.isInWindow ? scope.computeFirst!(windowed) : windowed;
  };
  const order = (call.withinGroup ?? []).map(key => {
    const value = lowerExpression(key.value, inside);
    return { value, descending: key.descending, sql: sortSql(value.with({ sql: treeOf(guarded(value)) }), key) };
  });
  const fold: Fold = Object.assign(apply, { distinct, ignoreNulls, isWindow: Boolean(window), order });
  const { sql: piece, type, nullable } = definition.lower(fold, ...args);
  const keys = (call.withinGroup ?? []).map(
    (key, i) => order[i].value.shown + (definition.shownOrder?.(key) ?? (key.descending ? " DESC" : "")),
  );
  const within = keys.length > 0 ? ` WITHIN GROUP (ORDER BY ${keys.join(", ")})` : "";
  const suffix = `${within}${filter ? ` FILTER (WHERE ${filter.shown})` : ""}${window ? ` OVER (${window.shown})` : ""}`;
  return typed(piece, type, definition.nullable ?? nullable).with({
    shown: shownCall(call, definition, args) + suffix,
  });
}

function lowerDraw(call: Call, definition: Definition & { kind: "draw" }, scope: Scope): Value {
  const { rows } = scope.grouping ?? scope;
  if (!rows) return fail(`${call.name} cannot stand in ${scope.place}. Make a column of it first.`);
  const needsSeed = call.args.length === parametersOf(definition.signature).length - 1;
  const given = needsSeed ? [...call.args, literal(seedOf(call, scope.context))] : call.args;
  const args = lowerArguments(call.name, given, definition, scope);
  const { id, key } = rows.identity(scope.isTrial);
  const drawn = definition.lower({ id, key: [...key, ...(scope.turns ?? [])], turns: scope.turns }, ...args);
  return typed(drawn, drawn.type, drawn.nullable).with({ shown: shownCall(call, definition, args) });
}

function unknownFunction(name: string, scope: Scope): never {
  refuseFunction(name);
  const { functions, sqlFunctions } = scope.context.catalog;
  const known = [...functionNames(), ...functions.keys(), ...(sqlFunctions?.keys() ?? [])];
  return fail(
    "UNRESOLVED_ROUTINE",
    `hibana has no function \`${name}\`.${suggest(name, known)} A JavaScript function can be used through udf.`,
  );
}

type Scalar = Definition & { kind: "scalar" };

function applyScalar(call: Call, definition: Scalar, args: Value[], scope: Scope): Value {
  const [name, given = []] = definition.standsFor?.(...args) ?? [];
  if (name) {
    const other = findFunction(name) as Scalar;
    return applyScalar({ ...call, name }, other, fitArguments(name, other.signature, given), scope);
  }
  const lower = (scope.context.lowering.environment.lastKeyWins && definition.lastKeyWins) || definition.lower;
  const constants = args.map(arg => arg.constant as never);
  const isConstant = constants.every(constant => constant !== undefined && constant !== null);
  const {
    sql: piece,
    type,
    nullable,
    items,
    entries,
    constant,
  } = definition.lazy ? lower(...args) : sharing(args, lower);
  if (!call.operator) noteCall(piece, call.name.toLowerCase());
  return typed(piece, type, definition.nullable ?? nullable).with({
    shown: shownCall(call, definition, args),
    items,
    entries,
    constant: definition.isConstant ? constant : isConstant ? definition.folded?.(...constants) : undefined,
  });
}

/** Refuses a clause that the function would pass over. One of the user's has no `definition`. */
function checkClauses({ name, over, distinct, filter, withinGroup }: Call, definition?: Definition): void {
  const isAggregate = definition?.kind === "aggregate";
  const refused = {
    OVER: over && !isAggregate && definition?.kind !== "window",
    DISTINCT: distinct && !isAggregate,
    FILTER: filter && !isAggregate,
    "WITHIN GROUP": withinGroup && !definition?.takesOrder,
  };
  for (const [clause, isRefused] of Object.entries(refused))
    if (isRefused) fail(`${name} ${isAggregate ? "" : "is not an aggregate, so it "}takes no ${clause}.`);
}

export function lowerCall(call: Call, scope: Scope): Value {
  const { name } = call;
  const own = scope.context.catalog.functions.get(name.toLowerCase());
  if (own) {
    checkClauses(call);
    scope.context.lookUps.push(own);
    return callUdf(call, own, scope);
  }
  const inSql = findSqlFunction(name, scope.context);
  if (inSql) {
    checkClauses(call);
    return callSqlFunction(inSql, call, scope);
  }
  const definition = findFunction(name) ?? unknownFunction(name, scope);
  checkClauses(call, definition);
  switch (definition.kind) {
    case "aggregate":
    case "window":
      return lowerFold(call, definition, scope);
    case "generator": {
      const made = scope.context.timeWindows?.get(call);
      if (made) return valueIn(scope, made) ?? notGrouped(made.name, scope);
      return fail(
        "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
        `${name} makes rows, so it must be a whole item of a select, and not part of an expression.`,
      );
    }
    case "grouping": {
      const args = lowerArguments(name, call.args, definition, { ...scope, grouping: undefined, prefersOutput: false });
      const column = groupingBits(args, scope, name);
      return typed(as(column, definition.returns), definition.returns, false).with({
        shown: shownCall(call, definition, args),
      });
    }
    case "session": {
      const shown = shownCall(call, definition, lowerArguments(name, call.args, definition, scope));
      return definition.lower(scope.context.catalog.database).with({ shown });
    }
    case "file": {
      const shown = shownCall(call, definition, lowerArguments(name, call.args, definition, scope));
      return definition.lower(valueIn(scope, onlyMetadata(shown, scope)) ?? notGrouped(shown, scope)).with({ shown });
    }
    case "draw":
      return lowerDraw(call, definition, scope);
    case "scalar":
      return applyScalar(call, definition, lowerArguments(name, call.args, definition, scope), scope);
  }
}

/** What an expression generates, if it is a call of a generator. */
export function lowerGenerator(expression: Expression, scope: Scope): Generated | undefined {
  const definition = builtInCalled(expression, scope.context);
  if (expression.kind !== "call" || definition?.kind !== "generator") return undefined;
  checkClauses(expression, definition);
  return definition.lower(...lowerArguments(expression.name, expression.args, definition, scope));
}
