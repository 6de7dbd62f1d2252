import { HibanaError } from "#base";
import { requireText } from "#driver";
import {
  APPLICATION_SETTINGS,
  FIXED_VALUES,
  hideSecrets,
  isKnownKey,
  resolveSession,
  type Setting,
  type Settings,
} from "#settings";
import type { Workspace } from "./workspace.ts";

export const isOfSql = (key: string): boolean =>
  /^spark\.(sql|databricks\.delta)\./.test(requireText("A setting's key", key));

/** A key that means nothing to Spark or to Hadoop, and just holds a value for the program. */
export const isUsersOwn = (key: string): boolean => !/^(spark|hibana|fs|dfs|io|mapred|mapreduce|parquet)\./.test(key);

/**
 * The session's settings. Those of SQL, and your own, can be changed, for the queries that start afterwards.
 * @example spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo");
 */
export class RuntimeConfig {
  readonly #workspace: Workspace;

  /** @internal */
  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /**
   * A setting as text: what was given, or its default, or else `fallback`. Secrets are hidden.
   * @example spark.conf.get("spark.sql.shuffle.partitions")
   */
  get(key: string, fallback: string | null = null): string | null {
    if (isUsersOwn(key)) return new Map(Object.entries(this.getAll)).get(key) ?? fallback;
    const known: Setting | undefined = APPLICATION_SETTINGS[key as keyof Settings];
    const given = isOfSql(key) ? this.getAll[key] : this.#workspace.context.getConf().get(key);
    return given ?? known?.default ?? FIXED_VALUES.get(key)?.[0] ?? fallback;
  }

  /**
   * Every setting that was given, as text. Secrets are hidden.
   * @example spark.conf.getAll["spark.sql.session.timeZone"]
   */
  get getAll(): Record<string, string> {
    return hideSecrets(this.#workspace.config.conf);
  }

  /**
   * Whether it is one of SQL's settings, and can change while a session runs.
   * @example spark.conf.isModifiable("spark.sql.shuffle.partitions")
   */
  isModifiable(key: string): boolean {
    return isOfSql(key) && isKnownKey(key) && key !== "spark.sql.warehouse.dir";
  }

  /**
   * Changes a setting whose key begins with `spark.sql.`, or one of your own, which SQL can read as `${key}`.
   * @example spark.conf.set("spark.sql.shuffle.partitions", 16);
   */
  set(key: string, value: string | number | boolean): void {
    if (!isOfSql(key) && !isUsersOwn(key)) {
      throw new HibanaError(
        `Only spark.sql settings can change while a session runs. Give ${key} to the builder's config().`,
      );
    }
    const { config, context } = this.#workspace;
    if (isUsersOwn(key)) {
      config.conf[key] = String(value);
      return;
    }
    if (key === "spark.sql.warehouse.dir" && value !== config.settings[key]) {
      throw new HibanaError(`${key} cannot change while a session runs. Give it to the builder's config().`);
    }
    const { settings, conf, warnings } = resolveSession({ [key]: value }, {});
    for (const warning of warnings) context.application.log.write("WARN", warning);
    config.conf[key] = conf[key];
    if (Object.hasOwn(settings, key)) Object.assign(config.settings, { [key]: settings[key as keyof Settings] });
  }

  /**
   * Gives such a setting the value that it had when the application started.
   * @example spark.conf.unset("spark.sql.shuffle.partitions");
   */
  unset(key: string): void {
    if (!isOfSql(key) && !isUsersOwn(key))
      throw new HibanaError(`Only spark.sql settings can change while a session runs, not ${key}.`);
    const { config, startingConfig } = this.#workspace;
    if (key in startingConfig.conf) config.conf[key] = startingConfig.conf[key];
    else delete config.conf[key];
    if (Object.hasOwn(config.settings, key))
      Object.assign(config.settings, { [key]: startingConfig.settings[key as keyof Settings] });
  }
}

const REFERENCE = /\$\{(?:(?:hivevar|hiveconf|spark|sparkconf):)?([^\s:}]+)\}/g;

/** A statement with the value of each setting that it names as `${key}`. One that has no value stays as it is written. */
export function withSettingsFilledIn(text: string, workspace: Workspace): string {
  return text.replace(REFERENCE, (written, key) => {
    const { conf } = workspace.config;
    if (!Object.hasOwn(conf, key)) return written;
    if (hideSecrets(conf)[key] !== conf[key])
      throw new HibanaError(`${written} is a secret, so it cannot be put into SQL. Pass it as a parameter.`);
    return conf[key];
  });
}
