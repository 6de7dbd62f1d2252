// `spark.catalog`. Each call is a relation, whose columns the client reads by position.
import { parseSchema } from "#schema";
import { type Catalog, type DataFrame, StructType } from "#sql";
import type { Handlers, TypeMessage } from "../wire.ts";
import { answer, valueAnswer } from "./answers.ts";
import type { Plan } from "./contract.ts";
import { type LevelMessage, levelOf } from "./storage-levels.ts";
import { fieldsOf, typeOf } from "./types.ts";

/** Each call has some of these. */
interface Names {
  dbName: string;
  tableName: string;
  functionName: string;
  viewName: string;
  catalogName: string;
  path: string;
  pattern?: string;
  storageLevel?: LevelMessage;
}

interface Creation {
  tableName: string;
  path?: string;
  source?: string;
  description?: string;
  schema?: TypeMessage;
  options: Record<string, string>;
}

const CATALOG = "name string, description string";
const DATABASE = "name string, catalog string, description string, locationUri string";
const IN_DATABASE = "name string, catalog string, namespace array<string>, description string";
const TABLE = `${IN_DATABASE}, tableType string, isTemporary boolean`;
const FUNCTION = `${IN_DATABASE}, className string, isTemporary boolean`;
const COLUMN =
  "name string, description string, dataType string, nullable boolean, isPartition boolean, isBucket boolean, isCluster boolean";

type Ask = (catalog: Catalog, names: Names) => unknown;
type Handler = (names: Names, plan: Plan) => DataFrame;

/** For a call that gives one object, or a list of them. */
const listing =
  (ddl: string, ask: Ask): Handler =>
  (names, { spark }) =>
    answer(spark, ddl, async () => {
      const entries = [await ask(spark.catalog, names)].flat() as Record<string, unknown>[];
      const fields = parseSchema(ddl);
      return entries.map(entry => fields.map(({ name }) => entry[name] ?? null));
    });

const value =
  (type: string, ask: Ask): Handler =>
  (names, { spark }) =>
    valueAnswer(spark, `value ${type}`, () => ask(spark.catalog, names));

const effect =
  (act: Ask): Handler =>
  (names, { spark }) =>
    answer(spark, "value string", async () => {
      await act(spark.catalog, names);
      return [];
    });

const within = (database: string | undefined, name: string): string => (database ? `${database}.${name}` : name);

/** The client collects this once to make the table, and then uses it as the table's DataFrame. */
function createTable({ tableName, path, schema, options, ...details }: Creation, { spark }: Plan): DataFrame {
  const { source, description } = details;
  const columns = schema && StructType.of(fieldsOf(typeOf(schema)));
  const { workspace } = spark;
  const created = workspace.command(async () => {
    const table = await spark.catalog.createTable(tableName, path, {
      ...options,
      source,
      description,
      schema: columns,
    });
    return table.relation;
  });
  workspace
    .commandOf(created)!
    .outcome()
    .catch(() => {});
  return spark.range(0).step("createTable", { kind: "alias", input: created });
}

export const CATALOG_CALLS: Handlers<Plan, DataFrame> = {
  currentCatalog: value("string", catalog => catalog.currentCatalog()),
  setCurrentCatalog: effect((catalog, { catalogName }) => catalog.setCurrentCatalog(catalogName)),
  listCatalogs: listing(CATALOG, (catalog, { pattern }) => catalog.listCatalogs(pattern)),
  currentDatabase: value("string", catalog => catalog.currentDatabase()),
  setCurrentDatabase: effect((catalog, { dbName }) => catalog.setCurrentDatabase(dbName)),
  listDatabases: listing(DATABASE, (catalog, { pattern }) => catalog.listDatabases(pattern)),
  getDatabase: listing(DATABASE, (catalog, { dbName }) => catalog.getDatabase(dbName)),
  databaseExists: value("boolean", (catalog, { dbName }) => catalog.databaseExists(dbName)),
  listTables: listing(TABLE, (catalog, { dbName, pattern }) => catalog.listTables(dbName, pattern)),
  getTable: listing(TABLE, (catalog, { dbName, tableName }) => catalog.getTable(within(dbName, tableName))),
  tableExists: value("boolean", (catalog, { dbName, tableName }) => catalog.tableExists(tableName, dbName)),
  listColumns: listing(COLUMN, (catalog, { dbName, tableName }) => catalog.listColumns(tableName, dbName)),
  listFunctions: listing(FUNCTION, (catalog, { dbName, pattern }) => catalog.listFunctions(dbName, pattern)),
  getFunction: listing(FUNCTION, (catalog, names) => catalog.getFunction(within(names.dbName, names.functionName))),
  functionExists: value("boolean", (catalog, names) =>
    catalog.functionExists(within(names.dbName, names.functionName)),
  ),
  createTable,
  createExternalTable: createTable,
  dropTempView: value("boolean", (catalog, { viewName }) => catalog.dropTempView(viewName)),
  dropGlobalTempView: value("boolean", (catalog, { viewName }) => catalog.dropGlobalTempView(viewName)),
  isCached: value("boolean", (catalog, { tableName }) => catalog.isCached(tableName)),
  cacheTable: effect((catalog, { tableName, storageLevel }) => catalog.cacheTable(tableName, levelOf(storageLevel))),
  uncacheTable: effect((catalog, { tableName }) => catalog.uncacheTable(tableName)),
  clearCache: effect(catalog => catalog.clearCache()),
  refreshTable: effect((catalog, { tableName }) => catalog.refreshTable(tableName)),
  refreshByPath: effect((catalog, { path }) => catalog.refreshByPath(path)),
  recoverPartitions: effect((catalog, { tableName }) => catalog.recoverPartitions(tableName)),
};
