import { HibanaError } from "#base";
import { requireText, type SparkContext } from "#driver";
import { APPLICATION_SETTINGS, FIXED_VALUES, resolveSession, type Setting, type Settings } from "#settings";

/**
 * The session's settings. Those of SQL can be changed, for the queries that start afterwards.
 * @example spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo");
 */
export class RuntimeConfig {
  readonly #context: SparkContext;

  /** @internal */
  constructor(context: SparkContext) {
    this.#context = context;
  }

  /**
   * A setting as text: what was given, or its default, or else `fallback`. Secrets are hidden.
   * @example spark.conf.get("spark.sql.shuffle.partitions")
   */
  get(key: string, fallback: string | null = null): string | null {
    const known: Setting | undefined = APPLICATION_SETTINGS[key as keyof Settings];
    return this.#context.getConf().get(key) ?? known?.default ?? FIXED_VALUES.get(key)?.[0] ?? fallback;
  }

  /**
   * Changes a setting whose key begins with `spark.sql.`.
   * @example spark.conf.set("spark.sql.shuffle.partitions", 16);
   */
  set(key: string, value: string | number | boolean): void {
    if (!requireText("A setting's key", key).startsWith("spark.sql.")) {
      throw new HibanaError(
        `Only spark.sql settings can change while a session runs. Give ${key} to the builder's config().`,
      );
    }
    const { config, log } = this.#context.application;
    const { settings, conf, warnings } = resolveSession({ [key]: value }, {});
    for (const warning of warnings) log.write("WARN", warning);
    config.conf[key] = conf[key];
    if (Object.hasOwn(settings, key)) Object.assign(config.settings, { [key]: settings[key as keyof Settings] });
  }
}
