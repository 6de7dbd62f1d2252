// Each relation of the protocol is a call of the DataFrame API. An input is translated before the expressions over it,
// which may name it by its plan id.
import { fail } from "#schema";
import { Column, type DataFrame, Deferred, derive, type GroupedData, StructType } from "#sql";
import { dispatch, refuse, refusing } from "../errors.ts";
import type { ExpressionMessage, Handlers, LiteralMessage, RelationMessage, TypeMessage } from "../wire.ts";
import type { Plan, Unary } from "./contract.ts";
import { type AliasMessage, aliasOf, type SortMessage, sortKeyOf } from "./expressions.ts";
import { literalOf } from "./literals.ts";
import { observe } from "./observations.ts";
import { PYTHON_RELATIONS } from "./python.ts";
import { frameOf, SOURCES } from "./sources.ts";
import { STATISTICS, seedOf } from "./statistics.ts";
import { fieldsOf, typeOf } from "./types.ts";

type Expressions<Names extends string> = Record<Names, ExpressionMessage[]>;

interface JoinMessage {
  left: RelationMessage;
  right: RelationMessage;
  joinCondition: ExpressionMessage | null;
  joinType: string;
  usingColumns: string[];
}

interface SetMessage {
  leftInput: RelationMessage;
  rightInput: RelationMessage;
  setOpType: string;
  isAll?: boolean;
  byName?: boolean;
  allowMissingColumns?: boolean;
}

interface AggregateMessage extends Expressions<"groupingExpressions" | "aggregateExpressions"> {
  groupType: string;
  pivot: { col: ExpressionMessage; values: LiteralMessage[] } | null;
  groupingSets: Expressions<"groupingSet">[];
}

interface SampleMessage {
  lowerBound: number;
  upperBound: number;
  withReplacement?: boolean;
  seed?: string;
  deterministicOrder: boolean;
}

interface UnpivotMessage extends Expressions<"ids"> {
  values?: Expressions<"values">;
  variableColumnName: string;
  valueColumnName: string;
}

/** A handler that is given its input's DataFrame. */
const step =
  <Message>(apply: (frame: DataFrame, message: Message, plan: Plan) => DataFrame) =>
  (message: Unary<Message>, plan: Plan): DataFrame =>
    apply(plan.frame(message.input), message, plan);

const joinTypeOf = ({ joinType }: JoinMessage): string => joinType.replace("JOIN_TYPE_", "");

function setOperation(message: SetMessage, plan: Plan): DataFrame {
  const { setOpType, isAll, byName, allowMissingColumns } = message;
  const [left, right] = [message.leftInput, message.rightInput].map(plan.frame);
  if (setOpType === "SET_OP_TYPE_INTERSECT") return isAll ? left.intersectAll(right) : left.intersect(right);
  if (setOpType === "SET_OP_TYPE_EXCEPT") return isAll ? left.exceptAll(right) : left.subtract(right);
  const both = byName ? left.unionByName(right, allowMissingColumns) : left.union(right);
  return isAll ? both : both.distinct();
}

function groupsOf(frame: DataFrame, message: AggregateMessage, plan: Plan): GroupedData {
  const { groupType, pivot, groupingSets } = message;
  const keys = message.groupingExpressions.map(plan.column);
  if (groupType === "GROUP_TYPE_ROLLUP") return frame.rollup(keys);
  if (groupType === "GROUP_TYPE_CUBE") return frame.cube(keys);
  if (groupType === "GROUP_TYPE_GROUPING_SETS") {
    const sets = groupingSets.map(({ groupingSet }) => groupingSet.map(plan.column));
    return frame.groupingSets(sets, keys);
  }
  if (!pivot) return frame.groupBy(keys);
  const values = pivot.values.map(value => new Column(literalOf(value)));
  return frame.groupBy(keys).pivot(plan.column(pivot.col), values.length > 0 ? values : undefined);
}

/** `randomSplit` sends each of its parts as a sample between two bounds. */
function sample(frame: DataFrame, message: SampleMessage): DataFrame {
  const { lowerBound, upperBound, withReplacement = false, deterministicOrder } = message;
  const seed = seedOf(message.seed);
  if (lowerBound === 0 && !deterministicOrder) return frame.sample(withReplacement, upperBound, seed);
  return frame.randomSplit([lowerBound, upperBound - lowerBound, Math.max(0, 1 - upperBound)], seed)[1];
}

function withColumns(frame: DataFrame, { aliases }: { aliases: AliasMessage[] }, plan: Plan): DataFrame {
  const columns = new Map(aliases.map(alias => [alias.name[0], new Column(aliasOf(alias, plan))]));
  if (columns.size < aliases.length) fail("COLUMN_ALREADY_EXISTS", "withColumns was given one name twice.");
  return frame.withColumns(columns);
}

function tail(frame: DataFrame, { limit }: { limit: number }): DataFrame {
  const count = new Deferred(() => frame.count());
  return frame.step(
    "tail",
    derive(frame.relation, () => frame.offset(Math.max(0, count.now() - limit)).relation),
  );
}

const RELATIONS: Handlers<Plan, DataFrame> = {
  ...SOURCES,
  ...STATISTICS,
  ...PYTHON_RELATIONS,
  project: ({ input, expressions }: Unary<Expressions<"expressions">>, plan) =>
    (input ? plan.frame(input) : frameOf(plan, { kind: "one-row" })).select(expressions.map(plan.column)),
  filter: step((frame, { condition }: { condition: ExpressionMessage }, plan) => frame.filter(plan.column(condition))),
  join: (join: JoinMessage, plan) => {
    const [left, right] = [join.left, join.right].map(plan.frame);
    return left.join(right, join.joinCondition ? plan.column(join.joinCondition) : join.usingColumns, joinTypeOf(join));
  },
  lateralJoin: (join: JoinMessage, plan) => {
    const [left, right] = [join.left, join.right].map(plan.frame);
    return left.lateralJoin(right, join.joinCondition && plan.column(join.joinCondition), joinTypeOf(join));
  },
  setOp: setOperation,
  sort: step((frame, { order, isGlobal }: { order: SortMessage[]; isGlobal?: boolean }, plan) => {
    const keys = order.map(key => new Column(sortKeyOf(key, plan)));
    return isGlobal ? frame.orderBy(keys) : frame.sortWithinPartitions(keys);
  }),
  limit: step((frame, { limit }: { limit: number }) => frame.limit(limit)),
  offset: step((frame, { offset }: { offset: number }) => frame.offset(offset)),
  tail: step(tail),
  aggregate: step((frame, message: AggregateMessage, plan) =>
    groupsOf(frame, message, plan).agg(message.aggregateExpressions.map(plan.column)),
  ),
  sample: step(sample),
  deduplicate: step((frame, { columnNames, withinWatermark }: { columnNames: string[]; withinWatermark?: boolean }) =>
    withinWatermark ? refuse("streaming", "Use dropDuplicates.") : frame.dropDuplicates(columnNames),
  ),
  subqueryAlias: step((frame, { alias }: { alias: string }) => frame.alias(alias)),
  repartition: step((frame, { numPartitions, shuffle }: { numPartitions: number; shuffle?: boolean }) =>
    shuffle ? frame.repartition(numPartitions) : frame.coalesce(numPartitions),
  ),
  repartitionByExpression: step((frame, message: Expressions<"partitionExprs"> & { numPartitions?: number }, plan) => {
    const keys = message.partitionExprs.map(plan.column);
    const first = message.numPartitions ?? keys.shift()!;
    return message.partitionExprs[0]?.sortOrder
      ? frame.repartitionByRange(first, keys)
      : frame.repartition(first, keys);
  }),
  toDf: step((frame, { columnNames }: { columnNames: string[] }) => frame.toDF(columnNames)),
  toSchema: step((frame, { schema }: { schema: TypeMessage }) => frame.to(StructType.of(fieldsOf(typeOf(schema))))),
  withColumns: step(withColumns),
  withColumnsRenamed: step((frame, message: { renames: Record<string, string>[]; renameColumnsMap: object }) => {
    const renames = message.renames.map(({ colName, newColName }) => [colName, newColName] as const);
    return frame.withColumnsRenamed(new Map([...Object.entries(message.renameColumnsMap), ...renames]));
  }),
  drop: step((frame, { columns, columnNames }: Expressions<"columns"> & { columnNames: string[] }, plan) =>
    frame.drop(columns.map(plan.column), columnNames),
  ),
  unpivot: step((frame, { ids, values, variableColumnName, valueColumnName }: UnpivotMessage, plan) =>
    frame.unpivot(ids.map(plan.column), values?.values.map(plan.column) ?? null, variableColumnName, valueColumnName),
  ),
  transpose: step((frame, { indexColumns }: Expressions<"indexColumns">, plan) =>
    frame.transpose(indexColumns.map(plan.column)[0]),
  ),
  collectMetrics: step(observe),
  hint: step((frame, { name }: { name: string }) => frame.hint(name)),
  // As in Spark, it means nothing to a query that is no stream.
  withWatermark: step(frame => frame),
  ...refusing("applyInPandasWithState", "streaming"),
  ...refusing("mlRelation", "MLlib"),
  ...refusing("asOfJoin", "as-of joins", "Use a lateral join."),
  ...refusing("extension", "plug-ins, such as that of delta.tables", "Use SQL, which has MERGE, UPDATE and the rest."),
};

export const relationOf = (message: RelationMessage, plan: Plan): DataFrame =>
  dispatch("relation", message, "relType", RELATIONS, plan);
