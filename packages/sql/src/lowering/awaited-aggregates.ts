// An async or Python function of an aggregate, as in `agg(f(collect_list(x)))`. One select groups the rows and computes
// the function's arguments, and a second calls it.
import { childrenOf, type Expression, literal, ordinal } from "../model/expression.ts";
import { type Select, select } from "../model/relation.ts";
import { isAwaitedCall } from "./awaited.ts";
import type { Context } from "./context.ts";
import { contains, hasAggregate, hasDraw } from "./descent.ts";
import type { LoweredRelation } from "./lowered-relation.ts";

function withChildren(expression: Expression, change: (child: Expression) => Expression): Expression {
  const children = new Set<unknown>(childrenOf(expression));
  function changed(part: unknown): unknown {
    if (children.has(part)) return change(part as Expression);
    return Array.isArray(part) ? part.map(changed) : part;
  }
  return Object.fromEntries(Object.entries(expression).map(([key, part]) => [key, changed(part)])) as Expression;
}

/** Gives nothing if the select has no such call, or cannot be cut in two. */
export function lowerInTwo(
  whole: Select,
  input: LoweredRelation,
  context: Context,
  lower: (select: Select, input: LoweredRelation) => LoweredRelation,
): LoweredRelation | undefined {
  const isLate = (expression: Expression): boolean =>
    contains(expression, each => isAwaitedCall(each, context) && hasAggregate(each, context));
  if (whole.keepsInput || whole.orderBy?.some(each => hasDraw(each, context)) || !whole.items.some(isLate))
    return undefined;
  // The items keep their places, which GROUP BY may name.
  const early = whole.items.map(item => (isLate(item) ? literal(null) : item));
  function lifted(part: Expression): Expression {
    if (part.kind === "named" || isLate(part)) return withChildren(part, lifted);
    return part.kind === "value" || part.kind === "number" ? part : ordinal(early.push(part) - 1);
  }
  const late = whole.items.map((item, index) => (isLate(item) ? lifted(item) : ordinal(index)));
  const { distinct, orderBy, fromText } = whole;
  const grouped = lower({ ...whole, items: early, distinct: false, orderBy: undefined }, input);
  // A star or a generator has moved the columns.
  if (grouped.columns.length !== early.length) return undefined;
  return lower({ ...select(whole, late), distinct, orderBy, fromText }, grouped);
}
