// Makes the nodes that do not simply mirror DuckDB's plan.
import { build, type Call, isNeverNull, operandsOf, type PlanExpression } from "./expression.ts";
import { type ColumnOrder, columnsOf, type Item, isPassed, type PlanTree, passed, project } from "./nodes.ts";
import { identityOf } from "./print-expression.ts";

/** A mark that is only filtered on is a semi or an anti join, which can build on either side and be shuffled. */
export function filtered(input: PlanTree, conditions: PlanExpression[]): PlanTree {
  const join = input.kind === "project" && input.items.every(isPassed) ? input.input : input;
  if (join.kind === "join" && join.mark) {
    const { mark } = join;
    const isTwoValued = join.conditions.every(isNeverNull);
    const yes = conditions.find(condition => condition === mark);
    const no = conditions.find(condition => isTwoValued && operandsOf(condition, "NOT")?.[0] === mark);
    if (yes || no) {
      const { columns } = join.left;
      const kept: PlanTree = { ...join, type: yes ? "semi" : "anti", mark: undefined, columns };
      const marked = project(kept, [...columns.map(passed), { column: mark, expression: build.boolean(!!yes) }]);
      const others = conditions.filter(condition => condition !== (yes ?? no));
      return others.length > 0 ? { kind: "filter", input: marked, conditions: others, columns: input.columns } : marked;
    }
  }
  return { kind: "filter", input, conditions, columns: input.columns };
}

/** The rows of a sorted node before they are sorted, with the keys among their columns. */
function unsorted(node: PlanTree): { node: PlanTree; order: ColumnOrder[] } | undefined {
  if (node.kind === "sort") return { node: node.input, order: node.keys };
  if (node.kind !== "project" && node.kind !== "filter") return undefined;
  const below = unsorted(node.input);
  if (!below) return undefined;
  const { order } = below;
  if (node.kind === "filter") return { node: { ...node, input: below.node, columns: below.node.columns }, order };
  return { node: project(below.node, [...node.items, ...order.map(({ key }) => passed(key))]), order };
}

/**
 * DuckDB turns the LIMIT of a correlated subquery into row numbers for each outer row. Unless the ORDER BY stands right
 * beside the LIMIT, it leaves the sort below the window, which does not keep that order. So the window takes it over.
 */
function numberedInOrder(input: PlanTree, items: Item<Call>[]): [PlanTree, Item<Call>[]] {
  const isUnordered = ({ expression: { name, over } }: Item<Call>): boolean =>
    name === "row_number" && over!.keys.length > 0 && over!.order.length === 0;
  const below = items.every(isUnordered) ? unsorted(input) : undefined;
  if (!below) return [input, items];
  const ordered = ({ column, expression }: Item<Call>): Item<Call> => ({
    column,
    expression: build.rowNumber({ keys: expression.over!.keys, order: below.order }),
  });
  return [below.node, items.map(ordered)];
}

/** Windows that are partitioned alike make one node. Those with no keys come last, since they end on one partition. */
export function windowed(input: PlanTree, calls: Item<Call>[]): PlanTree {
  if (calls.length === 0) return input;
  let [node, ordered] = numberedInOrder(input, calls);
  const windows = new Map<string, { keys: PlanExpression[]; items: Item[] }>();
  for (const item of ordered) {
    const { keys } = item.expression.over!;
    const id = identityOf(...keys);
    windows.set(id, { keys, items: [...(windows.get(id)?.items ?? []), item] });
  }
  for (const { keys, items } of [...windows.values()].sort((a, b) => Number(!a.keys.length) - Number(!b.keys.length))) {
    node = { kind: "window", input: node, keys, items, columns: [...node.columns, ...columnsOf(items)] };
  }
  return node;
}
