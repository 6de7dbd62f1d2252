import type { PlanColumn, PlanExpression } from "#duckdb";
import type { Filter } from "#plan";

const MIRRORED = { "=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

/** DuckDB has folded a constant to the type of what it is compared with, and prints that as a cast of text. */
function constantText(expression: PlanExpression): string | undefined {
  const value = expression.kind === "cast" ? expression.operand : expression;
  return value.kind === "literal" && value.form !== "null" && value.form !== "hex" ? value.text : undefined;
}

/** A filter that keeps at least the rows that the condition keeps. */
function filterOf(condition: PlanExpression, columns: PlanColumn[]): Filter | undefined {
  const placeOf = (expression: PlanExpression): number => columns.indexOf(expression as PlanColumn);
  if (condition.kind !== "operator") return undefined;
  const { operator, operands } = condition;
  if (operator === "AND") return { kind: "and", filters: filtersOf(operands, columns) };
  if (operator === "OR") {
    const filters = filtersOf(operands, columns);
    return filters.length === operands.length ? { kind: "or", filters } : undefined;
  }
  const isComparison = operator in MIRRORED;
  const isMirrored = isComparison && placeOf(operands[0]) < 0;
  const [subject, ...rest] = isMirrored ? operands.toReversed() : operands;
  const column = placeOf(subject);
  const values = rest.flatMap(operand => constantText(operand) ?? []);
  if (column < 0 || values.length < rest.length) return undefined;
  const compare = (how: keyof typeof MIRRORED, value: string): Filter => ({
    kind: "compare",
    column,
    operator: isMirrored ? MIRRORED[how] : how,
    value,
  });
  if (isComparison) return compare(operator as keyof typeof MIRRORED, values[0]);
  if (operator === "BETWEEN") return { kind: "and", filters: [compare(">=", values[0]), compare("<=", values[1])] };
  if (operator === "IN") return { kind: "in", column, values };
  if (operator === "IS NULL" || operator === "IS NOT NULL")
    return { kind: "null", column, isNull: operator === "IS NULL" };
  return undefined;
}

/** What a source can be told of a scan's conditions. */
export const filtersOf = (conditions: PlanExpression[], columns: PlanColumn[]): Filter[] =>
  conditions.flatMap(condition => filterOf(condition, columns) ?? []);
