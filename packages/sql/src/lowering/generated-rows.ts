// Generators whose rows must be made before the rest of their SELECT is lowered.

import { fail } from "#schema";
import type { Generated } from "../functions/definition.ts";
import { alias, type Expression, ordinal } from "../model/expression.ts";
import type { Select } from "../model/relation.ts";
import { print } from "../values/sql.ts";
import type { Attribute, Value } from "../values/value.ts";
import { lowerGenerator } from "./calls.ts";
import type { Context, Lowering } from "./context.ts";
import { builtInCalled, callsOwnFunction, hasAggregate, hasDraw, lowerAll, placed } from "./descent.ts";
import { generate } from "./generators.ts";
import { isGrouped } from "./grouping.ts";
import type { LoweredRelation } from "./lowered-relation.ts";
import { project } from "./projection.ts";
import { RowNumbers } from "./row-numbers.ts";
import { withSessions } from "./sessions.ts";

/** Where the column of each generated key is, by the printed SQL of its items. */
export type KeyPlaces = ReadonlyMap<string, number>;

export type GeneratedItems = ReadonlyMap<Expression, Value[]>;

/** The table with the rows that a generator makes, and its columns at the end. */
export function withGenerated(
  table: LoweredRelation,
  generated: Generated,
  names: string[] | undefined,
  lowering: Lowering,
  qualifier?: string,
): LoweredRelation {
  const made = generate(generated, names, lowering);
  let from = made.step(table.from);
  const added = made.values.map(value => {
    let column: Attribute;
    [from, column] = project(from, value, lowering);
    return { ...column, qualifier };
  });
  return { ...table, from, columns: [...table.columns, ...added] };
}

export const generatorIn = (item: Expression): [Expression, string[]?] =>
  item.kind === "alias" ? [item.value, item.names] : [item];

/** A key such as `window(time, '1 hour')` makes its rows before they are grouped, and then stands for its column. */
export function withGeneratedKeys(
  select: Select,
  input: LoweredRelation,
  context: Context,
): [Select, LoweredRelation, KeyPlaces] {
  const places = new Map<string, number>();
  if (!Array.isArray(select.groupBy)) return [select, input, places];
  let table = input;
  const sessions: number[] = [];
  const replaced = (item: Expression, isKey: boolean): Expression => {
    const [inner, names] = generatorIn(item);
    if (hasAggregate(inner, context)) return item;
    const rows = isKey ? undefined : new RowNumbers(context);
    const generated = placed(inner, () => lowerGenerator(inner, { context, table: input, rows, place: "GROUP BY" }));
    if (!generated) return item;
    const printed = print(generated.items);
    if (isKey && !places.has(printed)) {
      places.set(printed, table.columns.length);
      if (generated.isSession) sessions.push(table.columns.length);
      table = withGenerated(table, generated, undefined, context.lowering);
    }
    if (!places.has(printed)) return item;
    return names ? alias(ordinal(places.get(printed)!), names[0]) : ordinal(places.get(printed)!);
  };
  const groupBy = select.groupBy.map(keys => keys.map(key => replaced(key, true)));
  const items = places.size > 0 ? select.items.map(item => replaced(item, false)) : select.items;
  if (sessions.length > 0) {
    if (places.size > 1 || groupBy.length > 1)
      fail("session_window cannot be grouped by with another window, a rollup or a cube.");
    const others = groupBy[0].filter(key => generatorIn(key)[0].kind !== "ordinal");
    const keys = lowerAll(others, { context, table, place: "GROUP BY" });
    if (keys.some(key => key.constant !== undefined))
      fail("Beside session_window, write out each key, not its number.");
    table = withSessions(table, sessions[0], keys, context.lowering);
  }
  return [{ ...select, groupBy, items }, table, places];
}

/** A draw beside a generator is for each row that the generator makes, so those rows are made first. */
export function withGeneratedItems(
  select: Select,
  input: LoweredRelation,
  context: Context,
): [GeneratedItems, LoweredRelation] {
  const ready = new Map<Expression, Value[]>();
  const generates = (item: Expression): boolean => builtInCalled(generatorIn(item)[0], context)?.kind === "generator";
  const others = [...select.items.filter(item => !generates(item)), ...(select.orderBy ?? [])];
  const mayDraw = (item: Expression): boolean =>
    hasDraw(item, context) || (callsOwnFunction(item, context) && !isGrouped(select, context));
  if (!select.items.some(generates) || !others.some(mayDraw)) return [ready, input];
  if (isGrouped(select, context))
    fail("A select that aggregates cannot have both a generator and a random value or an id. Use a second select.");
  let table = input;
  for (const item of select.items.filter(generates)) {
    const [inner, names] = generatorIn(item);
    const rows = new RowNumbers(context, `generator ${ready.size}`);
    const generated = placed(inner, () => lowerGenerator(inner, { context, table, rows, place: "a select" }))!;
    const made = placed(inner, () => withGenerated(rows.addTo(table), generated, names, context.lowering));
    const added = made.columns.slice(input.columns.length);
    ready.set(
      item,
      added.map(({ name, value }) => value.with({ shown: name })),
    );
    table = { from: made.from, columns: input.columns, hidden: [...made.hidden, ...added] };
  }
  return [ready, table];
}
