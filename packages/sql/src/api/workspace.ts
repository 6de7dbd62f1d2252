import { AsyncLocalStorage } from "node:async_hooks";
import type { SparkContext, StorageLevel } from "#driver";
import { fail, parseSchema } from "#schema";
import type { SessionConfig, Settings } from "#settings";
import type { CachedSource, Execution, Query, Source } from "../execution/contract.ts";
import { executionOf } from "../execution/index.ts";
import type { CacheEntry } from "../lowering/context.ts";
import type { Destination } from "../lowering/output.ts";
import { Deferred } from "../model/deferred.ts";
import type { UserFunction } from "../model/expression.ts";
import { type Catalog, derive, NO_ROWS, type Relation } from "../model/relation.ts";
import type { TableLocation } from "../sources/contract.ts";
import { formatNamed, isFormat, sourceFor } from "../sources/registry.ts";
import { type Command, CommandQueue } from "./command-queue.ts";

export const loadLowering = (): Promise<typeof import("../lowering/index.ts")> => import("../lowering/index.ts");

type Config = Pick<SessionConfig, "settings" | "conf">;

const copyOf = ({ settings, conf }: Config): Config => ({ settings: { ...settings }, conf: { ...conf } });

/** The session as it was when a command or an action was called, which may be long before it runs. */
interface Moment {
  workspace: Workspace;
  settings: Settings;
  catalog: Catalog;
}

const moments = new AsyncLocalStorage<Moment>();
const firstWorkspaces = new WeakMap<SparkContext, Workspace>();
const commandsByResult = new WeakMap<Relation, Command>();

/** What the DataFrames of one session share: its settings, views, functions and caches. Users never see it. */
export class Workspace {
  readonly context: SparkContext;
  readonly execution: Execution;
  /** The first session has the application's own, so that RDDs of files follow its time zone. */
  readonly config: Config;
  readonly caches: Map<Relation, CacheEntry & { level: StorageLevel }> = new Map();
  /** Replaced and never changed, so that a query keeps the meanings that names had when it was written. */
  catalog: Catalog = { views: new Map(), functions: new Map() };
  readonly commands: CommandQueue = new CommandQueue();
  readonly #startingConfig: Config;

  private constructor(context: SparkContext, config: Config) {
    this.context = context;
    this.config = config;
    this.#startingConfig = copyOf(config);
    this.execution = executionOf(context, () => this.settings);
  }

  /** The context's first session. */
  static of(context: SparkContext): Workspace {
    if (!firstWorkspaces.has(context)) firstWorkspaces.set(context, new Workspace(context, context.application.config));
    return firstWorkspaces.get(context)!;
  }

  /** As in Spark, it has the settings that the application started with. */
  newSession(): Workspace {
    return new Workspace(this.context, copyOf(this.#startingConfig));
  }

  /** Waits for its commands, and drops its views and what it has cached. */
  async close(): Promise<void> {
    try {
      await this.commands.finished();
    } finally {
      for (const relation of this.caches.keys()) this.unpersist(relation);
      this.catalog = { ...this.catalog, views: new Map(), functions: new Map() };
    }
  }

  get settings(): Settings {
    return this.#moment?.settings ?? this.config.settings;
  }

  /** What names mean to the command or action that is running. */
  get names(): Catalog {
    return this.#moment?.catalog ?? this.catalog;
  }

  /**
   * The result of a statement that has to wait for something. `run` starts once earlier commands have ended, with the
   * settings and names of now, and may give rows.
   */
  command(run: () => Promise<Relation | undefined> | Promise<void>): Relation {
    const work = this.#asOfNow(async () => (await run()) ?? NO_ROWS);
    // One that is a part of another has its turn already.
    const nested = this.#moment && work();
    const command = nested ? { outcome: () => nested } : this.commands.add(work);
    const rows = new Deferred(command.outcome);
    const relation = derive(NO_ROWS, () => rows.now());
    commandsByResult.set(relation, command);
    return relation;
  }

  /** The command whose result this is, if it is one. */
  commandOf(relation: Relation): Command | undefined {
    return commandsByResult.get(relation);
  }

  /** Runs an action once the commands before it have ended. */
  async afterCommands<T>(action: () => Promise<T>): Promise<T> {
    if (this.#moment) return action();
    const work = this.#asOfNow(action);
    await this.commands.finished();
    return work();
  }

  /** The rows of a statement's result, with columns given as DDL. */
  rows(ddl: string, rows: unknown[]): Relation {
    return { kind: "source", source: new Deferred(async () => this.execution.fromRows(rows, parseSchema(ddl))) };
  }

  async lower(relation: Relation, destination?: Destination): Promise<Query> {
    // An action on the result of a command is told of its failure in the command's own words.
    let step = relation;
    while (!commandsByResult.has(step) && "input" in step) step = step.input;
    const own = commandsByResult.get(step)?.outcome();
    const lowered = this.afterCommands(async () =>
      (await loadLowering()).lowerQuery(relation, this, this.names, destination),
    );
    return (await Promise.all([lowered, own]))[0];
  }

  /** Finds a table by its name, or as format.`path`. */
  async locateTable(path: string[]): Promise<TableLocation> {
    if (path.length !== 2 || !isFormat(path[0]))
      fail("TABLE_OR_VIEW_NOT_FOUND", `There is no table \`${path.join(".")}\`.`);
    const format = formatNamed(path[0]);
    return { name: `${format}.\`${path[1]}\``, format, path: path[1], options: {}, properties: {} };
  }

  isFormat(name: string): boolean {
    return isFormat(name);
  }

  async openPath(format: string, path: string): Promise<Source> {
    return (await sourceFor(format)).open(this, { paths: [path], options: {} });
  }

  /** The relation, with its names bound to what they mean now. */
  scoped(input: Relation): Relation {
    return { kind: "scoped", input, catalog: this.names };
  }

  view(name: string): Relation | undefined {
    return this.catalog.views.get(name.toLowerCase())?.relation;
  }

  createView(name: string, relation: Relation, replace: boolean): void {
    if (!replace && this.view(name)) {
      fail(
        "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",
        `There is already a view \`${name}\`. Drop it, or create it with OR REPLACE.`,
      );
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

  get #moment(): Moment | undefined {
    const moment = moments.getStore();
    return moment?.workspace === this ? moment : undefined;
  }

  #asOfNow<T>(work: () => T): () => T {
    const moment = { workspace: this, settings: { ...this.settings }, catalog: this.names };
    return () => moments.run(moment, () => this.context.application.withSettings(moment.settings, work));
  }
}
