// DuckDB's syntax tree, as `json_serialize_sql` gives it without nulls and empty lists. Only what optimised plans use is
// declared, and the readers refuse the rest.

/** What a mark join calls the column that it adds. */
export const MARK_COLUMN = "__mark_join_marker";

export interface OrderSyntax {
  type: string;
  null_order: string;
  expression: ExpressionSyntax;
}

interface CallSyntax {
  function_name: string;
  arguments?: { name?: string; expression: ExpressionSyntax }[];
  distinct?: boolean;
}

export interface FunctionSyntax extends CallSyntax {
  class: "FUNCTION";
  filter?: ExpressionSyntax;
  order_bys?: { orders?: OrderSyntax[] };
  export_state?: boolean;
}

export interface WindowSyntax extends CallSyntax {
  class: "WINDOW";
  partitions?: ExpressionSyntax[];
  orders?: OrderSyntax[];
  arg_orders?: OrderSyntax[];
  filter_expr?: ExpressionSyntax;
  ignore_nulls?: boolean;
  start: string;
  end: string;
  start_expr?: ExpressionSyntax;
  end_expr?: ExpressionSyntax;
  exclude_clause: string;
}

export interface ConstantSyntax {
  class: "CONSTANT";
  literal: { kind: string; text?: string };
}

export interface TypeSyntax {
  class: "TYPE";
  type_name: string;
  /** Its name, as a field of a struct. */
  alias?: string;
  children?: (TypeSyntax | ConstantSyntax)[];
}

export type ExpressionSyntax =
  | FunctionSyntax
  | WindowSyntax
  | ConstantSyntax
  | { class: "COLUMN_REF"; column_names: string[] }
  | { class: "CAST"; child: ExpressionSyntax; type_expr: TypeSyntax; try_cast?: boolean }
  | { class: "COLLATE"; child: ExpressionSyntax; collation: string }
  | { class: "COMPARISON"; type: string; left: ExpressionSyntax; right: ExpressionSyntax }
  | { class: "CONJUNCTION" | "OPERATOR"; type: string; children: ExpressionSyntax[] }
  | { class: "BETWEEN"; input: ExpressionSyntax; lower: ExpressionSyntax; upper: ExpressionSyntax }
  | {
      class: "CASE";
      case_checks: { when_expr: ExpressionSyntax; then_expr: ExpressionSyntax }[];
      else_expr: ExpressionSyntax;
    }
  | { class: "LAMBDA"; lhs: ExpressionSyntax; expr: ExpressionSyntax }
  | { class: "STAR" | "SUBQUERY" };

export interface JoinSyntax {
  type: "JOIN";
  left: TableSyntax;
  right: TableSyntax;
  condition?: ExpressionSyntax;
  join_type: string;
  ref_type: string;
}

export type TableSyntax = { alias?: string; column_name_alias?: string[]; sample?: unknown } & (
  | JoinSyntax
  | { type: "EMPTY" }
  | { type: "BASE_TABLE"; table_name: string }
  | { type: "SUBQUERY"; subquery: { node: QuerySyntax } }
  | { type: "TABLE_FUNCTION"; function: FunctionSyntax; with_ordinality: string }
  | { type: "EXPRESSION_LIST"; values: ExpressionSyntax[][] }
);

export type ModifierSyntax =
  | { type: "DISTINCT_MODIFIER"; distinct_on_targets?: ExpressionSyntax[] }
  | { type: "ORDER_MODIFIER"; orders: OrderSyntax[] }
  | { type: "LIMIT_MODIFIER"; limit?: ExpressionSyntax; offset?: ExpressionSyntax; limit_type: string };

interface QueryParts {
  cte_map?: { map?: { key: string; value: { query_node: QuerySyntax } }[] };
  modifiers?: ModifierSyntax[];
}

export interface SelectSyntax extends QueryParts {
  type: "SELECT_NODE";
  select_list: ExpressionSyntax[];
  from_table: TableSyntax;
  where_clause?: ExpressionSyntax;
  group_expressions?: ExpressionSyntax[];
  group_sets?: number[][];
  having?: ExpressionSyntax;
  qualify?: unknown;
  sample?: unknown;
}

export interface SetOperationSyntax extends QueryParts {
  type: "SET_OPERATION_NODE";
  setop_type: string;
  setop_all?: boolean;
  children: QuerySyntax[];
}

export type QuerySyntax = SelectSyntax | SetOperationSyntax | (QueryParts & { type: "RECURSIVE_CTE_NODE" });

export type ParsedSql = { error: false; statements: { node: QuerySyntax }[] } | { error: true; error_message: string };
