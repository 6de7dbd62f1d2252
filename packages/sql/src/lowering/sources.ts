// Relations that have no input: views, files, ranges and inline tables.

import { remembered } from "#base";
import { fail, isIntegral } from "#schema";
import { noSuchTable, temporaryViewIn } from "../catalog/names.ts";
import type { Source } from "../execution/contract.ts";
import { findFunction } from "../functions/table.ts";
import { Deferred } from "../model/deferred.ts";
import type { Expression } from "../model/expression.ts";
import { call } from "../model/expression.ts";
import { type Relation, type RelationOf, select } from "../model/relation.ts";
import { unify } from "../values/casts.ts";
import { listed, sql } from "../values/sql.ts";
import { anyNullable, described } from "../values/value.ts";
import { type Context, emptyScope, singleRow } from "./context.ts";
import { lowerExpression, lowerRelation } from "./descent.ts";
import { readTable } from "./file-metadata.ts";
import { From, type LoweredRelation } from "./lowered-relation.ts";
import { lowerCommonTable } from "./recursion.ts";
import { callTableFunction, findSqlFunction } from "./sql-functions.ts";

const filesNamed = new WeakMap<Relation, Deferred<Source>>();

export function wholeNumber(expression: Expression, what: string, context: Context): number {
  if (expression.kind === "binary" && "+-*".includes(expression.operator)) {
    const [a, b] = [expression.left, expression.right].map(side => wholeNumber(side, what, context));
    return expression.operator === "*" ? a * b : expression.operator === "+" ? a + b : a - b;
  }
  const value = lowerExpression(expression, emptyScope(context, what));
  if (!isIntegral(value.type) || typeof value.constant !== "number")
    fail(`Expected a constant whole number for ${what}, not ${described(value)}.`, expression.at);
  return value.constant;
}

export function lowerTable(relation: RelationOf<"table">, context: Context): LoweredRelation {
  const { lowering, catalog, commonTables, openViews } = context;
  const { asOf } = relation;
  if (asOf) {
    const open = (): Promise<Source> => lowering.environment.openAsOf(relation.path, asOf);
    const source = remembered(filesNamed, relation, () => new Deferred(open));
    return lowerRelation({ kind: "alias", input: { kind: "source", source }, name: relation.path.at(-1) }, context);
  }
  const name = relation.path.join(".");
  const common = commonTables.get(name.toLowerCase());
  if (common) return "read" in common ? common.read(context) : lowerCommonTable(common, context);
  const [first, last] = [relation.path[0], relation.path.at(-1)!];
  const within = (input: Relation, inside: Partial<Context>, namespace?: string[]): LoweredRelation => {
    const table = lowerRelation(
      { kind: "alias", input, name: last },
      { ...context, commonTables: new Map(), outer: undefined, instance: [], ...inside },
    );
    return namespace ? { ...table, columns: table.columns.map(column => ({ ...column, namespace })) } : table;
  };
  const found = temporaryViewIn(catalog, relation.path);
  if (found) {
    const { relation: view, database } = found;
    context.lookUps.push(view);
    if (openViews.includes(view)) fail("RECURSIVE_VIEW", `The view \`${name}\` refers to itself.`);
    const inside = {
      openViews: [...openViews, view],
      catalog: database === catalog.database ? catalog : { ...catalog, database },
    };
    return within(view, inside, found.isGlobal ? [first] : undefined);
  }
  const { environment } = lowering;
  const lasting = environment.findTable(relation.path, catalog.database);
  if ("relation" in lasting) return within(lasting.relation, {}, lasting.namespace);
  const [format, path] = relation.path;
  if (relation.path.length !== 2 || !environment.isFormat(format)) {
    return noSuchTable(name, [
      ...commonTables.keys(),
      ...[...catalog.views.values()].map(each => each.name),
      ...lasting.known,
    ]);
  }
  const files = remembered(filesNamed, relation, () => new Deferred(() => environment.openPath(format, path)));
  return readTable(files.now(), lowering);
}

export function lowerTableFunction(relation: RelationOf<"table-function">, context: Context): LoweredRelation {
  const { name, args } = relation;
  const own = name.toLowerCase() === "range" ? undefined : findSqlFunction(name, context);
  if (own) return callTableFunction(own, relation, context);
  if (findFunction(name)?.kind === "generator")
    return lowerRelation(select({ kind: "one-row" }, [call(name, ...args)]), context);
  if (name.toLowerCase() !== "range")
    fail(
      "UNRESOLVABLE_TABLE_VALUED_FUNCTION",
      `\`${name}\` does not make a table. Only range, generators such as explode, and functions with RETURNS TABLE do.`,
    );
  if (args.length < 1 || args.length > 4)
    fail("range is called as range(end), or range(start, end, [step], [partitions]).");
  const numbers = args.map(arg => wholeNumber(arg, "range", context));
  const [start, end, step = 1, partitions] = numbers.length === 1 ? [0, ...numbers] : numbers;
  if (step === 0) fail("The step of range cannot be 0.");
  if (partitions < 1) fail(`range needs at least one partition, not ${partitions}.`);
  return context.lowering.read(context.lowering.environment.execution.range(start, end, step, partitions));
}

export function lowerValues({ rows }: RelationOf<"values">, context: Context): LoweredRelation {
  const scope = singleRow(context, "VALUES");
  const uneven = rows.find(row => row.length !== rows[0].length);
  if (uneven)
    fail(
      "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
      `Each row of VALUES must have ${rows[0].length} items, like the first, but one has ${uneven.length}.`,
      uneven[0]?.at,
    );
  const cells = rows[0].map((_, i) =>
    unify(
      rows.map(row => lowerExpression(row[i], scope)),
      `values of column ${i + 1}`,
      "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
    ),
  );
  const columns = cells.map((values, i) => ({
    name: values[0].label ?? `col${i + 1}`,
    value: context.lowering.freshColumn({ type: values[0].type, nullable: anyNullable(values) }),
  }));
  const lines = rows.map((_, row) => listed(cells.map(values => values[row])));
  // The planner takes VALUES for constants, which it may compute anywhere.
  const list = cells.flat().some(({ sql: tree }) => tree.isVolatile || tree.hasSubquery)
    ? sql`SELECT ${listed(lines, " UNION ALL SELECT ")}`
    : sql`VALUES (${listed(lines, "), (")})`;
  return {
    from: new From(sql`(SELECT * FROM (${list}) AS inline(${listed(columns.map(column => column.value))}))`, "set"),
    columns,
    hidden: [],
  };
}
