// `spark.conf`, as a client sees it: SQL's settings, those that only steer the client itself, and the user's own keys.
import { HibanaError } from "#base";
import type { SparkSession } from "#hibana";
import { concernsStorage, hideSecrets, isKnownKey, resolveSession, sessionTimeZone, TASK_ENV_PREFIX } from "#settings";
import { isOfSql, isUsersOwn } from "#sql";
import { ConnectError, dispatch } from "./errors.ts";
import type { Handlers, OneOf } from "./wire.ts";

/** PySpark asks for these, and fails if there is no answer. */
const CLIENT_DEFAULTS = new Map(
  Object.entries({
    "spark.connect.session.planCompression.threshold": "-1",
    "spark.connect.session.planCompression.defaultAlgorithm": "NONE",
    "spark.sql.connect.serverStacktrace.enabled": "false",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    "spark.sql.execution.arrow.pyspark.selfDestruct.enabled": "false",
    "spark.sql.execution.arrow.useLargeVarTypes": "false",
    "spark.sql.execution.pandas.convertToArrowArraySafely": "true",
    "spark.sql.execution.pandas.inferPandasDictAsMap": "false",
    "spark.sql.execution.pandas.structHandlingMode": "legacy",
    "spark.sql.execution.pyspark.binaryAsBytes": "true",
    "spark.sql.execution.pythonUDF.arrow.enabled": "false",
    "spark.sql.execution.pythonUDTF.arrow.enabled": "false",
    "spark.sql.pyspark.inferNestedDictAsStruct.enabled": "false",
    "spark.sql.pyspark.jvmStacktrace.enabled": "false",
    "spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled": "false",
    "spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled": "false",
    "spark.sql.repl.eagerEval.enabled": "false",
    "spark.sql.repl.eagerEval.maxNumRows": "20",
    "spark.sql.repl.eagerEval.truncate": "20",
    "spark.sql.session.localRelationBatchOfChunksSizeBytes": "1073741824",
    "spark.sql.session.localRelationCacheThreshold": "1048576",
    "spark.sql.session.localRelationChunkSizeBytes": "16777216",
    "spark.sql.session.localRelationChunkSizeRows": "10000",
  }),
);

const TIME_ZONE = "spark.sql.session.timeZone";
export const APP_NAME = "spark.app.name";

interface Pair {
  key: string;
  value?: string;
}

type Keys = { keys: string[] };
type Reply = { pairs?: Pair[]; warnings?: string[] };

export class ClientConfig {
  readonly #spark: SparkSession;
  /** What was set that SQL does not read. */
  readonly own: Map<string, string> = new Map();

  constructor(spark: SparkSession) {
    this.#spark = spark;
  }

  get(key: string): string | undefined {
    const { conf, workspace } = this.#spark;
    const fallback = key === TIME_ZONE ? sessionTimeZone(workspace.settings) : CLIENT_DEFAULTS.get(key);
    return this.own.get(key) ?? conf.get(key) ?? fallback;
  }

  all(): Record<string, string> {
    return hideSecrets({ ...this.#spark.workspace.config.conf, ...Object.fromEntries(this.own) });
  }

  /** Gives warnings. A setting that would change a result is refused, even where Spark would only warn. */
  set(key: string, value: string): string[] {
    if (CLIENT_DEFAULTS.has(key) || key === APP_NAME) this.own.set(key, value);
    else if (isOfSql(key)) this.#spark.conf.set(key, value);
    else if (isUsersOwn(key)) {
      // SQL reads the session's copy, and the client its own, in which secrets are not hidden.
      this.#spark.conf.set(key, value);
      this.own.set(key, value);
    } else if (isKnownKey(key) || key.startsWith(TASK_ENV_PREFIX)) {
      const problem = `${key} is the whole server's. Give it to hibana connect --conf.`;
      if (concernsStorage(key) || key.startsWith(TASK_ENV_PREFIX) || key === "spark.files")
        throw new HibanaError(problem);
      return [problem];
    } else {
      const { warnings } = resolveSession({ [key]: value }, {});
      this.own.set(key, value);
      return warnings;
    }
    return [];
  }

  isModifiable(key: string): boolean {
    return this.#spark.conf.isModifiable(key) || CLIENT_DEFAULTS.has(key);
  }

  unset(key: string): void {
    this.own.delete(key);
    if (isOfSql(key) || isUsersOwn(key)) this.#spark.conf.unset(key);
  }

  answer(operation: OneOf<"opType">): Reply {
    return dispatch("operation on settings", operation, "opType", OPERATIONS, this as ClientConfig);
  }
}

function missing(key: string): never {
  const message = `The setting ${key} has no value. Set it, or give get() a default.`;
  throw new ConnectError("SQL_CONF_NOT_FOUND", message, "org.apache.spark.SparkNoSuchElementException");
}

const OPERATIONS: Handlers<ClientConfig, Reply> = {
  set: ({ pairs }: { pairs: Pair[] }, config) => ({
    warnings: pairs.flatMap(({ key, value = "" }) => config.set(key, value)),
  }),
  unset: ({ keys }: Keys, config) => {
    for (const key of keys) config.unset(key);
    return {};
  },
  get: ({ keys }: Keys, config) => ({ pairs: keys.map(key => ({ key, value: config.get(key) ?? missing(key) })) }),
  getOption: ({ keys }: Keys, config) => ({ pairs: keys.map(key => ({ key, value: config.get(key) })) }),
  getWithDefault: ({ pairs }: { pairs: Pair[] }, config) => ({
    pairs: pairs.map(({ key, value }) => ({ key, value: config.get(key) ?? value })),
  }),
  getAll: ({ prefix = "" }, config) => ({
    pairs: Object.entries(config.all())
      .filter(([key]) => key.startsWith(prefix))
      .map(([key, value]) => ({ key: key.slice(prefix.length), value })),
  }),
  isModifiable: ({ keys }: Keys, config) => ({
    pairs: keys.map(key => ({ key, value: String(config.isModifiable(key)) })),
  }),
};
