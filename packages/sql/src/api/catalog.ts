import { requireText, StorageLevel } from "#driver";
import { declaredTypeName, fail } from "#schema";
import { type CatalogEntries, type DatabaseEntry, keyOf } from "#tables";
import { createTable } from "../catalog/create.ts";
import { type Described, typeOf, uriOf } from "../catalog/describe.ts";
import {
  CATALOG_NAME,
  databaseNamed,
  databasesIn,
  findDatabase,
  findEntry,
  GLOBAL_DATABASE,
  matchesPattern,
  noSuchTable,
  requireDatabase,
  type TemporaryView,
  tableNamed,
  tablesIn,
} from "../catalog/names.ts";
import type { Relation } from "../model/relation.ts";
import { DataFrame } from "./frame/data-frame.ts";
import { listFunctions } from "./function-statements.ts";
import { StructType } from "./schema.ts";
import { describedAt, listingOf } from "./show-statements.ts";
import { useDatabase } from "./table-statements.ts";
import { asText, tablePath } from "./table-writer.ts";
import type { Workspace } from "./workspace.ts";

export interface CatalogDatabase {
  name: string;
  catalog: string;
  description: string | null;
  locationUri: string;
}

export interface CatalogTable {
  name: string;
  catalog: string | null;
  namespace: string[];
  description: string | null;
  /** MANAGED, EXTERNAL, VIEW or TEMPORARY. */
  tableType: string;
  isTemporary: boolean;
}

export interface CatalogColumn {
  name: string;
  description: string | null;
  dataType: string;
  nullable: boolean;
  isPartition: boolean;
  isBucket: boolean;
  isCluster: boolean;
}

export interface CatalogFunction {
  name: string;
  catalog: string | null;
  namespace: string[] | null;
  description: null;
  isTemporary: boolean;
}

/** It is a promise only if the warehouse is not on this machine, or a statement is still running. It must then be awaited. */
type Soon<T> = T | Promise<T>;

const tableInfo = ({ database, name, entry }: { database: string; name: string; entry?: Described }): CatalogTable => ({
  name,
  catalog: entry ? CATALOG_NAME : null,
  namespace: database ? [database] : [],
  description: entry?.comment ?? null,
  tableType: entry ? typeOf(entry) : "TEMPORARY",
  isTemporary: !entry,
});

/**
 * Databases, tables, views and functions. Await its methods.
 * @example if (!(await spark.catalog.tableExists("sales.orders"))) await df.write.saveAsTable("sales.orders");
 */
export class Catalog {
  readonly #workspace: Workspace;

  /** @internal */
  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /**
   * There is one catalog.
   * @example spark.catalog.currentCatalog() // "spark_catalog"
   */
  currentCatalog(): string {
    return CATALOG_NAME;
  }

  /**
   * Takes only the name of the one catalog.
   * @example spark.catalog.setCurrentCatalog("spark_catalog");
   */
  setCurrentCatalog(name: string): void {
    if (name !== CATALOG_NAME) fail(`There is no catalog \`${name}\`. The only one is ${CATALOG_NAME}.`);
  }

  /**
   * The one catalog, if it matches the pattern.
   * @example spark.catalog.listCatalogs() // [{ name: "spark_catalog", description: null }]
   */
  listCatalogs(pattern?: string): { name: string; description: null }[] {
    return matchesPattern(CATALOG_NAME, pattern) ? [{ name: CATALOG_NAME, description: null }] : [];
  }

  /**
   * The database in which names with no dot are looked for.
   * @example spark.catalog.currentDatabase() // "default"
   */
  currentDatabase(): string {
    return this.#workspace.catalog.database;
  }

  /**
   * As `USE` does.
   * @example await spark.catalog.setCurrentDatabase("sales");
   */
  async setCurrentDatabase(name: string): Promise<void> {
    await this.#workspace.afterCommands(useDatabase(this.#workspace, databaseNamed(tablePath(name))));
  }

  /**
   * The databases, by name. In a pattern, `*` is any text and `|` parts choices.
   * @example await spark.catalog.listDatabases("sales*")
   */
  listDatabases(pattern?: string): Soon<CatalogDatabase[]> {
    return this.#workspace.withEntries(entries =>
      databasesIn(entries)
        .filter(({ name }) => matchesPattern(name, pattern))
        .map(entry => this.#databaseInfo(entry)),
    );
  }

  /**
   * One database, which must exist.
   * @example (await spark.catalog.getDatabase("sales")).locationUri
   */
  getDatabase(name: string): Soon<CatalogDatabase> {
    return this.#workspace.withEntries(entries =>
      this.#databaseInfo(requireDatabase(entries, databaseNamed(tablePath(name)))),
    );
  }

  /**
   * Whether there is such a database.
   * @example await spark.catalog.databaseExists("sales")
   */
  databaseExists(name: string): Soon<boolean> {
    return this.#workspace.withEntries(entries => findDatabase(entries, databaseNamed(tablePath(name))) !== undefined);
  }

  /**
   * The tables and views of a database, by default the current one, and then the temporary views.
   * @example await spark.catalog.listTables() // [{ name: "staff", tableType: "MANAGED", isTemporary: false, … }]
   */
  listTables(database?: string | null, pattern?: string): Soon<CatalogTable[]> {
    const workspace = this.#workspace;
    return workspace.withEntries(entries => {
      const within = database ? databaseNamed(tablePath(database)) : workspace.names.database;
      // The current database may have been dropped.
      const isGone = !database && !findDatabase(entries, within);
      const listed = listingOf(workspace, entries, isGone ? GLOBAL_DATABASE : within, pattern);
      return listed.filter(table => !isGone || !table.database).map(tableInfo);
    });
  }

  /**
   * One table or view, which must exist.
   * @example (await spark.catalog.getTable("sales.orders")).tableType // "MANAGED"
   */
  getTable(name: string): Soon<CatalogTable> {
    return this.#either(
      name,
      view => tableInfo({ database: view.isGlobal ? GLOBAL_DATABASE : "", name: view.name }),
      entry => tableInfo({ ...entry, entry }),
    );
  }

  /**
   * Whether there is a table or a view of this name.
   * @example await spark.catalog.tableExists("sales.orders")
   */
  tableExists(name: string, database?: string): Soon<boolean> {
    const workspace = this.#workspace;
    const path = [...(database ? tablePath(database) : []), ...tablePath(name)];
    if (workspace.temporaryView(path)) return true;
    return workspace.withEntries(
      entries => path.length <= 3 && !!findEntry(entries, tableNamed(path, workspace.names.database)),
    );
  }

  /**
   * The columns of a table or a view.
   * @example (await spark.catalog.listColumns("orders")).filter(column => column.isPartition)
   */
  async listColumns(name: string, database?: string): Promise<CatalogColumn[]> {
    const path = [...(database ? tablePath(database) : []), ...tablePath(name)];
    const table = await this.#workspace.afterCommands(() => describedAt(this.#workspace, path));
    return table.columns.map(column => ({
      name: column.name,
      description: column.comment ?? null,
      dataType: declaredTypeName(column.type),
      nullable: column.nullable,
      isPartition: table.kind === "table" && table.partitionBy.includes(column.name),
      isBucket: false,
      isCluster: false,
    }));
  }

  /**
   * Makes a table, and gives its DataFrame. With a path it is external, and its columns can be inferred.
   * @example await spark.catalog.createTable("orders", "s3://shop/orders", { source: "csv", header: true });
   */
  async createTable(
    name: string,
    path?: string | null,
    details: { source?: string; schema?: string | StructType; description?: string; [option: string]: unknown } = {},
  ): Promise<DataFrame> {
    const { source: format, schema, description: comment, ...options } = details;
    const columns = schema ? StructType.fieldsOf("createTable", schema) : undefined;
    const table = {
      path: tablePath(name),
      format,
      columns,
      comment,
      location: path ?? undefined,
      options: asText(options),
    };
    await this.#workspace.afterCommands(() =>
      createTable(this.#workspace, { ...table, ifExists: "error", partitionBy: [], properties: {} }),
    );
    return new DataFrame(this.#workspace, this.#workspace.scoped({ kind: "table", path: table.path }));
  }

  /**
   * The functions that SQL can call, built in, temporary or in one database.
   * @example await spark.catalog.listFunctions(null, "array_*")
   */
  async listFunctions(database?: string | null, pattern?: string): Promise<CatalogFunction[]> {
    const listed = await listFunctions(this.#workspace, database?.split("."));
    return listed
      .filter(({ name }) => matchesPattern(name, pattern))
      .map(({ name, database }) => ({
        name,
        catalog: database ? CATALOG_NAME : null,
        namespace: database ? [database] : null,
        description: null,
        isTemporary: !database,
      }));
  }

  /**
   * One function, which must exist.
   * @example await spark.catalog.getFunction("upper")
   */
  async getFunction(name: string): Promise<CatalogFunction> {
    return (await this.#findFunction(name)) ?? fail("UNRESOLVED_ROUTINE", `There is no function \`${name}\`.`);
  }

  /**
   * Whether SQL can call a function of this name.
   * @example await spark.catalog.functionExists("upper")
   */
  functionExists(name: string): Promise<boolean> {
    return this.#workspace.ask(async () => (await this.#findFunction(name)) !== undefined);
  }

  async #findFunction(written: string): Promise<CatalogFunction | undefined> {
    const path = requireText("A function's name", written).toLowerCase().split(".");
    const [name, database] = [path.pop(), path.join(".")];
    return (await this.listFunctions(database || null)).find(
      each => each.name === name && !(database && each.isTemporary),
    );
  }

  /**
   * Forgets a temporary view and what was cached of it, and says whether there was one.
   * @example spark.catalog.dropTempView("staff");
   */
  dropTempView(name: string): boolean {
    return this.#workspace.dropView(requireText("A view's name", name));
  }

  /**
   * As `dropTempView`, for a view in `global_temp`.
   * @example spark.catalog.dropGlobalTempView("staff");
   */
  dropGlobalTempView(name: string): boolean {
    return this.#workspace.dropView(requireText("A view's name", name), true);
  }

  /**
   * Keeps the rows of a table or a view once they are computed, as `DataFrame.persist` does.
   * @example await spark.catalog.cacheTable("staff");
   */
  cacheTable(name: string, level: StorageLevel = StorageLevel.MEMORY_AND_DISK_DESER): Soon<void> {
    const workspace = this.#workspace;
    return this.#either(
      name,
      view => workspace.persist(view.relation, level, { name }),
      entry => workspace.cachedTables.add(keyOf(entry), level),
    );
  }

  /**
   * Drops what was kept of a table or a view.
   * @example await spark.catalog.uncacheTable("staff");
   */
  uncacheTable(name: string): Soon<void> {
    const workspace = this.#workspace;
    return this.#either(
      name,
      view => workspace.unpersist(view.relation),
      entry => workspace.cachedTables.delete(keyOf(entry)),
    );
  }

  /**
   * Whether a table or a view is cached.
   * @example await spark.catalog.isCached("staff")
   */
  isCached(name: string): Soon<boolean> {
    const { caches, cachedTables } = this.#workspace;
    return this.#either(
      name,
      view => caches.has(view.relation),
      entry => cachedTables.has(keyOf(entry)),
    );
  }

  /**
   * Drops what was kept of every table, view and DataFrame.
   * @example spark.catalog.clearCache();
   */
  clearCache(): void {
    this.#workspace.clearCaches();
  }

  /**
   * Has what is cached of a table computed again. A temporary view of files lists them again, as after an append.
   * @example await spark.catalog.refreshTable("staff");
   */
  refreshTable(name: string): Soon<void> {
    return this.#either(
      name,
      view => this.#relist(view),
      entry => this.#workspace.metastore.noteChange(keyOf(entry)),
    );
  }

  /**
   * Refreshes the tables whose files are in a folder.
   * @example await spark.catalog.refreshByPath("s3://shop/orders");
   */
  refreshByPath(path: string): Soon<void> {
    const { metastore } = this.#workspace;
    return this.#workspace.withEntries(entries => {
      for (const entry of entries.values()) {
        if (entry.kind === "table" && metastore.isWithin(entry, path)) metastore.noteChange(keyOf(entry));
      }
    });
  }

  /**
   * As `refreshTable`. Partitions need no recovering, since each query lists the table's folders.
   * @example await spark.catalog.recoverPartitions("orders");
   */
  recoverPartitions(name: string): Soon<void> {
    return this.refreshTable(name);
  }

  #either<T>(name: string, ofView: (view: TemporaryView) => T, ofEntry: (entry: Described) => T): Soon<T> {
    const workspace = this.#workspace;
    const view =
      workspace.temporaryView([requireText("A table's name", name)]) ?? workspace.temporaryView(tablePath(name));
    if (view) return ofView(view);
    return workspace.withEntries(entries =>
      ofEntry(
        findEntry(entries, tableNamed(tablePath(name), workspace.names.database)) ?? this.#missing(entries, name),
      ),
    );
  }

  #missing(entries: CatalogEntries, name: string): never {
    const { views, database } = this.#workspace.names;
    return noSuchTable(
      name,
      [...views.values(), ...tablesIn(entries, database)].map(table => table.name),
    );
  }

  #databaseInfo(entry: DatabaseEntry): CatalogDatabase {
    const locationUri = uriOf(this.#workspace.metastore.folders.pathOfDatabase(entry));
    return { name: entry.name, catalog: CATALOG_NAME, description: entry.comment ?? null, locationUri };
  }

  /** DataFrames made before keep the files that they had. */
  #relist({ name, relation: old, isGlobal }: TemporaryView): void {
    const workspace = this.#workspace;
    if (old.kind !== "source" || !old.relist) {
      fail(
        `The view \`${name}\` is no plain read of files, so it cannot be refreshed. Refresh the views that it ` +
          "names, or read its files again and make it anew with createOrReplaceTempView.",
      );
    }
    const fresh: Relation = old.relist();
    workspace.createView(name, fresh, true, { isGlobal });
    // A view that is a query may name this one.
    const queries = [...workspace.catalog.views.values()]
      .map(view => view.relation)
      .filter(({ kind }) => kind === "alias");
    for (const relation of [old, ...queries]) {
      const level = workspace.caches.get(relation)?.level;
      workspace.unpersist(relation);
      if (level) workspace.persist(relation === old ? fresh : relation, level);
    }
  }
}
