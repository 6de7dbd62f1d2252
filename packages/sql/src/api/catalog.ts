import { requireText, StorageLevel } from "#driver";
import { fail, sameName, suggest } from "#schema";
import type { Relation } from "../model/relation.ts";
import type { Workspace } from "./workspace.ts";

/**
 * The session's temporary views.
 * @example spark.catalog.dropTempView("staff");
 */
export class Catalog {
  readonly #workspace: Workspace;

  /** @internal */
  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /**
   * The views, by name.
   * @example spark.catalog.listTables() // [{ name: "staff", isTemporary: true }]
   */
  listTables(): { name: string; isTemporary: true }[] {
    return this.#names().map(name => ({ name, isTemporary: true }));
  }

  /**
   * Whether there is a view of this name.
   * @example spark.catalog.tableExists("staff")
   */
  tableExists(name: string): boolean {
    return this.#workspace.view(requireText("A view's name", name)) !== undefined;
  }

  /**
   * Forgets a view and what was cached of it, and says whether there was one.
   * @example spark.catalog.dropTempView("staff");
   */
  dropTempView(name: string): boolean {
    return this.#workspace.dropView(requireText("A view's name", name));
  }

  /**
   * Keeps a view's rows once they are computed, as `DataFrame.cache` does.
   * @example spark.catalog.cacheTable("staff");
   */
  cacheTable(name: string): void {
    this.#workspace.persist(this.relationOf(name), StorageLevel.MEMORY_AND_DISK_DESER);
  }

  /**
   * Drops what was kept of a view.
   * @example spark.catalog.uncacheTable("staff");
   */
  uncacheTable(name: string): void {
    this.#workspace.unpersist(this.relationOf(name));
  }

  /**
   * Has a view of files list them again, as after an append. DataFrames made before keep the files that they had.
   * @example spark.catalog.refreshTable("staff");
   */
  refreshTable(name: string): void {
    const workspace = this.#workspace;
    const old = this.relationOf(name);
    if (old.kind !== "source" || !old.relist) {
      fail(
        `The view \`${name}\` is no plain read of files, so it cannot be refreshed. Refresh the views that it ` +
          "names, or read its files again and make it anew with createOrReplaceTempView.",
      );
    }
    const fresh = old.relist();
    workspace.createView(this.#names().find(each => sameName(each, name))!, fresh, true);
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

  /**
   * Whether a view is cached.
   * @example spark.catalog.isCached("staff")
   */
  isCached(name: string): boolean {
    return this.#workspace.caches.has(this.relationOf(name));
  }

  /**
   * Drops what was kept of every view and DataFrame.
   * @example spark.catalog.clearCache();
   */
  clearCache(): void {
    for (const relation of this.#workspace.caches.keys()) this.#workspace.unpersist(relation);
  }

  /** @internal */
  relationOf(name: string): Relation {
    return (
      this.#workspace.view(requireText("A view's name", name)) ??
      fail("TABLE_OR_VIEW_NOT_FOUND", `There is no table or view \`${name}\`.${suggest(name, this.#names())}`)
    );
  }

  #names(): string[] {
    return [...this.#workspace.catalog.views.values()].map(({ name }) => name).sort();
  }
}
