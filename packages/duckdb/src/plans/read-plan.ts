// Reads the syntax tree of an optimised query into a plan: set operations, CTEs and FROM clauses here, the rest in
// read-select.ts. What it does not know, it refuses with `Indivisible`.
import { conjunctsOf, PlanColumn } from "./expression.ts";
import { type Constants, Indivisible, type JoinKind, type PlanTree, type SetOperator, type Subplan } from "./nodes.ts";
import { ExpressionReader, meaningOf, type Names, unknown } from "./read-expression.ts";
import { readSelect } from "./read-select.ts";
import { type JoinSyntax, MARK_COLUMN, type QuerySyntax, type SetOperationSyntax, type TableSyntax } from "./syntax.ts";

/** The table function that stands for every source while a query is optimised. It takes the source's number. */
export const SOURCE_FUNCTION = "hibana_source";

export interface PlanVocabulary {
  aggregates: ReadonlySet<string>;
  volatile: ReadonlySet<string>;
  columnNames(source: number): string[];
}

/** A kind, and whether the sides must be swapped to make it so. */
const JOINS: Record<string, [JoinKind, boolean]> = {
  INNER: ["inner", false],
  LEFT: ["left", false],
  RIGHT: ["left", true],
  FULL: ["full", false],
  SEMI: ["semi", false],
  ANTI: ["anti", false],
  RIGHT_SEMI: ["semi", true],
  RIGHT_ANTI: ["anti", true],
  SINGLE: ["single", false],
  MARK: ["mark", false],
};

const SET_OPERATORS: Record<string, SetOperator["name"]> = { UNION: "UNION", EXCEPT: "EXCEPT", INTERSECT: "INTERSECT" };

/** The CTEs that are in sight. */
type Shared = ReadonlyMap<string, Subplan>;

interface FromClause {
  node: PlanTree;
  names: Names;
}

const copyOf = ({ label }: PlanColumn): PlanColumn => new PlanColumn(label);

const whole = (node: PlanTree): Subplan => ({ node, outputs: node.columns });

const constant = (from: Constants): PlanTree => ({
  kind: "constant",
  from,
  columns: from.kind === "row" ? [] : from.columns,
});

const unnamed = (list: unknown[]): PlanColumn[] => list.map(() => new PlanColumn("a value"));

class PlanReader {
  readonly #vocabulary: PlanVocabulary;

  constructor(vocabulary: PlanVocabulary) {
    this.#vocabulary = vocabulary;
  }

  query(query: QuerySyntax, outer: Shared): Subplan {
    let shared = outer;
    for (const { key, value } of query.cte_map?.map ?? [])
      shared = new Map(shared).set(key, this.query(value.query_node, shared));
    if (query.type === "SET_OPERATION_NODE") return this.#setOperation(query, shared);
    if (query.type !== "SELECT_NODE") throw new Indivisible("it is recursive");
    if (query.from_table.type === "EXPRESSION_LIST") {
      if (query.modifiers) throw unknown("clause");
      const rows = query.from_table.values.map(row => this.#reader().all(row));
      return whole(constant({ kind: "values", rows, columns: unnamed(rows[0]) }));
    }
    const { node, names } = this.#from(query.from_table, shared);
    return readSelect(query, node, this.#reader(names), this.#vocabulary.aggregates);
  }

  #reader(names: Names = new Map()): ExpressionReader {
    return new ExpressionReader(names, this.#vocabulary.volatile);
  }

  #setOperation(query: SetOperationSyntax, shared: Shared): Subplan {
    if (query.modifiers) throw unknown("clause");
    const name = meaningOf(query.setop_type, SET_OPERATORS, "set operation");
    const operator = { name, keepsDuplicates: query.setop_all === true };
    const inputs = query.children.map(child => this.query(child, shared));
    const columns = (): PlanColumn[] => inputs[0].outputs.map(copyOf);
    if (name === "UNION" && operator.keepsDuplicates) return whole({ kind: "union", inputs, columns: columns() });
    return inputs.reduce((left, right) =>
      whole({ kind: "compare", operator, inputs: [left, right], columns: columns() }),
    );
  }

  #from(table: TableSyntax, shared: Shared): FromClause {
    if (table.sample) throw unknown("clause");
    if (table.type === "EMPTY") return { node: constant({ kind: "row" }), names: new Map() };
    if (table.type === "JOIN") return this.#join(table, shared);
    const { node, outputs } = this.#table(table, shared);
    return {
      node,
      names: new Map(table.column_name_alias?.map((name, at) => [`${table.alias}.${name}`, outputs[at]])),
    };
  }

  #table(table: TableSyntax, shared: Shared): Subplan {
    if (table.type === "SUBQUERY") return this.query(table.subquery.node, shared);
    const subplan = table.type === "BASE_TABLE" && shared.get(table.table_name);
    if (subplan) return whole({ kind: "shared", subplan, columns: subplan.outputs.map(copyOf) });
    if (table.type !== "TABLE_FUNCTION") throw unknown("kind of table");
    const call = this.#reader().call(table.function);
    if (call.name !== SOURCE_FUNCTION) {
      const isNumbered = table.with_ordinality === "WITH_ORDINALITY";
      return whole(constant({ kind: "function", call, isNumbered, columns: unnamed(table.column_name_alias ?? []) }));
    }
    const [number] = call.operands;
    if (number.kind !== "cast" || number.operand.kind !== "literal") throw unknown("kind of table");
    const source = Number(number.operand.text);
    return whole({
      kind: "scan",
      source,
      columns: this.#vocabulary.columnNames(source).map(name => new PlanColumn(name)),
    });
  }

  #join(join: JoinSyntax, shared: Shared): FromClause {
    if (join.ref_type !== "REGULAR" && join.ref_type !== "CROSS") throw unknown(`kind of join, ${join.ref_type}`);
    const [type, isSwapped] = meaningOf(join.join_type, JOINS, "kind of join");
    const sides = [join.left, join.right].map(side => this.#from(side, shared));
    const [left, right] = isSwapped ? sides.toReversed() : sides;
    const names = new Map([...right.names, ...left.names]);
    const conditions = join.condition ? conjunctsOf(this.#reader(names).read(join.condition)) : [];
    const mark = type === "mark" ? new PlanColumn("a subquery") : undefined;
    if (mark) names.set(MARK_COLUMN, mark);
    const added = mark ? [mark] : type === "semi" || type === "anti" ? [] : right.node.columns;
    const columns = [...left.node.columns, ...added];
    return { node: { kind: "join", type, left: left.node, right: right.node, conditions, mark, columns }, names };
  }
}

export function readPlan(query: QuerySyntax, vocabulary: PlanVocabulary): Subplan {
  return new PlanReader(vocabulary).query(query, new Map());
}
