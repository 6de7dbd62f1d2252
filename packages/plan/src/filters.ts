export type FilterOperator = "=" | "<>" | "<" | "<=" | ">" | ">=";

/**
 * A condition in a form that any table source can use to read less. `column` is a place among the source's fields.
 * A value is exact text for the column's type, such as `12.50`, `2027-01-31` or `2027-01-31 08:00:00+00`.
 * Nulls count as in SQL, and strings compare by their bytes. A float may be `inf`, `-inf` or `nan`, which is the greatest
 * and equals itself. Binary, interval and nested columns are only tested for null. No list is empty.
 */
export type Filter =
  | { kind: "compare"; column: number; operator: FilterOperator; value: string }
  | { kind: "in"; column: number; values: string[] }
  | { kind: "null"; column: number; isNull: boolean }
  | { kind: "and" | "or"; filters: Filter[] };
