// Spark's options for a database, and the properties of its JDBC drivers, which may also stand in the URL.

export interface ConnectionOptions {
  /** Such as `"jdbc:postgresql://host:5432/shop"` or `"jdbc:mysql://host/shop"`. */
  url?: string;
  user?: string;
  password?: string;
  /** The driver's environment variable that has the password. By default, `PGPASSWORD` or `MYSQL_PWD`. */
  passwordEnv?: string;
  /** A table's name. To read, it may also be a subquery in brackets, with an alias. */
  dbtable?: string;
  /** `"disable"`, `"prefer"` (the default), `"require"`, `"verify-ca"` or `"verify-full"`, or MySQL's names for these. */
  sslmode?: string;
  /** True means `"verify-full"`. */
  ssl?: boolean;
  /** Paths of PEM files on the driver. */
  sslrootcert?: string;
  sslcert?: string;
  sslkey?: string;
  /** In seconds for PostgreSQL and in milliseconds for MySQL, as in their JDBC drivers. */
  connectTimeout?: number | string;
  /** The seconds that a statement may take. */
  queryTimeout?: number | string;
  /** SQL that each connection runs first. */
  sessionInitStatement?: string;
  /** PostgreSQL's search path. */
  currentSchema?: string;
  ApplicationName?: string;
  /** More options, as PySpark takes them. */
  properties?: object;
  /** The most connections at once. */
  numPartitions?: number | string;
  /** These have no effect: rows are always streamed, in both directions, by the client that the URL calls for. */
  driver?: string;
  fetchsize?: number | string;
  batchsize?: number | string;
}

export interface JdbcReadOptions extends ConnectionOptions {
  /** A SELECT, in place of `dbtable`. */
  query?: string;
  /** A WITH clause that `query` uses. */
  prepareQuery?: string;
  /** A number, date or timestamp, whose range is cut into `numPartitions`. Rows outside the bounds are read too. */
  partitionColumn?: string;
  /** Another name for `partitionColumn`. */
  column?: string;
  lowerBound?: number | bigint | string | Date;
  upperBound?: number | bigint | string | Date;
  /** A condition for each partition, in the database's SQL. */
  predicates?: string[];
  /** Other types for some columns, such as `"price DECIMAL(38, 2), id STRING"`. */
  customSchema?: string;
  /** With `false`, a time that has no zone is read as an instant in the session's zone. */
  preferTimestampNTZ?: boolean;
  pushDownPredicate?: boolean;
  /** With `false`, MySQL's `TINYINT(1)` is a number. */
  tinyInt1isBit?: boolean;
  /** What MySQL's `0000-00-00` becomes: an error, or null. */
  zeroDateTimeBehavior?: "EXCEPTION" | "CONVERT_TO_NULL" | "convertToNull";
}

export interface JdbcWriteOptions extends ConnectionOptions {
  /** An overwrite keeps the table's definition, even if it has nothing but columns. */
  truncate?: boolean;
  /** An overwrite may also empty the tables whose foreign keys lead to this one. */
  cascadeTruncate?: boolean;
  /** Rows with the same values in these columns are updated, and the others inserted. */
  upsertKeyColumns?: string | string[];
  /** For a new table, such as `"name VARCHAR(64), id UUID"`. */
  createTableColumnTypes?: string;
  /** SQL to put at the end of CREATE TABLE. */
  createTableOptions?: string;
  /** Where to create the staging table. By default, beside the target. */
  stagingSchema?: string;
}

/** Properties that URLs for MySQL often have. */
interface MysqlProperties {
  useSSL?: boolean;
  serverTimezone?: string;
  characterEncoding?: string;
}

/** They tune how Spark or a JDBC driver moves rows, and never which rows. */
const WITHOUT_EFFECT = `driver fetchsize batchsize isolationLevel pushDownAggregate pushDownLimit pushDownOffset
  pushDownTableSample rewriteBatchedStatements reWriteBatchedInserts useCursorFetch useUnicode stringtype
  allowPublicKeyRetrieval tcpKeepAlive`;

const CONNECTION = `url user password passwordEnv dbtable sslmode ssl sslrootcert sslcert sslkey connectTimeout
  queryTimeout sessionInitStatement currentSchema ApplicationName numPartitions useSSL serverTimezone characterEncoding
  tinyInt1isBit zeroDateTimeBehavior`;

const READ = `query prepareQuery partitionColumn column lowerBound upperBound predicates customSchema preferTimestampNTZ
  pushDownPredicate`;

const WRITE = "truncate cascadeTruncate upsertKeyColumns createTableColumnTypes createTableOptions stagingSchema";

export type JdbcOptions = JdbcReadOptions & JdbcWriteOptions & MysqlProperties;

/** One set of options often serves a table's reads and its writes, so each passes over those of the other. */
export const OPTION_NAMES = [CONNECTION, READ, WRITE, WITHOUT_EFFECT].join(" ").split(/\s+/) as (keyof JdbcOptions)[];
