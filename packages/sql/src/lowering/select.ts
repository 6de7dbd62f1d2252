// SELECT, `select` and `agg`: grouping, then HAVING, generators, the items, DISTINCT and ORDER BY.

import { fail, INT, sameName } from "#schema";
import type { Generated } from "../functions/definition.ts";
import { alias, type Expression, ordinal, type SortKey, sortKey } from "../model/expression.ts";
import type { Select } from "../model/relation.ts";
import { hasSets } from "../model/relation.ts";
import { checkOrderable, sortSql } from "../values/ordering.ts";
import { isColumn, isSame, listed, print, type Sql, type SqlTree, sql } from "../values/sql.ts";
import { type Attribute, typed, type Value } from "../values/value.ts";
import { lowerGenerator } from "./calls.ts";
import type { Context, Lowering, Scope } from "./context.ts";
import {
  builtInCalled,
  callsOwnFunction,
  hasAggregate,
  hasDraw,
  lowerAll,
  lowerCondition,
  lowerExpression,
  placed,
} from "./descent.ts";
import { generate } from "./generators.ts";
import { groupingOf, itemAt } from "./grouping.ts";
import { From, type LoweredRelation } from "./lowered-relation.ts";
import { refuseLevelBefore } from "./recursion.ts";
import { RowNumbers } from "./row-numbers.ts";
import { ambiguous, hasColumn, notGrouped } from "./scope.ts";
import { withSessions } from "./sessions.ts";

/** Adds a column for a value, unless it is just a column already. */
export function project(from: From, value: Value, lowering: Lowering): [From, Attribute] {
  const { attribute, name, type, nullable } = value;
  const isPlain = isColumn(value);
  const column = isPlain ? typed(value, type, nullable) : lowering.freshColumn(value);
  return [
    isPlain ? from : from.add(column.sql, value),
    {
      ...attribute,
      metadata: value.metadata ?? attribute?.metadata,
      name,
      value: column,
      shadowed: false,
      isMetadata: false,
    },
  ];
}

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

export function distinctRows({ from, columns }: LoweredRelation, lowering: Lowering): LoweredRelation {
  for (const { name, value } of columns) checkOrderable(value.with({ shown: name }), "find the distinct values of");
  const fresh = columns.map(column => ({ ...column, value: lowering.freshColumn(column.value) }));
  const list = listed(columns.map(({ value }, i) => sql`${value} AS ${fresh[i].value}`));
  return { from: new From(sql`(SELECT DISTINCT ${list} FROM ${from})`), columns: fresh, hidden: [] };
}

export function sorted(table: LoweredRelation, keys: SortKey[], values: Value[], lowering: Lowering): LoweredRelation {
  let { from } = table;
  const order = values.map((value, i) => {
    let column: Attribute;
    [from, column] = project(from, value, lowering);
    return placed(keys[i].value, () => sortSql(column.value.with({ shown: value.shown }), keys[i]));
  });
  return order.length === 0 ? table : { ...table, from: from.orderedBy(order) };
}

/** What must be added to some rows before the expressions that are lowered for them can be computed. */
export class Preparation {
  readonly steps: ((from: From) => From)[] = [];
  readonly #lowering: Lowering;

  constructor(lowering: Lowering) {
    this.#lowering = lowering;
  }

  readonly computeFirst = (piece: Sql): SqlTree => {
    const column = this.#lowering.freshName();
    this.steps.push(from => from.add(column, piece));
    return column;
  };

  applyTo(from: From): From {
    return this.steps.reduce((from, step) => step(from), from);
  }
}

type GeneratedItems = ReadonlyMap<Expression, Value[]>;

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

const generatorIn = (item: Expression): [Expression, string[]?] =>
  item.kind === "alias" ? [item.value, item.names] : [item];

/** A key such as `window(time, '1 hour')` makes its rows before they are grouped, and then stands for its column. */
function withGeneratedKeys(select: Select, input: LoweredRelation, context: Context): [Select, LoweredRelation] {
  if (!Array.isArray(select.groupBy)) return [select, input];
  let table = input;
  const places = new Map<string, number>();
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
  return [{ ...select, groupBy, items }, table];
}

/** A draw beside a generator is for each row that the generator makes, so those rows are made first. */
function withGeneratedItems(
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

const isGrouped = ({ groupBy, having, items }: Select, context: Context): boolean =>
  Boolean(groupBy || having) || items.some(each => hasAggregate(each, context));

/** Two names for one column are two keys, since a grouping set may have either without the other. */
function withOwnColumns(table: LoweredRelation, lowering: Lowering): LoweredRelation {
  let { from } = table;
  const columns = table.columns.map(column => {
    const first = table.columns.find(other => isSame(other.value, column.value))!;
    if (sameName(first.name, column.name)) return column;
    const value = lowering.freshColumn(column.value);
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

export function lowerSelect(written: Select, source: LoweredRelation, context: Context): LoweredRelation {
  const { lowering } = context;
  checkPipe(written, context);
  if (context.levelBefore && isGrouped(written, context)) refuseLevelBefore(source, context, "an aggregate");
  const [select, keyed] = withGeneratedKeys(
    written,
    hasSets(written) ? withOwnColumns(source, lowering) : source,
    context,
  );
  const [ready, input] = withGeneratedItems(select, keyed, context);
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

  let keys = select.orderBy ?? [];
  const [first] = keys;
  if (
    keys.length === 1 &&
    first.value.kind === "column" &&
    sameName(first.value.path.join(), "all") &&
    !output("all") &&
    !hasColumn(input, "all")
  ) {
    keys = values.map((_, i) =>
      sortKey({ kind: "number", digits: String(i + 1), type: INT }, first.descending, first.nullsFirst),
    );
  }
  // As in Spark, a name that several items have means the input's column.
  const sortable = (name: string): Value | undefined =>
    values.filter(value => sameName(value.name, name)).length > 1 && hasColumn(input, name) ? undefined : output(name);
  const ordering: Scope = {
    ...scope,
    output: sortable,
    computeFirst: preparation.computeFirst,
    prefersOutput: true,
    seesHidden: !groups,
    place: "ORDER BY",
  };
  const order = keys.map(({ value }) => itemAt(value, values, select) ?? lowerExpression(value, ordering));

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
