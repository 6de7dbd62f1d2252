// Joins. The columns of both sides keep their names in SQL, so only a join by name has to choose or merge any.

import { fail, sameName, suggest } from "#schema";
import type { RelationOf } from "../model/relation.ts";
import { unify } from "../values/casts.ts";
import { compare } from "../values/operators.ts";
import { listed, sql } from "../values/sql.ts";
import { type Attribute, typed, type Value } from "../values/value.ts";
import { withAwaitedSides } from "./awaited.ts";
import type { Context, Rows } from "./context.ts";
import { lowerCondition, lowerRelation } from "./descent.ts";
import { From, type LoweredRelation } from "./lowered-relation.ts";
import { project } from "./projection.ts";
import { refuseLevelBefore } from "./recursion.ts";
import { RowNumbers } from "./row-numbers.ts";
import { ambiguous, hasColumn } from "./scope.ts";

const keyValue = ({ name, value }: Attribute): Value => value.with({ shown: name });

function withNulls(table: LoweredRelation): LoweredRelation {
  const nullable = (column: Attribute): Attribute => ({ ...column, value: column.value.with({ nullable: true }) });
  return { ...table, columns: table.columns.map(nullable), hidden: table.hidden.map(nullable) };
}

function keyColumn({ columns }: LoweredRelation, name: string, side: string, takesFirst: boolean): Attribute {
  const found = columns.filter(column => sameName(column.name, name));
  if (found.length > 1 && !takesFirst)
    ambiguous(
      name,
      found.map(column => column.name),
    );
  return (
    found[0] ??
    fail(
      "UNRESOLVED_USING_COLUMN_FOR_JOIN",
      `The ${side} side of the join has no column \`${name}\`.${suggest(
        name,
        columns.map(column => column.name),
      )}`,
    )
  );
}

export function lowerJoin(join: RelationOf<"join">, context: Context): LoweredRelation {
  const { type, using = [] } = join;
  let left = lowerRelation(join.left, context);
  let right = lowerRelation(
    join.right,
    join.lateral ? { ...context, outer: { context, table: left, place: "a lateral join", reads: [] } } : context,
  );
  if (["right", "full"].includes(type)) refuseLevelBefore(left, context, `the left side of a ${type} join`);
  if (!["inner", "cross", "right"].includes(type))
    refuseLevelBefore(right, context, `the right side of a ${type} join`);
  const [sides, within] = withAwaitedSides(join, left, right, context);
  [left, right] = sides;
  const both = (part: "columns" | "hidden"): Attribute[] => [...left[part], ...right[part]];
  const [leftRows, rightRows] = [new RowNumbers(context, "left"), new RowNumbers(context, "right")];
  const rows: Rows = {
    identity() {
      const [a, b] = [leftRows.identity(), rightRows.identity()];
      return { id: a.id, key: [...a.key, ...b.key] };
    },
  };
  const table = { columns: both("columns"), hidden: both("hidden") };
  const on = join.on && lowerCondition(join.on, { context: within, table, rows, place: "a join" });
  [left, right] = [leftRows.addTo(left), rightRows.addTo(right)];
  if (type === "right" || type === "full") left = withNulls(left);
  if (type === "left" || type === "full") right = withNulls(right);

  const isNatural = using === "natural";
  const names = isNatural
    ? [...new Set(left.columns.map(column => column.name))].filter(name => hasColumn(right, name))
    : using;
  const pairs = names.map(name => [
    keyColumn(left, name, "left", isNatural),
    keyColumn(right, name, "right", isNatural),
  ]);
  const test =
    on ??
    listed(
      pairs.map(([a, b]) => compare("=", keyValue(a), keyValue(b))),
      " AND ",
    );
  const isInner = type === "inner" || type === "cross";
  const operator = isInner ? (test ? "JOIN" : "CROSS JOIN") : `${type.toUpperCase()} JOIN`;
  let from = new From(
    sql`(SELECT * FROM ${left.from} ${operator} ${right.from}${isInner && !test ? "" : sql` ON ${test || "true"}`})`,
  );

  const keys = pairs.map(([a, b]) => {
    if (type !== "full") return type === "right" ? b : a;
    const values = unify([keyValue(a), keyValue(b)], "keys of a join");
    let column: Attribute;
    [from, column] = project(
      from,
      typed(sql`coalesce(${listed(values)})`, values[0].type).with({ shown: a.name, label: a.name }),
      context.lowering,
    );
    return column;
  });
  const paired = pairs.flat();
  const others = (columns: Attribute[]): Attribute[] => columns.filter(column => !paired.includes(column));
  if (type === "semi" || type === "anti")
    return { from, columns: [...keys, ...others(left.columns)], hidden: left.hidden };
  const shadowed = paired.filter(column => !keys.includes(column)).map(column => ({ ...column, shadowed: true }));
  return { from, columns: [...keys, ...others(both("columns"))], hidden: [...shadowed, ...both("hidden")] };
}
