// A guess at the share of rows that a filter keeps, from its form alone. It only chooses how a stage's output is laid
// out, and a wrong one costs time. The kind of a join waits for real sizes.
import type { PlanExpression } from "#duckdb";

const EQUAL = 0.1;
const BOUNDED = 0.4;

/** What a join keeps of its probing side if the other was filtered, by however much. */
export const MATCHED = 0.2;

/** Guesses multiply, and so do their errors. */
export const LEAST_SELECTIVITY = 1 / 8;

function shareKeptBy(condition: PlanExpression): number {
  if (condition.kind !== "operator") return BOUNDED;
  const { operator, operands } = condition;
  switch (operator) {
    case "AND":
      return selectivityOf(operands);
    case "OR":
      return 1 - operands.reduce((dropped, operand) => dropped * (1 - shareKeptBy(operand)), 1);
    case "=":
    case "IS NOT DISTINCT FROM":
    case "IS NULL":
      return EQUAL;
    case "IN":
      return Math.min(EQUAL * (operands.length - 1), BOUNDED);
    case "BETWEEN":
      return BOUNDED ** 2;
    case "<":
    case "<=":
    case ">":
    case ">=":
      return BOUNDED;
    default:
      return 1;
  }
}

export function selectivityOf(conditions: PlanExpression[]): number {
  return conditions.reduce((share, condition) => share * shareKeptBy(condition), 1);
}
