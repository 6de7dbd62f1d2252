// `window(time, '1 hour')` makes rows as a generator does, but unlike one it may be part of an expression, as in
// `window(time, '1 hour').start`. Its column is made first, and the expression reads that.

import { TIME_WINDOWS } from "../functions/time-windows.ts";
import { type Expression, unaliased } from "../model/expression.ts";
import type { Select } from "../model/relation.ts";
import { print } from "../values/sql.ts";
import type { Attribute } from "../values/value.ts";
import { lowerGenerator } from "./calls.ts";
import type { Context } from "./context.ts";
import { builtInCalled, partsOf, placed } from "./descent.ts";
import { type KeyPlaces, withGenerated } from "./generated-rows.ts";
import type { LoweredRelation } from "./lowered-relation.ts";

const MAKE_WINDOWS: unknown[] = [TIME_WINDOWS.window, TIME_WINDOWS.session_window];

/** None if an item is itself such a call, since that one would make its rows again. */
function innerTimeWindows({ items, groupBy, having, orderBy = [] }: Select, context: Context): Expression[] {
  const isWindow = (expression: Expression): boolean => MAKE_WINDOWS.includes(builtInCalled(expression, context));
  if (items.map(unaliased).some(isWindow)) return [];
  const keys = Array.isArray(groupBy) ? groupBy.flat() : [];
  return partsOf([...keys, ...items, ...(having ? [having] : []), ...orderBy]).filter(isWindow);
}

/** Makes a column for each such call, unless a key has made it. A session can only be a key's. */
export function withInnerWindows(
  select: Select,
  input: LoweredRelation,
  places: KeyPlaces,
  context: Context,
): [LoweredRelation, Context] {
  const calls = innerTimeWindows(select, context);
  if (calls.length === 0) return [input, context];
  let table = input;
  const made = new Map([...places].map(([printed, place]) => [printed, input.columns[place]]));
  const timeWindows = new Map<Expression, Attribute>();
  for (const call of calls) {
    const generated = placed(call, () => lowerGenerator(call, { context, table: input, place: "a select" }))!;
    const printed = print(generated.items);
    if (!made.has(printed) && !generated.isSession) {
      const { from, columns } = withGenerated(table, generated, undefined, context.lowering);
      made.set(printed, columns.at(-1)!);
      table = { ...table, from };
    }
    if (made.has(printed)) timeWindows.set(call, made.get(printed)!);
  }
  return [table, { ...context, timeWindows }];
}
