import {
  binary,
  Column,
  call,
  type Expression,
  type FrameBound,
  literal,
  not,
  type Operator,
  parseExpression,
  reference,
  type SortKey,
  sortKey,
  Window,
} from "#sql";
import { dispatch, invalid, refuse, refusing } from "../errors.ts";
import type { ExpressionMessage, Handlers, OneOf, TypeMessage } from "../wire.ts";
import type { Plan } from "./contract.ts";
import { literalOf, plainValue } from "./literals.ts";
import { functionCall } from "./python.ts";
import { typeOf, typeOfText } from "./types.ts";

export interface SortMessage {
  child: ExpressionMessage;
  direction: string;
  nullOrdering: string;
}

export interface AliasMessage {
  expr: ExpressionMessage;
  name: string[];
  metadata?: string;
}

type BoundMessage = OneOf<"boundary"> & { value?: ExpressionMessage };

interface WindowMessage {
  windowFunction: ExpressionMessage;
  partitionSpec: ExpressionMessage[];
  orderSpec: SortMessage[];
  frameSpec: { frameType: string; lower: BoundMessage; upper: BoundMessage } | null;
}

/** Clients send operators as functions. By their names in lower case. */
const BINARY = new Map<string, Operator>([
  ..."= <=> < <= > >= + - * / % & | ^".split(" ").map(sign => [sign, sign] as [string, Operator]),
  ["==", "="],
  ["and", "AND"],
  ["or", "OR"],
]);

const UNARY = new Map(
  Object.entries({ not: "NOT", "!": "NOT", "~": "~", "-": "-", isnull: "IS NULL", isnotnull: "IS NOT NULL" } as const),
);

function callOf(
  message: { functionName: string; arguments: ExpressionMessage[]; isDistinct?: boolean },
  plan: Plan,
): Expression {
  const name = message.functionName.toLowerCase();
  const args = message.arguments.map(plan.expression);
  const [first, second] = args;
  if (args.length === 2 && BINARY.has(name)) return binary(BINARY.get(name)!, first, second);
  if (args.length === 2 && name === "!=") return not(binary("=", first, second));
  if (args.length === 1 && UNARY.has(name)) return { kind: "unary", operator: UNARY.get(name)!, value: first };
  if (args.length >= 1 && name === "in") return { kind: "in", value: first, list: args.slice(1) };
  if (args.length >= 2 && name === "when") {
    const branches = args.flatMap((then, i): [Expression, Expression][] => (i % 2 ? [[args[i - 1], then]] : []));
    return { kind: "case", branches, otherwise: args.length % 2 ? args.at(-1) : undefined };
  }
  return { ...call(name), args, distinct: message.isDistinct || undefined };
}

export const sortKeyOf = ({ child, direction, nullOrdering }: SortMessage, plan: Plan): SortKey =>
  sortKey(plan.expression(child), direction.endsWith("_DESCENDING"), nullOrdering.endsWith("_FIRST"));

export const aliasOf = ({ expr, name, metadata }: AliasMessage, plan: Plan): Expression => ({
  kind: "alias",
  value: plan.expression(expr),
  names: name,
  metadata: metadata ? JSON.parse(metadata) : undefined,
});

function boundOf({ boundary, value }: BoundMessage): FrameBound {
  if (!value) return boundary === "unbounded" ? "unbounded" : "current";
  const offset = plainValue(value.literal as OneOf<"literalType">);
  if (typeof offset !== "number" && typeof offset !== "bigint") return invalid("The edge of a frame must be a number.");
  return offset < 0
    ? { offset: literal(-offset), direction: "PRECEDING" }
    : { offset: literal(offset), direction: "FOLLOWING" };
}

function windowOf({ windowFunction, partitionSpec, orderSpec, frameSpec }: WindowMessage, plan: Plan): Expression {
  const window = Window.partitionBy(partitionSpec.map(plan.column)).orderBy(
    orderSpec.map(key => new Column(sortKeyOf(key, plan))),
  );
  if (frameSpec) {
    const unit = frameSpec.frameType === "FRAME_TYPE_ROW" ? "ROWS" : "RANGE";
    window.definition.frame = { unit, start: boundOf(frameSpec.lower), end: boundOf(frameSpec.upper) };
  }
  return plan.column(windowFunction).over(window).expression;
}

const named = (name: string, planId: string | undefined, plan: Plan): Expression =>
  planId === undefined ? reference(name) : plan.frameWithId(planId).col(name).expression;

const EXPRESSIONS: Handlers<Plan, Expression> = {
  literal: literalOf,
  unresolvedAttribute: (column: { unparsedIdentifier: string; planId?: string; isMetadataColumn?: boolean }, plan) =>
    named(column.unparsedIdentifier, column.isMetadataColumn ? undefined : column.planId, plan),
  unresolvedStar: (star: { unparsedTarget?: string; planId?: string }, plan) =>
    named(star.unparsedTarget ?? "*", star.planId, plan),
  unresolvedRegex: ({ colName, planId }: { colName: string; planId: string }, plan) =>
    plan.frameWithId(planId).colRegex(colName).expression,
  unresolvedFunction: callOf,
  callFunction: callOf,
  commonInlineUserDefinedFunction: functionCall,
  namedArgumentExpression: ({ key, value }: { key: string; value: ExpressionMessage }, plan) => ({
    kind: "named",
    name: key,
    value: plan.expression(value),
  }),
  expressionString: ({ expression }: { expression: string }) => parseExpression(expression),
  alias: aliasOf,
  cast: (cast: { expr: ExpressionMessage; type?: TypeMessage; typeStr: string; evalMode: string }, plan) => {
    if (cast.evalMode === "EVAL_MODE_LEGACY") refuse("casts that are not ANSI", "Use try_cast.");
    const type = cast.type ? typeOf(cast.type) : typeOfText(cast.typeStr);
    return { kind: "cast", value: plan.expression(cast.expr), type, orNull: cast.evalMode === "EVAL_MODE_TRY" };
  },
  sortOrder: sortKeyOf,
  lambdaFunction: (lambda: { function: ExpressionMessage; arguments: { nameParts: string[] }[] }, plan) => ({
    kind: "lambda",
    parameters: lambda.arguments.map(({ nameParts }) => nameParts[0]),
    body: plan.expression(lambda.function),
  }),
  unresolvedNamedLambdaVariable: ({ nameParts }: { nameParts: string[] }) => ({ kind: "column", path: nameParts }),
  window: windowOf,
  unresolvedExtractValue: ({ child, extraction }: Record<string, ExpressionMessage>, plan) =>
    plan.column(child).getItem(plan.column(extraction)).expression,
  updateFields: (
    update: { structExpression: ExpressionMessage; fieldName: string; valueExpression: ExpressionMessage | null },
    plan,
  ) => {
    const [struct, { fieldName, valueExpression: value }] = [plan.column(update.structExpression), update];
    return (value ? struct.withField(fieldName, plan.column(value)) : struct.dropFields(fieldName)).expression;
  },
  subqueryExpression: (
    { planId, subqueryType, inSubqueryValues }: { planId: string; subqueryType: string; inSubqueryValues: [] },
    plan,
  ) => {
    const frame = plan.frameWithId(planId);
    if (subqueryType === "SUBQUERY_TYPE_SCALAR") return frame.scalar().expression;
    if (subqueryType === "SUBQUERY_TYPE_EXISTS") return frame.exists().expression;
    if (subqueryType !== "SUBQUERY_TYPE_IN") refuse("a table as an argument");
    return { kind: "in-subquery", values: inSubqueryValues.map(plan.expression), query: frame.relation };
  },
  ...refusing("directShufflePartitionId", "repartitionById", "Use repartition."),
};

export const expressionOf = (message: ExpressionMessage, plan: Plan): Expression =>
  dispatch("expression", message, "exprType", EXPRESSIONS, plan);
