import type { Column, Expression } from "./expression.ts";

export interface Item {
  column: Column;
  expression: Expression;
}

export interface AggregateCall extends Item {
  name: string;
  /** What stands between its parentheses, with any DISTINCT or ORDER BY. */
  operands: Expression;
  /** Its whole FILTER clause, or nothing. */
  filter: Expression;
}

export interface SortKey {
  column: Column;
  /** Such as `DESC NULLS LAST`. */
  direction: string;
}

/** The left side is the one whose rows are kept. `mark` adds a column that says whether the row has a match. */
export type JoinType = "inner" | "left" | "full" | "semi" | "anti" | "single" | "mark";

/** A node with its result's columns in order. */
export interface Relation {
  node: PlanTree;
  outputs: Column[];
}

/** An optimised query. Each node gives `columns`, in no particular order. */
export type PlanTree = { columns: Column[] } & (
  | { kind: "scan"; source: number }
  /** Rows that come from no source. `from` is SQL text, and empty for the single row of a SELECT without FROM. */
  | { kind: "constant"; from: string }
  /** One use of a result that is used several times. */
  | { kind: "shared"; relation: Relation }
  | { kind: "project"; input: PlanTree; items: Item[] }
  | { kind: "filter"; input: PlanTree; conditions: Expression[] }
  /** With `sets`, rows are grouped by each set of keys, and `groupings` tell the sets apart. */
  | { kind: "aggregate"; input: PlanTree; keys: Column[]; calls: AggregateCall[]; sets?: Column[][]; groupings: Item[] }
  | { kind: "window"; input: PlanTree; keys: Expression[]; items: Item[] }
  /** Keeps the first row for each value of the keys. */
  | { kind: "distinct"; input: PlanTree; keys: Column[] }
  | { kind: "sort"; input: PlanTree; keys: SortKey[] }
  | { kind: "limit"; input: PlanTree; count?: bigint; offset: bigint }
  | { kind: "join"; type: JoinType; left: PlanTree; right: PlanTree; conditions: Expression[]; mark?: Column }
  | { kind: "union"; inputs: Relation[] }
  | { kind: "compare"; operator: string; inputs: [Relation, Relation] }
);

export type NodeOf<Kind extends PlanTree["kind"]> = PlanTree & { kind: Kind };

export const passed = (column: Column): Item => ({ column, expression: [column] });

export function project(input: PlanTree, items: Item[]): PlanTree {
  const distinct = [...new Map(items.map(item => [item.column, item])).values()];
  return { kind: "project", input, items: distinct, columns: distinct.map(({ column }) => column) };
}
