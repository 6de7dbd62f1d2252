// What a plan calls an expression that has no name of its own. No label has a constant but numbers, since text may be a
// secret.
import { type Call, factsOf, isVolatile, operandsOf, type PlanExpression, replaced } from "./expression.ts";
import { READ_FROM_TEXT } from "./read-expression.ts";

const MAX_LABEL_LENGTH = 60;
/** For a label that has only the names of its columns, which may be long. */
const MAX_BARE_LABEL_LENGTH = 200;

/** Spark's names for those of DuckDB's functions that mean the same. */
const SPARK_NAMES = new Map(
  Object.entries({
    count_star: "count",
    list: "collect_list",
    list_value: "array",
    list_transform: "transform",
    list_filter: "filter",
    struct_pack: "struct",
    unnest: "explode",
    arg_max_null: "max_by",
    arg_min_null: "min_by",
    quantile_cont: "percentile",
  }),
);

const isSymbol = ({ name }: Call): boolean => /^[-+*/%|&]+$/.test(name);

/** Spark's meaning is often a CASE around the plain expression, whose other results fail. */
function mainResultOf(expression: PlanExpression): PlanExpression | undefined {
  const operands = operandsOf(expression, "CASE") ?? [];
  const results = operands.filter((_, index) => index % 2 === 1 || index === operands.length - 1);
  const isFailure = (result: PlanExpression): boolean =>
    result.kind === "cast" ? isFailure(result.operand) : result.kind === "call" && /^error$|failure$/.test(result.name);
  const main = results.filter(result => !isFailure(result));
  return main.length === 1 ? main[0] : undefined;
}

/** Without the casts and the checks around it. */
export function unwrapped(expression: PlanExpression): PlanExpression {
  const inner = expression.kind === "cast" ? expression.operand : mainResultOf(expression);
  return inner ? unwrapped(inner) : expression;
}

/** `invoke` computes its operands once for a lambda that uses them several times. */
function invoked(expression: PlanExpression): PlanExpression | undefined {
  if (expression.kind !== "call" || expression.name !== "invoke") return undefined;
  const [lambda, ...values] = expression.operands;
  if (lambda.kind !== "lambda") return undefined;
  return replaced(lambda.operand, part =>
    part.kind === "parameter" ? values[lambda.parameters.indexOf(part.name)] : undefined,
  );
}

function nameOf(expression: PlanExpression): string {
  if (expression.kind === "operator" && /^[A-Z]+$/.test(expression.operator)) return expression.operator.toLowerCase();
  if (expression.kind !== "call") return "expression";
  if (expression.name === "list" && expression.isDistinct) return "collect_set";
  if (/^(?!hibana_)[a-z]/.test(expression.name)) return SPARK_NAMES.get(expression.name) ?? expression.name;
  return isVolatile({ ...expression, operands: [] }) ? "udf" : "expression";
}

/** A function's name, and the columns that the expression reads. */
export function bareLabelOf(name: string, expression: PlanExpression): string {
  const bare = `${name}(${[...factsOf(expression).columns].map(column => column.label).join(", ")})`;
  return bare.length <= MAX_BARE_LABEL_LENGTH ? bare : `${name}(…)`;
}

/** Past `depth` calls, only the columns that are read are named. */
export function labelOf(whole: PlanExpression, depth = 3): string {
  const expression = unwrapped(whole);
  if (expression.kind === "column") return expression.label;
  if (expression.kind === "literal") {
    const isFraction = whole.kind === "cast" && READ_FROM_TEXT.has(whole.type.split("(")[0]);
    return expression.form === "number" || (isFraction && /^-?[\d.]+$/.test(expression.text)) ? expression.text : "…";
  }
  const inner = expression.kind === "collate" ? expression.operand : invoked(expression);
  if (inner) return labelOf(inner, depth);
  const name = nameOf(expression);
  if (expression.kind === "call" && depth > 0) {
    const operands = expression.name === "count_star" ? ["1"] : expression.operands.map(x => labelOf(x, depth - 1));
    const isInfix = isSymbol(expression) && operands.length === 2;
    const label = isInfix ? `(${operands.join(` ${expression.name} `)})` : `${name}(${operands.join(", ")})`;
    if (label.length <= MAX_LABEL_LENGTH) return label;
  }
  return bareLabelOf(name, whole);
}
