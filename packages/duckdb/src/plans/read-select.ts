// Takes one SELECT apart into the nodes that it stands for, in the order in which SQL applies them.
import {
  bareColumn,
  type Call,
  conjunctsOf,
  operandsOf,
  PlanColumn,
  type PlanExpression,
  replaced,
} from "./expression.ts";
import { columnsOf, Indivisible, type Item, isPassed, type PlanTree, passed, project, type Subplan } from "./nodes.ts";
import { identityOf } from "./print-expression.ts";
import { type ExpressionReader, unknown } from "./read-expression.ts";
import { filtered, windowed } from "./rewrites.ts";
import type { ExpressionSyntax, ModifierSyntax, SelectSyntax } from "./syntax.ts";

const keyOf = (expression: PlanExpression): PlanColumn | string => bareColumn(expression) ?? identityOf(expression);

/** Gives each distinct expression a column. */
class Computed<Value extends PlanExpression = PlanExpression> {
  readonly items: Item<Value>[] = [];
  readonly #columns = new Map<PlanColumn | string, PlanColumn>();

  find(expression: PlanExpression): PlanColumn | undefined {
    return this.#columns.get(keyOf(expression));
  }

  columnOf(expression: Value): PlanColumn {
    return this.find(expression) ?? this.newColumn(expression);
  }

  /** A column of its own, even for an expression that has one. */
  newColumn(expression: Value): PlanColumn {
    const key = keyOf(expression);
    const isFirst = !this.#columns.has(key);
    const column = (isFirst && bareColumn(expression)) || new PlanColumn("a value");
    if (isFirst) this.#columns.set(key, column);
    this.items.push({ column, expression });
    return column;
  }
}

/** The node so far, and the expressions that are still to be computed from it. */
interface Pending {
  node: PlanTree;
  expressions: PlanExpression[];
}

function withAggregates(
  { node, expressions }: Pending,
  groups: PlanExpression[],
  groupSets: number[][] = [],
  aggregates: ReadonlySet<string>,
): Pending {
  const keys = new Computed();
  const groupColumns = groups.map(group => keys.columnOf(group));
  const hasComputedKeys = !keys.items.every(isPassed);
  const keyFor = (part: PlanExpression): PlanColumn | undefined => (hasComputedKeys ? keys.find(part) : undefined);
  const [calls, groupings] = [new Computed<Call>(), new Computed()];
  const rest = expressions.map(expression =>
    replaced(expression, part => {
      if (operandsOf(part, "GROUPING")) return groupings.columnOf(replaced(part, keyFor));
      return part.kind === "call" && aggregates.has(part.name) && !part.over ? calls.columnOf(part) : keyFor(part);
    }),
  );
  if (groupSets.length === 0 && calls.items.length === 0) return { node, expressions };

  const aggregate: PlanTree = {
    kind: "aggregate",
    input: hasComputedKeys ? project(node, [...node.columns.map(passed), ...keys.items]) : node,
    keys: columnsOf(keys.items),
    sets: groupSets.length > 1 ? groupSets.map(set => set.map(index => groupColumns[index])) : undefined,
    groupings: groupings.items,
    calls: calls.items,
    columns: columnsOf([...keys.items, ...calls.items, ...groupings.items]),
  };
  return { node: aggregate, expressions: rest };
}

function withWindows({ node, expressions }: Pending): Pending {
  const calls = new Computed<Call>();
  const rest = expressions.map(expression =>
    replaced(expression, part => (part.kind === "call" && part.over ? calls.columnOf(part) : undefined)),
  );
  return { node: windowed(node, calls.items), expressions: rest };
}

function wholeNumber(syntax: ExpressionSyntax): bigint {
  if (syntax.class === "CAST") return wholeNumber(syntax.child);
  if (syntax.class !== "CONSTANT" || syntax.literal.kind !== "INTEGER")
    throw new Indivisible("its limit is not a constant");
  return BigInt(syntax.literal.text!);
}

type Modifiers = { [Type in ModifierSyntax["type"]]?: ModifierSyntax & { type: Type } };

/** `input` is what its FROM gives, and `reader` knows the names of that. */
export function readSelect(
  select: SelectSyntax,
  input: PlanTree,
  reader: ExpressionReader,
  aggregates: ReadonlySet<string>,
): Subplan {
  const modifiers: Modifiers = Object.fromEntries(select.modifiers?.map(each => [each.type, each]) ?? []);
  const { DISTINCT_MODIFIER: distinct, ORDER_MODIFIER: sort, LIMIT_MODIFIER: limit, ...others } = modifiers;
  if (select.qualify || select.sample || Object.keys(others).length > 0 || (limit && limit.limit_type !== "ROW_COUNT"))
    throw unknown("clause");
  if (distinct && sort) throw new Indivisible("it keeps the first of sorted duplicates");

  const items = reader.all(select.select_list);
  const distinctKeys = distinct?.distinct_on_targets ? reader.all(distinct.distinct_on_targets) : distinct ? items : [];
  const order = reader.order(sort?.orders);
  const having = select.having ? [reader.read(select.having)] : [];
  let pending: Pending = {
    node: select.where_clause ? filtered(input, conjunctsOf(reader.read(select.where_clause))) : input,
    expressions: [...having, ...items, ...distinctKeys, ...order.map(({ key }) => key)],
  };
  pending = withAggregates(pending, reader.all(select.group_expressions), select.group_sets, aggregates);
  if (select.having) pending.node = filtered(pending.node, conjunctsOf(pending.expressions.shift()!));
  pending = withWindows(pending);

  // Two items that are alike may still differ, as two random numbers do, or two keys of a rollup.
  const computed = new Computed();
  const outputs = pending.expressions.slice(0, items.length).map(expression => computed.newColumn(expression));
  const keys = pending.expressions.slice(items.length).map(expression => computed.columnOf(expression));
  let node = project(pending.node, computed.items);
  const { columns } = node;
  if (distinct) node = { kind: "distinct", input: node, keys, columns };
  if (sort) node = { kind: "sort", input: node, keys: order.map((each, at) => ({ ...each, key: keys[at] })), columns };
  if (limit) {
    const offset = limit.offset ? wholeNumber(limit.offset) : 0n;
    node = { kind: "limit", input: node, count: limit.limit && wholeNumber(limit.limit), offset, columns };
  }
  return { node, outputs };
}
