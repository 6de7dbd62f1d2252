// A session's state. DataFrames are lazy and statements are queued, so either may run long after it was called. Each
// therefore takes a `Moment`, a snapshot of the settings and names at its call, which travels with it through `await`s.
// `settings` and `names` give the running moment's, and `config` and `catalog` the session's latest.
import { AsyncLocalStorage } from "node:async_hooks";
import type { SparkContext, StorageLevel } from "#driver";
import type { QueryCall } from "#plan";
import { type Field, fail, parseSchema } from "#schema";
import type { SessionConfig, Settings } from "#settings";
import { type CatalogEntries, keyOf, type TableEntry, type ViewEntry } from "#tables";
import { tableAtPath, tablesReadBy } from "../catalog/contents.ts";
import { CachedTables, LookUps } from "../catalog/look-ups.ts";
import { Metastore } from "../catalog/metastore.ts";
import {
  findEntry,
  fullName,
  refuseView,
  requireEntry,
  type TemporaryView,
  tableNamed,
  temporaryViewIn,
} from "../catalog/names.ts";
import { knownCallSite } from "../errors.ts";
import type { CachedSource, Execution, Query, Source } from "../execution/contract.ts";
import { executionOf } from "../execution/index.ts";
import type { CacheEntry, Environment } from "../lowering/context.ts";
import type { Destination } from "../lowering/output.ts";
import { Deferred } from "../model/deferred.ts";
import type { UserFunction } from "../model/expression.ts";
import {
  type Catalog,
  derive,
  NO_NAMES,
  NO_ROWS,
  type Relation,
  type TimeTravel,
  type View,
} from "../model/relation.ts";
import type { TableLocation } from "../sources/contract.ts";
import { formatNamed, isFormat, sourceFor } from "../sources/registry.ts";
import { type Command, CommandQueue } from "./command-queue.ts";
import { callsOf, statementsByResult } from "./query-calls.ts";

export const loadLowering = (): Promise<typeof import("../lowering/index.ts")> => import("../lowering/index.ts");

type Config = Pick<SessionConfig, "settings" | "conf">;

const copyOf = ({ settings, conf }: Config): Config => ({ settings: { ...settings }, conf: { ...conf } });

/** The session as it was when a command or an action was called, which may be long before it runs. */
interface Moment {
  workspace: Workspace;
  settings: Settings;
  catalog: Catalog;
  /** The keys of the tables that it may change behind the catalog's back. */
  located: Set<string>;
  callSite: string | undefined;
  /** The statement that it carries out. */
  statement: QueryCall | undefined;
}

interface Cache extends CacheEntry {
  level: StorageLevel;
  /** How often each table or lasting view that the stored rows come from had changed by then. */
  changes?: [key: string, count: number][];
}

function dropRows(cache: Cache | undefined): void {
  if (!cache) return;
  (cache.stored?.source as CachedSource | undefined)?.unpersist();
  cache.stored = cache.changes = undefined;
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
  readonly caches: Map<Relation, Cache> = new Map();
  readonly cachedTables: CachedTables = new CachedTables(this);
  readonly metastore: Metastore;
  readonly commands: CommandQueue = new CommandQueue();
  readonly startingConfig: Config;
  #catalog = NO_NAMES;
  #statement?: QueryCall;

  private constructor(context: SparkContext, config: Config, metastore = new Metastore(context)) {
    this.context = context;
    this.metastore = metastore;
    this.config = config;
    this.startingConfig = copyOf(config);
    this.execution = executionOf(context, () => this.settings);
  }

  /** The context's first session. */
  static of(context: SparkContext): Workspace {
    if (!firstWorkspaces.has(context)) firstWorkspaces.set(context, new Workspace(context, context.application.config));
    return firstWorkspaces.get(context)!;
  }

  /** As in Spark, it has the settings that the application started with. */
  newSession(): Workspace {
    return new Workspace(this.context, copyOf(this.startingConfig), this.metastore);
  }

  /** Waits for its commands, and drops its views and what it has cached. */
  async close(): Promise<void> {
    try {
      await this.commands.finished();
    } finally {
      this.clearCaches();
      this.catalog = NO_NAMES;
    }
  }

  /** Replaced and never changed, so that a query keeps the meanings that names had when it was written. */
  get catalog(): Catalog {
    const { globalViews } = this.metastore;
    if (this.#catalog.globalViews !== globalViews) this.#catalog = { ...this.#catalog, globalViews };
    return this.#catalog;
  }

  set catalog(catalog: Catalog) {
    this.#catalog = catalog;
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

  /** Keeps a statement's text for the pages of the queries that it leads to. */
  stating(text: string, run: () => Relation): Relation {
    const outer = this.#statement;
    const statement = (this.#statement = { method: "sql", callSite: knownCallSite(), text });
    try {
      const relation = run();
      if (relation !== NO_ROWS) statementsByResult.set(relation, statement);
      return relation;
    } finally {
      this.#statement = outer;
    }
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
    const lowered = this.#lower(relation, new LookUps(this, this.cachedTables), destination);
    return (await Promise.all([lowered, own]))[0];
  }

  async inspect(relation: Relation): Promise<{ fields: Field[]; views: string[] }> {
    const lookUps = new LookUps(this, new CachedTables(this));
    return { fields: (await this.#lower(relation, lookUps)).fields, views: lookUps.views };
  }

  inTimeZone<T>(timeZone: string, work: (execution: Execution) => Promise<T>): Promise<T> {
    const settings = { ...this.settings, "spark.sql.session.timeZone": timeZone };
    return this.#asOfNow(() => work(executionOf(this.context, () => settings)), settings)();
  }

  /** Answers from the lasting catalog: at once if that is on this machine and no command is running. */
  withEntries<T>(answer: (entries: CatalogEntries) => T): T | Promise<T> {
    const entries = this.commands.isIdle ? this.metastore.readSync() : undefined;
    return entries ? answer(entries) : this.ask(async () => answer(await this.metastore.log.read()));
  }

  /** As `afterCommands`, for an answer that a program could take for true without awaiting it. */
  ask<T>(question: () => Promise<T>): Promise<T> {
    return this.#moment ? question() : this.commands.ask(this.#asOfNow(question));
  }

  /** A lasting table or view by its name, or a table that is in no catalog as format.`path`. */
  async entryAt(path: string[], statement: string): Promise<TableEntry | ViewEntry> {
    if (this.temporaryView(path)) refuseView(path.join("."), statement);
    const [entries, name] = [await this.metastore.log.read(), tableNamed(path, this.names.database)];
    if (path.length !== 2 || !isFormat(path[0]) || findEntry(entries, name)) return requireEntry(entries, name);
    return tableAtPath(this, formatNamed(path[0]), path[1]);
  }

  async tableAt(path: string[], statement: string): Promise<TableEntry> {
    const entry = await this.entryAt(path, statement);
    return entry.kind === "table" ? entry : refuseView(fullName(entry), statement);
  }

  /** Finds a table by its name, or as format.`path`. What is cached of it is dropped when the command ends. */
  locateTable(path: string[]): Promise<TableLocation> {
    return this.afterCommands(async () => {
      const table = await this.tableAt(path, "this statement");
      this.#moment!.located.add(keyOf(table));
      return this.metastore.locationOf(table);
    });
  }

  async openPath(format: string, path: string): Promise<Source> {
    return (await sourceFor(format)).open(this, { paths: [path], options: {} });
  }

  async #openAsOf(table: string[], asOf: TimeTravel): Promise<Source> {
    const { name, format, path, options } = await this.locateTable(table);
    const source = await sourceFor(format);
    if (!source.keepsVersions) fail(`${name} is ${format}, which keeps no old versions. Only a Delta table does.`);
    return source.open(this, { paths: [path!], options, asOf });
  }

  /** The relation, with its names bound to what they mean now. */
  scoped(input: Relation): Relation {
    const relation: Relation = { kind: "scoped", input, catalog: this.names };
    if (this.#statement) statementsByResult.set(relation, this.#statement);
    return relation;
  }

  temporaryView(path: string[]): TemporaryView | undefined {
    return temporaryViewIn(this.names, path);
  }

  createView(
    name: string,
    relation: Relation,
    replace: boolean,
    where: { isGlobal?: boolean; database?: string } = {},
  ): void {
    const { isGlobal = false, database = this.names.database } = where;
    this.#changeViews(isGlobal, views => {
      if (!replace && views.has(name.toLowerCase())) {
        fail(
          "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",
          `There is already a view \`${name}\`. Drop it, or create it with OR REPLACE.`,
        );
      }
      views.set(name.toLowerCase(), { name, relation, database });
    });
  }

  /** Whether there was such a view. */
  dropView(name: string, isGlobal = false): boolean {
    const view = this.catalog[isGlobal ? "globalViews" : "views"].get(name.toLowerCase());
    if (!view) return false;
    this.unpersist(view.relation);
    this.#changeViews(isGlobal, views => views.delete(name.toLowerCase()));
    return true;
  }

  register(own: UserFunction): void {
    this.catalog = { ...this.catalog, functions: new Map(this.catalog.functions).set(own.name.toLowerCase(), own) };
  }

  /** As in Spark, the first level stays. */
  persist(relation: Relation, level: StorageLevel, how: { name?: string; isOnlyCopy?: boolean } = {}): void {
    if (this.caches.has(relation)) return;
    const store = (query: Query, views: readonly string[]): Source => {
      const keys = how.isOnlyCopy ? [] : [...tablesReadBy(query), ...views];
      cache.changes = keys.map(key => [key, this.metastore.changesOf(key)]);
      return this.execution.cache(query, level, how);
    };
    const cache: Cache = { level, store };
    this.caches.set(relation, cache);
  }

  unpersist(relation: Relation): void {
    dropRows(this.caches.get(relation));
    this.caches.delete(relation);
  }

  clearCaches(): void {
    this.cachedTables.clear();
    for (const relation of this.caches.keys()) this.unpersist(relation);
  }

  #lower(relation: Relation, lookUps: LookUps, destination?: Destination): Promise<Query> {
    return this.afterCommands(async () => {
      const { lowerQuery } = await loadLowering();
      for (const cache of this.caches.values()) {
        if (cache.changes?.some(([key, count]) => this.metastore.changesOf(key) !== count)) dropRows(cache);
      }
      // It outlives this call, since a recursive query lowers its later levels as it runs.
      const environment: Environment = {
        execution: this.execution,
        caches: this.caches,
        viewsFound: lookUps.views,
        findTable: (path, database) => lookUps.find(path, database),
        findFunction: (path, database) => lookUps.findFunction(path, database),
        lastKeyWins: this.settings["spark.sql.mapKeyDedupPolicy"] === "LAST_WIN",
        isFormat,
        openPath: (format, path) => this.openPath(format, path),
        openAsOf: (table, asOf) => this.#openAsOf(table, asOf),
      };
      const { callSite, statement } = this.#moment!;
      const calls = (): QueryCall[] => [...new Set([...callsOf(relation), ...(statement ? [statement] : [])])];
      return { ...(await lowerQuery(relation, environment, this.names, destination)), author: { callSite, calls } };
    });
  }

  #changeViews(isGlobal: boolean, change: (views: Map<string, View>) => void): void {
    const views = new Map(isGlobal ? this.metastore.globalViews : this.catalog.views);
    change(views);
    if (isGlobal) this.metastore.globalViews = views;
    else this.catalog = { ...this.catalog, views };
  }

  get #moment(): Moment | undefined {
    const moment = moments.getStore();
    return moment?.workspace === this ? moment : undefined;
  }

  #asOfNow<T>(work: () => Promise<T>, settings = { ...this.settings }): () => Promise<T> {
    const moment: Moment = {
      workspace: this,
      settings,
      catalog: this.names,
      located: new Set(),
      callSite: this.#moment?.callSite ?? knownCallSite(),
      statement: this.#moment?.statement ?? this.#statement,
    };
    return () =>
      moments
        .run(moment, () => this.context.application.withSettings(moment.settings, work))
        .finally(() => {
          for (const key of moment.located) this.metastore.noteChange(key);
        });
  }
}
