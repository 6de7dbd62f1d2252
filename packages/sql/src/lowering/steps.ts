// The steps that drop, repeat or order the rows of one table.

import { fail, quoteText } from "#schema";
import { poisson, uniform } from "../functions/draws.ts";
import type { Expression } from "../model/expression.ts";
import type { RelationOf } from "../model/relation.ts";
import { checkOrderable } from "../values/ordering.ts";
import { isSame, listed, sql } from "../values/sql.ts";
import { withAwaited } from "./awaited.ts";
import { lowerGenerator } from "./calls.ts";
import type { Context, Scope } from "./context.ts";
import { lowerAll, lowerCondition, lowerExpression } from "./descent.ts";
import { withGenerated } from "./generated-rows.ts";
import { From, type LoweredRelation } from "./lowered-relation.ts";
import { Preparation, sorted } from "./projection.ts";
import { RowNumbers } from "./row-numbers.ts";
import { wholeNumber } from "./sources.ts";
import { noteComputed } from "./user-names.ts";

export function lowerFilter(step: RelationOf<"filter">, input: LoweredRelation, outside: Context): LoweredRelation {
  const [table, context] = withAwaited(step, input, outside);
  const rows = RowNumbers.of(table, outside);
  const scope: Scope = {
    context,
    table,
    rows,
    place: "a filter",
    seesHidden: true,
    ifAggregated: "INVALID_WHERE_CONDITION",
  };
  const test = lowerCondition(step.condition, scope, "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN");
  const numbered = rows.addTo(table);
  return { ...numbered, from: numbered.from.where(test) };
}

export function lowerSort(step: RelationOf<"sort">, input: LoweredRelation, outside: Context): LoweredRelation {
  const [table, context] = withAwaited(step, input, outside);
  const rows = RowNumbers.of(table, outside);
  const preparation = new Preparation(context.lowering);
  const { computeFirst } = preparation;
  const scope: Scope = { context, table, rows, place: "a sort", seesHidden: true, windows: new Map(), computeFirst };
  const values = step.keys.map(key => lowerExpression(key.value, scope));
  const numbered = rows.addTo(table);
  return sorted({ ...numbered, from: preparation.applyTo(numbered.from) }, step.keys, values, context.lowering);
}

export function lowerLimit(
  { count, offset }: RelationOf<"limit">,
  table: LoweredRelation,
  context: Context,
): LoweredRelation {
  const clause = (word: string, amount?: Expression): string => {
    if (!amount) return "";
    const rows = wholeNumber(amount, word, context);
    if (rows < 0)
      fail("INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", `${word} cannot be negative, as ${rows} is.`, amount.at);
    return `${word} ${rows}`;
  };
  return { ...table, from: table.from.limited(`${clause("LIMIT", count)} ${clause("OFFSET", offset)}`) };
}

export function lowerLateralView(
  step: RelationOf<"generate">,
  table: LoweredRelation,
  context: Context,
): LoweredRelation {
  const rows = RowNumbers.of(table, context);
  const generated =
    lowerGenerator(step.generator, { context, table, rows, place: "LATERAL VIEW", seesHidden: true }) ??
    fail("LATERAL VIEW needs a generator, such as explode.");
  const outer = generated.outer || step.outer;
  return withGenerated(rows.addTo(table), { ...generated, outer }, step.columns, context.lowering, step.name);
}

export function lowerSample(
  { fraction, withReplacement, seed }: RelationOf<"sample">,
  table: LoweredRelation,
  context: Context,
): LoweredRelation {
  const rows = RowNumbers.of(table, context);
  const draw = uniform(rows.identity(), quoteText(String(seed)));
  const numbered = rows.addTo(table);
  if (!withReplacement) return { ...numbered, from: numbered.from.where(sql`${draw} < ${fraction.toExponential()}`) };
  const [drawn, copy] = [context.lowering.freshName(), context.lowering.freshName()];
  const from = numbered.from.add(drawn, draw);
  const copies = sql`(SELECT *, unnest(range(${poisson(drawn, fraction)})) AS ${copy} FROM ${from})`;
  return { ...numbered, from: from.streamed(copies) };
}

export function firstOfEach(table: LoweredRelation, keys: Expression[], context: Context): LoweredRelation {
  const rows = new RowNumbers(context);
  const values = lowerAll(keys, { context, table, rows, place: "dropDuplicates" });
  for (const value of values) checkOrderable(value, "drop duplicates by");
  const columns = table.columns.map(column => ({ ...column, value: context.lowering.freshColumn(column.value) }));
  const list = table.columns.map(({ value }, i) => {
    const isKey = values.some(key => isSame(key, value));
    const kept = isKey ? value : sql`first(${value})`;
    noteComputed(columns[i].value.sql, kept, isKey ? undefined : values);
    return sql`${kept} AS ${columns[i].value}`;
  });
  return {
    from: new From(sql`(SELECT ${listed(list)} FROM ${rows.addTo(table).from} GROUP BY ${listed(values)})`),
    columns,
    hidden: [],
  };
}
