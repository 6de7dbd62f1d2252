// Lowers an expression to a typed piece of SQL, and works out the name that Spark gives its column. In a query that groups,
// each part is first tried as a key: it is lowered over the input, and its printed SQL is looked up among the keys'.

import { HibanaError } from "#base";
import { QUERY_TOO_DEEP } from "#plan";
import { AnalysisException, BOOLEAN, fail, NULL } from "#schema";
import {
  type Arithmetic,
  type Comparison,
  call,
  type Expression,
  type ExpressionOf,
  isWrittenAlike,
  reference,
} from "../model/expression.ts";
import { cast, unify } from "../values/casts.ts";
import { paddedAlike } from "../values/char-columns.ts";
import { extract, updated } from "../values/extraction.ts";
import { keptApart } from "../values/intervals.ts";
import { intervalValue, literalValue, numberValue } from "../values/literals.ts";
import { condition, operate, shownOperation, signed } from "../values/operators.ts";
import { listed, marked, print, type Sql, type SqlTree, sql } from "../values/sql.ts";
import type { Attribute } from "../values/value.ts";
import { anyNullable, as, raiseAs, typed, typeOf, type Value, variable, when } from "../values/value.ts";
import { callUdf, lowerCall } from "./calls.ts";
import type { Scope } from "./context.ts";
import { emptyScope } from "./context.ts";
import { hasAggregate, lowerAll, lowerCondition, lowerExpression, lowerRelation, placed } from "./descent.ts";
import { aggregateColumn } from "./grouping.ts";
import { findColumn, notGrouped, unknownColumn, valueIn } from "./scope.ts";
import { findVariable } from "./variables.ts";

/** The functions that may be written as a bare name. */
const BARE_FUNCTIONS = new Map([
  ...["current_date", "current_timestamp", "current_user", "session_user", "user"].map(name => [name, name] as const),
  ["grouping__id", "grouping_id"],
]);

export function expressionValue(expression: Expression, scope: Scope): Value {
  const lower = (where: Scope): Value => groupKey(expression, where) ?? lowerNode(expression, where);
  const reachesInside = expression.kind === "extract" || (expression.kind === "column" && expression.path.length > 1);
  if (!reachesInside || scope.prefersOutput === undefined || !scope.output) return lower(scope);
  // In HAVING and ORDER BY, an item and a column may share a name. It means the one that has the field or the key.
  const flipped = { ...scope, prefersOutput: !scope.prefersOutput };
  return unlessMistaken(() => lower(scope)) ?? unlessMistaken(() => lower(flipped)) ?? lower(scope);
}

function unlessMistaken(lower: () => Value | undefined): Value | undefined {
  try {
    return lower();
  } catch (error) {
    if (error instanceof AnalysisException) return undefined;
    throw error;
  }
}

/** In a query that groups by `a + b`, that expression is the key, though neither `a` nor `b` may be used alone. */
function groupKey(expression: Expression, scope: Scope): Value | undefined {
  const { grouping } = scope;
  const [, subqueryKey] = grouping?.subqueryKeys?.find(([key]) => isWrittenAlike(key, expression)) ?? [];
  if (subqueryKey) return subqueryKey;
  if (!grouping || ["alias", "lambda", "ordinal"].includes(expression.kind) || hasAggregate(expression, scope.context))
    return undefined;
  if (expression.kind === "column" && expression.path.length === 1) return undefined;
  if (expression.kind === "binary" && !grouping.hasComputedKeys) return undefined;
  // It may use the name of an item. If it is really wrong, lowering it again will say so.
  return unlessMistaken(() => {
    const value = lowerNode(expression, { ...scope, grouping: undefined, output: undefined, isTrial: true });
    const key = value.constant === undefined ? grouping.keys.get(print(value)) : undefined;
    return key && value.with({ sql: key.sql, nullable: key.nullable });
  });
}

function namedValue(reference: ExpressionOf<"column">, scope: Scope): Value {
  const found = findColumn(reference, scope) ?? findVariable(reference.path, scope.context);
  if (found) return found;
  const written = reference.path.join(".").toLowerCase();
  const name = BARE_FUNCTIONS.get(written) ?? unknownColumn(reference, scope);
  return lowerExpression(call(name), scope).with({ label: name === written ? undefined : written });
}

function lowerNode(expression: Expression, scope: Scope): Value {
  const lower = (inner: Expression): Value => lowerExpression(inner, scope);
  const computed = (value: Value, shown: string): Value => typed(value, value.type, value.nullable).with({ shown });
  switch (expression.kind) {
    case "value":
      return literalValue(expression.value);
    case "number":
      return numberValue(expression.digits, expression.type);
    case "interval":
      return intervalValue(expression);
    case "argument":
      return lower(reference(expression.text));
    case "column":
      return namedValue(expression, scope);
    case "ordinal": {
      const { columns } = scope.table;
      const column =
        columns[expression.index] ??
        fail(`There is no column ${expression.index + 1}: the input has ${columns.length}.`);
      return valueIn(scope, column) ?? notGrouped(column.name, scope);
    }
    case "alias": {
      if (expression.names.length !== 1) fail("Only a generator such as explode can have several names.");
      const [value, [label]] = [lower(expression.value), expression.names];
      const metadata = expression.metadata ?? value.metadata ?? value.attribute?.metadata;
      return value.with({ label, metadata, shown: `${value.shown} AS ${label}`, attribute: undefined, isCast: false });
    }
    case "cast": {
      const value = lower(expression.value);
      const result = cast(value, expression.type, expression.orNull);
      if (expression.isLiteral) return computed(result, `${typeOf(result)} '${value.shown}'`).with({ nullable: false });
      // Only in SQL text is the cast of a field named for the field.
      const keepsLabel = expression.at ? expression.value.kind !== "cast" : expression.value.kind !== "column";
      const shown = `${expression.orNull ? "TRY_CAST" : "CAST"}(${value.shown} AS ${typeOf(result)})`;
      return result.with({
        shown,
        label: value.attribute ? value.name : keepsLabel ? value.label : undefined,
        attribute: undefined,
        digits: undefined,
        isCast: true,
      });
    }
    case "binary": {
      const { operator } = expression;
      if (operator === "AND" || operator === "OR") return lowerConnectives(expression, scope);
      return lowerOperations(expression, scope);
    }
    case "unary": {
      const [value, { operator }] = [lower(expression.value), expression];
      if (operator === "NOT")
        return computed(
          typed(sql`(NOT ${condition(value, "operand of NOT")})`, BOOLEAN, value.nullable),
          `(NOT ${value.shown})`,
        );
      if (operator === "IS NULL" || operator === "IS NOT NULL")
        return computed(typed(sql`(${value} ${operator})`, BOOLEAN, false), `(${value.shown} ${operator})`);
      return computed(signed(operator, value), operator === "~" ? `~${value.shown}` : `(${operator} ${value.shown})`);
    }
    case "case":
      return lowerCase(expression, lower);
    case "in": {
      const [value, ...list] = unify(
        paddedAlike([lower(expression.value), ...lowerAll(expression.list, scope)]),
        "values of IN",
      );
      const piece = list.length > 0 ? sql`(${value} IN (${listed(list)}))` : "false";
      return computed(
        typed(piece, BOOLEAN, anyNullable([value, ...list])),
        `(${value.shown} IN (${list.map(item => item.shown).join(", ")}))`,
      );
    }
    case "extract": {
      const [value, key] = [lower(expression.value), lower(expression.key)];
      return extract(value, key);
    }
    case "update": {
      const value = lower(expression.value);
      return computed(
        updated(value, expression.path, expression.field && lower(expression.field)),
        `update_fields(${value.shown})`,
      );
    }
    case "restricted": {
      const restriction = lowerCondition(expression.where, { ...scope, grouping: undefined });
      if (!hasAggregate(expression.value, scope.context)) fail("A pivot needs an aggregate, such as sum.");
      const value = lowerExpression(expression.value, { ...scope, restriction });
      if (value.type.kind === "array") return typed(value, value.type);
      return typed(when(sql`${aggregateColumn(sql`count(*) FILTER (${restriction})`, scope)} > 0`, value), value.type);
    }
    case "subquery":
    case "in-subquery":
      return lowerSubquery(expression, scope);
    case "udf":
      return callUdf(expression, expression.function, scope);
    case "call":
      return lowerCall(expression, scope);
    case "refusal":
      return typed(as(raiseAs(expression.condition)`${expression.message}`, NULL), NULL);
    case "star":
      return fail("INVALID_USAGE_OF_STAR_OR_REGEX", `A * cannot stand here, in ${scope.place}.`);
    case "lambda":
      return fail("A lambda can only be given to a function that takes one, such as transform.");
    case "closed": {
      const context = { ...scope.context, catalog: expression.catalog, outer: undefined };
      return lowerExpression(expression.value, emptyScope(context, "USING"));
    }
    case "named":
      return fail(
        "NAMED_PARAMETERS_NOT_SUPPORTED",
        `An argument cannot be named here, as \`${expression.name}\` is. Give it by its place.`,
      );
    case "sort":
      return fail("asc and desc can only be used for sorting.");
  }
}

/** A loop, and flat SQL, since a program may join thousands of conditions. */
function lowerConnectives(chain: ExpressionOf<"binary">, scope: Scope): Value {
  const { operator } = chain;
  const operands = [chain.right];
  let rest = chain.left;
  // In a query that groups, a part of the chain may be a key.
  for (; rest.kind === "binary" && rest.operator === operator && !scope.grouping; rest = rest.left)
    operands.push(rest.right);
  const tests = [rest, ...operands.reverse()].map(operand =>
    placed(operand, () => condition(lowerExpression(operand, scope), `side of ${operator}`)),
  );
  const shown = tests.map(test => test.shown).reduce((a, b) => `(${a} ${operator} ${b})`);
  return typed(sql`(${listed(tests, ` ${operator} `)})`, BOOLEAN, anyNullable(tests)).with({ shown });
}

/** DuckDB's time to print a plan grows with the cube of an expression's depth, so longer runs of operators are cut. */
const RUN_LENGTH = 32;
const MAX_OPERATORS = 4000;

/** A chain such as `a + b - c * 2`, from the left. Each run of operators is a lambda of the value before it. */
function lowerOperations(chain: ExpressionOf<"binary">, scope: Scope): Value {
  const steps = [chain];
  let rest = chain.left;
  for (; rest.kind === "binary" && !["AND", "OR"].includes(rest.operator) && !groupKey(rest, scope); rest = rest.left)
    if (steps.push(rest) > MAX_OPERATORS) throw new HibanaError(QUERY_TOO_DEEP);
  let value = lowerExpression(rest, scope);
  for (steps.reverse(); steps.length > 0; ) {
    const run = steps.splice(0, RUN_LENGTH);
    const operands = run.map(step => lowerExpression(step.right, scope));
    const fitsLambda = operands.every(({ sql: tree }) => !tree.hasSubquery && !tree.hasWindow);
    const isCut = value.sql.size > RUN_LENGTH && run.length === RUN_LENGTH && fitsLambda;
    const start = isCut ? value.with({ sql: variable(value.type).sql }) : value;
    const result = run.reduce((a, step, i) => {
      const operator = step.operator as Arithmetic | Comparison;
      const { sql: piece, type, nullable } = placed(step, () => operate(operator, a, operands[i]));
      return typed(piece, type, nullable).with({ shown: shownOperation(operator, a, operands[i]) });
    }, start);
    value = isCut ? result.with({ sql: sql`invoke(lambda ${start}: ${result}, ${value})` }) : result;
  }
  return value;
}

/** For each CASE, all that follows that word. */
const caseBranches = new WeakMap<SqlTree, Sql>();

function lowerCase({ branches, otherwise }: ExpressionOf<"case">, lower: (expression: Expression) => Value): Value {
  const tests = branches.map(([test]) => condition(lower(test), "condition of WHEN"));
  const given = [...branches.map(([, result]) => result), ...(otherwise ? [otherwise] : [])].map(lower);
  const results = unify(given, "results of CASE").map(result => keptApart(result, tests[0]));
  const last = results.at(-1)!;
  // A CASE in the ELSE of another only adds branches to it, which keeps a long chain of them flat.
  const continued = otherwise?.kind === "case" ? caseBranches.get(last.sql) : undefined;
  const ending = continued ?? (otherwise ? sql`ELSE ${last} END` : "END");
  const own = sql`${listed(
    tests.map((test, i) => sql`WHEN ${test} THEN ${results[i]}`),
    " ",
  )} ${ending}`;
  const shown = tests.map((test, i) => `WHEN ${test.shown} THEN ${results[i].shown}`).join(" ");
  const value = typed(sql`CASE ${own}`, results[0].type, !otherwise || anyNullable(results));
  caseBranches.set(value.sql, own);
  return value.with({ shown: `CASE ${shown} ${otherwise ? `ELSE ${last.shown} END` : "END"}` });
}

const subquery = (list: Sql, from: Sql): Sql => marked(sql`(SELECT ${list} FROM ${from})`, { hasSubquery: true });

/** What IN means, as an aggregate of the subquery's rows. */
function anyEqual(pairs: Value[][], from: Sql): Sql {
  const equal = listed(
    pairs.map(([left, right]) => sql`(${left} = ${right})`),
    " AND ",
  );
  const answer = "CASE WHEN bool_or(is_equal) THEN true WHEN bool_or(is_equal IS NULL) THEN NULL ELSE false END";
  return subquery(answer, subquery(sql`${equal} AS is_equal`, from));
}

function lowerSubquery(expression: ExpressionOf<"subquery" | "in-subquery">, scope: Scope): Value {
  const correlated = new Set<string>();
  const onRead = (column: Attribute): void => {
    correlated.add(column.name);
    scope.onRead?.(column);
  };
  const { from, columns } = lowerRelation(expression.query, {
    ...scope.context,
    outer: { ...scope, onRead, reads: [] },
  });
  const shown = (name: string): string => `${name}(${[...correlated].join(", ")})`;
  if (expression.kind === "subquery" && expression.use === "exists")
    return typed(sql`EXISTS ${subquery("1", from)}`, BOOLEAN, false).with({ shown: shown("exists") });
  const wanted = expression.kind === "subquery" ? 1 : expression.values.length;
  if (columns.length !== wanted)
    fail(
      expression.kind === "subquery"
        ? "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN"
        : "DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
      `This subquery must have ${wanted === 1 ? "one column" : `${wanted} columns`}, but it has ${columns.length}.`,
    );
  if (expression.kind === "subquery")
    return typed(subquery(columns[0].value, from), columns[0].value.type).with({
      shown: shown("scalarsubquery"),
    });
  const pairs = columns.map(({ name, value }, i) =>
    unify([lowerExpression(expression.values[i], scope), value.with({ shown: name })], "sides of IN"),
  );
  const [left, right] = [0, 1].map(side => listed(pairs.map(pair => pair[side])));
  const plain = sql`((${left}) IN ${subquery(right, from)})`;
  // DuckDB refuses a correlated IN of several columns, and gets the nulls of a volatile one wrong.
  // It cannot always print the plan of one that holds another subquery.
  const isBeyondIn = correlated.size > 0 && (pairs.length > 1 || plain.isVolatile || from.sql.hasSubquery);
  return typed(isBeyondIn ? anyEqual(pairs, from) : plain, BOOLEAN).with({
    shown: `(${pairs[0][0].shown} IN (${shown("listquery")}))`,
  });
}
