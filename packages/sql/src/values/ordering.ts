// Spark's order of values.

import { BOOLEAN, type DataType, fail, holdsType, isFloating, sameType } from "#schema";
import type { SortKey } from "../model/expression.ts";
import { type Sql, sql } from "./sql.ts";
import {
  as,
  described,
  entriesOf,
  fieldsOf,
  mapFrom,
  mapItems,
  struct,
  typed,
  unlessNull,
  type Value,
} from "./value.ts";

const holdsMap = (type: DataType): boolean => holdsType(type, ({ kind }) => kind === "map");

export function checkOrderable(value: Value, what: string): void {
  if (holdsType(value.type, ({ kind }) => kind === "variant"))
    fail(
      "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE",
      `Cannot ${what} ${described(value)}: variants have no order. Cast it first.`,
    );
  if (holdsMap(value.type))
    fail(
      "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE",
      `Cannot ${what} ${described(value)}: maps have no order. Use map_entries to make an array of it.`,
    );
}

/** A value that DuckDB orders as Spark orders this one. Inside arrays and structs, DuckDB puts nulls last and Spark first. */
export function orderKey(value: Value): Value {
  const flagged = (part: Value): Value =>
    struct([
      ["known", typed(sql`(${part} IS NOT NULL)`, BOOLEAN, false)],
      ["value", orderKey(part)],
    ]);
  if (value.type.kind === "array") return mapItems(value, flagged).with({ shown: value.shown });
  if (value.type.kind !== "struct") return value;
  const key = struct(fieldsOf(value).map((field, i) => [`f${i}`, flagged(field)]));
  return typed(unlessNull([value], key), key.type, value.nullable).with({ shown: value.shown });
}

/** Maps with the same entries become equal, whatever their order, so that they can be grouped by. */
export function withSortedMaps(value: Value): Value {
  const { type } = value;
  if (!holdsMap(type)) return value;
  if (type.kind === "array") return mapItems(value, withSortedMaps);
  if (type.kind === "map") {
    const entries = withSortedMaps(entriesOf(value));
    return mapFrom(typed(sql`list_sort(${entries})`, entries.type));
  }
  return typed(unlessNull([value], struct(fieldsOf(value).map(field => [field.name, withSortedMaps(field)]))), type);
}

/** -0.0 and 0.0 are one group, and its key must not depend on which came first. */
export const withOneZero = (value: Value): Value =>
  isFloating(value.type) ? typed(sql`(${value} + ${as("0", value.type)})`, value.type, value.nullable) : value;

export const direction = ({ descending, nullsFirst }: SortKey): string =>
  `${descending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;

export function sortSql(value: Value, key: SortKey): Sql {
  checkOrderable(value, "sort by");
  return sql`${orderKey(value)} ${direction(key)}`;
}

/** `how` is such as `'ASC', 'NULLS LAST'`. */
export function sortedItems(items: Value, how: string): Sql {
  checkOrderable(items, "sort");
  const keys = mapItems(items, orderKey);
  return sameType(keys.type, items.type)
    ? sql`list_sort(${items}, ${how})`
    : sql`list_select(${items}, list_grade_up(${keys}, ${how}))`;
}
