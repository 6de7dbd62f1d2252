// How queries find lasting tables and views, and how what a session has cached of them is kept from going stale.

import type { StorageLevel } from "#driver";
import { fail, sameName } from "#schema";
import { keyOf, type TableEntry, type ViewEntry } from "#tables";
import { Deferred } from "../model/deferred.ts";
import type { Relation, SqlFunction } from "../model/relation.ts";
import { contentsOf } from "./contents.ts";
import { definitionOf, findFunctionEntry } from "./functions.ts";
import type { CatalogHost } from "./metastore.ts";
import { CATALOG_NAME, findEntry, fullName, tableNamed, tablesIn } from "./names.ts";

/** What a name stands for, or else the names that there are. */
export type Found = { relation: Relation; namespace: string[] } | { known: string[] };

interface CachingHost extends CatalogHost {
  persist(relation: Relation, level: StorageLevel, how: { name: string }): void;
  unpersist(relation: Relation): void;
}

/** The tables and lasting views that a session caches, by key. */
export class CachedTables {
  readonly #host: CachingHost;
  readonly #cached = new Map<string, { level: StorageLevel; relation?: Relation; changes?: number }>();

  constructor(host: CachingHost) {
    this.#host = host;
  }

  has(key: string): boolean {
    return this.#cached.has(key);
  }

  add(key: string, level: StorageLevel): void {
    if (!this.has(key)) this.#cached.set(key, { level });
  }

  delete(key: string): void {
    const relation = this.#cached.get(key)?.relation;
    if (relation) this.#host.unpersist(relation);
    this.#cached.delete(key);
  }

  clear(): void {
    for (const key of this.#cached.keys()) this.delete(key);
  }

  /** One that is cached is the same relation each time, until it changes. */
  contentsOf(entry: TableEntry | ViewEntry): Relation {
    const host = this.#host;
    const cached = this.#cached.get(keyOf(entry));
    if (!cached) return contentsOf(host, entry);
    const changes = host.metastore.changesOf(keyOf(entry));
    if (!cached.relation || cached.changes !== changes) {
      if (cached.relation) host.unpersist(cached.relation);
      Object.assign(cached, { relation: contentsOf(host, entry), changes });
      host.persist(cached.relation!, cached.level, { name: fullName(entry) });
    }
    return cached.relation!;
  }
}

/** Those of one query, which sees one version of the catalog and of each table however often it names them. */
export class LookUps {
  /** The keys of the lasting views that it has found. */
  readonly views: string[] = [];
  readonly #entries;
  readonly #cached: CachedTables;
  readonly #found = new Map<string, Relation>();

  constructor(host: CatalogHost, cached: CachedTables) {
    this.#entries = new Deferred(() => host.metastore.log.read());
    this.#cached = cached;
  }

  /** For code that runs under `untilReady`. */
  findFunction(path: string[], currentDatabase: string): SqlFunction | undefined {
    const entry = findFunctionEntry(this.#entries.now(), tableNamed(path, currentDatabase));
    return entry && definitionOf(entry);
  }

  /** For code that runs under `untilReady`. */
  find(path: string[], currentDatabase: string): Found {
    if (path.length > 3 || (path.length === 3 && !sameName(path[0], CATALOG_NAME))) {
      fail(
        "TABLE_OR_VIEW_NOT_FOUND",
        `There is no table or view \`${path.join(".")}\`. The only catalog is ${CATALOG_NAME}.`,
      );
    }
    const name = tableNamed(path, currentDatabase);
    const entry = findEntry(this.#entries.now(), name);
    if (!entry)
      return {
        known: tablesIn(this.#entries.now(), name.database).map(table => (path.length > 1 ? keyOf(table) : table.name)),
      };
    const key = keyOf(entry);
    if (!this.#found.has(key)) {
      this.#found.set(key, this.#cached.contentsOf(entry));
      if (entry.kind === "view") this.views.push(key);
    }
    return { relation: this.#found.get(key)!, namespace: [CATALOG_NAME, entry.database] };
  }
}
