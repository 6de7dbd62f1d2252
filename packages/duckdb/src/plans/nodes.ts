import type { Call, Ordering, PlanColumn, PlanExpression } from "./expression.ts";

/** A query that cannot be cut into stages. It is run on one partition instead. */
export class Indivisible extends Error {}

export interface Item<Value extends PlanExpression = PlanExpression> {
  column: PlanColumn;
  expression: Value;
}

export type ColumnOrder = Ordering<PlanColumn>;

/** The left side is the one whose rows are kept. `mark` adds a column that says whether the row has a match. */
export type JoinKind = "inner" | "left" | "full" | "semi" | "anti" | "single" | "mark";

export interface SetOperator {
  name: "UNION" | "EXCEPT" | "INTERSECT";
  keepsDuplicates: boolean;
}

/** Rows that come from no source. */
export type Constants =
  /** The single row of a SELECT without FROM. */
  | { kind: "row" }
  | { kind: "values"; rows: PlanExpression[][]; columns: PlanColumn[] }
  | { kind: "function"; call: Call; isNumbered: boolean; columns: PlanColumn[] };

/** A node with its result's columns in order. */
export interface Subplan {
  node: PlanTree;
  outputs: PlanColumn[];
}

/** An optimised query. Each node gives `columns`, in no particular order. */
export type PlanTree = { columns: PlanColumn[] } & (
  | { kind: "scan"; source: number }
  | { kind: "constant"; from: Constants }
  /** One use of a result that is used several times. */
  | { kind: "shared"; subplan: Subplan }
  | { kind: "project"; input: PlanTree; items: Item[] }
  | { kind: "filter"; input: PlanTree; conditions: PlanExpression[] }
  /** With `sets`, rows are grouped by each set of keys, and `groupings` tell the sets apart. */
  | {
      kind: "aggregate";
      input: PlanTree;
      keys: PlanColumn[];
      calls: Item<Call>[];
      sets?: PlanColumn[][];
      groupings: Item[];
    }
  | { kind: "window"; input: PlanTree; keys: PlanExpression[]; items: Item[] }
  /** Keeps the first row for each value of the keys. */
  | { kind: "distinct"; input: PlanTree; keys: PlanColumn[] }
  | { kind: "sort"; input: PlanTree; keys: ColumnOrder[] }
  | { kind: "limit"; input: PlanTree; count?: bigint; offset: bigint }
  | { kind: "join"; type: JoinKind; left: PlanTree; right: PlanTree; conditions: PlanExpression[]; mark?: PlanColumn }
  | { kind: "union"; inputs: Subplan[] }
  | { kind: "compare"; operator: SetOperator; inputs: [Subplan, Subplan] }
);

export type NodeOf<Kind extends PlanTree["kind"]> = PlanTree & { kind: Kind };

export const passed = (column: PlanColumn): Item => ({ column, expression: column });

export const isPassed = ({ column, expression }: Item): boolean => expression === column;

export const columnsOf = (items: Item[]): PlanColumn[] => items.map(({ column }) => column);

export const expressionsOf = (items: Item[]): PlanExpression[] => items.map(({ expression }) => expression);

export function project(input: PlanTree, items: Item[]): PlanTree {
  const distinct = [...new Map(items.map(item => [item.column, item])).values()];
  return { kind: "project", input, items: distinct, columns: columnsOf(distinct) };
}
