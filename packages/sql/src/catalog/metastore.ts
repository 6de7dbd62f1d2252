import { DriverFiles, type SparkContext } from "#driver";
import type { Field } from "#schema";
import { childOf, type FileSystem, isRemote, locate, stepsBetween } from "#storage";
import { type CatalogEntries, CatalogLog, ManagedFolders, type TableEntry } from "#tables";
import type { Execution } from "../execution/contract.ts";
import type { Catalog, Relation, View } from "../model/relation.ts";
import type { SourceHost, TableLocation } from "../sources/contract.ts";
import { typedOptions } from "../sources/options.ts";
import { fullName } from "./names.ts";

/** No table's folder has a dot, and no database's has this ending. */
const LOG_FOLDER = "_hibana.catalog";

/** What the catalog's statements need of a session. */
export interface CatalogHost extends SourceHost {
  readonly metastore: Metastore;
  readonly names: Catalog;
  /** A relation's columns, and the keys of the lasting views that it reads. */
  inspect(relation: Relation): Promise<{ fields: Field[]; views: string[] }>;
  /** Runs `work` as if the session were in another time zone. What it makes with `execution` stays in that zone. */
  inTimeZone<T>(timeZone: string, work: (execution: Execution) => Promise<T>): Promise<T>;
}

/** The lasting catalog, and what else the sessions of one application share. */
export class Metastore {
  readonly warehouse: string;
  readonly log: CatalogLog;
  readonly folders: ManagedFolders;
  /** Replaced and never changed, like a session's own. */
  globalViews: ReadonlyMap<string, View> = new Map();
  readonly #context: SparkContext;
  readonly #changeCounts = new Map<string, number>();

  constructor(context: SparkContext) {
    this.#context = context;
    this.warehouse = locate(context.application.config.settings["spark.sql.warehouse.dir"], process.cwd());
    const folder = childOf(this.warehouse, LOG_FOLDER);
    this.log = new CatalogLog(folder, () => this.fileSystemOf(folder));
    this.folders = new ManagedFolders(this.warehouse, childOf(folder, "folders"), path => this.fileSystemOf(path));
  }

  fileSystemOf(path: string): Promise<FileSystem> {
    return DriverFiles.of(this.#context.application).fileSystemOf(path);
  }

  /** The catalog, if it can be read without waiting. */
  readSync(): CatalogEntries | undefined {
    return isRemote(this.warehouse) ? undefined : this.log.readSync();
  }

  locationOf(table: TableEntry): TableLocation {
    const { format, folder, location, properties } = table;
    const path = folder ? this.folders.pathOf(folder) : location;
    return { name: fullName(table), format, path, options: typedOptions(table.options), properties };
  }

  isAt(table: TableEntry, path: string): boolean {
    return this.locationOf(table).path === locate(path, process.cwd());
  }

  isWithin(table: TableEntry, folder: string): boolean {
    const { path } = this.locationOf(table);
    return path !== undefined && stepsBetween(locate(folder, process.cwd()), path) !== undefined;
  }

  /** Deletes the files of a managed table that has left the catalog, unless an external table has some of them. */
  async removeFiles({ folder }: TableEntry): Promise<void> {
    if (!folder) return;
    const path = this.folders.pathOf(folder);
    const isShared = [...(await this.log.read()).values()].some(
      entry => entry.kind === "table" && !entry.folder && this.isWithin(entry, path),
    );
    if (!isShared) await this.folders.remove(folder);
  }

  /** Goes up whenever this application changes a table or a view, so that what was cached of it is known to be old. */
  changesOf(key: string): number {
    return this.#changeCounts.get(key) ?? 0;
  }

  noteChange(key: string): void {
    this.#changeCounts.set(key, this.changesOf(key) + 1);
  }
}
