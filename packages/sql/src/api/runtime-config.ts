import { HibanaError } from "#base";
import { requireText } from "#driver";
import {
  APPLICATION_SETTINGS,
  FIXED_VALUES,
  hideSecrets,
  resolveSession,
  type Setting,
  type Settings,
} from "#settings";
import type { Workspace } from "./workspace.ts";

export const isOfSql = (key: string): boolean =>
  /^spark\.(sql|databricks\.delta)\./.test(requireText("A setting's key", key));

/**
 * The session's settings. Those of SQL can be changed, for the queries that start afterwards.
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
    const known: Setting | undefined = APPLICATION_SETTINGS[key as keyof Settings];
    const { config, context } = this.#workspace;
    const given = isOfSql(key) ? hideSecrets(config.conf)[key] : context.getConf().get(key);
    return given ?? known?.default ?? FIXED_VALUES.get(key)?.[0] ?? fallback;
  }

  /**
   * Changes a setting whose key begins with `spark.sql.`.
   * @example spark.conf.set("spark.sql.shuffle.partitions", 16);
   */
  set(key: string, value: string | number | boolean): void {
    if (!isOfSql(key)) {
      throw new HibanaError(
        `Only spark.sql settings can change while a session runs. Give ${key} to the builder's config().`,
      );
    }
    const { config, context } = this.#workspace;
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
    if (!isOfSql(key)) throw new HibanaError(`Only spark.sql settings can change while a session runs, not ${key}.`);
    const { config, startingConfig } = this.#workspace;
    if (key in startingConfig.conf) config.conf[key] = startingConfig.conf[key];
    else delete config.conf[key];
    if (Object.hasOwn(config.settings, key))
      Object.assign(config.settings, { [key]: startingConfig.settings[key as keyof Settings] });
  }
}
