// The relations that have no input.
import { arrowRelation, type Column, DataFrame, Deferred, type Relation, StructType } from "#sql";
import { ConnectError, dispatch, invalid, refuse } from "../errors.ts";
import {
  decodeAs,
  type ExpressionMessage,
  type Handlers,
  type LiteralMessage,
  type OneOf,
  type RelationMessage,
} from "../wire.ts";
import { CATALOG_CALLS } from "./catalog.ts";
import type { Plan } from "./contract.ts";
import { fieldsOf, typeOfText } from "./types.ts";

export interface SqlMessage {
  query: string;
  namedArguments: Record<string, ExpressionMessage>;
  posArguments: ExpressionMessage[];
  args: Record<string, LiteralMessage>;
  posArgs: LiteralMessage[];
}

interface ReadMessage {
  isStreaming: boolean;
  namedTable?: { unparsedIdentifier: string; options: object };
  dataSource?: { format?: string; schema?: string; options: { path?: string }; paths: string[]; predicates: string[] };
}

export const frameOf = ({ spark }: Plan, relation: Relation): DataFrame => new DataFrame(spark.workspace, relation);

/** As in Spark Connect, a DataFrame follows a view that is replaced after it was made. */
function followNames({ spark: { workspace }, notes }: Plan): void {
  const { catalog } = workspace;
  notes.isCurrent = () => workspace.catalog === catalog;
}

/** Files are listed once, and again when this client has saved to a path within or around them. */
function followSaves(paths: string[], { saves, notes }: Plan): void {
  const overlaps = (saved: string): boolean => paths.some(path => path.startsWith(saved) || saved.startsWith(path));
  const count = (): number => [...saves].reduce((sum, [saved, times]) => sum + (overlaps(saved) ? times : 0), 0);
  const before = count();
  notes.isCurrent = () => count() === before;
}

function read({ isStreaming, namedTable, dataSource }: ReadMessage, plan: Plan): DataFrame {
  if (isStreaming) refuse("streaming", "Use spark.read.");
  const reader = plan.spark.read;
  if (namedTable) {
    followNames(plan);
    return reader.options(namedTable.options).table(namedTable.unparsedIdentifier);
  }
  const { format, schema, options, paths, predicates } = dataSource ?? invalid("A read needs a table or a source.");
  followSaves(options.path ? [options.path] : paths, plan);
  if (format) reader.format(format);
  if (schema) reader.schema(StructType.of(fieldsOf(typeOfText(schema))));
  if (predicates.length > 0) reader.option("predicates", predicates);
  return reader.options(options).load(paths.length > 0 ? paths : undefined);
}

/** A statement starts now. Whatever then reads the DataFrame is told if it failed. */
function sql({ query, namedArguments, posArguments, args, posArgs }: SqlMessage, plan: Plan): DataFrame {
  const ofLiteral = (literal: LiteralMessage): Column => plan.column({ exprType: "literal", literal });
  const named = [
    ...Object.entries(args).map(([name, value]) => [name, ofLiteral(value)]),
    ...Object.entries(namedArguments).map(([name, value]) => [name, plan.column(value)]),
  ];
  const placed = [...posArgs.map(ofLiteral), ...posArguments.map(plan.column)];
  const { relation } = plan.spark.sql(query, named.length > 0 ? Object.fromEntries(named) : placed);
  plan.spark.workspace
    .commandOf(relation)
    ?.outcome()
    .catch(() => {});
  followNames(plan);
  return frameOf(plan, relation);
}

/** The references of SQL are the DataFrames of `spark.sql("… {df}", df=df)`, which only that statement can name. */
function withRelations(
  { root, references }: { root: RelationMessage; references: RelationMessage[] },
  plan: Plan,
): DataFrame {
  plan.addReferences(references);
  if (root?.relType !== "sql") return plan.frame(root);
  const names = references.flatMap(reference => {
    const name = (reference.subqueryAlias as { alias: string } | undefined)?.alias;
    if (name !== undefined) plan.frame(reference).createOrReplaceTempView(name);
    return name ?? [];
  });
  try {
    return sql(root.sql as SqlMessage, plan);
  } finally {
    for (const name of names) plan.spark.catalog.dropTempView(name);
    followNames(plan);
  }
}

function localRows(tables: Uint8Array[], schema: string | undefined, plan: Plan): DataFrame {
  const { workspace } = plan.spark;
  const fields = schema ? fieldsOf(typeOfText(schema)) : undefined;
  plan.notes.bytes = tables.reduce((sum, { length }) => sum + length, 0);
  if (tables.length > 0) return frameOf(plan, arrowRelation(workspace, tables, fields));
  const columns = fields ?? invalid("A local relation needs rows or a schema.");
  if (columns.length === 0) return frameOf(plan, { kind: "one-row" }).limit(0);
  return frameOf(plan, { kind: "source", source: new Deferred(async () => workspace.execution.fromRows([], columns)) });
}

const localRelation = ({ data, schema }: { data?: Uint8Array; schema?: string }, plan: Plan): DataFrame =>
  localRows(data?.length ? [data] : [], schema, plan);

export const SOURCES: Handlers<Plan, DataFrame> = {
  read,
  sql,
  withRelations,
  range: (range: { start?: string; end: string; step: string; numPartitions?: number }, { spark }) =>
    spark.range(Number(range.start ?? 0), Number(range.end), Number(range.step), range.numPartitions),
  localRelation,
  // Clients before 4.1 upload large data in one piece.
  cachedLocalRelation: ({ hash }: { hash: string }, plan) =>
    localRelation(decodeAs("spark.connect.LocalRelation", plan.artifacts.read([hash])[0]), plan),
  chunkedCachedLocalRelation: ({ dataHashes, schemaHash }: { dataHashes: string[]; schemaHash?: string }, plan) => {
    const { artifacts } = plan;
    return localRows(artifacts.read(dataHashes), schemaHash && artifacts.read([schemaHash])[0].toString(), plan);
  },
  cachedRemoteRelation: ({ relationId }: { relationId: string }, { remoteFrames }) => {
    const frame = remoteFrames.get(relationId);
    if (frame) return frame;
    throw new ConnectError("DATAFRAME_NOT_FOUND", "This DataFrame was made in another session. Make it again.");
  },
  unresolvedTableValuedFunction: (call: { functionName: string; arguments: ExpressionMessage[] }, plan) =>
    frameOf(plan, { kind: "table-function", name: call.functionName, args: call.arguments.map(plan.expression) }),
  catalog: (message: OneOf<"catType">, plan) => dispatch("catalog call", message, "catType", CATALOG_CALLS, plan),
};
