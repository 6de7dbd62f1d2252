import type { PlanColumn, PlanExpression } from "./expression.ts";

export interface Item {
  column: PlanColumn;
  expression: PlanExpression;
}

export interface AggregateCall extends Item {
  name: string;
  /** What stands between its parentheses, with any DISTINCT or ORDER BY. */
  operands: PlanExpression;
  /** Its whole FILTER clause, or nothing. */
  filter: PlanExpression;
}

export interface SortKey {
  column: PlanColumn;
  /** Such as `DESC NULLS LAST`. */
  direction: string;
}

/** The left side is the one whose rows are kept. `mark` adds a column that says whether the row has a match. */
export type JoinKind = "inner" | "left" | "full" | "semi" | "anti" | "single" | "mark";

/** A node with its result's columns in order. */
export interface Subplan {
  node: PlanTree;
  outputs: PlanColumn[];
}

/** An optimised query. Each node gives `columns`, in no particular order. */
export type PlanTree = { columns: PlanColumn[] } & (
  | { kind: "scan"; source: number }
  /** Rows that come from no source. `from` is SQL text, and empty for the single row of a SELECT without FROM. */
  | { kind: "constant"; from: string }
  /** One use of a result that is used several times. */
  | { kind: "shared"; relation: Subplan }
  | { kind: "project"; input: PlanTree; items: Item[] }
  | { kind: "filter"; input: PlanTree; conditions: PlanExpression[] }
  /** With `sets`, rows are grouped by each set of keys, and `groupings` tell the sets apart. */
  | {
      kind: "aggregate";
      input: PlanTree;
      keys: PlanColumn[];
      calls: AggregateCall[];
      sets?: PlanColumn[][];
      groupings: Item[];
    }
  | { kind: "window"; input: PlanTree; keys: PlanExpression[]; items: Item[] }
  /** Keeps the first row for each value of the keys. */
  | { kind: "distinct"; input: PlanTree; keys: PlanColumn[] }
  | { kind: "sort"; input: PlanTree; keys: SortKey[] }
  | { kind: "limit"; input: PlanTree; count?: bigint; offset: bigint }
  | { kind: "join"; type: JoinKind; left: PlanTree; right: PlanTree; conditions: PlanExpression[]; mark?: PlanColumn }
  | { kind: "union"; inputs: Subplan[] }
  | { kind: "compare"; operator: string; inputs: [Subplan, Subplan] }
);

export type NodeOf<Kind extends PlanTree["kind"]> = PlanTree & { kind: Kind };

export const passed = (column: PlanColumn): Item => ({ column, expression: [column] });

export function project(input: PlanTree, items: Item[]): PlanTree {
  const distinct = [...new Map(items.map(item => [item.column, item])).values()];
  return { kind: "project", input, items: distinct, columns: distinct.map(({ column }) => column) };
}
