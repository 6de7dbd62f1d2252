import type { Field } from "#schema";

/** Certificates and keys are PEM text, so that only the driver needs their files. */
export interface DatabaseTls {
  mode: "disable" | "prefer" | "require" | "verify-ca" | "verify-full";
  ca?: string;
  cert?: string;
  key?: string;
}

/** All that it takes to open a connection. It holds the password, and so is never shown or stored. */
export interface DatabaseAccess {
  kind: "postgres" | "mysql";
  host: string;
  port: number;
  database?: string;
  user?: string;
  password?: string;
  tls: DatabaseTls;
  connectTimeoutMs: number;
  /** 0 for no limit. */
  queryTimeoutMs: number;
  applicationName: string;
  searchPath?: string;
  timeZone: string;
  initStatement?: string;
}

/** How a column's values are converted on their way between a database and a query. */
export interface Conversion {
  /** The name for errors, and the type in which the values cross the network. */
  wire: Field;
  /** DuckDB's SQL, over the columns `c0` to `cN` of the side that the values come from. */
  sql: string;
}

export interface DatabaseRead {
  access: DatabaseAccess;
  /** One for each partition, in the database's own SQL. */
  queries: string[];
  columns: Conversion[];
}

/** A staging table has the columns, and then one for the number of the task attempt that wrote the row. */
export interface DatabaseLoad {
  access: DatabaseAccess;
  /** The table and the list of its columns, in the database's own SQL. */
  into: string;
  columns: Conversion[];
}

export interface LoadReport {
  attempt: number;
  rows: number;
}
