// The driver's DuckDB knows how many rows a source has, but not how many distinct values. So it may pair every row of two
// large tables, which a later join then matches with a third by keys. Here such a join waits until there is a key for
// it. The rest of DuckDB's order is kept.
import { columnsIn, equatedIn, isVolatile, type PlanColumn, type PlanExpression } from "./expression.ts";
import { isPassed, type NodeOf, type PlanTree, passed, project } from "./nodes.ts";

/** Inner joins that lie on one another, with the filters between them. Each leaf is some other node. */
type Joins = { leaf: PlanTree } | { left: Joins; right: Joins; conditions: PlanExpression[] };

function joinsOf(node: PlanTree): Joins {
  if (node.kind === "join" && node.type === "inner" && !node.conditions.some(isVolatile))
    return { left: joinsOf(node.left), right: joinsOf(node.right), conditions: node.conditions };
  const isFilter = node.kind === "filter" && !node.conditions.some(isVolatile);
  const below = isFilter || (node.kind === "project" && node.items.every(isPassed)) ? joinsOf(node.input) : undefined;
  if (!below || "leaf" in below) return { leaf: node };
  return isFilter ? { ...below, conditions: [...below.conditions, ...node.conditions] } : below;
}

const leavesOf = (joins: Joins): PlanTree[] =>
  "leaf" in joins ? [joins.leaf] : [...leavesOf(joins.left), ...leavesOf(joins.right)];

const conditionsOf = (joins: Joins): PlanExpression[] =>
  "leaf" in joins ? [] : [...conditionsOf(joins.left), ...conditionsOf(joins.right), ...joins.conditions];

/** Gives each leaf the set of those that keys link it with, directly or through others. */
function familiesOf(joins: Joins): Map<PlanTree, Set<PlanTree>> {
  const leaves = leavesOf(joins);
  const owners = new Map(leaves.flatMap(leaf => leaf.columns.map((column): [PlanColumn, PlanTree] => [column, leaf])));
  const families = new Map(leaves.map(leaf => [leaf, new Set([leaf])]));
  for (const condition of conditionsOf(joins)) {
    const [left, right] = [...new Set(columnsIn([condition]).map(column => owners.get(column)!))];
    if (!right || !equatedIn(condition, left.columns, right.columns)) continue;
    const family = new Set([...families.get(left)!, ...families.get(right)!]);
    for (const leaf of family) families.set(leaf, family);
  }
  return families;
}

class Rejoiner {
  readonly #families: Map<PlanTree, Set<PlanTree>>;
  /** Conditions that have been met on the way up, and wait for their columns. */
  readonly #waiting = new Set<PlanExpression>();
  hasDelayed = false;

  constructor(joins: Joins) {
    this.#families = familiesOf(joins);
  }

  /** More than one tree, if they must wait for a key. */
  treesOf(joins: Joins): PlanTree[] {
    if ("leaf" in joins) return [joins.leaf];
    const [left, right] = [this.treesOf(joins.left), this.treesOf(joins.right)];
    for (const condition of joins.conditions) this.#waiting.add(condition);
    const trees = this.#joinedByKeys([...left, ...right]);
    const own = new Set(leavesOf(joins.left).map(leaf => this.#families.get(leaf)));
    const isRelated = leavesOf(joins.right).some(leaf => own.has(this.#families.get(leaf)));
    if (!isRelated && trees.length > 1) trees.splice(0, 1, this.#joined(trees[0], trees.pop()!));
    this.hasDelayed ||= trees.length > 1;
    return trees;
  }

  #joinedByKeys(trees: PlanTree[]): PlanTree[] {
    for (const [index, left] of trees.entries()) {
      const right = trees
        .slice(index + 1)
        .find(({ columns }) => [...this.#waiting].some(condition => equatedIn(condition, left.columns, columns)));
      if (right) return this.#joinedByKeys(trees.with(index, this.#joined(left, right)).filter(tree => tree !== right));
    }
    return trees;
  }

  #joined(left: PlanTree, right: PlanTree): PlanTree {
    const columns = [...left.columns, ...right.columns];
    const conditions = [...this.#waiting].filter(each => columnsIn([each]).every(column => columns.includes(column)));
    for (const condition of conditions) this.#waiting.delete(condition);
    return { kind: "join", type: "inner", left, right, conditions, columns };
  }

  get isComplete(): boolean {
    return this.#waiting.size === 0;
  }
}

const hasKeylessJoin = (joins: Joins): boolean => {
  if ("leaf" in joins) return false;
  const [left, right] = [joins.left, joins.right].map(side => leavesOf(side).flatMap(leaf => leaf.columns));
  const hasKey = joins.conditions.some(condition => equatedIn(condition, left, right));
  return !hasKey || hasKeylessJoin(joins.left) || hasKeylessJoin(joins.right);
};

/** The same rows by another order of joins, if this one has a join that lacks a key and need not. */
export function withKeyedJoins(node: NodeOf<"join">): PlanTree | undefined {
  const joins = joinsOf(node);
  if (!hasKeylessJoin(joins)) return undefined;
  const rejoiner = new Rejoiner(joins);
  const [tree, ...apart] = rejoiner.treesOf(joins);
  const isBetter = rejoiner.hasDelayed && rejoiner.isComplete && apart.length === 0;
  return isBetter ? project(tree, node.columns.map(passed)) : undefined;
}
