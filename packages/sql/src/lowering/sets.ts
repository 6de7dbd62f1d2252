// UNION, INTERSECT and EXCEPT. Columns are matched by position, and cast to the type that they all widen to.
import { fail, sameType } from "#schema";
import type { Relation, RelationOf } from "../model/relation.ts";
import { unify } from "../values/casts.ts";
import { checkOrderable } from "../values/ordering.ts";
import { listed, sql } from "../values/sql.ts";
import { type Attribute, anyNullable } from "../values/value.ts";
import type { Context } from "./context.ts";
import { lowerRelation } from "./descent.ts";
import { metadataOf } from "./file-metadata.ts";
import { From, type LoweredRelation } from "./lowered-relation.ts";
import { noteComputed } from "./user-names.ts";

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

/** The `_metadata` of each side, if each has one and they are alike. */
function sharedMetadata(tables: LoweredRelation[]): Attribute[] {
  const found = tables.map(metadataOf);
  const isAlike = (own: Attribute[]): boolean =>
    own.length === 1 && sameType(own[0].value.type, found[0][0].value.type);
  return found.every(isAlike) ? found.flat() : [];
}

export function lowerSet(set: RelationOf<"set">, context: Context): LoweredRelation {
  const { operator, all } = set;
  const tables = operandsOf(set, context).map(operand => lowerRelation(operand, context));
  const [first] = tables;
  const uneven = tables.find(table => table.columns.length !== first.columns.length);
  if (uneven)
    fail(
      "NUM_COLUMNS_MISMATCH",
      `The sides of ${operator} must have as many columns, but one has ${first.columns.length} and another ${uneven.columns.length}.`,
    );
  const cells = first.columns.map((_, i) =>
    unify(
      tables.map(({ columns }) => columns[i].value.with({ shown: columns[i].name })),
      `columns at place ${i + 1} of ${operator}`,
      "INCOMPATIBLE_COLUMN_TYPE",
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
    const value = context.lowering.freshColumn({ type: values[0].type, nullable });
    noteComputed(value.sql, values[0]);
    return { ...column, value };
  });
  const metadata = operator === "UNION" && all ? sharedMetadata(tables) : [];
  const hidden = metadata.slice(0, 1).map(column => ({ ...column, value: context.lowering.freshColumn(column.value) }));
  if (hidden.length > 0) cells.push(metadata.map(({ value }) => value));
  const selects = tables.map(
    ({ from }, side) =>
      sql`SELECT ${listed([...columns, ...hidden].map(({ value }, i) => sql`${cells[i][side]} AS ${value}`))} FROM ${from}`,
  );
  const isInTurn = operator === "UNION" && all && tables.every(({ from }) => from.order !== "arbitrary");
  return {
    from: new From(sql`(${listed(selects, ` ${operator}${all ? " ALL" : ""} `)})`, isInTurn ? "set" : "arbitrary"),
    columns,
    hidden,
  };
}
