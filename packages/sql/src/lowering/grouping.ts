// GROUP BY: the keys and aggregates that the rest of a SELECT may use.

import { fail, holdsType, INT, isIntegral, sameName } from "#schema";
import { type Expression, reference, unaliased } from "../model/expression.ts";
import { hasSets, type Select } from "../model/relation.ts";
import { withOneZero, withSortedMaps } from "../values/ordering.ts";
import { isColumn, listed, print, type Sql, type SqlTree, sql } from "../values/sql.ts";
import { as, type Value } from "../values/value.ts";
import type { Context, Grouping, Scope } from "./context.ts";
import { hasAggregate, lowerAll } from "./descent.ts";
import { From } from "./lowered-relation.ts";
import { GroupRows } from "./row-numbers.ts";
import { hasColumn } from "./scope.ts";
import { noteComputed, noteName } from "./user-names.ts";

/** The item that a number in GROUP BY or ORDER BY stands for. */
export function itemAt<T>(key: Expression, items: T[], select: Select, clause: "GROUP_BY" | "ORDER_BY"): T | undefined {
  if (!select.fromText || key.kind !== "number" || !isIntegral(key.type)) return undefined;
  return (
    items[Number(key.digits) - 1] ??
    fail(`${clause}_POS_OUT_OF_RANGE`, `There is no item ${key.digits}: the SELECT has ${items.length}.`, key.at)
  );
}

/** The column of the group's aggregates that holds this one. */
export function aggregateColumn(call: Sql, { grouping, context, place, ifAggregated }: Scope): SqlTree {
  if (!grouping)
    return fail(
      ifAggregated ?? "UNSUPPORTED_EXPR_FOR_OPERATOR",
      `An aggregate cannot stand in ${place}. Aggregate first, and then use its column, or use HAVING.`,
    );
  const key = print(call);
  if (!grouping.aggregates.has(key)) {
    const column = context.lowering.freshName();
    noteComputed(column, call, [...grouping.keys.values()]);
    grouping.aggregates.set(key, { call, column });
  }
  return grouping.aggregates.get(key)!.column;
}

/** A bit for each of `args`, or of all the keys, which is set in the rows that total over it. */
export function groupingBits(args: Value[], scope: Scope, name: string): Sql {
  const { grouping } = scope;
  if (!grouping?.hasSets)
    return fail("UNSUPPORTED_GROUPING_EXPRESSION", `${name} can only be used with a rollup, a cube or grouping sets.`);
  const keyOf = (arg: Value): Value =>
    grouping.keys.get(print(arg)) ??
    fail("GROUPING_COLUMN_MISMATCH", `\`${arg.shown}\` is not one of the keys of the grouping.`);
  const keys = args.length > 0 ? args.map(keyOf) : [...grouping.keys.values()];
  const asked = (some: Value[]): Sql => aggregateColumn(sql`grouping(${listed(some)})`, scope);
  if (keys.length === 0) return as("0", INT);
  if (!keys.some(key => grouping.fixedBits?.has(key))) return asked(keys);
  const bits = keys.map(
    (key, i) => sql`${grouping.fixedBits!.get(key) ?? asked([key])} * ${2 ** (keys.length - 1 - i)}`,
  );
  return sql`(${listed(bits, " + ")})`;
}

export const isGrouped = ({ groupBy, having, items }: Select, context: Context): boolean =>
  Boolean(groupBy || having) || items.some(each => hasAggregate(each, context));

/** `finish` groups the rows, once every expression that may hold an aggregate has been lowered. */
export function groupingOf(
  select: Select,
  items: Expression[],
  input: Scope,
): { grouping: Grouping; finish(from: From): From } {
  const groupRows = new GroupRows(input.context, () => {
    const keys = [...grouping.keys.values()];
    // A null key may be a row's own, or stand for a total.
    const totals = grouping.hasSets && keys.length > 0 ? [groupingBits([], { ...input, grouping }, "grouping")] : [];
    return [...keys, ...totals];
  });
  const grouping: Grouping = { keys: new Map(), aggregates: new Map(), hasSets: hasSets(select), rows: groupRows };
  // A column named `all` hides the keyword.
  const isColumnAll = select.groupBy === "all" && hasColumn(input.table, "all");
  const groupBy = isColumnAll ? [[reference("all")]] : (select.groupBy ?? [[]]);
  const plain: Scope = { ...input, place: "GROUP BY", ifAggregated: "GROUP_BY_AGGREGATE" };
  const lowerKeys = (key: Expression, scope: Scope): Value[] => {
    const values = lowerAll([key], scope);
    if (values[0]?.sql.hasSubquery) written.push([unaliased(key), values[0]]);
    return values;
  };
  const aliased = (name: string, before = items.length): Value | undefined => {
    const index = items.findIndex(item => item.kind === "alias" && sameName(item.names[0], name));
    if (index < 0 || index >= before) return undefined;
    return lowerKeys(items[index], { ...plain, output: other => aliased(other, index) })[0];
  };
  const written: [Expression, Value][] = [];
  const computed = new Map<Value, Value>();
  const keyColumn = (value: Value): Value => {
    const printed = print(value);
    if (!grouping.keys.has(printed)) {
      const column = input.context.lowering.freshColumn({
        type: value.type,
        nullable: value.nullable || grouping.hasSets,
      });
      grouping.keys.set(printed, column);
      grouping.hasComputedKeys ||= !isColumn(value);
      computed.set(
        column,
        holdsType(value.type, ({ kind }) => kind === "map") ? withSortedMaps(value) : withOneZero(value),
      );
      noteComputed(column.sql, computed.get(column)!);
      noteName(column.sql, value);
    }
    return grouping.keys.get(printed)!;
  };
  const columnsOf = (keys: Expression[]): Value[] => {
    const meant = keys.map(key => (groupBy === "all" ? key : (itemAt(key, items, select, "GROUP_BY") ?? key)));
    return [...new Set(meant.flatMap(key => lowerKeys(key, { ...plain, output: aliased })).map(keyColumn))];
  };
  const listedKeys = columnsOf(select.listedKeys ?? []);
  const sets = (groupBy === "all" ? [items.filter(item => !hasAggregate(item, input.context))] : groupBy).map(
    columnsOf,
  );
  const isUsed = (key: Value): boolean => sets.some(set => set.includes(key));
  if (listedKeys.length > 0 && listedKeys.length < grouping.keys.size)
    fail("A key of GROUPING SETS must be among those that are listed before it.");
  grouping.fixedBits = new Map([
    ...listedKeys.filter(key => !isUsed(key)).map(key => [key, 1] as const),
    ...(sets.length === 1 ? sets[0] : []).map(key => [key, 0] as const),
  ]);
  grouping.subqueryKeys = written.flatMap(([expression, value]) => {
    const key = grouping.keys.get(print(value));
    return key ? [[expression, key.with({ shown: value.shown })]] : [];
  });

  const finish = (rows: From): From => {
    const keys = [...computed.keys()];
    const from = keys.filter(isUsed).reduce((from, key) => from.add(key.sql, computed.get(key)!.sql), rows);
    const columns = [
      ...keys.map(key => (isUsed(key) ? key : sql`${as("NULL", key.type)} AS ${key}`)),
      ...[...grouping.aggregates.values()].map(({ call, column }) => sql`${call} AS ${column}`),
    ];
    // Spark gives no total of no rows.
    const clause = grouping.hasSets
      ? sql`GROUP BY GROUPING SETS (${listed(sets.map(set => sql`(${listed(set)})`))}) HAVING count(*) > 0`
      : sets[0].length > 0
        ? sql`GROUP BY ${listed(sets[0])}`
        : "";
    return groupRows.addTo(new From(sql`(SELECT ${listed(columns) || "count(*)"} FROM ${from} ${clause})`));
  };
  return { grouping, finish };
}
