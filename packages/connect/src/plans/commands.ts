// What a client asks to be done, rather than computed.
import { randomUUID } from "node:crypto";
import { HibanaError } from "#base";
import { jsonOfType, structOf } from "#schema";
import { type Clause, type DataFrame, type DataFrameWriterV2, performOnDelta, tablePath } from "#sql";
import { dispatch, invalid, refuse, refusing } from "../errors.ts";
import type { ExpressionMessage, Handlers, OneOf, RelationMessage } from "../wire.ts";
import { columnsOf } from "./answers.ts";
import type { Plan, Unary } from "./contract.ts";
import { type FunctionMessage, registerFunction } from "./python.ts";
import type { SqlMessage } from "./sources.ts";

interface WriteMessage {
  source?: string;
  path?: string;
  table?: { tableName: string; saveMethod: string };
  mode: string;
  partitioningColumns: string[];
  sortColumnNames: string[];
  clusteringColumns: string[];
  bucketBy: object | null;
  options: { path?: string };
}

interface TableWriteMessage {
  tableName: string;
  provider?: string;
  partitioningColumns: ExpressionMessage[];
  clusteringColumns: string[];
  options: object;
  tableProperties: Record<string, string>;
  mode: string;
  overwriteCondition: ExpressionMessage;
}

interface MergeAction {
  actionType: string;
  condition?: ExpressionMessage;
  assignments: { key: ExpressionMessage; value: ExpressionMessage }[];
}

type MergeMessage = Record<
  `${"match" | "notMatched" | "notMatchedBySource"}Actions`,
  { mergeAction: MergeAction }[]
> & {
  targetTableName: string;
  sourceTablePlan: RelationMessage;
  mergeCondition: ExpressionMessage;
  withSchemaEvolution: boolean;
};

const SAVE_MODES: Record<string, "append" | "overwrite" | "ignore" | undefined> = {
  SAVE_MODE_APPEND: "append",
  SAVE_MODE_OVERWRITE: "overwrite",
  SAVE_MODE_IGNORE: "ignore",
};

const refuseLayout = (): never =>
  refuse("bucketBy, sortBy or clusterBy", "Use repartition, sortWithinPartitions and partitionBy.");

/** Past this, the result of a statement stays on the server. */
const MAX_INLINE_BYTES = 2 ** 20;

function remote(frame: DataFrame, { remoteFrames }: Plan): { relationId: string } {
  const relationId = randomUUID();
  remoteFrames.set(relationId, frame);
  return { relationId };
}

/** A statement's rows, in a form that does not run it again. */
async function resultOf(frame: DataFrame, plan: Plan): Promise<object> {
  if ((await columnsOf(frame)).length === 0)
    return { localRelation: { schema: JSON.stringify(jsonOfType(structOf([]))) } };
  const batches = [];
  for await (const { ipc } of frame.coalesce(1).arrowBatches("sql")) batches.push(ipc);
  const [data] = batches;
  return batches.length === 1 && data.length <= MAX_INLINE_BYTES
    ? { localRelation: { data } }
    : { cachedRemoteRelation: remote(frame, plan) };
}

/** Runs a statement. A query is only checked, and goes back to the client as it came. */
async function sqlCommand(message: Unary<SqlMessage & { sql: string }>, plan: Plan): Promise<object> {
  const input = message.input ?? { relType: "sql", sql: { ...message, query: message.sql } };
  const frame = plan.frame(input);
  if (frame.relation.kind !== "scoped") return { sqlCommandResult: { relation: await resultOf(frame, plan) } };
  await columnsOf(frame);
  return { sqlCommandResult: { relation: input } };
}

async function write(message: Unary<WriteMessage>, plan: Plan): Promise<void> {
  const { source, path = message.options.path, table, options } = message;
  if (message.bucketBy || message.sortColumnNames.length + message.clusteringColumns.length > 0) refuseLayout();
  const writer = plan.frame(message.input).write;
  writer.options(options).partitionBy(message.partitioningColumns);
  writer.mode(SAVE_MODES[message.mode] ?? "error");
  if (source) writer.format(source);
  try {
    if (!table) await writer.save(path);
    else if (table.saveMethod === "TABLE_SAVE_METHOD_INSERT_INTO") await writer.insertInto(table.tableName);
    else await writer.saveAsTable(table.tableName);
  } finally {
    if (path) plan.saves.set(path, (plan.saves.get(path) ?? 0) + 1);
  }
}

function writeTo(message: Unary<TableWriteMessage>, plan: Plan): Promise<void> {
  if (message.clusteringColumns.length > 0) refuseLayout();
  const writer: DataFrameWriterV2 = plan.frame(message.input).writeTo(message.tableName);
  writer.options(message.options).partitionedBy(message.partitioningColumns.map(plan.column));
  for (const [name, value] of Object.entries(message.tableProperties)) writer.tableProperty(name, value);
  if (message.provider) writer.using(message.provider);
  const modes: Record<string, () => Promise<void>> = {
    MODE_CREATE: () => writer.create(),
    MODE_REPLACE: () => writer.replace(),
    MODE_CREATE_OR_REPLACE: () => writer.createOrReplace(),
    MODE_APPEND: () => writer.append(),
    MODE_OVERWRITE: () => writer.overwrite(plan.column(message.overwriteCondition)),
    MODE_OVERWRITE_PARTITIONS: () => writer.overwritePartitions(),
  };
  return (modes[message.mode] ?? invalid("writeTo needs a mode."))();
}

function clauseOf({ actionType, condition, assignments }: MergeAction, plan: Plan): Clause {
  const [, action, isStar] =
    /^ACTION_TYPE_(DELETE|INSERT|UPDATE)(_STAR)?$/.exec(actionType) ?? invalid("A clause of a merge needs an action.");
  const given = assignments.map(({ key, value }) => {
    const column = plan.expression(key);
    if (column.kind !== "column") return invalid("A merge can only set a column or a field.");
    return { path: column.path, value: plan.expression(value) };
  });
  return {
    action: action.toLowerCase() as Clause["action"],
    condition: condition && plan.expression(condition),
    assignments: isStar ? "all" : given,
  };
}

async function mergeInto(message: MergeMessage, plan: Plan): Promise<void> {
  const { workspace } = plan.spark;
  const source = plan.frame(message.sourceTablePlan).relation;
  const [matched, notMatched, notMatchedBySource] = [
    message.matchActions,
    message.notMatchedActions,
    message.notMatchedBySourceActions,
  ].map(actions => actions.map(({ mergeAction }) => clauseOf(mergeAction, plan)));
  const condition = plan.expression(message.mergeCondition);
  const merge = {
    source,
    condition,
    matched,
    notMatched,
    notMatchedBySource,
    evolvesSchema: message.withSchemaEvolution,
  };
  const table = tablePath(message.targetTableName);
  await workspace.afterCommands(() =>
    performOnDelta(workspace, { table, alias: table.at(-1), operation: { kind: "merge", merge } }),
  );
}

async function checkpoint(
  message: { relation: RelationMessage; local: boolean; eager: boolean },
  plan: Plan,
): Promise<object> {
  if (!message.local && plan.spark.sparkContext.getCheckpointDir() === null)
    throw new HibanaError(
      "checkpoint() needs a folder. Give hibana connect --checkpoint-dir, or use localCheckpoint().",
    );
  const saved = plan.frame(message.relation)[message.local ? "localCheckpoint" : "checkpoint"](false);
  await (message.eager ? saved.count() : columnsOf(saved));
  return { checkpointCommandResult: { relation: remote(saved, plan) } };
}

async function createView(
  message: Unary<{ name: string; isGlobal: boolean; replace: boolean }>,
  plan: Plan,
): Promise<void> {
  const frame = plan.frame(message.input);
  await columnsOf(frame);
  const [name, ...rest] = tablePath(message.name);
  if (rest.length > 0) invalid(`The name of a temporary view has no dot, as ${message.name} has.`);
  plan.spark.workspace.createView(name, frame.relation, message.replace, { isGlobal: message.isGlobal });
}

/** Some give the fields of a response. */
const COMMANDS: Handlers<Plan, Promise<object> | Promise<void>> = {
  sqlCommand,
  writeOperation: write,
  writeOperationV2: writeTo,
  mergeIntoTableCommand: mergeInto,
  createDataframeView: createView,
  checkpointCommand: checkpoint,
  removeCachedRemoteRelationCommand: async ({ relation }: { relation: { relationId: string } }, plan) => {
    plan.remoteFrames.delete(relation.relationId);
  },
  registerFunction: async (message: FunctionMessage, plan) => registerFunction(message, plan),
  ...refusing(
    "writeStreamOperationStart streamingQueryCommand streamingQueryManagerCommand streamingQueryListenerBusCommand",
    "streaming",
  ),
  ...refusing("mlCommand", "MLlib"),
  ...refusing("pipelineCommand", "declarative pipelines"),
  ...refusing("registerTableFunction", "Python table functions"),
  ...refusing("registerDataSource", "Python data sources"),
  ...refusing("extension", "plug-ins, such as that of delta.tables", "Use SQL, which has MERGE, UPDATE and the rest."),
};

export const runCommand = async (message: OneOf<"commandType">, plan: Plan): Promise<object> =>
  (await dispatch("command", message, "commandType", COMMANDS, plan)) ?? {};
