// SELECT, `select` and `agg`: grouping, then HAVING, generators, the items, DISTINCT and ORDER BY.

import { fail, INT, sameName } from "#schema";
import { type Expression, ordinal, type SortKey } from "../model/expression.ts";
import type { Select } from "../model/relation.ts";
import { hasSets } from "../model/relation.ts";
import { isSame } from "../values/sql.ts";
import type { Attribute, Value } from "../values/value.ts";
import { lowerGenerator } from "./calls.ts";
import type { Context, Lowering, Scope } from "./context.ts";
import { hasAggregate, lowerAll, lowerCondition, lowerExpression, placed } from "./descent.ts";
import { type GeneratedItems, generatorIn, withGeneratedItems, withGeneratedKeys } from "./generated-rows.ts";
import { generate } from "./generators.ts";
import { groupingOf, isGrouped, itemAt } from "./grouping.ts";
import type { LoweredRelation } from "./lowered-relation.ts";
import { distinctRows, Preparation, project, sorted } from "./projection.ts";
import { refuseLevelBefore } from "./recursion.ts";
import { RowNumbers } from "./row-numbers.ts";
import { ambiguous, hasColumn, notGrouped } from "./scope.ts";
import { withInnerWindows } from "./time-windows.ts";
import { noteComputed } from "./user-names.ts";

function named(values: Value[], name: string): Value | undefined {
  const found = values.filter(value => sameName(value.name, name));
  return found.some(value => !isSame(value, found[0]))
    ? ambiguous(
        name,
        found.map(value => value.name),
      )
    : found[0];
}

const isWholeStar = (item: Expression): boolean =>
  item.kind === "star" && item.path.length === 0 && !item.except && item.pattern === undefined && !item.origin;

function lowerItems(
  items: Expression[],
  scope: Scope,
  { steps, computeFirst }: Preparation,
  ready: GeneratedItems,
): Value[] {
  const { lowering } = scope.context;
  const values: Value[] = [];
  // A cast is named for what it casts, and must not hide that from later items.
  const unnamed = new Set<Value>();
  const earlier: Scope = {
    ...scope,
    computeFirst,
    output: name =>
      named(
        values.filter(value => !value.attribute && !unnamed.has(value)),
        name,
      ),
  };
  for (const item of items) {
    if (ready.has(item)) {
      values.push(...ready.get(item)!);
      continue;
    }
    const [inner, names] = generatorIn(item);
    const generated = placed(inner, () => lowerGenerator(inner, earlier));
    if (generated) {
      const made = placed(inner, () => generate(generated, names, lowering));
      steps.push(made.step);
      values.push(...made.values);
      continue;
    }
    for (const value of lowerAll([item], earlier)) {
      // A later item, or ORDER BY, must see the same value.
      values.push(value.sql.isVolatile || value.sql.hasSubquery ? value.with({ sql: computeFirst(value.sql) }) : value);
      if (item.kind === "cast" || item.kind === "call") unnamed.add(values.at(-1)!);
    }
  }
  return values;
}

/** Two names for one column are two keys, since a grouping set may have either without the other. */
function withOwnColumns(table: LoweredRelation, lowering: Lowering): LoweredRelation {
  let { from } = table;
  const columns = table.columns.map(column => {
    const first = table.columns.find(other => isSame(other.value, column.value))!;
    if (sameName(first.name, column.name)) return column;
    const value = lowering.freshColumn(column.value);
    noteComputed(value.sql, column.value);
    from = from.add(value.sql, column.value);
    return { ...column, value };
  });
  return { ...table, from, columns };
}

function checkPipe({ pipe, items, groupBy }: Select, context: Context): void {
  if (pipe === "AGGREGATE") {
    const plain = items.slice(groupBy![0].length).find(item => !hasAggregate(item, context));
    if (plain)
      fail(
        "PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION",
        "Each item of |> AGGREGATE needs an aggregate. Keys go after GROUP BY alone.",
        plain.at,
      );
  } else if (pipe && items.some(each => hasAggregate(each, context)))
    fail("PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION", `An aggregate cannot stand in |> ${pipe}. Use |> AGGREGATE.`);
}

const hiddenAfter = ({ hidden }: LoweredRelation, dropped: Attribute[]): Attribute[] =>
  dropped.map((column): Attribute => ({ ...column, shadowed: false })).concat(hidden);

/** The table with each of `added` in place of the columns that have its name, or else at the end. */
function merged(table: LoweredRelation, added: Attribute[], isAggregated: boolean): LoweredRelation {
  const byName = new Map(added.toReversed().map(column => [column.name.toLowerCase(), column]));
  const columns = table.columns.map(column => byName.get(column.name.toLowerCase()) ?? column);
  const ungrouped = isAggregated && columns.find(column => !added.includes(column));
  if (ungrouped) notGrouped(ungrouped.name);
  const replaced = table.columns.filter((column, i) => column !== columns[i]);
  return {
    from: table.from,
    columns: columns.concat(added.filter(column => !columns.includes(column))),
    hidden: isAggregated ? [] : hiddenAfter(table, replaced),
  };
}

/** ORDER BY ALL is every item, unless an item or a column has that name. */
function sortKeysOf({ orderBy = [] }: Select, items: Value[], input: LoweredRelation): SortKey[] {
  const [first] = orderBy;
  const saysAll = orderBy.length === 1 && first.value.kind === "column" && sameName(first.value.path.join(), "all");
  if (!saysAll || named(items, "all") || hasColumn(input, "all")) return orderBy;
  return items.map((_, i) => ({ ...first, value: { kind: "number", digits: String(i + 1), type: INT } }));
}

function lowerSortKeys(keys: SortKey[], select: Select, items: Value[], ofItems: Scope): Value[] {
  // As in Spark, a name that several items have means the input's column.
  const output = (name: string): Value | undefined =>
    items.filter(item => sameName(item.name, name)).length > 1 && hasColumn(ofItems.table, name)
      ? undefined
      : named(items, name);
  const scope: Scope = { ...ofItems, output, prefersOutput: true, seesHidden: !ofItems.grouping, place: "ORDER BY" };
  return keys.map(({ value }) => itemAt(value, items, select, "ORDER_BY") ?? lowerExpression(value, scope));
}

/**
 * All the expressions are lowered first, since only then is it known which aggregates there are, whether the rows need
 * numbers, and what must be computed beforehand. Then the SQL is built, from the inside out.
 */
export function lowerSelect(written: Select, source: LoweredRelation, around: Context): LoweredRelation {
  const { lowering } = around;
  checkPipe(written, around);
  if (around.levelBefore && isGrouped(written, around)) refuseLevelBefore(source, around, "an aggregate");
  const [select, keyed, places] = withGeneratedKeys(
    written,
    hasSets(written) ? withOwnColumns(source, lowering) : source,
    around,
  );
  const [windowed, context] = withInnerWindows(select, keyed, places, around);
  const [ready, input] = withGeneratedItems(select, windowed, context);
  const items = select.items.flatMap(item =>
    isWholeStar(item) ? input.columns.map((_, i) => ({ ...ordinal(i), at: item.at })) : item,
  );
  const rows = RowNumbers.of(input, context);
  const plain: Scope = { context, table: input, rows, place: "a select" };
  const groups = isGrouped(select, context) ? groupingOf(select, items, plain) : undefined;
  const scope: Scope = { ...plain, grouping: groups?.grouping, windows: select.windows ?? new Map() };
  const preparation = new Preparation(lowering);
  const values = lowerItems(items, scope, preparation, ready);
  const output = (name: string): Value | undefined => named(values, name);
  const having =
    select.having &&
    lowerCondition(select.having, { ...scope, output, prefersOutput: false, windows: undefined, place: "HAVING" });

  const keys = sortKeysOf(select, values, input);
  const order = lowerSortKeys(keys, select, values, { ...scope, computeFirst: preparation.computeFirst });

  const numbered = rows.addTo(input);
  let from = groups ? groups.finish(numbered.from) : numbered.from;
  if (having) from = from.where(having);
  from = preparation.applyTo(from);
  const columns = values.map(value => {
    let column: Attribute;
    [from, column] = project(from, value, lowering);
    return column;
  });
  if (select.keepsInput) return merged({ ...numbered, from }, columns, Boolean(groups));
  const kept = new Set(values.map(value => value.attribute));
  const dropped = input.columns.filter(column => !kept.has(column));
  const projected = { from, columns, hidden: groups || select.pipe === "SELECT" ? [] : hiddenAfter(numbered, dropped) };
  const table = select.distinct ? distinctRows(projected, lowering) : projected;
  const distinctNumbers = new RowNumbers(context, "distinct");
  const sortValues = order.map((value, i) => {
    const column = table.columns[values.findIndex(item => isSame(item, value))];
    if (column) return column.value.with({ shown: value.shown });
    return select.distinct
      ? lowerExpression(keys[i].value, { context, table, rows: distinctNumbers, place: "ORDER BY" })
      : value;
  });
  return sorted(distinctNumbers.addTo(table), keys, sortValues, lowering);
}
