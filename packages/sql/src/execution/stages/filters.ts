// A filter must keep every row that its condition keeps. So it only ever compares a bare column with a constant of the
// column's own type: a cast on either side may round, and a collation or a function may do anything.

import type { PlanColumn, PlanExpression } from "#duckdb";
import type { Filter } from "#plan";
import { type DataType, type Field, isFloating, isIntegral } from "#schema";

const MIRRORED = { "=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

type Comparison = keyof typeof MIRRORED;

/** `cast` is the type that the plan makes of the text, which must then stand for just that value. */
function exactText(text: string, cast: string, type: DataType): string | undefined {
  const only = (casts: RegExp, form: RegExp): string | undefined =>
    casts.test(cast) && form.test(text) ? text : undefined;
  if (isIntegral(type)) return only(/^(|TINYINT|SMALLINT|INTEGER|BIGINT)$/, /^-?\d+$/);
  if (isFloating(type)) {
    // A plan spells infinity as a number that is too large.
    return only(type.kind === "float" ? /^FLOAT$/ : /^DOUBLE$/, /^(-?[\d.]+(e[+-]?\d+)?|nan)$/)?.replace(
      /^(-?)1e1000$/,
      "$1inf",
    );
  }
  switch (type.kind) {
    case "decimal":
      return only(
        new RegExp(`^DECIMAL\\(\\d+, ?${type.scale}\\)$`),
        new RegExp(`^-?\\d*(\\.\\d{0,${type.scale}})?$`),
      )?.replace(/(?<!\d)\./, "0.");
    case "boolean":
      return only(/^(|BOOLEAN)$/, /^(true|false)$/);
    case "string":
      return only(/^(|VARCHAR)$/, /^/);
    case "date":
      return only(/^DATE$/, /^\d{4}-\d\d-\d\d$/);
    case "timestamp_ntz":
      return only(/^TIMESTAMP(_US)?$/, /^\d{4}-\d\d-\d\d [\d:.]+$/);
    case "timestamp":
      return only(/^TIMESTAMPTZ$/, /^\d{4}-\d\d-\d\d [\d:.]+\+00$/);
    default:
      return undefined;
  }
}

function constantText(expression: PlanExpression, type: DataType): string | undefined {
  const [value, cast] = expression.kind === "cast" ? [expression.operand, expression.type] : [expression, ""];
  if (value.kind !== "literal" || value.form === "null" || value.form === "hex") return undefined;
  return exactText(value.text, cast.toUpperCase(), type);
}

function joined(kind: "and" | "or", filters: Filter[]): Filter | undefined {
  return filters.length > 1 ? { kind, filters } : filters[0];
}

/** What a source can be told of a scan's conditions. There is one of `columns` for each of `fields`. */
export function filtersOf(conditions: PlanExpression[], columns: PlanColumn[], fields: Field[]): Filter[] {
  const placeOf = (expression: PlanExpression): number => columns.indexOf(expression as PlanColumn);

  function textsOf(column: number, constants: PlanExpression[]): string[] | undefined {
    if (column < 0) return undefined;
    const texts = constants.flatMap(constant => constantText(constant, fields[column].type) ?? []);
    return texts.length === constants.length ? texts : undefined;
  }

  function compared(left: PlanExpression, operator: Comparison, right: PlanExpression): Filter | undefined {
    if (placeOf(left) < 0) return placeOf(right) < 0 ? undefined : compared(right, MIRRORED[operator], left);
    const texts = textsOf(placeOf(left), [right]);
    return texts && { kind: "compare", column: placeOf(left), operator, value: texts[0] };
  }

  function flag(expression: PlanExpression, value: boolean): Filter | undefined {
    const column = placeOf(expression);
    return column < 0 ? undefined : { kind: "compare", column, operator: "=", value: String(value) };
  }

  const all = (filters: (Filter | undefined)[]): Filter | undefined =>
    joined(
      "and",
      filters.flatMap(each => each ?? []),
    );

  function filterOf(condition: PlanExpression): Filter | undefined {
    if (condition.kind !== "operator") return flag(condition, true);
    const { operator, operands } = condition;
    const [subject, ...rest] = operands;
    const column = placeOf(subject);
    switch (operator) {
      case "AND":
        return all(operands.map(filterOf));
      case "OR": {
        const filters = operands.flatMap(operand => filterOf(operand) ?? []);
        return filters.length === operands.length ? joined("or", filters) : undefined;
      }
      case "NOT": {
        // The opposite of a filter that keeps too much would keep too little, so only these exact ones are negated.
        if (subject.kind !== "operator" || subject.operator !== "IN") return flag(subject, false);
        return all(subject.operands.slice(1).map(value => compared(subject.operands[0], "<>", value)));
      }
      case "BETWEEN":
        return all([compared(subject, ">=", rest[0]), compared(subject, "<=", rest[1])]);
      case "IN": {
        const values = textsOf(column, rest);
        return values && { kind: "in", column, values };
      }
      case "IS NULL":
      case "IS NOT NULL":
        return column < 0 ? undefined : { kind: "null", column, isNull: operator === "IS NULL" };
      case "IS NOT DISTINCT FROM":
        return compared(subject, "=", rest[0]);
      default:
        return operator in MIRRORED ? compared(subject, operator as Comparison, rest[0]) : undefined;
    }
  }

  return conditions.flatMap(condition => filterOf(condition) ?? []);
}
