import { fail } from "#schema";
import type { Relation, RelationOf } from "../model/relation.ts";
import { unify } from "./casts.ts";
import { checkOrderable } from "./ordering.ts";
import { lowerRelation } from "./relations.ts";
import { type Context, From, type Table } from "./table.ts";
import { anyNullable } from "./value.ts";

/** A chain of unions is one list, however long, as when a loop adds a frame each time. */
function operandsOf(set: RelationOf<"set">, { lowering }: Context): Relation[] {
  const operands = [set.right];
  let { left } = set;
  while (
    left.kind === "set" &&
    left.operator === set.operator &&
    left.all === set.all &&
    !lowering.environment.caches.has(left)
  ) {
    operands.push(left.right);
    left = left.left;
  }
  return [left, ...operands.reverse()];
}

export function lowerSet(set: RelationOf<"set">, context: Context): Table {
  const { operator, all } = set;
  const tables = operandsOf(set, context).map(operand => lowerRelation(operand, context));
  const [first] = tables;
  const uneven = tables.find(table => table.columns.length !== first.columns.length);
  if (uneven)
    fail(
      `The sides of ${operator} must have as many columns, but one has ${first.columns.length} and another ${uneven.columns.length}.`,
    );
  const cells = first.columns.map((_, i) =>
    unify(
      tables.map(({ columns }) => columns[i].value.with({ shown: columns[i].name })),
      `columns at place ${i + 1} of ${operator}`,
    ),
  );
  const columns = first.columns.map((column, i) => {
    const values = cells[i];
    if (operator !== "UNION" || !all) checkOrderable(values[0], `use ${operator} on`);
    const nullable = {
      UNION: anyNullable(values),
      INTERSECT: values.every(value => value.nullable),
      EXCEPT: values[0].nullable,
    }[operator];
    return { ...column, value: context.lowering.freshColumn({ type: values[0].type, nullable }) };
  });
  const selects = tables.map(
    ({ from }, side) =>
      `SELECT ${columns.map(({ value }, i) => `${cells[i][side]} AS ${value}`).join(", ")} FROM ${from}`,
  );
  return { from: new From(`(${selects.join(` ${operator}${all ? " ALL" : ""} `)})`), columns, hidden: [] };
}
