import { expect, test } from "vitest";
import { build, columnsIn, PlanColumn, type PlanExpression } from "../src/plans/expression.ts";
import { withKeyedJoins } from "../src/plans/join-order.ts";
import type { NodeOf, PlanTree } from "../src/plans/nodes.ts";

const [a, b, c, d] = [..."abcd"].map(name => new PlanColumn(name));
const equal = (left: PlanColumn, right: PlanColumn) => build.operator("=", left, right);
const less = (left: PlanColumn, right: PlanColumn) => build.operator("<", left, right);

function join(
  one: PlanTree | PlanColumn,
  other: PlanTree | PlanColumn,
  ...conditions: PlanExpression[]
): NodeOf<"join"> {
  const [left, right] = [one, other].map(
    (side): PlanTree => (side.kind === "column" ? { kind: "scan", source: 0, columns: [side] } : side),
  );
  return { kind: "join", type: "inner", left, right, conditions, columns: [...left.columns, ...right.columns] };
}

function shown(node: PlanTree): string {
  if (node.kind === "project") return shown(node.input);
  if (node.kind !== "join") return node.columns[0].label;
  const conditions = node.conditions.map(each =>
    columnsIn([each])
      .map(column => column.label)
      .join(""),
  );
  return `(${shown(node.left)} ${shown(node.right)}: ${conditions})`;
}

test("a join with no key waits for the table that links its sides", () => {
  const paired = join(a, join(b, c, less(b, c)), equal(a, b), equal(c, a));
  expect(shown(withKeyedJoins(paired)!)).toBe("((a b: ab) c: bc,ca)");
});

test("a table that no key links is still joined, with its condition", () => {
  const paired = join(a, join(join(b, c), d, less(d, c)), equal(a, b), equal(a, c));
  expect(shown(withKeyedJoins(paired)!)).toBe("((a (b d: ): ab) c: dc,ac)");
});

test("an order stays if each join has a key, or can have none", () => {
  expect(withKeyedJoins(join(a, join(b, c, equal(b, c)), equal(a, b)))).toBeUndefined();
  expect(withKeyedJoins(join(a, join(b, c, less(b, c)), equal(a, b)))).toBeUndefined();
});

test("nothing moves out of an outer join", () => {
  expect(withKeyedJoins(join(a, { ...join(b, c), type: "left" }, equal(a, b), equal(a, c)))).toBeUndefined();
});
