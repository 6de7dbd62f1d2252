import { HibanaError } from "#base";
import {
  boolean,
  decimal,
  duration,
  integer,
  list,
  oneOf,
  size,
  sizeOrOff,
  text,
  timeZone,
  type ValueType,
  webUrl,
} from "./values.ts";

export interface Setting<T = unknown> {
  type: ValueType<T>;
  /** As a user would write it. Without one, the value is undefined and the description says what that means. */
  default?: string;
  description: string;
  /** The command-line option that sets it, in commander's notation. */
  flag?: string;
  /** The environment variable that sets it. */
  env?: string;
  /** Never logged, shown or quoted in an error. */
  secret?: boolean;
}

export type SettingTable = Record<string, Setting>;

export type ValuesOf<Table extends SettingTable> = {
  [Key in keyof Table]: Table[Key] extends Setting<infer T>
    ? Table[Key] extends { default: string }
      ? T
      : T | undefined
    : never;
};

export const MAX_PARTITIONS = 1_000_000;
export const MIN_MEMORY_BYTES = 128 * 2 ** 20;

export const EVENT_LOG_SIZE = {
  type: size(2 ** 20),
  default: "32m",
  env: "HIBANA_MAX_EVENT_LOG",
  description: "The most that one application's event log may take. Past that, old jobs and some tasks' rows go.",
} satisfies Setting<number>;

/** What an application sets with `.config(key, value)` or `--conf key=value`. Executors are sent all of these. */
export const APPLICATION_SETTINGS = {
  "spark.master": {
    type: text,
    default: "local[*]",
    flag: "--master <url>",
    env: "HIBANA_MASTER",
    description: "Where to run: local, local[N], local[*] or hibana://host:7077.",
  },
  "spark.app.name": {
    type: text,
    flag: "--name <name>",
    description: "The application's name. By default, the name of its script.",
  },
  "spark.files": {
    type: list,
    default: "",
    flag: "--files <a,b>",
    description: "Files that tasks find with SparkFiles.get(name).",
  },
  "hibana.external": {
    type: list,
    default: "",
    flag: "--external <a,b>",
    description: "Packages that executors have installed themselves, so that they are not sent.",
  },
  "spark.default.parallelism": {
    type: integer(1, MAX_PARTITIONS),
    description: "The number of partitions where none is given. By default, the number of cores.",
  },
  "spark.task.maxFailures": {
    type: integer(1, 1000),
    default: "4",
    description: "How many times one task may fail before its job does.",
  },
  "spark.task.cpus": { type: integer(1, 1024), default: "1", description: "The cores that each task takes." },
  "spark.stage.maxConsecutiveAttempts": {
    type: integer(1, 1000),
    default: "4",
    description: "How many times in a row a stage may lose its input before its job fails.",
  },
  "spark.driver.maxResultSize": {
    type: size(),
    default: "1g",
    description: "The most that one action may bring to the driver. 0 means no limit.",
  },
  "spark.speculation": {
    type: boolean,
    default: "false",
    description: "Start a second copy of a task that is much slower than the rest. Side effects may then repeat.",
  },
  "spark.speculation.multiplier": {
    type: decimal(0, 1000),
    default: "3",
    description: "How many times slower than the median a task must be to get a copy.",
  },
  "spark.speculation.quantile": {
    type: decimal(0, 1),
    default: "0.9",
    description: "The share of a stage's tasks that must have finished before any gets a copy.",
  },
  "spark.executor.memory": {
    type: size(MIN_MEMORY_BYTES, "m"),
    description: "The memory of local mode's executor. On a cluster, each executor's --memory decides.",
  },
  "spark.local.dir": {
    type: text,
    description: "Where local mode keeps its blocks. By default, the system's temporary folder.",
  },
  "spark.shuffle.readHostLocalDisk": {
    type: boolean,
    default: "true",
    description: "Read the blocks of another executor on the same machine from its disk, not over the network.",
  },
  "spark.files.maxPartitionBytes": {
    type: size(1),
    default: "128m",
    description: "The most bytes of a file that one partition reads.",
  },
  "spark.hadoop.fs.s3a.endpoint": {
    type: text,
    description:
      "The URL of an S3-compatible store. By default, what AWS_ENDPOINT_URL or the AWS profile says, or AWS.",
  },
  "spark.hadoop.fs.s3a.endpoint.region": {
    type: text,
    description: "The store's region. By default, what AWS_REGION or the AWS profile says, or us-east-1.",
  },
  "spark.hadoop.fs.s3a.path.style.access": {
    type: boolean,
    description: "Put the bucket in the URL's path and not in its host. By default, true with a custom endpoint.",
  },
  "spark.hadoop.fs.s3a.connection.ssl.enabled": {
    type: boolean,
    default: "true",
    description: "Use HTTPS for an endpoint that is given without a scheme.",
  },
  "hibana.s3.anonymous": {
    type: boolean,
    default: "false",
    description: "Send no credentials to S3, as for a public bucket.",
  },
  "hibana.azure.endpoint": {
    type: webUrl,
    description:
      "The URL of an emulator of Azure's Blob service, such as Azurite. The account's name is added as a path.",
  },
  "spark.hadoop.fs.gs.storage.root.url": {
    type: webUrl,
    default: "https://storage.googleapis.com/",
    description: "Where Google Cloud Storage is reached.",
  },
  "spark.hadoop.fs.gs.auth.type": {
    type: oneOf("APPLICATION_DEFAULT", "COMPUTE_ENGINE", "SERVICE_ACCOUNT_JSON_KEYFILE", "UNAUTHENTICATED"),
    default: "APPLICATION_DEFAULT",
    description:
      "UNAUTHENTICATED reads a public bucket. The others use the key file, or else Google's default credentials.",
  },
  "spark.hadoop.fs.gs.auth.service.account.json.keyfile": {
    type: text,
    description: "The key file of a Google service account, on the driver's disk.",
  },
  "spark.hadoop.google.cloud.auth.service.account.json.keyfile": {
    type: text,
    description: "The older name of that setting.",
  },
  "spark.pyspark.python": {
    type: text,
    default: "python3",
    env: "PYSPARK_PYTHON",
    description: "The Python on the executors that runs the functions of Spark Connect's clients.",
  },
  "spark.sql.session.timeZone": {
    type: timeZone,
    description: "The time zone of DataFrame timestamps. By default, the driver's.",
  },
  "spark.sql.warehouse.dir": {
    type: text,
    default: "spark-warehouse",
    description: "The folder of the catalog and of managed tables, on any file system. The first table creates it.",
  },
  "spark.sql.sources.partitionOverwriteMode": {
    type: oneOf("static", "dynamic"),
    default: "static",
    description:
      "What a DataFrame's overwrite with partitionBy replaces: everything, or only the partitions that it writes.",
  },
  "spark.sql.mapKeyDedupPolicy": {
    type: oneOf("EXCEPTION", "LAST_WIN"),
    default: "EXCEPTION",
    description: "Whether a function that gives a map one key twice fails, or keeps the last value.",
  },
  "spark.sql.files.maxRecordsPerFile": {
    type: integer(0, 2 ** 31 - 1),
    default: "0",
    description: "The most rows in one file that a DataFrame writes. 0 means no limit.",
  },
  "spark.sql.avro.compression.codec": {
    type: oneOf("snappy", "deflate", "uncompressed"),
    default: "snappy",
    description: "The compression of the Avro files that a DataFrame writes.",
  },
  "spark.sql.parquet.compression.codec": {
    type: oneOf("snappy", "zstd", "gzip", "none", "uncompressed"),
    default: "snappy",
    description: "The compression of the Parquet files that a DataFrame writes.",
  },
  "spark.sql.parquet.mergeSchema": {
    type: boolean,
    default: "false",
    description: "Give a DataFrame the columns of all its Parquet files, as the option mergeSchema does.",
  },
  "spark.databricks.delta.schema.autoMerge.enabled": {
    type: boolean,
    default: "false",
    description: "Add new columns to a Delta table in every write and merge, as the option mergeSchema does.",
  },
  "spark.databricks.delta.retentionDurationCheck.enabled": {
    type: boolean,
    default: "true",
    description: "Refuse a VACUUM that retains less than the Delta table's own retention.",
  },
  "spark.databricks.delta.optimize.maxFileSize": {
    type: size(1),
    default: "1g",
    description: "The size of the files that OPTIMIZE aims for.",
  },
  "spark.databricks.delta.commitInfo.userMetadata": {
    type: text,
    description: "A note that each Delta commit keeps in the table's history.",
  },
  "spark.sql.cteRecursionLevelLimit": {
    type: integer(-1, 2 ** 31 - 1),
    default: "100",
    description: "A recursive query that needs more levels than this fails. -1 means no limit.",
  },
  "spark.sql.cteRecursionRowLimit": {
    type: integer(-1, 2 ** 31 - 1),
    default: "1000000",
    description: "A recursive query that has no LIMIT and gives more rows than this fails. -1 means no limit.",
  },
  "spark.sql.shuffle.partitions": {
    type: integer(1, 10_000),
    default: "200",
    description: "The most partitions that a query's shuffle makes. It makes fewer for little data.",
  },
  "spark.sql.pyspark.plotting.max_rows": {
    type: integer(1, 1_000_000),
    default: "1000",
    description: "The most points, bars or outliers that df.plot draws for a column.",
  },
  "spark.sql.autoBroadcastJoinThreshold": {
    type: sizeOrOff,
    default: "10m",
    description:
      "A side of a join up to this size is always broadcast, and a larger one where that is cheaper. -1 turns both off.",
  },
  "spark.sql.adaptive.advisoryPartitionSizeInBytes": {
    type: size(1),
    default: "64m",
    description: "The size that the partitions of a query's shuffle aim for.",
  },
  "spark.sql.adaptive.coalescePartitions.minPartitionSize": {
    type: size(1),
    default: "1m",
    description: "A query does not spread less data than this over several partitions.",
  },
  "spark.log.level": {
    type: oneOf("ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF"),
    default: "WARN",
    description: "How much the driver logs, as sc.setLogLevel sets it.",
  },
  "spark.ui.showConsoleProgress": {
    type: boolean,
    default: "true",
    description: "Show the progress of running stages on standard error.",
  },
  "hibana.progress.logInterval": {
    type: duration(100),
    default: "30s",
    description: "How often progress is printed when standard error is not a terminal.",
  },
  "spark.ui.enabled": {
    type: boolean,
    flag: "--ui",
    description: "Serve the web UI in local mode. On a cluster it is on, and false keeps jobs from the master's pages.",
  },
  "spark.ui.port": {
    type: integer(0, 65_535),
    flag: "--ui-port <port>",
    description: "The port of local mode's web UI. By default 4040, or a free one if that is taken.",
  },
  "spark.eventLog.enabled": {
    type: boolean,
    default: "false",
    flag: "--event-log",
    description: "Have the driver write an event log for `hibana history`. Local mode's --ui does so too.",
  },
  "spark.eventLog.dir": {
    type: text,
    env: "HIBANA_EVENT_LOG_DIR",
    description: "The folder of that log. By default, history in the home folder, which keeps the newest 200.",
  },
  "hibana.eventLog.maxSize": EVENT_LOG_SIZE,
  "hibana.task.spillThreshold": {
    type: size(1),
    description: "The memory at which a task spills to disk. By default, a share of its executor's memory.",
  },
  "hibana.compiler.enabled": {
    type: boolean,
    default: "true",
    description: "Whether a stage's functions are compiled into one loop. Results are the same either way.",
  },
  "hibana.compiler.minRecords": {
    type: integer(0, 2 ** 31),
    default: "8192",
    description: "How many records a slot runs through a stage's functions before it compiles them.",
  },
  "hibana.task.killGrace": {
    type: duration(),
    default: "2s",
    description: "How long a cancelled task has to stop before its process is ended.",
  },
  "hibana.driver.route": {
    type: oneOf("auto", "relay", "direct"),
    default: "auto",
    env: "HIBANA_DRIVER_ROUTE",
    description: "How the driver reaches executors: through the master, directly, or directly where it can.",
  },
} satisfies SettingTable;

/** What anything that dials a cluster needs. These stay in the process that was given them. */
export const CONNECTION_SETTINGS = {
  "hibana.token": {
    type: text,
    env: "HIBANA_TOKEN",
    secret: true,
    description: "The cluster's token. By default, the contents of the token file.",
  },
  "hibana.tokenFile": {
    type: text,
    env: "HIBANA_TOKEN_FILE",
    description: "The file that holds the token. By default, token in the home folder.",
  },
  "hibana.home": {
    type: text,
    env: "HIBANA_HOME",
    description: "The folder of the token and of the daemons' work folders. By default, ~/.hibana.",
  },
  "hibana.tls.ca": {
    type: text,
    flag: "--tls-ca <file>",
    env: "HIBANA_TLS_CA",
    description: "The PEM certificate that signed the daemons' certificates. With it, every connection uses TLS.",
  },
  "hibana.tls.name": {
    type: text,
    flag: "--tls-name <name>",
    env: "HIBANA_TLS_NAME",
    description: "The name that the daemons' certificates must hold. By default, the host that is dialled.",
  },
  "hibana.connectTimeout": {
    type: duration(1, "s"),
    env: "HIBANA_CONNECT_TIMEOUT",
    description: "How long to try the master at first. By default, 2s if it is refused and 15s if nothing answers.",
  },
  "spark.network.timeout": {
    type: duration(200, "s"),
    default: "20s",
    env: "HIBANA_NETWORK_TIMEOUT",
    description: "How long a peer may stay silent before it counts as lost.",
  },
  "hibana.master.outageTimeout": {
    type: duration(1, "s"),
    default: "5min",
    env: "HIBANA_OUTAGE_TIMEOUT",
    description: "How long a relayed job or a client waits for a master that has gone to come back.",
  },
  "spark.hadoop.fs.s3a.access.key": {
    type: text,
    secret: true,
    description: "An S3 access key. By default, the AWS SDK finds credentials where it always does.",
  },
  "spark.hadoop.fs.s3a.secret.key": { type: text, secret: true, description: "The secret of that access key." },
  "spark.hadoop.fs.s3a.session.token": { type: text, secret: true, description: "Its session token, if it has one." },
  "hibana.gs.accessToken": {
    type: text,
    secret: true,
    description: "An OAuth token for Google Cloud Storage, in place of signing in. It is not renewed.",
  },
  "hibana.hdfs.delegationToken": {
    type: text,
    secret: true,
    description: "A delegation token for an HDFS that has Kerberos, in its URL form. It is not renewed.",
  },
} satisfies SettingTable;

/** An application's validated settings. Sizes are in bytes and times in milliseconds. */
export type Settings = ValuesOf<typeof APPLICATION_SETTINGS>;

export type ConnectionSettings = ValuesOf<typeof CONNECTION_SETTINGS>;

/** `source` is the key, flag or variable by which the user gave the value. */
export function parseSetting<T>(setting: Setting<T>, given: string, source: string): T {
  const value = setting.type.parse(given.trim());
  if (value !== undefined) return value;
  const shown = setting.secret ? "" : `, not ${JSON.stringify(given)}`;
  throw new HibanaError(`${source} must be ${setting.type.expected}${shown}.`);
}

/** Each value comes from `given`, else from its environment variable, else from its default. */
export function readSettings<Table extends SettingTable>(
  table: Table,
  given: Record<string, string | undefined> = {},
  env: NodeJS.ProcessEnv = process.env,
): ValuesOf<Table> {
  const read = (key: string, setting: Setting): unknown => {
    if (given[key] !== undefined) return parseSetting(setting, given[key], key);
    if (setting.env && env[setting.env]) return parseSetting(setting, env[setting.env]!, setting.env);
    return setting.default === undefined ? undefined : setting.type.parse(setting.default);
  };
  return Object.fromEntries(
    Object.entries(table).map(([key, setting]) => [key, read(key, setting)]),
  ) as ValuesOf<Table>;
}

/** The environment variables from which another process would read these values. */
export function settingsAsEnvironment(table: SettingTable, values: Record<string, unknown>): Record<string, string> {
  const given = Object.entries(table).filter(([key, { env }]) => env && values[key] !== undefined);
  return Object.fromEntries(given.map(([key, { env, type }]) => [env, `${values[key]}${type.unit ?? ""}`]));
}

export const DEFAULT_SETTINGS: Settings = readSettings(APPLICATION_SETTINGS, {}, {});
