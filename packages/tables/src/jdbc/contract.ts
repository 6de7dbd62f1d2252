import { HibanaError } from "#base";
import type { ChunkValues, VectorCopy } from "#duckdb";
import type { Conversion, FilterOperator } from "#plan";
import type { DataType, Field } from "#schema";

/** Trying again may help. */
export class ConnectionLost extends HibanaError {}

/** One connection. Its errors name their cause and cure, and never hold the password. */
export interface Session {
  /** Gives each value as text. */
  run(sql: string): Promise<(string | null)[][]>;
  /** The columns of a query that gives no rows. */
  describe(sql: string, preferences: Preferences): Promise<DatabaseColumn[]>;
  read(sql: string, wire: Field[]): AsyncIterable<ChunkValues>;
  /** The chunks have the columns that the dialect's `sent` gave. */
  load(into: string, wire: Field[], chunks: AsyncIterable<VectorCopy[]>): Promise<void>;
  /** Ends whatever is under way. An open transaction is rolled back. */
  close(): void;
}

export interface Preferences {
  tinyIntIsBoolean: boolean;
  zeroDateIsNull: boolean;
}

export type Operator = FilterOperator | "IN";

/** What a write needs to know of a column. */
export interface TargetColumn {
  name: string;
  type: DataType;
  /** The database's name for its type. */
  declared: string;
  /** The same without a length, since a cast to a length cuts text short and does not fail. */
  unlimited: string;
  /** Only for a decimal that holds more digits than `type`: its own scale, which may be infinite. */
  wideScale?: number;
  /** The digits after the point to which it rounds a float or the seconds of a time, if it does. */
  fractionDigits?: number;
}

export interface DatabaseColumn extends TargetColumn {
  /** SQL that gives its values in the form of `type`, where the session can read that. */
  native?: string;
  /** SQL that gives its values as text. */
  text: string;
  /** DuckDB's SQL that makes a value of such text. `isExact` forbids rounding. */
  parse(text: string, type: DataType, isExact: boolean): string;
  /** A condition that holds for at least the rows that Spark's would keep, if there is one. */
  compare(operator: Operator, values: string[]): string | undefined;
  /** SQL that is null just where the value that is read is. */
  nullTest?: string;
}

/** Its parts as the database's catalog spells them. */
export type TableName = string[];

/** Rows in a staging table, and where they are to go. All names are quoted. */
export interface Transfer {
  target: string;
  staging: string;
  columns: { name: string; target: TargetColumn; staged: DataType }[];
  /** The condition that the rows of the attempts that count meet. */
  isAccepted: string;
}

export interface Dialect {
  /** What an unquoted name means. */
  fold(name: string): string;
  quote(name: string): string;
  /** A value in a `Filter`'s form, which is not a string or a float. */
  literal(type: DataType, value: string): string | undefined;
  /** The type of a new column, if the database has one. */
  typeFor(type: DataType, isKey?: boolean): string | undefined;
  stagingTypeFor(type: DataType): string;
  /** What to send for values that DuckDB's SQL gives. */
  sent(values: { field: Field; sql: string }[]): Conversion[];
  /** With `isKept`, the table will outlive the write. */
  createStaging(name: string, definitions: string[], isKept: boolean): string;
  exists(session: Session, table: TableName): Promise<boolean>;
  /** The names that begin with "hibana" in the schema where a table would be created. */
  tablesBeside(session: Session, table: TableName): Promise<string[]>;
  /** Whether it has nothing but columns and rows: no index, grant, constraint, default, trigger or the like. */
  isBare(session: Session, table: TableName): Promise<boolean>;
  /** Refuses a table that could not be filled all at once, has no unique index on `keys`, or cannot be emptied alone. */
  checkTarget(session: Session, table: TableName, keys: string[], emptiesAlone: boolean): Promise<void>;
  /** Ends the loads of attempts that were given up, which may hold locks. */
  stopLoads(session: Session, staging: string): Promise<void>;
  /** The staged value of a column, as it is assigned to the target's. The staging table is called `s`. */
  assigned(column: Transfer["columns"][number]): string;
  /** Updates the rows whose keys are there, and inserts the others. */
  upsert(session: Session, transfer: Transfer, keys: string[]): Promise<void>;
  /** A statement that a rollback undoes. */
  empty(table: string, cascades: boolean): string;
  /** Gives a finished table its name in one step. It has the same schema as `to`. */
  install(session: Session, from: TableName, to: TableName, replaces: boolean): Promise<void>;
  /** Whether a staging table can become the target, so that its rows need not be copied. */
  adoptsStaging(session: Session): Promise<boolean>;
}

export const ATTEMPT_COLUMN = "hibana_attempt";

/** DuckDB's SQL for the number of the attempt. The task that loads rows adds this column to them. */
export const ATTEMPT_VALUE = "attempt";
