// How each part of lowering lowers what is inside it.

import { type Condition, place } from "#schema";
import type { Definition } from "../functions/definition.ts";
import { findFunction } from "../functions/table.ts";
import { childrenOf, type Expression } from "../model/expression.ts";
import type { Relation } from "../model/relation.ts";
import { condition } from "../values/operators.ts";
import type { Value } from "../values/value.ts";
import type { Context, Scope } from "./context.ts";
import type { LoweredRelation } from "./lowered-relation.ts";
import { expandStar, isOuter } from "./scope.ts";

export function contains(root: Expression, test: (expression: Expression) => boolean): boolean {
  const pending = [root];
  for (const expression of pending) {
    if (test(expression)) return true;
    for (const child of childrenOf(expression)) pending.push(child);
  }
  return false;
}

/** The expressions, and all that are inside them. */
export function partsOf(roots: Expression[]): Expression[] {
  const parts = [...roots];
  for (const part of parts) for (const child of childrenOf(part)) parts.push(child);
  return parts;
}

/** Whether it names columns, and only those of the queries around its own. */
export function readsOnlyOuter(expression: Expression, scope: Scope): boolean {
  const names = (outer: boolean): boolean =>
    contains(expression, each => each.kind === "column" && isOuter(each, scope) === outer);
  return names(true) && !names(false);
}

/** The built-in function that an expression calls. A registered function hides one of the same name. */
export function builtInCalled(expression: Expression, { catalog }: Context): Definition | undefined {
  const isBuiltIn = expression.kind === "call" && !catalog.functions.has(expression.name.toLowerCase());
  return isBuiltIn ? findFunction(expression.name) : undefined;
}

export const hasAggregate = (expression: Expression, context: Context): boolean =>
  contains(
    expression,
    each => each.kind === "call" && !each.over && builtInCalled(each, context)?.kind === "aggregate",
  );

export const hasDraw = (expression: Expression, context: Context): boolean =>
  contains(expression, each => builtInCalled(each, context)?.kind === "draw");

/** The body of a SQL function may draw. */
export const callsOwnFunction = (expression: Expression, context: Context): boolean =>
  contains(expression, each => each.kind === "call" && !builtInCalled(each, context));

/** Gives an error the position of the innermost piece of SQL that has one. */
export function placed<T>(node: Pick<Relation, "at">, lower: () => T): T {
  try {
    return lower();
  } catch (error) {
    place(error, node.at);
    throw error;
  }
}

export function lowerExpression(expression: Expression, scope: Scope): Value {
  return placed(expression, () => scope.context.descent.expression(expression, scope));
}

/** Expressions of which any may be a `*`. */
export function lowerAll(expressions: Expression[], scope: Scope): Value[] {
  return expressions.flatMap(each =>
    each.kind === "star" ? placed(each, () => expandStar(each, scope)) : lowerExpression(each, scope),
  );
}

export const lowerCondition = (test: Expression, scope: Scope, misfit?: Condition): Value =>
  placed(test, () => condition(lowerExpression(test, scope), `condition of ${scope.place}`, misfit));

export const lowerRelation = (relation: Relation, context: Context): LoweredRelation =>
  context.descent.relation(relation, context);
