import { HibanaError } from "#base";
import { DRIVER_ONLY } from "#closures";
import { startContext } from "#driver";
import { concernsStorage, isKnownKey, resolveSession } from "#settings";
import { isOfSql, SqlContext } from "#sql";
import { monitorsFor } from "./monitors.ts";

type SettingValue = string | number | boolean | string[];

/** The session that `getOrCreate` gives, from the moment that it starts to be made. */
let shared: Promise<SparkSession> | undefined;
let active: SparkSession | undefined;

/**
 * Collects a session's settings. They win over those of `hibana submit`.
 * @example await SparkSession.builder().master("local[4]").appName("words").getOrCreate()
 */
export class SparkSessionBuilder {
  readonly #conf = new Map<string, unknown>();

  /**
   * Where to run: `local`, `local[N]`, `local[*]` or `hibana://host:7077`.
   * Unset, it comes from `hibana submit --master`, then `HIBANA_MASTER`, and is otherwise `local[*]`.
   * @example builder.master("hibana://10.0.0.5:7077")
   */
  master(url: string): this {
    return this.config("spark.master", url);
  }

  /**
   * The name under which the application is listed.
   * @example builder.appName("nightly")
   */
  appName(name: string): this {
    return this.config("spark.app.name", name);
  }

  /**
   * Sets one setting, or each one in an object.
   * @example builder.config("spark.executorEnv.PG_URL", url).config({ "spark.task.maxFailures": 1 })
   */
  config(key: string, value: SettingValue): this;
  config(settings: Record<string, SettingValue>): this;
  config(keyOrSettings: string | Record<string, SettingValue>, value?: SettingValue): this {
    const settings = typeof keyOrSettings === "object" ? keyOrSettings : { [keyOrSettings]: value };
    for (const [key, setting] of Object.entries(settings)) this.#conf.set(key, setting);
    return this;
  }

  /**
   * A new session with these settings, or else the one that is running, which takes those that `spark.conf` can set.
   * @example const spark = await SparkSession.builder().getOrCreate();
   */
  async getOrCreate(): Promise<SparkSession> {
    if (active?.sparkContext.application.isStopped) shared = active = undefined;
    if (shared) return this.#applyTo(await shared);
    shared = this.create();
    try {
      return (active = await shared);
    } catch (error) {
      shared = undefined;
      throw error;
    }
  }

  /**
   * A new session, which is an application of its own beside any other. `getOrCreate` never gives it.
   * @example await using spark = await SparkSession.builder().master("local[1]").create();
   */
  async create(): Promise<SparkSession> {
    return new SparkSession(await startContext(Object.fromEntries(this.#conf), monitorsFor));
  }

  #applyTo(session: SparkSession): SparkSession {
    const { config, log } = session.sparkContext.application;
    const { conf } = resolveSession(Object.fromEntries(this.#conf), {});
    const changed = Object.keys(conf).filter(key => config.conf[key] !== conf[key]);
    const ignored = changed.filter(key => !isOfSql(key));
    const ofStorage = ignored.find(key => concernsStorage(key) && isKnownKey(key));
    if (ofStorage) {
      throw new HibanaError(`A session is already running, so ${ofStorage} cannot change. Stop it, or use create().`);
    }
    for (const key of changed) if (!ignored.includes(key)) session.conf.set(key, conf[key]);
    if (ignored.length > 0) {
      log.write("WARN", `A session is already running, so ${ignored.join(", ")} stayed as it was. Stop it first.`);
    }
    return session;
  }
}

/**
 * One application, from its start to `stop()`. A script that never stops it still exits.
 * @example const spark = await SparkSession.builder().getOrCreate(); await spark.sparkContext.range(5).count();
 */
export class SparkSession extends SqlContext {
  #isExtra = false;

  /**
   * Begins to describe a session.
   * @example await SparkSession.builder().appName("words").getOrCreate()
   */
  static builder(): SparkSessionBuilder {
    return new SparkSessionBuilder();
  }

  /**
   * The session that `getOrCreate` has started, or null if none is running.
   * @example await SparkSession.getActiveSession()?.stop();
   */
  static getActiveSession(): SparkSession | null {
    return active && !active.sparkContext.application.isStopped ? active : null;
  }

  /**
   * The version of hibana.
   * @example console.log(spark.version);
   */
  get version(): string {
    return this.sparkContext.version;
  }

  /**
   * Another session of this application, with its own SQL settings, temporary views, functions and current database.
   * It shares the SparkContext, tables and global temporary views. `close()` frees it.
   * @example await using other = spark.newSession();
   */
  newSession(): SparkSession {
    const session = new SparkSession(this.sparkContext, this);
    session.#isExtra = true;
    return session;
  }

  /**
   * Waits for this session's statements, and ends the application: running actions reject, resources are disposed of,
   * and executors drop what they stored for it.
   * @example await spark.stop();
   */
  async stop(): Promise<void> {
    try {
      const { commands } = this.workspace;
      if (!commands.isIdle) await commands.finished();
    } finally {
      await this.sparkContext.stop();
    }
  }

  /**
   * Stops the session at the end of a block, or closes it if `newSession` made it.
   * @example await using spark = await SparkSession.builder().getOrCreate();
   */
  [Symbol.asyncDispose](): Promise<void> {
    return this.#isExtra ? this.close() : this.stop();
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "A SparkSession works only on the driver, not inside a task. Read what you need from it into a variable first.";
  }
}
