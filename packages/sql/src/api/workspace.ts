import { HibanaError } from "#base";
import type { SparkContext, StorageLevel } from "#driver";
import type { CachedSource, Execution, Query, Source } from "../execution/contract.ts";
import { executionOf } from "../execution/index.ts";
import type { CacheEntry } from "../lowering/context.ts";
import type { Destination } from "../lowering/output.ts";
import type { UserFunction } from "../model/expression.ts";
import type { Catalog, Relation } from "../model/relation.ts";
import { isFormat, sourceFor } from "../sources/registry.ts";

export const loadLowering = (): Promise<typeof import("../lowering/index.ts")> => import("../lowering/index.ts");

const workspaces = new WeakMap<SparkContext, Workspace>();

/** What the DataFrames of one session share: its views, functions and caches. Users never see it. */
export class Workspace {
  readonly context: SparkContext;
  readonly execution: Execution;
  readonly caches: Map<Relation, CacheEntry & { level: StorageLevel }> = new Map();
  /** Replaced and never changed, so that a query keeps the meanings that names had when it was written. */
  catalog: Catalog = { views: new Map(), functions: new Map() };

  private constructor(context: SparkContext) {
    this.context = context;
    this.execution = executionOf(context);
  }

  static of(context: SparkContext): Workspace {
    if (!workspaces.has(context)) workspaces.set(context, new Workspace(context));
    return workspaces.get(context)!;
  }

  async lower(relation: Relation, destination?: Destination): Promise<Query> {
    const { catalog } = this;
    return (await loadLowering()).lowerQuery(relation, this, catalog, destination);
  }

  isFormat(name: string): boolean {
    return isFormat(name);
  }

  async openPath(format: string, path: string): Promise<Source> {
    return (await sourceFor(format)).open(this, { paths: [path], options: {} });
  }

  /** The relation, with its names bound to what they mean now. */
  scoped(input: Relation): Relation {
    return { kind: "scoped", input, catalog: this.catalog };
  }

  view(name: string): Relation | undefined {
    return this.catalog.views.get(name.toLowerCase())?.relation;
  }

  createView(name: string, relation: Relation, replace: boolean): void {
    if (!replace && this.view(name)) {
      throw new HibanaError(`There is already a view \`${name}\`. Drop it, or create it with OR REPLACE.`);
    }
    this.catalog = { ...this.catalog, views: new Map(this.catalog.views).set(name.toLowerCase(), { name, relation }) };
  }

  /** Whether there was such a view. */
  dropView(name: string): boolean {
    const relation = this.view(name);
    if (!relation) return false;
    this.unpersist(relation);
    const views = new Map(this.catalog.views);
    views.delete(name.toLowerCase());
    this.catalog = { ...this.catalog, views };
    return true;
  }

  register(own: UserFunction): void {
    this.catalog = { ...this.catalog, functions: new Map(this.catalog.functions).set(own.name.toLowerCase(), own) };
  }

  /** As in Spark, the first level stays. */
  persist(relation: Relation, level: StorageLevel): void {
    if (!this.caches.has(relation))
      this.caches.set(relation, { level, store: query => this.execution.cache(query, level) });
  }

  unpersist(relation: Relation): void {
    (this.caches.get(relation)?.stored?.source as CachedSource | undefined)?.unpersist();
    this.caches.delete(relation);
  }
}
